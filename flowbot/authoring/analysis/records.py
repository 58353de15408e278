"""Which record a storage node concerns, as far as its text tells."""

from collections.abc import Mapping
from typing import NamedTuple

from flowbot.core.records import DEFAULT_KEY, ModelField
from flowbot.flow.model import Flow, Node
from flowbot.language.values import to_text

GET = "dataStorage/get"
SET = "dataStorage/set"
DELETE = "dataStorage/delete"
WRITERS = (SET, "dataStorage/increment")


class Address(NamedTuple):
    """As written: two nodes with the same templates are taken to mean the same record."""

    collection: str
    key: str


def collection_of(node: Node) -> str:
    if not node.kind.traits.name.startswith("dataStorage/"):
        return ""
    return to_text(node.kind.respell(node.written).get("collection"))


def model_of(flow: Flow, node: Node) -> Mapping[str, ModelField] | None:
    """The fields of its records' `data`, if a declaration fixes them."""
    declared = flow.collections.get(collection_of(node))
    return declared.model if declared and declared.shape == "one" else None


def address_of(node: Node) -> Address | None:
    if not (collection := collection_of(node)) or "items" in node.written:
        return None
    return Address(collection, to_text(node.written.get("key", DEFAULT_KEY)))

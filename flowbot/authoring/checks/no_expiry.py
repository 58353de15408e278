"""An `increment` or a `merge` that would have to create a record, and has no expiry to give it.

Either is sound on a record that exists, so unlike a plain `set` they are no load errors.
"""

from collections import defaultdict
from collections.abc import Iterable

from flowbot.authoring.analysis import Analysis
from flowbot.authoring.analysis.facts import Facts
from flowbot.authoring.analysis.records import SET, WRITERS, collection_of
from flowbot.authoring.analysis.routes import Edge
from flowbot.core.record_limits import DECLARE
from flowbot.flow.model import Node
from flowbot.nodes.funcs.data_storage.params import gives_expiry, literal

CODE = "no-expiry"


def check(analysis: Analysis) -> None:
    flow = analysis.flow
    writers = [node for node in flow.nodes.values() if node.kind.traits.name in WRITERS]
    created: dict[str, set[str | None]] = defaultdict(set)
    for node in writers:
        if gives_expiry(node.written):
            created[collection_of(node)].add(_key_of(node))
    # A `watch` hands its sessions records that exist.
    exempt = {*flow.settings.collections, *(t.watch for t in flow.settings.triggers.values())}
    suspects = {
        node: name
        for node in writers
        if (name := literal(collection_of(node)))
        and name not in exempt
        and node not in analysis.routes.faulty
        and _creates_without_expiry(node)
        and not _may_be_among(_key_of(node), created[name])
    }
    unseen = Facts(analysis.routes, suspects.values(), _change, at_entry=True)
    for node, name in suspects.items():
        if unseen.may_hold(name, node):
            message = (
                f"node `{node.name}` fails unless the record exists, as a new record of `{name}` "
                f"needs an expiry; give `expiresIn` and `expiresInUnit`, or {DECLARE}"
            )
            analysis.report.warning(node.params_path, CODE, message, key=True)


def _creates_without_expiry(node: Node) -> bool:
    """An `if` may well demand that the record exists."""
    is_update = node.kind.traits.name != SET or bool(node.written.get("merge"))
    return is_update and not gives_expiry(node.written) and "if" not in node.written


def _key_of(node: Node) -> str | None:
    """None if it may be any."""
    return literal(node.written.get("key"))


def _may_be_among(key: str | None, keys: set[str | None]) -> bool:
    return bool(keys) and (key is None or key in keys or None in keys)


def _change(edge: Edge) -> tuple[Iterable[str], Iterable[str]]:
    """After a read, the flow may know of a record that another flow wrote."""
    name = collection_of(edge.source)
    if edge.route == "on_not_found":
        return [name], ()
    return (), () if edge.source.kind.traits.name in WRITERS else [name]

"""Where in a mock a value must stand, for an outside call to pass it on."""

from collections.abc import Iterator
from typing import Any

from flowbot.authoring.explore.needs import ANY, ITEM, Keys, Need
from flowbot.flow.model import Node
from flowbot.language.lodash import split_path
from flowbot.language.values import as_number, to_text

EXTERNAL_BOT = "chat/externalBot"
_SEND_EMAIL = "system/sendEmail"


def is_mocked(node: Node) -> bool:
    """A plug-in's func is never run: it may reach the network without declaring so."""
    return node.kind.traits.outside or not node.kind.__module__.startswith("flowbot.nodes.")


def supplies_crm(node: Node) -> bool:
    traits = node.kind.traits
    if traits.http:
        return bool(node.written.get("responseDataKey") or node.written.get("parseResponseData"))
    return traits.name == EXTERNAL_BOT or (is_mocked(node) and traits.name != _SEND_EMAIL)


def reply_needs(node: Node, path: Keys, value: Any) -> Iterator[Need]:
    """For a value in the node's result."""
    if not node.kind.traits.http:
        yield Need("mock", node.name, ("result", *path), value)
    elif path == ("statusCode",):
        yield Need("mock", node.name, ("status",), int(as_number(value) or 500))
    elif path[:1] in ((), ("response",)) and node.written.get("keepResponse"):
        yield _in_body(node, path[1:], value)
    elif node.written.get("responseDataKey"):
        yield _in_body(node, (*_key(node, "responseDataKey"), *path), value)
    elif node.written.get("parseResponseData"):
        yield _in_rows(node, path, value)


def crm_needs(node: Node, path: Keys, value: Any) -> Iterator[Need]:
    """For a value in the `crmData` that the node leaves."""
    rows = node.written.get("parseResponseData")
    if not node.kind.traits.http:
        step = "resume" if node.kind.traits.name == EXTERNAL_BOT else "mock"
        yield Need(step, node.name, ("crmData", *path), value)
    elif isinstance(rows, dict) and path[:1] == (rows["key"],):
        yield _in_rows(node, path[1:], value)
    elif node.written.get("responseDataKey"):
        yield _in_body(node, (*_key(node, "responseDataKey"), *path), value)


def own_needs(node: Node) -> Iterator[Need]:
    """What a webhook itself looks for in its reply."""
    if node.written.get("responseSuccessKey"):
        yield _in_body(node, _key(node, "responseSuccessKey"), True)
    if node.written.get("responseDataKey"):
        yield _in_body(node, _key(node, "responseDataKey"), ANY)
    if node.written.get("parseResponseData"):
        yield from (_in_rows(node, (ITEM, field), ANY) for field in ("id", "title"))


def _key(node: Node, param: str) -> Keys:
    return () if (key := to_text(node.written[param])) == "*" else split_path(key)


def _in_body(node: Node, path: Keys, value: Any) -> Need:
    return Need("mock", node.name, ("body", *path), value)


def _in_rows(node: Node, path: Keys, value: Any) -> Need:
    rows = node.written["parseResponseData"]
    rows = rows if isinstance(rows, dict) else {}
    field = split_path(to_text(rows.get(path[1], path[1]))) if len(path) > 1 else ()
    return _in_body(node, (*split_path(to_text(rows.get("key"))), *path[:1], *field), value)

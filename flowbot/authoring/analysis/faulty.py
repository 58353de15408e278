"""What a node with load errors was probably meant to do, so that they bring on no warnings."""

from bisect import bisect_right
from collections.abc import Iterator
from typing import Any

from flowbot.flow.model import Flow, Node

_NAME_NOTHING = frozenset(
    ("type", "prompt_type", "func_type", "func_id", "messages", "title", "interactive")
)
NAME_NO_NODE = _NAME_NOTHING | {"key", "collection", "id", "data", "value", "department"}


def faulty_nodes(flow: Flow) -> dict[Node, Any]:
    """Each node that has an error, with what was written for it."""
    errors = [(d.line, d.column) for d in flow.report.diagnostics if d.severity == "error"]
    if not errors:
        return {}
    document, found = flow.report.document, {}
    for node in flow.nodes.values():
        following = bisect_right(errors, (node.line, 0))
        is_faulty = following < len(errors) and errors[following] <= document.end(node.path)
        if is_faulty or not node.kind.traits.name:
            written = document.value
            for key in node.path:
                written = written[key]
            found[node] = written
    return found


def possible_names_in(
    written: Any, skipped: frozenset[str] = _NAME_NOTHING, *, keys: bool = False
) -> Iterator[str]:
    """Every text but those under the skipped keys."""
    pending = [written]
    for value in pending:
        if isinstance(value, str):
            yield value
        elif isinstance(value, list):
            pending += value
        elif isinstance(value, dict):
            pending += [inner for key, inner in value.items() if key not in skipped]
            if keys and value is not written:
                yield from (key for key in value if key not in skipped)

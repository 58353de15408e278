"""A `get` and then a plain `set` of a record that customers share."""

import re
from collections import defaultdict
from collections.abc import Iterable

from flowbot.authoring.analysis import Analysis
from flowbot.authoring.analysis.facts import Facts
from flowbot.authoring.analysis.records import GET, SET, Address, address_of
from flowbot.authoring.analysis.routes import Edge
from flowbot.authoring.analysis.stores import keys_stored_by
from flowbot.flow.model import Node
from flowbot.language.lodash import split_path
from flowbot.language.templates import Reference

CODE = "race"

Value = tuple[str, ...]
"""Something that a template reads, such as `("store", "user")`."""

_CHAT: Value = ("chat",)
_SAME_IN_MANY_CHATS = ("status", "labels", "departmentId", "agent", "accountId", "name", "text")
_KEY_OF_RESULT = re.compile(r"%state:node\.([^.%|]+)\.key%")


def check(analysis: Analysis) -> None:
    routes = analysis.routes
    addresses = {
        node: address
        for node in routes.with_customer
        if node.kind.traits.name in (GET, SET) and (address := _address(analysis, node))
    }
    personal = _personal_values(analysis)
    writes = [
        node
        for node in addresses
        if node.kind.traits.name == SET
        and not ("if" in node.written or node in routes.faulty)
        and personal.isdisjoint(_inputs(_keyed_like(analysis, node), ("collection", "key")))
    ]

    def change(edge: Edge) -> tuple[Iterable[Address], Iterable[Address]]:
        if edge.source not in addresses or edge.route == "on_failure":
            return (), ()
        address = [addresses[edge.source]]
        return (address, ()) if edge.source.kind.traits.name == GET else ((), address)

    read = Facts(routes, (addresses[node] for node in writes), change, at_entry=False)
    for node in writes:
        if read.may_hold(address := addresses[node], node):
            message = (
                f"another customer can write `{address.key}` of `{address.collection}` between "
                f"the `get` and this `set` ({read.path(address, node)}); "
                "add `if` and `on_conflict`, or count with `increment`"
            )
            analysis.report.warning(node.path, CODE, message, key=True)


def _keyed_like(analysis: Analysis, node: Node) -> Node:
    """The node whose record's key it takes, if it has none of its own."""
    borrowed = _KEY_OF_RESULT.fullmatch(str(node.written.get("key")))
    return analysis.flow.nodes.get(borrowed[1], node) if borrowed else node


def _address(analysis: Analysis, node: Node) -> Address | None:
    own, lent = address_of(node), address_of(_keyed_like(analysis, node))
    return own._replace(key=lent.key) if own and lent else own


def _personal_values(analysis: Analysis) -> set[Value]:
    """The results, stored values and properties that differ from one chat to the next."""
    made_from: dict[Value, list[Value]] = defaultdict(list)
    for path, template, _ in analysis.flow.settings_uses.templates:
        for reference in template.references if path[0] == "properties" else ():
            made_from[_value(reference)].append(("props", *map(str, path[1:2])))
    for node in analysis.flow.nodes.values():
        if node.kind.traits.sends:
            continue
        made: list[Value] = [("node", node.name)]
        made += [("store", *split_path(key)[:1]) for key in keys_stored_by(node)]
        is_random = node.kind.traits.name == "utils/randomCode"
        for value in [_CHAT] if is_random else _inputs(node, ("key", "value", "url", "query")):
            made_from[value] += made
    queue: list[Value] = [_CHAT, ("id",)]
    for value in queue:
        queue += made_from.pop(value, ())
    return set(queue)


def _inputs(node: Node, params: tuple[str, ...]) -> list[Value]:
    depth = len(node.params_path)
    return [
        _value(reference)
        for path, template, _ in node.uses.templates
        if any(part in params for part in path[depth : depth + 1])
        for reference in template.references
    ]


def _value(reference: Reference) -> Value:
    if reference.provider == "chat":
        is_common = reference.path[-1] in _SAME_IN_MANY_CHATS and reference.path[0] != "crmData"
        return () if is_common else _CHAT
    return reference.path[:2] if reference.provider == "state" else ()

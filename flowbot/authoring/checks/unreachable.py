"""Nodes that no session can come to."""

import re
from collections.abc import Iterator

from flowbot.authoring.analysis import Analysis
from flowbot.core.outcomes import BUILT_IN_ROUTES
from flowbot.flow.model import Flow, Node

CODE = "unreachable"

_UNREAD = ("yaml", "unknown-key", "misplaced")


def check(analysis: Analysis) -> None:
    routes = analysis.routes
    if routes.start is None or len(routes.rank) == len(routes.edges):
        return
    meant = [*_suggested(analysis.flow), *_named_in_unread_lines(analysis)]
    meant += filter(None, (routes.find(use.name) for use in analysis.flow.settings_uses.nodes))
    reached = routes.reach([*routes.entries, *meant], scheduled=True)
    led_from = {e.target: n for n, edges in routes.edges.items() for e in edges if e.target != n}
    for node in routes.edges:
        if node in reached or node.name in BUILT_IN_ROUTES:
            continue
        if source := led_from.get(node):
            remedy = f", as nothing reaches `{source.name}`, which leads to it"
        else:
            remedy = "; route to it, mark it `startable: true`, or remove it"
        message = f"nothing reaches node `{node.name}`{remedy}"
        analysis.report.warning(node.path, CODE, message, key=True)


def _suggested(flow: Flow) -> Iterator[Node]:
    """The nodes that an error already offers in place of an unknown one."""
    names = {way.target for node in flow.nodes.values() for way in node.exits}
    names.update(use.name for use in flow.settings_uses.nodes)
    for name in sorted(names.difference(flow.nodes, BUILT_IN_ROUTES)):
        if node := flow.nodes.get(flow.near_routes.nearest(name) or ""):
            yield node


def _named_in_unread_lines(analysis: Analysis) -> Iterator[Node]:
    """A key that is written twice, unknown or misplaced may hold a route."""
    flow, document = analysis.flow, analysis.report.document
    starts = [(d.line, d.column) for d in flow.report.diagnostics if d.code in _UNREAD]
    done = 0
    for first, column in starts:
        if first > done:
            block = list(_block(document.lines, first, column))
            done = first + len(block) - 1
            yield from _named_in(block, flow)


def _block(lines: list[str], first: int, column: int) -> Iterator[str]:
    yield "".join(lines[first - 1 : first])
    for number in range(first, len(lines)):
        if lines[number][:column].strip(" -"):
            return
        yield lines[number]


def _named_in(lines: list[str], flow: Flow) -> Iterator[Node]:
    for line in lines:
        yield from filter(None, map(flow.nodes.get, re.findall(r": +[\"']?([\w.-]+)", line)))

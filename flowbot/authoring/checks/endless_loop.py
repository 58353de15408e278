"""Loops that never wait for the customer and have no way out."""

from collections import defaultdict

from flowbot.authoring.analysis import Analysis
from flowbot.authoring.analysis.facts import describe_path
from flowbot.core.outcomes import RESTART_BOT
from flowbot.flow.model import Node

CODE = "endless-loop"

_CANNOT_FAIL = ("notify", "system/noop", "system/storeValue")
_FAIL_TO_SAY_NO = ("system/matchExpression", "utils/matchValues")


def check(analysis: Analysis) -> None:
    trapped = _trapped(analysis)
    visited: set[Node] = set()
    for node in trapped:
        walked = []
        while node not in visited:
            visited.add(node)
            walked.append(node)
            node = trapped[node][0]
        if node in walked:
            loop = walked[walked.index(node) :]
            first = loop.index(min(loop, key=lambda member: member.line))
            names = [member.name for member in (*loop[first:], *loop[: first + 1])]
            message = (
                f"the loop {describe_path(names)} never waits and cannot end; "
                "add a prompt to it, or a route that leads out"
            )
            analysis.report.warning(loop[first].path, CODE, message, key=True)


def _trapped(analysis: Analysis) -> dict[Node, list[Node]]:
    """The nodes from which no wait or ending can be reached, with where they lead."""
    trapped, led_from, free = {}, defaultdict(list), []
    for node in analysis.flow.nodes.values():
        if targets := _targets(analysis, node):
            trapped[node] = targets
            for target in targets:
                led_from[target].append(node)
        else:
            free.append(node)
    for node in free:
        free += [source for source in led_from[node] if trapped.pop(source, None)]
    return trapped


def _targets(analysis: Analysis, node: Node) -> list[Node]:
    """Nothing if it waits, or may end the session."""
    traits, flow = node.kind.traits, analysis.flow
    gives_up = traits.name in _FAIL_TO_SAY_NO and "on_failure" not in node.routes
    if traits.waits or gives_up or traits.name == "chat/unsubscribe":
        return []
    if node in analysis.routes.faulty:
        return []
    names = [
        flow.settings.start_node if way.target == RESTART_BOT else way.target
        for way in node.exits
        if not (way.route == "on_failure" and traits.name in _CANNOT_FAIL)
    ]
    return [flow.nodes[name] for name in names] if set(names) <= flow.nodes.keys() else []

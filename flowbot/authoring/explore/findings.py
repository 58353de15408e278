"""The faults that a conversation shows."""

from collections.abc import Iterator
from typing import NamedTuple

from flowbot.authoring.explore.origins import placeholders_in
from flowbot.authoring.explore.replies import is_mocked
from flowbot.authoring.explore.trails import Beat
from flowbot.core.messages import Failure
from flowbot.core.outcomes import BUILT_IN_ROUTES, RESTART_BOT
from flowbot.engine.world import Visit
from flowbot.flow.diagnostics import Path
from flowbot.flow.model import Flow, Node

UNHANDLED = "unhandled-failure"
LOOP = "endless-loop"
DEAD_END = "dead-end"
HOLE = "hole"

_IN_A_LOOP = " without an answer"
_MAY_BE_BLANK = {"default", "hbTpl"}
"""Transformers with which an author says what to show for nothing."""
_CANNOT_FAIL = ("notify", "prompt:text", "system/noop", "system/storeValue")


class Fault(NamedTuple):
    code: str
    path: Path
    """Its place in the flow."""
    message: str
    detail: str = ""
    """Tells it from others of its code at that place."""

    @property
    def identity(self) -> tuple[str, Path, str]:
        return self.code, self.path, self.detail


def faults_in(flow: Flow, beat: Beat) -> Iterator[Fault]:
    for visit in beat.visits:
        for hole in holes_in(visit):
            uses = visit.node.uses.templates
            path = next(use.path for use in uses if hole in use.template.source)
            message = f"node `{visit.node.name}` sends a message in which `{hole}` yields nothing"
            yield Fault(HOLE, path, message, hole)
    for failure in beat.failures:
        node = flow.nodes.get(failure.node)
        if node is None:
            yield Fault(UNHANDLED, (), f"the turn fails: {failure.reason}")
        elif _IN_A_LOOP in failure.reason:
            yield from _loop(failure, beat)
        else:
            message = f"node `{node.name}` fails and has no `on_failure`: {failure.reason}"
            yield Fault(UNHANDLED, node.path, message)


def holes_in(visit: Visit) -> list[str]:
    """None if the node failed, as the message was then not sent."""
    if not visit.holes or visit.error:
        return []
    return [
        hole
        for hole in visit.holes
        if not any(c.name in _MAY_BE_BLANK for s in placeholders_in(hole) for c in s.transformers)
    ]


def _loop(failure: Failure, beat: Beat) -> Iterator[Fault]:
    rounds = beat.visits[len(beat.visits) // 2 :]
    # A mock gives the same page for ever, where the real system would come to its last.
    is_paging = any(is_mocked(v.node) and v.route == "on_complete" for v in rounds)
    if not (is_paging and any(len(v.node.exits) > 1 and not is_mocked(v.node) for v in rounds)):
        first = min((visit.node for visit in rounds), key=lambda node: node.line)
        yield Fault(LOOP, first.path, failure.reason)


def dead_end(flow: Flow, node: Node) -> Fault | None:
    """If the node asks its question again and again, and no answer leads to an ending."""
    ahead = _ahead(flow, node)
    if ahead is None or node not in ahead:
        return None
    # A bot may well be one endless menu, if a silence ends it.
    silence = flow.settings.abandoned_bot_settings
    if silence and silence.abandoned and flow.nodes[flow.settings.start_node] in ahead:
        return None
    first = min((other for other in ahead if _is_asked_again(flow, other)), key=lambda n: n.line)
    if first is not node:
        return None
    message = (
        f"no answer to `{node.name}` leads to an ending or a person, so the customer is stuck; "
        "add a route that leads out"
    )
    return Fault(DEAD_END, node.path, message)


def _is_asked_again(flow: Flow, node: Node) -> bool:
    return node.kind.traits.waits and node in (_ahead(flow, node) or ())


def _ahead(flow: Flow, node: Node) -> set[Node] | None:
    """The nodes that can follow it. None if an ending can."""
    queue, found = [node], set()
    for each in queue:
        name = each.kind.traits.name
        ways = (w for w in each.exits if w.route != "on_failure" or name not in _CANNOT_FAIL)
        for way in ways:
            target = flow.settings.start_node if way.target == RESTART_BOT else way.target
            if target in BUILT_IN_ROUTES or name == "chat/unsubscribe":
                return None
            if (following := flow.nodes[target]) not in found:
                found.add(following)
                queue.append(following)
    return found

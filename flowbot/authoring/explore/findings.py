"""The faults that a conversation shows."""

from collections.abc import Iterator
from typing import NamedTuple

from flowbot.authoring.analysis.records import collection_of
from flowbot.authoring.explore.dead_ends import DeadEnds
from flowbot.authoring.explore.needs import Need
from flowbot.authoring.explore.origins import Origins, Wish, placeholders_in
from flowbot.authoring.explore.replies import is_mocked
from flowbot.authoring.explore.trails import Beat, Trail, mark_of
from flowbot.core.messages import Failure
from flowbot.engine.world import Visit
from flowbot.flow.diagnostics import Path
from flowbot.flow.model import Node

UNHANDLED = "unhandled-failure"
LOOP = "endless-loop"
DEAD_END = "dead-end"
HOLE = "hole"

_IN_A_LOOP = " without an answer"
_MAY_BE_BLANK = {"default", "hbTpl"}
"""Transformers with which an author says what to show for nothing."""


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


class Judge:
    """Blames the flow only for what it did, and not for data that the search made up."""

    def __init__(self, origins: Origins) -> None:
        self._flow, self._origins = origins.flow, origins
        self._dead_ends = DeadEnds(origins.flow)

    def faults(self, trail: Trail) -> Iterator[Fault]:
        """Those of its last move."""
        yield from self._holes(trail)
        for failure in trail.beats[-1].failures:
            yield from self._failure(trail, failure)
        if trail.at and self._dead_ends.begins_at(node := self._flow.nodes[trail.at]):
            message = (
                f"no answer to `{node.name}` leads to an ending or a person, so the customer is "
                "stuck; add a route that leads out"
            )
            yield Fault(DEAD_END, node.path, message)

    def _holes(self, trail: Trail) -> Iterator[Fault]:
        visits = trail.beats[-1].visits
        for node, hole in dict.fromkeys((v.node, hole) for v in visits for hole in holes_in(v)):
            if not self._is_invented(trail, node, hole):
                path = next(u.path for u in node.uses.templates if hole in u.template.source)
                message = f"node `{node.name}` sends a message in which `{hole}` yields nothing"
                yield Fault(HOLE, path, message, hole)

    def _failure(self, trail: Trail, failure: Failure) -> Iterator[Fault]:
        node, reason = self._flow.nodes.get(failure.node), failure.reason
        if node is None:
            yield Fault(UNHANDLED, ("properties",), f"the session cannot begin: {reason}")
        elif _IN_A_LOOP in reason:
            yield from _loop(failure, trail.beats[-1])
        else:
            blamed = (s.source for s in placeholders_in(reason.rpartition(", in ")[2]))
            if not any(self._is_invented(trail, node, source) for source in blamed):
                message = f"node `{node.name}` fails and has no `on_failure`: {reason}"
                yield Fault(UNHANDLED, node.path, message)

    def _is_invented(self, trail: Trail, node: Node, placeholder: str) -> bool:
        """Whether it reads data that was meant to suit it, so that a misfit is a bad guess."""
        needs = self._origins.needs(Wish(node, placeholder), {v.node for v in trail.visits})
        return any(self._was_met(trail, need) for need in needs)

    def _was_met(self, trail: Trail, need: Need) -> bool:
        if need.step == "start":
            return any(move.step.get("start", {}).get("node") == need.name for move in trail.plan)
        if need.step not in ("mock", "seed") or not (found := trail.last_visit(need.name)):
            return False
        place, visit = found
        if visit.route != "on_complete":
            return False
        if need.step == "mock":
            return not trail.plan[place].staged("mock", node=need.name)
        collection = collection_of(visit.node)
        seeds = (seed for move in trail.plan for seed in move.staged("seed", collection=collection))
        # A removal counts too: the flow's own records go by expiring, which another trail awaits.
        return any((seed["data"] is None) == mark_of(visit).is_empty for seed in seeds)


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

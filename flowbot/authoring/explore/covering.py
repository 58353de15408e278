"""A few conversations that between them take all that the search took."""

import heapq
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from flowbot.authoring.explore.findings import holes_in
from flowbot.authoring.explore.plans import length_of
from flowbot.authoring.explore.trails import Mark, Trail
from flowbot.core.chat import FIRST_CHAT
from flowbot.replay.writing import PlainStep, steps_for

_RECORD_ID = re.compile(r"[0-9a-f]{24}")


def cover(trails: list[Trail]) -> Iterator[tuple[str, Trail]]:
    """Each is named after the first thing that it alone takes."""
    chosen = _greedily(trails)
    takers = Counter(mark for trail in chosen for mark in trail.marks)
    for trail in sorted(chosen, key=lambda each: length_of(each.plan)):
        if own := [mark for mark in trail.marks if takers[mark] == 1]:
            yield _name(next((mark for mark in own if mark.target), own[0])), trail
        else:
            takers.subtract(trail.marks.keys())


def _greedily(trails: list[Trail]) -> list[Trail]:
    """A conversation's gain only shrinks, so it is counted anew only when it comes to the top."""
    heap = [(-len(trail.marks), length_of(trail.plan), n) for n, trail in enumerate(trails)]
    heapq.heapify(heap)
    chosen: list[Trail] = []
    covered: set[Mark] = set()
    while heap:
        promised, length, number = heapq.heappop(heap)
        gain = len(trails[number].marks.keys() - covered)
        if gain and gain == -promised:
            chosen.append(trails[number])
            covered.update(trails[number].marks)
        elif gain:
            heapq.heappush(heap, (-gain, length, number))
    return chosen


def _name(mark: Mark) -> str:
    if mark.target is None:
        return f"{mark.node.name} waits"
    finding = " finds nothing and" if mark.is_empty else ""
    route = "" if mark.route in ("on_complete", "select") else f" {mark.route}"
    return f"{mark.node.name}{finding} goes to {mark.target}{route}"


def transcript(trail: Trail) -> list[PlainStep]:
    return [s for beat in trail.beats for s in (*beat.steps, *steps_for(beat.outputs, FIRST_CHAT))]


def as_test(trail: Trail) -> list[PlainStep]:
    """It does not claim the text of a message with a hole, which is yet to be mended."""
    steps: list[PlainStep] = []
    for beat in trail.beats:
        has_hole = any(map(holes_in, beat.visits))
        claims = (step["bot"] for step in steps_for(beat.outputs, FIRST_CHAT))
        steps += [*beat.steps, *({"bot": _lasting(claim, has_hole)} for claim in claims)]
    return [*steps, {"expect": {"at": trail.view["at"], "chat.status": trail.chat.status.value}}]


def _lasting(claim: Any, has_hole: bool) -> Any:
    """Without what would differ at the next run, such as a record's random id."""
    fields = {"text": claim} if isinstance(claim, str) else claim
    if not (has_hole or _RECORD_ID.search(repr(fields))):
        return claim
    kept = {k: v for k, v in fields.items() if k != "text" and not _RECORD_ID.search(repr(v))}
    parts = [] if has_hole else list(filter(None, _RECORD_ID.split(fields.get("text", ""))))
    return kept | {"contains": parts} if parts else kept

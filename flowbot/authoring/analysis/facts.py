"""Which facts may hold on arriving at each node, over all paths at once.

A set of facts is an integer with one bit for each, so the work does not grow with the number of
paths, and hardly with the number of facts.
"""

import heapq
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable

from flowbot.authoring.analysis.routes import ABANDONED, Edge, Routes
from flowbot.flow.model import Node

Change = Callable[[Edge], tuple[Iterable[Hashable], Iterable[Hashable]]]
"""The facts that taking an edge begins, and those that it ends."""

_NAMES_SHOWN = 12
_STEPS_PER_NODE = 10
_VISITS_PER_SWEEP = 4
"""Enough for a small loop to settle on the way, and too few for a large one to hold it up."""


class Facts:
    def __init__(
        self, routes: Routes, facts: Iterable[Hashable], change: Change, *, at_entry: bool
    ) -> None:
        """Follows only these facts, all of which hold as a session begins, or none."""
        self._bits = {fact: 1 << number for number, fact in enumerate(dict.fromkeys(facts))}
        self._held: dict[Node, int] = defaultdict(int)
        self._arrivals: dict[Node, list[tuple[int, Edge]]] = defaultdict(list)
        self._change = change
        self._steps_left = _STEPS_PER_NODE * (len(routes.rank) + 100)
        if self._bits:
            if at_entry:
                self._held |= dict.fromkeys(routes.entries, (1 << len(self._bits)) - 1)
            self._spread(routes)

    def may_hold(self, fact: Hashable, node: Node) -> bool:
        return bool(self._held[node] & self._bits[fact])

    def path(self, fact: Hashable, node: Node) -> str:
        """A way from where the fact begins to the node, along which it holds.

        Once many long paths were asked for, only the end of each is traced.
        """
        bit, names = self._bits[fact], [node.name]
        while edge := next((edge for bits, edge in self._arrivals[node] if bits & bit), None):
            if self._steps_left <= 0 and len(names) >= _NAMES_SHOWN // 2:
                names.append("...")
                break
            self._steps_left -= 1
            node = edge.source
            begins = fact in self._change(edge)[0]
            note = {ABANDONED: " (no answer)", "on_failure": " (fails)" * begins}.get(edge.route)
            names.append(node.name + (note or ""))
            if begins:
                break
        return describe_path(names[::-1])

    def _spread(self, routes: Routes) -> None:
        """Sweeps down and up the graph in turn, so that a chain of Back buttons takes one sweep."""
        rank, order = routes.rank, list(routes.rank)
        ways = {node: [(edge, self._masks(edge)) for edge in routes.edges[node]] for node in order}
        stale, direction = set(range(len(order))), 1
        while stale:
            sweep = sorted(direction * number for number in stale)
            visits = [0] * len(order)
            while sweep:
                number = abs(heapq.heappop(sweep))
                stale.remove(number)
                visits[number] += 1
                node = order[number]
                for edge, (begun, ended) in ways[node]:
                    is_news = self._arrive(edge, (self._held[node] | begun) & ~ended)
                    if is_news and (target := rank[edge.target]) not in stale:
                        stale.add(target)
                        if visits[target] < _VISITS_PER_SWEEP:
                            heapq.heappush(sweep, direction * target)
            direction = -direction

    def _arrive(self, edge: Edge, bits: int) -> bool:
        if new := bits & ~self._held[edge.target]:
            self._held[edge.target] |= new
            self._arrivals[edge.target].append((new, edge))
        return bool(new)

    def _masks(self, edge: Edge) -> list[int]:
        return [sum(self._bits.get(fact, 0) for fact in set(side)) for side in self._change(edge)]


def describe_path(names: list[str]) -> str:
    if len(names) > _NAMES_SHOWN:
        names = [*names[: _NAMES_SHOWN // 3], "...", *names[-_NAMES_SHOWN // 2 :]]
    return " -> ".join(names)

"""The graph of a flow: where sessions begin, and every way from one node to another."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from flowbot.authoring.analysis.faulty import NAME_NO_NODE, faulty_nodes, possible_names_in
from flowbot.core.outcomes import BUILT_IN_ROUTES
from flowbot.flow.model import Flow, Node
from flowbot.nodes.types import Mark

ABANDONED = "abandoned"
"""The route that any prompt takes when no answer comes."""
GUESSED = "guessed"
"""A route that a faulty node was probably meant to have."""


class Edge(NamedTuple):
    source: Node
    route: str
    target: Node


class Routes:
    def __init__(self, flow: Flow) -> None:
        self.flow = flow
        self.faulty = faulty_nodes(flow)
        waiting = flow.settings.abandoned_bot_settings
        self._abandoned = waiting and waiting.abandoned and self.find(waiting.abandoned.node)
        self.edges = {node: list(self._edges_from(node)) for node in flow.nodes.values()}
        self.start = self.find(flow.settings.start_node)

    def find(self, name: str) -> Node | None:
        """The node of that name, or the one that it is a slip for."""
        if name not in self.flow.nodes and name not in BUILT_IN_ROUTES:
            name = self.flow.near_routes.slip_for(name) or name
        return self.flow.nodes.get(name)

    @cached_property
    def chat_entries(self) -> list[Node]:
        """Where a session with a customer can begin."""
        uses = self.flow.settings_uses.nodes
        entries = [self.start, *(node for node in self.edges if node.common.startable)]
        entries += [
            self.find(use.name)
            for use in uses
            if use.path[0] != "triggers"
            and not (use.path[0] == "abandoned_bot_settings" and self._abandoned)
        ]
        sound = list(dict.fromkeys(filter(None, entries)))
        running = self.reach([*sound, *self._trigger_entries], scheduled=True)
        return list(dict.fromkeys([*sound, *(n for node in running for n in self._starts(node))]))

    @cached_property
    def entries(self) -> list[Node]:
        return list(dict.fromkeys([*self.chat_entries, *self._trigger_entries]))

    @cached_property
    def with_customer(self) -> dict[Node, None]:
        return self.reach(self.chat_entries)

    @cached_property
    def rank(self) -> dict[Node, int]:
        """The nodes that can run, each numbered before those it leads to, but for loops."""
        finished: list[Node] = []
        seen: set[Node] = set()
        stack: list[tuple[Node | None, Iterator[Node]]] = [(None, iter(self.entries))]
        while stack:
            node, targets = stack[-1]
            if target := next((other for other in targets if other not in seen), None):
                seen.add(target)
                stack.append((target, (edge.target for edge in self.edges[target])))
            else:
                stack.pop()
                finished += [node] if node else []
        return {node: number for number, node in enumerate(reversed(finished))}

    def reach(self, starts: Iterable[Node], *, scheduled: bool = False) -> dict[Node, None]:
        found = dict.fromkeys(starts)
        queue = list(found)
        for node in queue:
            targets = [edge.target for edge in self.edges[node]]
            for target in [*targets, *self._starts(node)] if scheduled else targets:
                if target not in found:
                    found[target] = None
                    queue.append(target)
        return found

    @cached_property
    def _trigger_entries(self) -> list[Node]:
        uses = self.flow.settings_uses.nodes
        return list(filter(None, (self.find(u.name) for u in uses if u.path[0] == "triggers")))

    def _starts(self, node: Node) -> Iterator[Node]:
        """The nodes at which it begins other sessions."""
        return filter(None, (self.find(u.name) for u in node.uses.nodes if u.mark is Mark.ENTRY))

    def _edges_from(self, node: Node) -> Iterator[Edge]:
        for way in node.exits:
            if target := self.find(way.target):
                yield Edge(node, way.route, target)
        traits = node.kind.traits
        if self._abandoned and traits.waits and traits.sends:
            yield Edge(node, ABANDONED, self._abandoned)
        if node in self.faulty:
            known = {node.name, *(use.name for use in node.uses.nodes)}
            for name in possible_names_in(self.faulty[node], NAME_NO_NODE, keys=not traits.name):
                if name in self.flow.nodes and name not in known:
                    yield Edge(node, GUESSED, self.flow.nodes[name])

"""A flow that branches twice on one pick or flag goes the same way both times."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from flowbot.authoring.analysis.routes import Edge, Routes
from flowbot.authoring.analysis.stores import MOST_STORERS, StoredKeys
from flowbot.authoring.analysis.verdicts import Supposed, may_take
from flowbot.flow.model import Node
from flowbot.language.values import MISSING, to_text

_LONGEST_BRANCH = 30
_UNKNOWN = object()


class _Branch(NamedTuple):
    value: Any
    """What it leaves for the later test to find."""
    names: frozenset[str]


class Branches:
    def __init__(self, routes: Routes, stored: StoredKeys) -> None:
        self._routes = routes
        self._stored = stored
        self._found: dict[tuple[str, str], list[_Branch]] = {}

    def implied_by(self, edge: Edge, root: str, name: str) -> frozenset[str]:
        """The nodes of every earlier branch after which a test of that value may take the edge."""
        if (root, name) not in self._found:
            branches = self._of_menu(name) if root == "node" else self._of_flag(name)
            self._found[root, name] = list(branches)
        possible = [
            branch.names
            for branch in self._found[root, name]
            if branch.value is _UNKNOWN or may_take(edge, Supposed(root, name, branch.value))
        ]
        return frozenset.intersection(*possible) if possible else frozenset()

    def _of_menu(self, name: str) -> Iterator[_Branch]:
        menu = self._routes.flow.nodes.get(name)
        if menu is None or menu in self._routes.faulty:
            return
        choices = menu.kind.respell(menu.written).get("choices")
        if menu.kind.traits.waits and isinstance(choices, list) and len(choices) <= MOST_STORERS:
            for choice in (choice for choice in choices if isinstance(choice, dict)):
                target = to_text(choice.get("on_select", menu.routes.get("on_complete")))
                value = {**choice, "text": choice["title"]} if "title" in choice else _UNKNOWN
                yield _Branch(value, frozenset(self._onward(self._routes.find(target))))

    def _of_flag(self, key: str) -> Iterator[_Branch]:
        storers = self._stored.storers(key)
        for node in storers:
            value = node.written.get("value", _UNKNOWN)
            is_literal = node.written.get("key") == key and not node.uses.templates
            names = frozenset((*self._before(node), *self._onward(node)))
            yield _Branch(value if is_literal else _UNKNOWN, names)
        if len(storers) == 1:
            yield _Branch(MISSING, frozenset())

    def _onward(self, node: Node | None) -> Iterator[str]:
        """It, and what follows while all goes well."""
        for _ in range(_LONGEST_BRANCH):
            if node is None:
                return
            yield node.name
            targets = {way.target for way in node.exits if way.route != "on_failure"}
            node = self._routes.flow.nodes.get(targets.pop()) if len(targets) == 1 else None

    def _before(self, node: Node) -> Iterator[str]:
        """The only way to it."""
        for _ in range(_LONGEST_BRANCH):
            if len(self._led_from[node]) != 1:
                return
            [node] = self._led_from[node]
            yield node.name

    @cached_property
    def _led_from(self) -> dict[Node, set[Node]]:
        sources = defaultdict(set)
        for node, edges in self._routes.edges.items():
            for edge in edges:
                sources[edge.target].add(node)
        return sources

"""Questions that a customer can never get past."""

from functools import cache

from flowbot.core.outcomes import BUILT_IN_ROUTES, RESTART_BOT
from flowbot.flow.model import Flow, Node

_CANNOT_FAIL = ("notify", "prompt:text", "system/noop", "system/storeValue")


class DeadEnds:
    """Judged by the routes as written: one that the search could not take may still lead out."""

    def __init__(self, flow: Flow) -> None:
        self._flow = flow
        self._ahead = cache(self._nodes_after)

    def begins_at(self, node: Node) -> bool:
        """Whether it is the first question of a circle from which no answer leads to an ending."""
        ahead, settings = self._ahead(node), self._flow.settings
        if node not in ahead:
            return False
        # A bot may well be one endless menu, if a silence ends it.
        silence = settings.abandoned_bot_settings
        if silence and silence.abandoned and self._flow.nodes[settings.start_node] in ahead:
            return False
        circle = (
            other for other in ahead if other.kind.traits.waits and node in self._ahead(other)
        )
        return node is min(circle, key=lambda other: (other.line, other.name), default=None)

    def _nodes_after(self, node: Node) -> set[Node]:
        """None at all if an ending can follow it."""
        flow, queue, found = self._flow, [node], set()
        for each in queue:
            name = each.kind.traits.name
            for way in each.exits:
                if way.route == "on_failure" and name in _CANNOT_FAIL:
                    continue
                target = flow.settings.start_node if way.target == RESTART_BOT else way.target
                if target in BUILT_IN_ROUTES or name == "chat/unsubscribe":
                    return set()
                if (following := flow.nodes[target]) not in found:
                    found.add(following)
                    queue.append(following)
        return found

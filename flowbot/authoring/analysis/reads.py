"""Every place where a flow reads its own state."""

from collections.abc import Iterator
from typing import NamedTuple

from flowbot.flow.diagnostics import Path
from flowbot.flow.model import Flow, Node
from flowbot.flow.params import Uses
from flowbot.language.templates import Reference, Template


class Read(NamedTuple):
    reader: Node | None
    """None in the flow's settings."""
    path: Path
    template: Template
    reference: Reference
    root: str
    """`node`, `store`, `props` and so on."""
    keys: tuple[str, ...]
    """What follows the root."""
    is_previous: bool
    """It reads the previous session."""

    @property
    def source(self) -> str | None:
        """The node whose result in this session it reads."""
        is_result = self.root == "node" and self.keys and not self.is_previous
        return self.keys[0] if is_result else None


def reads_of(flow: Flow) -> Iterator[Read]:
    yield from _reads_in(None, flow.settings_uses)
    for node in flow.nodes.values():
        yield from _reads_in(node, node.uses)


def _reads_in(reader: Node | None, uses: Uses) -> Iterator[Read]:
    for path, template, _ in uses.templates:
        for reference in template.references:
            if reference.provider == "state":
                is_previous = reference.path[0] == "previousBotSession"
                if keys := reference.path[is_previous:]:
                    yield Read(reader, path, template, reference, keys[0], keys[1:], is_previous)

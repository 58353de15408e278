"""Reads of a node's result on a path where that node has not run."""

from collections.abc import Iterable

from flowbot.authoring.analysis import Analysis
from flowbot.authoring.analysis.facts import Facts
from flowbot.authoring.analysis.records import GET
from flowbot.authoring.analysis.routes import ABANDONED, Edge
from flowbot.authoring.analysis.verdicts import DECIDERS
from flowbot.flow.model import Node
from flowbot.nodes.types import Mark

CODE = "not-run"


def check(analysis: Analysis) -> None:
    nodes, routes, guards = analysis.flow.nodes, analysis.routes, analysis.guards
    reads = [
        (read, read.reader, source)
        for read in analysis.reads
        if read.reader and (source := read.source or "") in nodes and not guards.tolerates(read)
    ]
    named = [
        (use, node)
        for node in nodes.values()
        for use in node.uses.nodes
        if use.mark is Mark.SOURCE and use.name in nodes and node.kind.traits.name not in DECIDERS
    ]

    def change(edge: Edge) -> tuple[Iterable[str], Iterable[str]]:
        node = edge.source
        if edge.route == ABANDONED:
            return (), ()
        if edge.route == "on_failure" and _fails_without_result(node):
            return [node.name], guards.proved_by(edge)
        return (), [node.name, *guards.proved_by(edge)]

    sources = [source for _, _, source in reads] + [use.name for use, _ in named]
    missing = Facts(routes, sources, change, at_entry=True)

    def problem(source: str, reader: Node) -> str:
        path = missing.path(source, reader)
        return f"`{source}` has no result on the path {path}; route through it first"

    for read, reader, source in reads:
        if missing.may_hold(source, reader):
            analysis.warn_of(read, CODE, f"{problem(source, reader)}, or add `|default(...)`")
    for use, reader in named:
        if missing.may_hold(use.name, reader):
            analysis.report.warning(use.path, CODE, problem(use.name, reader))


def _fails_without_result(node: Node) -> bool:
    """A call's result may tell why it failed, and a failed `get` is `unchecked-record`'s."""
    traits = node.kind.traits
    return bool(traits.name) and not traits.outside and traits.name != GET

"""Reads of a record's fields on a path where the `get` may have found nothing."""

from collections.abc import Iterable

from flowbot.authoring.analysis import Analysis
from flowbot.authoring.analysis.facts import Facts
from flowbot.authoring.analysis.records import DELETE, GET, WRITERS, Address, address_of
from flowbot.authoring.analysis.routes import Edge
from flowbot.flow.model import Node

CODE = "unchecked-record"


def check(analysis: Analysis) -> None:
    routes, guards = analysis.routes, analysis.guards
    gets = {
        name: node for name, node in analysis.flow.nodes.items() if node.kind.traits.name == GET
    }
    reads = [
        (read, read.reader, gets[read.source])
        for read in analysis.reads
        if read.reader and read.source in gets and read.keys[1:] and not guards.tolerates(read)
    ]
    sure = _sure_to_find(analysis, {get for _, _, get in reads})

    def change(edge: Edge) -> tuple[Iterable[str], Iterable[str]]:
        node = edge.source
        if node.name not in gets:
            return (), guards.proved_by(edge)
        is_found = edge.route == "on_complete" and ("on_not_found" in node.routes or node in sure)
        return ((), [node.name]) if is_found else ([node.name], ())

    missing = Facts(routes, (get.name for _, _, get in reads), change, at_entry=False)
    for read, reader, get in reads:
        if missing.may_hold(get.name, reader):
            remedy = "" if "on_not_found" in get.routes else f"give `{get.name}` `on_not_found`, "
            message = (
                f"`.{read.keys[1]}` is read although `{get.name}` may have found no record, on "
                f"the path {missing.path(get.name, reader)}; {remedy}test it with `exists(...)`, "
                "or add `|default(...)`"
            )
            analysis.warn_of(read, CODE, message)


def _sure_to_find(analysis: Analysis, gets: set[Node]) -> set[Node]:
    """Those that come only after a write of their record."""

    def change(edge: Edge) -> tuple[Iterable[Address | None], Iterable[Address | None]]:
        name = edge.source.kind.traits.name
        if name in WRITERS and edge.route != "on_failure":
            return (), [address_of(edge.source)]
        return [address_of(edge.source)] if name == DELETE else (), ()

    unwritten = Facts(analysis.routes, map(address_of, gets), change, at_entry=True)
    return {get for get in gets if not unwritten.may_hold(address_of(get), get)}

"""Reads of the result of a node that does not exist."""

from flowbot.authoring.analysis import Analysis
from flowbot.nodes.types import Mark

CODE = "unknown-source"

_WORKING_HOURS = "workingHours"


def check(analysis: Analysis) -> None:
    flow = analysis.flow
    known = set(flow.nodes)
    kinds = {node.kind.traits.name for node in flow.nodes.values()}
    if any(kind.endswith("/checkWorkingTime") or not kind for kind in kinds):
        known.add(_WORKING_HOURS)

    def message(name: str) -> str:
        remedy = flow.near_nodes.remedy(name, "name the node whose result you want")
        return f"there is no node `{name}` to read from; {remedy}"

    for read in analysis.reads:
        if read.root == "node" and read.keys and read.keys[0] not in known:
            analysis.warn_of(read, CODE, message(read.keys[0]))
    for node in flow.nodes.values():
        for use in node.uses.nodes:
            if use.mark is Mark.SOURCE and use.name not in known:
                analysis.report.warning(use.path, CODE, message(use.name))

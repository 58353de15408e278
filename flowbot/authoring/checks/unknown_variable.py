"""Variables that an expression uses and its node does not give it."""

import re
from collections.abc import Collection

from flowbot.authoring.analysis import Analysis
from flowbot.authoring.analysis.records import model_of
from flowbot.flow.model import Node
from flowbot.flow.near_names import NearNames
from flowbot.language.expressions import Expression

CODE = "unknown-variable"


def check(analysis: Analysis) -> None:
    report = analysis.report
    for node in analysis.flow.nodes.values():
        for path, expression in node.uses.compiled:
            if not isinstance(expression, Expression):
                continue
            given = _variables(analysis, node, str(path[-1]))
            if given is None:
                continue
            for name in sorted(expression.variables - {*given, *_misplaced(analysis, node)}):
                home = "vars" if "vars" in node.kind.model_fields else "params"
                remedy = f'add it under `{home}`, or write "{name}" for text'
                if name in ("data", "record") and path[-1] == "where":
                    remedy = "`where` sees the fields of `data` by their own names"
                remedy = NearNames(given).remedy(name, remedy)
                word = re.search(rf'(?<![\w."]){re.escape(name)}\b', expression.source)
                place = report.within(path, expression.source, word.start() if word else 0)
                message = f"node `{node.name}` has no variable `{name}`; {remedy}"
                report.add_at(place, CODE, message, "warning")


def _variables(analysis: Analysis, node: Node, param: str) -> Collection[str] | None:
    """None where they are known only at run time."""
    if node.kind.model_config.get("extra") == "allow":
        return [name for name in node.written if name != param]
    given = node.written.get("vars") or {}
    if "vars" not in node.kind.model_fields or not isinstance(given, dict):
        return None
    if param == "if":
        return ["record", *given]
    model = model_of(analysis.flow, node)
    return [*model, *given] if model else None


def _misplaced(analysis: Analysis, node: Node) -> list[str]:
    """Keys that an error already tells the author to move."""
    written = analysis.routes.faulty.get(node)
    if not isinstance(written, dict):
        return []
    inner = (key for value in node.written.values() if isinstance(value, dict) for key in value)
    return [*written, *node.written, *inner]

"""Which routes a deciding node can take while another node's result is missing."""

from collections.abc import Mapping
from typing import Any, cast

from flowbot.flow.model import SELECT, Node
from flowbot.language.errors import EvaluationError
from flowbot.language.expressions import Expression
from flowbot.language.expressions.closures import build
from flowbot.language.expressions.tree import Operation, Quoted, Tree, Variable, levels
from flowbot.language.scope import Scope
from flowbot.language.templates import Context
from flowbot.language.values import MISSING, to_text, truthy

DECIDERS = frozenset(
    ("system/matchExpression", "system/switchNode", "system/botStateSplit", "utils/matchValues")
)

Verdicts = set[bool | None]
"""What an expression may come to. None is an error."""


class _NoResults:
    """All of a scope that a template over `state:node` alone asks for."""

    def __init__(self, results: dict[str, None]) -> None:
        self._results = results

    def state_field(self, _: str) -> Any:
        return self._results


def may_take(node: Node, route: str, target: str, source: Node) -> bool:
    values = _values_without(node, source)
    match node.kind.traits.name:
        case "system/matchExpression":
            expression = node.params.draft.get("expression")
            if not isinstance(expression, Expression) or expression.variables - {*node.written}:
                return False  # It has a finding of its own.
            verdicts = _verdicts(expression.tree, values)
            return True in verdicts if route == "on_complete" else verdicts != {True}
        case "system/switchNode" if "input" in values:
            text, cases = to_text(values["input"]).strip(), node.written.get("cases")
            case = cases.get(text) if isinstance(cases, dict) else None
            chosen = case if text else node.written.get("empty", case)
            return route == SELECT and target == chosen if chosen else route != SELECT
        case _:
            return route != SELECT and (route == "on_failure" or "on_failure" not in node.routes)


def _values_without(node: Node, source: Node) -> dict[str, Any]:
    """The params that read the source, as they are rendered when it has no result."""
    is_lookup = "on_not_found" in source.kind.traits.routes
    scope = cast(Scope, _NoResults({source.name: None} if is_lookup else {}))
    values = {}
    for path, template, _ in node.uses.templates:
        reads = [read.path[:2] == ("node", source.name) for read in template.references]
        if path[:-1] == node.params_path and all(reads):
            try:
                values[str(path[-1])] = template.renderer(Context.VALUE)(scope)
            except (EvaluationError, AttributeError):  # The latter if it wants the clock.
                values[str(path[-1])] = None
    return values


def _verdicts(tree: Tree, values: Mapping[str, Any]) -> Verdicts:
    if isinstance(tree, Operation) and tree.operator == "not":
        return {v if v is None else not v for v in _verdicts(tree.operands[0], values)}
    if isinstance(tree, Operation) and tree.operator in ("and", "or"):
        goes_on = tree.operator == "and"
        found: Verdicts = {goes_on}
        for operand in tree.operands:
            if goes_on in found:
                found = (found - {goes_on}) | _verdicts(operand, values)
        return found
    parts = [part for level in levels(tree) for part in level]
    names = {part.path[0] for part in parts if isinstance(part, Variable)}
    if not (names | {part.name for part in parts if isinstance(part, Quoted)}) & values.keys():
        return {True, False}
    # Any other variable stands for some value that is there, and equals nothing else.
    others = {name: f"\0{name}" for name in names}
    try:
        value = build(tree)({**others, **values})
    except EvaluationError:
        return {None}
    return {value is not MISSING and truthy(value)}

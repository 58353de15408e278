"""Which routes a deciding node can take if a result or a stored value is such and such."""

from collections.abc import Mapping
from typing import Any, NamedTuple, cast

from flowbot.authoring.analysis.routes import Edge
from flowbot.flow.model import SELECT, Node
from flowbot.language.errors import EvaluationError
from flowbot.language.expressions import Expression
from flowbot.language.expressions.closures import build
from flowbot.language.expressions.tree import Operation, Quoted, Tree, Variable, levels
from flowbot.language.lodash import get_key
from flowbot.language.scope import Scope
from flowbot.language.templates import Context
from flowbot.language.values import MISSING, to_text, truthy

DECIDERS = frozenset(
    ("system/matchExpression", "system/switchNode", "system/botStateSplit", "utils/matchValues")
)

Verdicts = set[bool | None]
"""What an expression may come to. None is an error."""


class Supposed(NamedTuple):
    """That `state:<root>.<name>` has this value; also the scope of templates that read it."""

    root: str
    name: str
    value: Any

    def state_field(self, _: str) -> Any:
        return {} if self.value is MISSING else {self.name: self.value}


def may_take(edge: Edge, supposed: Supposed) -> bool:
    node, route = edge.source, edge.route
    values = _params_given(node, supposed)
    match node.kind.traits.name:
        case "system/matchExpression":
            expression = node.params.draft.get("expression")
            if not isinstance(expression, Expression) or expression.variables - {*node.written}:
                return False  # It has a finding of its own.
            verdicts = _verdicts(expression.tree, values)
            return True in verdicts if route == "on_complete" else verdicts != {True}
        case "system/switchNode" if "input" in values:
            text = to_text(values["input"]).strip()
            case = get_key(node.written.get("cases"), text)
            chosen = case if text else node.written.get("empty", case)
        case "system/botStateSplit":
            picked = get_key(supposed.value, to_text(node.written.get("nodeKey", "id")))
            chosen = node.written.get(to_text(picked))
        case "utils/matchValues" if values:
            texts = {to_text(values.get(key, node.written.get(key))) for key in ("value", "match")}
            is_open = all(map(to_text, values.values())) and any("%" in text for text in texts)
            return is_open or (route == "on_complete") == (len(texts) == 1)
        case _:
            return True
    return (route, edge.target.name) == (SELECT, chosen) if truthy(chosen) else route != SELECT


def _params_given(node: Node, supposed: Supposed) -> dict[str, Any]:
    """Those that read nothing but what is supposed, rendered."""
    values = {}
    for path, template, _ in node.uses.templates:
        reads = [read.path[:2] == supposed[:2] for read in template.references]
        if path[:-1] == node.params_path and all(reads):
            try:
                values[str(path[-1])] = template.renderer(Context.VALUE)(cast(Scope, supposed))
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

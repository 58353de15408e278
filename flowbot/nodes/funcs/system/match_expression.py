from collections.abc import Iterable
from typing import Any

from flowbot.core.outcomes import Done, Failed
from flowbot.nodes.declaration import Func, Problem, Written
from flowbot.nodes.step import Step
from flowbot.nodes.types import Condition


class MatchExpression(Func, name="system/matchExpression", extra="allow"):
    """Takes `on_complete` if an expression holds, and `on_failure` if it is false, empty or wrong.

    Every other param is a variable of the expression.

    ```yaml
    start:
      type: func
      func_type: system
      func_id: matchExpression
      params:
        expression: '"vip" in labels'
        labels: "%chat:labels%"
      on_complete: handoff
      on_failure: resolved
    ```
    """

    expression: Condition | None = None
    """The expression. Templates go in the variables, never here."""

    @classmethod
    def respell(cls, written: dict[str, Any]) -> dict[str, Any]:
        is_blank = not str(written.get("expression")).strip()
        return {**written, "expression": None} if is_blank else written

    @classmethod
    def check(cls, written: Written) -> Iterable[Problem]:
        if "expression" not in written.params:
            message = "there is no `expression`, so the node always fails; add one"
            yield Problem((), message, "missing-key", is_warning=True)

    def run(self, step: Step) -> Done | Failed:
        if self.expression is None:
            return Failed("the expression is empty")
        if self.expression.holds(self.__pydantic_extra__ or {}):
            return Done()
        return Failed(f"`{self.expression.source}` is false", expected=True)

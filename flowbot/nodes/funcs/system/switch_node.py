from flowbot.core.outcomes import Done, Failed
from flowbot.language.values import WHITESPACE
from flowbot.nodes.declaration import Func
from flowbot.nodes.funcs.cases import go_to_case
from flowbot.nodes.step import Step
from flowbot.nodes.types import LazyText, Route


class SwitchNode(Func, name="system/switchNode", needs_on_complete=False):
    """Goes to the node that a value's case names.

    A value with no case takes `on_failure`, or `on_complete` if the node has only that.

    ```yaml
    start:
      type: func
      func_type: system
      func_id: switchNode
      params:
        input: "%chat:crmData.plan%"
        cases: {gold: handoff, trial: resolved}
        empty: resolved
      on_failure: handoff
    ```
    """

    # Lazy, so that the cases are validated once and not at every visit.
    input: LazyText
    """The value, as text and trimmed. Capitals count."""
    cases: dict[str, Route] = {}
    """From each value to its node."""
    empty: Route | None = None
    """The node for a value that is missing or blank. `0` and `false` are not."""

    def run(self, step: Step) -> Done | Failed:
        value = self.input.render(step).strip(WHITESPACE)
        return go_to_case(step, self.empty if self.empty and not value else self.cases.get(value))

from typing import Any

from pydantic import Field, model_validator

from flowbot.core.outcomes import Done, Failed
from flowbot.language.lodash import get_key
from flowbot.language.values import to_text
from flowbot.nodes.declaration import Func
from flowbot.nodes.funcs.cases import go_to_case
from flowbot.nodes.step import Step
from flowbot.nodes.types import Route, SourceNode, Text


class BotStateSplit(Func, name="system/botStateSplit", needs_on_complete=False, extra="allow"):
    """Routes by the last message, a node's result or a CRM field: an older `switchNode`.

    Every other param is a value with its node. A value with no node takes `on_failure`, or
    `on_complete` if the node has only that.

    ```yaml
    start:
      type: func
      func_type: system
      func_id: botStateSplit
      params:
        last_message: true
        Call_me: handoff
      on_failure: resolved
    ```
    """

    __pydantic_extra__: dict[str, Route]

    last_message: bool = False
    """Looks up the customer's last text, caption or payload, with `_` for each space."""
    node: SourceNode | None = None
    """Else looks up a field of this node's result."""
    node_key: Text = Field("id", alias="nodeKey")
    """That field."""
    crm_field: Text | None = Field(None, alias="crmField")
    """Else looks up this field of `crmData`, or `null` if it is empty. The field `id` is also
    tried with a leading `0`."""

    @model_validator(mode="before")
    @classmethod
    def _has_source(cls, written: dict[str, Any]) -> dict[str, Any]:
        if not any(map(written.get, ("last_message", "node", "crmField"))):
            raise ValueError("needs `last_message: true`, `node` or `crmField`")
        return written

    @classmethod
    def is_for_chats(cls, params: dict[str, Any]) -> bool:
        return bool(params.get("last_message") or not params.get("node"))

    def run(self, step: Step) -> Done | Failed:
        return go_to_case(step, self._target(step))

    def _target(self, step: Step) -> str | None:
        cases = self.__pydantic_extra__
        if self.last_message:
            return cases.get(step.said.words.replace(" ", "_")) if step.said else None
        if self.node:
            return cases.get(to_text(get_key(step.session.node.get(self.node), self.node_key)))
        value = to_text(get_key(step.chat.crm_data, self.crm_field or "")) or "null"
        return cases.get(value) or (cases.get(f"0{value}") if self.crm_field == "id" else None)

from pydantic import Field

from flowbot.core.outcomes import Done, Failed
from flowbot.language.templates import Template
from flowbot.language.values import WHITESPACE
from flowbot.nodes.declaration import Func
from flowbot.nodes.step import Step
from flowbot.nodes.types import LazyText, Text


class MatchValues(Func, name="utils/matchValues"):
    """Takes `on_complete` if two values are equal as text, and `on_failure` if not.

    ```yaml
    start:
      type: func
      func_type: utils
      func_id: matchValues
      params:
        value: "%chat:crmData.postcode%"
        match: "%chat:lastMessage.text%"
        trim: true
        caseInsensitive: true
      on_complete: handoff
      on_failure: resolved
    ```
    """

    value: LazyText
    """What is expected. If its template yields nothing, not even an empty answer matches."""
    match: Text
    """What is compared with it."""
    trim: bool = False
    """Ignores white space around both."""
    case_insensitive: bool = Field(False, alias="caseInsensitive")
    """Ignores capitals."""

    def run(self, step: Step) -> Done | Failed:
        value = self._compared(self.value.render(step))
        if not value and self._is_missing(step):
            return Failed("`value` is missing")
        if value == self._compared(self.match):
            return Done()
        return Failed("the values differ", expected=True)

    def _is_missing(self, step: Step) -> bool:
        return any(text.holes(step) for text in self.value.texts if isinstance(text, Template))

    def _compared(self, text: str) -> str:
        text = text.strip(WHITESPACE) if self.trim else text
        return text.casefold() if self.case_insensitive else text

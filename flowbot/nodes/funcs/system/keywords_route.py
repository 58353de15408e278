from flowbot.core.outcomes import Done
from flowbot.nodes.declaration import Func
from flowbot.nodes.step import Step
from flowbot.nodes.types import Regex, Route


class KeywordsRoute(Func, name="system/keywordsRoute", needs_chat=True, extra="allow"):
    """Routes by what the customer last wrote: its text, caption or payload.

    Each param is a node with its pattern, a JavaScript regular expression that may match anywhere.
    Capitals count, unless it starts with `(?i)`. Of several matches the last wins, and with none
    the node takes `on_complete`.

    ```yaml
    start:
      type: func
      func_type: system
      func_id: keywordsRoute
      params:
        handoff: (?i)agent|human|person
      on_complete: resolved
    ```
    """

    __pydantic_extra__: dict[Route, Regex]

    def run(self, step: Step) -> Done:
        if step.said:
            words = step.said.words
            for target, pattern in reversed(self.__pydantic_extra__.items()):
                if pattern.test(words):
                    return Done(target=target)
        return Done()

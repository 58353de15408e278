from flowbot.core.chat import Wait
from flowbot.core.messages import Incoming, Message
from flowbot.core.outcomes import Done
from flowbot.nodes.declaration import Declaration
from flowbot.nodes.step import Step
from flowbot.nodes.types import Many, Text


class TextPrompt(
    Declaration, name="prompt:text", sends=True, waits=True, result=("text", "fileId")
):
    """Asks a question and waits for any answer.

    The result is `{text}`. For a file it is its caption, with `fileId` beside it. A tap on an older
    menu is no answer: the question is asked again.

    ```yaml
    start:
      type: prompt
      prompt_type: text
      messages: [What shall we call you?]
      on_complete: handoff
    ```
    """

    messages: Many[Text]
    """The lines of the question."""

    def run(self, step: Step) -> Wait:
        return Wait(question=Message("\n".join(self.messages)))

    @classmethod
    def resume(cls, step: Step, wait: Wait, message: Incoming | None) -> Done | Wait:
        if message is None or message.payload:
            return wait
        if message.media:
            return Done({"text": message.words, "fileId": message.media[0].file_id})
        return Done({"text": message.text})

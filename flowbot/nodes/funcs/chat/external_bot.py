from flowbot.core.chat import Wait
from flowbot.core.messages import Notice
from flowbot.nodes.declaration import Func
from flowbot.nodes.step import Step


class ExternalBot(Func, name="chat/externalBot", waits=True):
    """Lends the chat to another bot, and stays silent until that one gives it back.

    It sets `chat:externalBot` and puts out the notice `external_bot`. Once the chat is resumed,
    perhaps with new `crmData`, it takes `on_complete`.

    ```yaml
    start:
      type: func
      func_type: chat
      func_id: externalBot
      on_complete: handoff
    ```
    """

    def run(self, step: Step) -> Wait:
        step.chat.external_bot = True
        step.announce(Notice("external_bot", step.chat.agent, step.chat.department_id))
        return Wait("resume")

"""How a node ends: done, failed, or waiting."""

from typing import Any

from msgspec import Struct

from flowbot.core.chat import Wait
from flowbot.language.values import MISSING

HANDOFF = "handoff"
RESOLVED = "resolved"
BACK_TO_AGENT = "back_to_agent"
RESTART_BOT = "restart_bot"
BUILT_IN_ROUTES = (HANDOFF, RESOLVED, BACK_TO_AGENT, RESTART_BOT)


class Done(Struct):
    result: Any = {}
    """Becomes `state:node.<name>`."""
    route: str = "on_complete"
    target: str | None = None
    """A node or built-in to go to in place of the route, for routes that stand in params."""
    crm_data: dict[str, Any] | None = None
    """Replaces the same top-level keys of the chat's `crmData`."""


class Failed(Struct):
    reason: str
    result: Any = MISSING
    expected: bool = False
    """An ordinary "no", such as a false expression, which is not worth a line in the log."""


Outcome = Done | Failed | Wait

"""How a kind of node is declared: one class, whose fields are its params.

Its docstring and those of its fields are its reference page and its JSON Schema.
"""

from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from pydantic import BaseModel, ConfigDict

from flowbot.core.chat import Wait
from flowbot.core.messages import Incoming
from flowbot.core.outcomes import Done, Outcome

if TYPE_CHECKING:
    from flowbot.nodes.settings import Settings
    from flowbot.nodes.step import Step

TRANSCRIPT_LENGTH = 20

MessageView = Mapping[str, Any]
"""A message as the `messages` provider shows it."""


class Params(BaseModel):
    """A map with known keys. To take other keys too, set `extra="allow"` on the class.

    Rules on which keys are present go in `mode="before"` validators, which also run at load.
    """

    model_config = ConfigDict(extra="forbid", defer_build=True, protected_namespaces=())
    older_keys: ClassVar[dict[str, str]] = {}
    """From a key's older spelling to the declared one."""

    @classmethod
    def respell(cls, written: dict[str, Any]) -> dict[str, Any]:
        """Turns other spellings into the declared one, before anything is compiled."""
        if not cls.older_keys:
            return written
        return {cls.older_keys.get(key, key): value for key, value in written.items()}


@dataclass(frozen=True)
class Traits:
    name: str
    """`notify`, or a func's `func_type/func_id`."""
    aliases: tuple[str, ...] = ()
    routes: tuple[str, ...] = ()
    """Those that it has beside `on_complete` and `on_failure`."""
    needs_on_complete: bool = True
    sends: bool = False
    waits: bool = False
    needs_chat: bool = False
    """It makes no sense in a trigger's session, although it neither sends nor waits."""
    outside: bool = False
    """It calls another system: it may read `%env:...%`, and a replay needs a mock for it."""
    http: bool = False
    """Its mock is an HTTP reply, which it handles for real."""
    result: tuple[str, ...] | None = None
    """The fields that its result may have, if those are fixed. `check` warns of any other."""


class Problem(NamedTuple):
    """A fault that only the declaration can see, at a path within the params."""

    path: tuple[str | int, ...]
    message: str
    code: str = "invalid-value"
    is_warning: bool = False


class Written(NamedTuple):
    """A node as its author wrote it, with templates unrendered."""

    params: dict[str, Any]
    routes: dict[str, str]
    settings: "Settings"


class Declaration(Params):
    traits: ClassVar[Traits] = Traits("")

    def __init_subclass__(cls, name: str = "", **traits: Any) -> None:
        super().__init_subclass__()
        if name:
            # A CRM is another system by its nature.
            cls.traits = Traits(name, **{"outside": name.startswith("crm/"), **traits})

    @classmethod
    def check(cls, written: Written) -> Iterable[Problem]:
        """Finds at load what types cannot. The params may be wrong in any way."""
        return ()

    @classmethod
    def is_for_chats(cls, params: dict[str, Any]) -> bool:
        """Whether a trigger's session cannot run it, with these params as they were written."""
        return cls.traits.sends or cls.traits.waits or cls.traits.needs_chat

    @classmethod
    def result_fields(cls, params: dict[str, Any]) -> tuple[str, ...] | None:
        """`traits.result`, for a node with these params as they were written."""
        return cls.traits.result

    @classmethod
    def transcribed(
        cls, messages: Iterator[MessageView], param: Callable[[str], Any]
    ) -> Iterable[MessageView]:
        """Picks, newest first, what `%MESSAGES%` shows here. `param` renders one other param."""
        return islice(messages, TRANSCRIPT_LENGTH)

    def run(self, step: "Step") -> Outcome | Awaitable[Outcome]:
        """Does the node's work. It may be `async def`. To fail, return `Failed` or raise."""
        raise NotImplementedError

    @classmethod
    def resume(cls, step: "Step", wait: Wait, message: Incoming | None) -> Outcome:
        """Goes on after `run` returned a `Wait`."""
        return Done()


class Func(Declaration):
    """A `func` node. Declare one as `class Mine(Func, name="func_type/func_id")`."""

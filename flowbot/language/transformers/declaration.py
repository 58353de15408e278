"""What a transformer is: a function from its written arguments to a step of a pipeline."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, Final, NamedTuple, TypeVar

from flowbot.language.providers import Reference
from flowbot.language.scope import Scope
from flowbot.language.values import Missing

Run = Callable[[Any, Scope], Any]

TEXT: Final = (str,)
NUMBER: Final = (int, float)
LIST: Final = (list,)
OBJECT: Final = (dict,)
DATE: Final = (datetime,)
NOTHING: Final = (type(None), Missing)
JSON: Final = (*TEXT, *NUMBER, *LIST, *OBJECT)


class Step(NamedTuple):
    run: Run
    run_markup: Run | None = None
    """Replaces `run` in an email's body. It may be given `Markup` for text, and may give it."""
    references: tuple[Reference, ...] = ()
    """What it reads from providers by itself."""


class Transformer(NamedTuple):
    build: Callable[..., Run | Step]
    takes: tuple[type, ...]
    """Null and missing pass by unless they are listed. Any other type fails the node."""


Build = TypeVar("Build", bound=Callable[..., Run | Step])

DECLARED: Final[dict[str, Transformer]] = {}


def transformer(*names: str, takes: tuple[type, ...]) -> Callable[[Build], Build]:
    """Declares one. Its signature says which arguments a template may give it."""

    def declare(build: Build) -> Build:
        DECLARED.update(dict.fromkeys(names, Transformer(build, takes)))
        return build

    return declare


def settle(value: Any) -> Any:
    """A parsed date lives only inside a pipeline, and leaves it as ISO text."""
    if not isinstance(value, datetime):
        return value
    from flowbot.language.dates import to_datetime, to_iso

    return to_iso(to_datetime(value, UTC))

"""What a step of a conversation must hold, for the flow to read a certain value."""

from dataclasses import dataclass
from typing import Any, NamedTuple

Keys = tuple[str, ...]

ITEM = "0"
"""In a path: the items of a list."""
IN_JSON, IN_XML = "|json", "|xml"
"""In a path: what a text of that format holds."""
SAID = ""
"""In place of a prompt's name: whatever the customer wrote last."""
OTHER = "qwerty"
"""A text that no flow expects."""


@dataclass(frozen=True)
class Like:
    """Any value will do that is of the example's kind."""

    example: Any = None


@dataclass(frozen=True)
class Size:
    """A text or list of this length."""

    length: int


ANY = Like()
NUMBER = Like(2)
DATE = Like("2026-01-12T10:00:00Z")
PHONE = Like("+12025550143")
EMAIL = Like("sam@example.com")
URL = Like("https://example.com/file")


class Need(NamedTuple):
    step: str
    """`user`, `tap`, `mock`, `seed`, `start`, `resume`, `chat` or `wait`; `watched` for a trigger's
    `seed`; `written` for a constant of the flow, which no step can change."""
    name: str
    """The node that the step is for, or the watched collection."""
    path: Keys
    """Within the step."""
    value: Any
    """A value, MISSING, a `Like` or a `Size`."""


def is_index(key: str) -> bool:
    return key.isascii() and key.isdigit() and len(key) <= 2

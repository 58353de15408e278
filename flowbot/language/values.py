"""JSON values, read and written as JavaScript does."""

import enum
import math
import re
from collections.abc import Iterable
from typing import Any, Final


class Missing(enum.Enum):
    """What a path that leads nowhere gives: JavaScript's `undefined`."""

    MISSING = enum.auto()


MISSING: Final = Missing.MISSING

_NUMBER = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")


def is_number(value: object) -> bool:
    return type(value) is int or type(value) is float


def as_number(value: object) -> int | float | None:
    """A number, or the finite number that a text spells; otherwise None."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return value
    if isinstance(value, str) and _NUMBER.fullmatch(value.strip()):
        number = float(value)
        if math.isfinite(number):
            return int(number) if number.is_integer() and abs(number) <= 2**53 else number
    return None


def truthy(value: object) -> bool:
    if isinstance(value, list | dict):
        return True
    return value is not MISSING and bool(value) and value == value


def number_text(number: float) -> str:
    if isinstance(number, int) and abs(number) < 10**21:
        return str(number)
    if not math.isfinite(number):
        return "NaN" if math.isnan(number) else "Infinity" if number > 0 else "-Infinity"
    from decimal import Decimal

    shortest = Decimal(repr(float(number))).normalize()
    if number == 0 or 1e-6 <= abs(number) < 1e21:
        return f"{shortest + 0:f}"
    return f"{shortest:e}"


def to_json(value: object) -> str:
    import msgspec

    return msgspec.json.encode(value).decode()


def to_text(value: object) -> str:
    """A value as it reads inside longer text."""
    if isinstance(value, str):
        return value
    if value is None or value is MISSING:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int | float):
        return number_text(value)
    return to_json(value)


def walk(value: Any, path: Iterable[str]) -> Any:
    """Follows keys and list indexes; MISSING where they lead nowhere."""
    for key in path:
        if isinstance(value, dict):
            value = value.get(key, MISSING)
        elif isinstance(value, list) and key.isascii() and key.isdigit() and int(key) < len(value):
            value = value[int(key)]
        else:
            return MISSING
    return value

"""Lengths of time as an author writes them: `90m`, `1h30m`, `2d`."""

import re

from flowbot.language.errors import SourceError

UNIT_MILLIS = {"s": 1000, "m": 60_000, "h": 3_600_000, "d": 86_400_000}
MAX_DAYS = 365_000

_PART = r"([0-9]{1,15}(?:\.[0-9]{1,15})?) *([smhd]) *"


def parse_duration(text: str) -> int:
    """In milliseconds."""
    if not re.fullmatch(f"(?:{_PART}){{1,4}}", text.strip()):
        raise SourceError(
            f"`{text[:40]}` is not a length of time; "
            "write a number and one of the units s, m, h and d, as in `90m` or `1h30m`"
        )
    millis = sum(float(count) * UNIT_MILLIS[unit] for count, unit in re.findall(_PART, text))
    if millis > MAX_DAYS * UNIT_MILLIS["d"]:
        raise SourceError(f"a length of time is {MAX_DAYS}d at most")
    return round(millis)

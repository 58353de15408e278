"""The names of months, days and eras. Babel loads only for those that are not English."""

from datetime import datetime
from typing import Literal

Width = Literal["abbreviated", "wide", "narrow"]

ENGLISH = "en"
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

_LETTERS = {"abbreviated": 3, "wide": None, "narrow": 1}
_ERAS = {"abbreviated": "AD", "wide": "Anno Domini", "narrow": "A"}
_CLDR_REPEATS = {"abbreviated": 3, "wide": 4, "narrow": 5}


def name_of(letter: str, width: Width, moment: datetime, language: str) -> str:
    """`letter` is a format's: M or L for the month, E or c the weekday, G the era, a AM or PM."""
    if language != ENGLISH:
        from flowbot.language.dates.locales import format_pattern

        return format_pattern(letter * _CLDR_REPEATS[width], moment, language)
    if letter == "a":
        return "AM" if moment.hour < 12 else "PM"
    if letter == "G":
        return _ERAS[width]
    name = MONTHS[moment.month - 1] if letter in "ML" else WEEKDAYS[moment.weekday()]
    return name[: _LETTERS[width]]

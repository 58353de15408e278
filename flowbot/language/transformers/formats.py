"""Transformers that read or write a format: numbers, JSON, XML, URLs, phones and dates."""

import re
from datetime import datetime
from typing import Any, Literal

from flowbot.language.documents import parse_json, parse_xml
from flowbot.language.errors import EvaluationError
from flowbot.language.scope import Scope
from flowbot.language.transformers.declaration import DATE, NUMBER, TEXT, Run, transformer
from flowbot.language.values import WHITESPACE, from_double, percent_encode, to_text


@transformer("parseInt", takes=TEXT + NUMBER)
def parse_int() -> Run:
    leading = re.compile(r"[+-]?(?:(0[xX])[0-9a-fA-F]{1,255}|(?!0[xX])[0-9]+)").match

    def run(value: Any, _: Scope) -> int | float | None:
        if not (digits := leading(to_text(value).lstrip(WHITESPACE))):
            return None
        return from_double(float.fromhex(digits[0]) if digits[1] else float(digits[0]))

    return run


@transformer("jsonParse", "parseJson", takes=TEXT + NUMBER)
def json_parse() -> Run:
    return lambda value, _: parse_json(to_text(value))


@transformer("parseXml", takes=TEXT)
def xml_parse() -> Run:
    return lambda text, _: parse_xml(text)


@transformer("encodeURI", takes=TEXT + NUMBER)
def encode_uri() -> Run:
    return lambda value, _: percent_encode(to_text(value))


@transformer("decodeURI", takes=TEXT + NUMBER)
def decode_uri() -> Run:
    from urllib.parse import unquote

    def run(value: Any, _: Scope) -> str:
        text = to_text(value)
        if re.search("%(?![0-9A-Fa-f]{2})", text):
            raise EvaluationError("a `%` in the text is not followed by two hexadecimal digits")
        try:
            return unquote(text, errors="strict")
        except UnicodeDecodeError:
            raise EvaluationError("the text's percent-encoded bytes are not UTF-8") from None

    return run


@transformer("formatPhone", takes=TEXT + NUMBER)
def format_phone(format: Literal["smart", "e164"], country: str) -> Run:
    from flowbot.language import phones

    home = phones.find_country(country)
    return lambda value, _: phones.format_phone(to_text(value), home, e164=format == "e164")


@transformer("formatDate", takes=TEXT + NUMBER + DATE)
def format_date(format: str = "yyyy-MM-dd", zone: str = "UTC") -> Run:
    from flowbot.language import dates

    write, where = dates.compile_format(format), dates.find_zone(zone)
    return lambda value, scope: write(dates.to_datetime(value, where, scope.now), "en")


@transformer("parseDate", takes=TEXT + NUMBER + DATE)
def parse_date(format: str = "yyyy-MM-dd", zone: str = "utc") -> Run:
    from flowbot.language import dates

    read, where = dates.compile_parser(format), dates.find_zone(zone)
    return lambda value, scope: (
        value if isinstance(value, datetime) else read(to_text(value), where, scope.now)
    )


@transformer("shiftDate", takes=TEXT + NUMBER + DATE)
def shift_date(offsets: str, zone: str) -> Run:
    from flowbot.language import dates

    move, where = dates.compile_offsets(offsets.replace(" ", "")), dates.find_zone(zone)
    return lambda value, scope: move(dates.to_datetime(value, where, scope.now))

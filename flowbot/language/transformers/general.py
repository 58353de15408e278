"""Transformers for values of any type."""

from typing import Any

from flowbot.language.markup import Markup
from flowbot.language.queries import compile_query
from flowbot.language.transformers.declaration import (
    DATE,
    JSON,
    LIST,
    NOTHING,
    TEXT,
    Run,
    Step,
    transformer,
)
from flowbot.language.values import MISSING, to_json, to_text

_TYPE_NAMES = {str: "string", bool: "boolean", int: "number", float: "number"}


@transformer("length", takes=TEXT + LIST + NOTHING)
def length() -> Run:
    return lambda value, _: 0 if value is None or value is MISSING else len(value)


@transformer("toString", takes=JSON + NOTHING)
def to_string() -> Step:
    return Step(
        lambda value, _: to_text(value),
        lambda value, _: value if isinstance(value, Markup) else to_text(value),
    )


@transformer("toJson", takes=JSON + NOTHING)
def stringify(pretty: bool = False) -> Run:
    return lambda value, _: to_json(value, pretty=pretty)


@transformer("typeof", takes=JSON + NOTHING + DATE)
def type_of() -> Run:
    return lambda value, _: (
        "undefined" if value is MISSING else _TYPE_NAMES.get(type(value), "object")
    )


@transformer("default", takes=JSON + NOTHING + DATE)
def default(value: Any) -> Step:
    empty = (MISSING, None, "", Markup("", ""))
    authored = Markup(value, value) if isinstance(value, str) else value
    return Step(
        lambda given, _: value if given in empty else given,
        lambda given, _: authored if given in empty else given,
    )


@transformer("jmespath", takes=JSON)
def jmespath(query: str) -> Run:
    search = compile_query(query)
    return lambda value, _: search(value)


@transformer("calc", takes=JSON)
def calc(expression: str) -> Run:
    from flowbot.language.expressions import compile_expression

    evaluate = compile_expression(expression).evaluate
    return lambda value, _: evaluate(value if isinstance(value, dict) else {"value": value})

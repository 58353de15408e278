"""A request's body, written as text: data fills its place and cannot add to the structure."""

import re
from collections.abc import Sequence

from flowbot.language.documents import parse_json
from flowbot.language.errors import EvaluationError
from flowbot.language.providers import Reader
from flowbot.language.scope import Scope
from flowbot.language.templates.placeholder import Placeholder
from flowbot.language.templates.urls import kept_in
from flowbot.language.values import percent_encode, to_json, to_text


def body_readers(texts: Sequence[str], placeholders: Sequence[Placeholder]) -> list[Reader]:
    """How the text begins tells whether it is JSON, XML, a form, or none of them."""
    start = texts[0].lstrip()
    if start.startswith("<"):
        return [placeholder.html for placeholder in placeholders]
    if re.match(r"[\w.\[\]-]+=", start):
        return list(map(_form_value, placeholders))
    if not start.startswith(("{", "[")):
        return [placeholder.read for placeholder in placeholders]
    readers, quotes = [], 0
    for before, placeholder in zip(texts, placeholders, strict=False):
        quotes += re.sub(r"\\.", "", before).count('"')
        readers.append(_in_json_string(placeholder) if quotes % 2 else _json_value(placeholder))
    return readers


def _form_value(placeholder: Placeholder) -> Reader:
    kept = kept_in(placeholder)
    return lambda scope: percent_encode(to_text(placeholder.read(scope)), kept)


def _in_json_string(placeholder: Placeholder) -> Reader:
    return lambda scope: to_json(to_text(placeholder.read(scope)))[1:-1]


def _json_value(placeholder: Placeholder) -> Reader:
    def read(scope: Scope) -> str:
        text = to_text(value := placeholder.read(scope))
        try:
            parse_json(text)
        except EvaluationError:
            return to_json(value)
        return text

    return read

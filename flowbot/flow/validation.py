"""Pydantic's errors, in an author's words."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from flowbot.flow.diagnostics import Path
from flowbot.language.values import kind_of, to_text
from flowbot.nodes.types import Unrendered

_EXPECTED = {
    "dict_type": "must be a map",
    "model_type": "must be a map",
    "list_type": "must be a list",
    "string_type": "must be text",
    "bool_type": "must be true or false",
    "bool_parsing": "must be true or false",
    "int_from_float": "must be a whole number",
}


class Fault(NamedTuple):
    path: Path
    code: str
    message: str
    at_key: bool = False


def explain(error: ValidationError, written: Any, path: Path = ()) -> Iterator[Fault]:
    """One fault for each wrong place. What is not yet rendered cannot be wrong."""
    seen = set()
    for details in error.errors(include_url=False):
        inner, value = _locate(written, details["loc"])
        if isinstance(value, Unrendered) or isinstance(details["input"], Unrendered):
            continue
        here = (*path, *inner)
        if details["type"] == "missing":
            message = f"{name_of(here)} needs `{details['loc'][-1]}`"
            yield Fault(here, "missing-key", message, at_key=True)
        elif here not in seen:
            seen.add(here)
            at_key = "[key]" in details["loc"] or isinstance(value, dict)
            yield Fault(here, "invalid-value", f"{name_of(here)} {_rule(details)}", at_key)


def name_of(path: Path) -> str:
    if not path:
        return "the node"
    if isinstance(path[-1], int):
        return f"item {path[-1] + 1} of {name_of(path[:-1])}"
    return f"`{path[-1]}`"


def _locate(value: Any, location: Path) -> tuple[Path, Any]:
    """Follows an error's location, past the names that pydantic adds for a union's branches."""
    path = []
    for part in location:
        in_list = isinstance(value, list) and isinstance(part, int) and part < len(value)
        if in_list or (isinstance(value, dict) and part in value):
            path.append(part)
            value = value[part]
    return tuple(path), value


def _rule(details: ErrorDetails) -> str:
    value = details["input"]
    rule = _EXPECTED.get(details["type"]) or details["msg"].removeprefix("Value error, ")
    _, should, rest = rule.partition(" should ")
    if should and details["type"] != "value_error":
        rule = "must " + rest.partition(" after validation")[0].replace("'", "`")
    if not rule.startswith("must") or (isinstance(value, dict | list) and should):
        return rule
    text = to_text(value) if isinstance(value, str | int | float) else ""
    return f"{rule}, not " + (f"`{text}`" if 0 < len(text) <= 40 else _kind(value))


def _kind(value: Any) -> str:
    return f"a text of {len(value)} characters" if isinstance(value, str) else kind_of(value)

"""The order of lodash's `sortBy`: stable and ascending, then nulls, then what is missing."""

import math
from collections.abc import Sequence
from functools import cmp_to_key
from typing import Any

from flowbot.language.values import MISSING, as_number, coerce_text

_NUMBERS = {int, float, bool}
_ABSENT = {type(None), type(MISSING)}


def sort_by(rows: Sequence[Any], columns: Sequence[Sequence[Any]]) -> list[Any]:
    """Each column holds one key for each row. Later columns break ties."""
    order = list(range(len(rows)))
    kinds = [set(map(type, column)) - _ABSENT for column in columns]
    if all(kind <= _NUMBERS or kind == {str} for kind in kinds):
        for column in reversed(columns):
            order = _sorted_alike(order, column)
    else:
        keys = list(zip(*(map(_comparable, column) for column in columns), strict=True))

        def compare(a: int, b: int) -> int:
            return _compare(keys[a], keys[b]) or a - b

        order.sort(key=cmp_to_key(compare))
    return [rows[at] for at in order]


def _sorted_alike(order: list[int], column: Sequence[Any]) -> list[int]:
    """Keys of one type need no coercion, so Python can compare them by itself."""
    present = [at for at in order if column[at] is not None and column[at] is not MISSING]
    keys = column
    if present and isinstance(column[present[0]], str):
        keys = [_code_units(key) if isinstance(key, str) else key for key in column]
    present.sort(key=keys.__getitem__)
    if len(present) < len(order):
        present += [at for absent in (None, MISSING) for at in order if column[at] is absent]
    return present


def _code_units(text: str) -> bytes:
    return text.encode("utf-16-be", "surrogatepass")


_Key = tuple[int, bytes | None, float]


def _comparable(key: Any) -> _Key:
    """A key's rank, its form beside text, and its form beside a number."""
    if key is None or key is MISSING:
        return 1 if key is None else 2, None, 0
    if type(key) in _NUMBERS:
        return 0, None, key
    text = coerce_text(key)
    number = as_number(text.strip() or "0")
    return 0, _code_units(text), math.nan if number is None else number


def _compare(left: Sequence[_Key], right: Sequence[_Key]) -> int:
    for (rank_a, text_a, number_a), (rank_b, text_b, number_b) in zip(left, right, strict=True):
        if rank_a != rank_b:
            return rank_a - rank_b
        if text_a is None or text_b is None:
            difference = (number_a > number_b) - (number_a < number_b)
        else:
            difference = (text_a > text_b) - (text_a < text_b)
        if difference:
            return difference
    return 0

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flowbot.language.errors import EvaluationError
from flowbot.language.values import number_text, to_json


@pytest.mark.parametrize(
    ("number", "text"),
    [
        (-0.0, "0"),
        (5.0, "5"),
        (1e-6, "0.000001"),
        (1.5e-7, "1.5e-7"),
        (1e20, "100000000000000000000"),
        (10**21, "1e+21"),
        (10**400, "Infinity"),
        (float("nan"), "NaN"),
    ],
)
def test_numbers_are_written_as_javascript_writes_them(number, text):
    assert number_text(number) == text


@settings(derandomize=True, deadline=None)
@given(st.floats(allow_nan=False, allow_infinity=False))
def test_json_loses_no_digit(number):
    assert json.loads(to_json([number]), parse_int=float) == [number]


def test_json_puts_index_keys_first_and_has_no_infinity():
    assert to_json({"b": float("inf"), "10": 1.0, "2": 2}) == '{"2":2,"10":1,"b":null}'


def test_a_bottomless_value_is_refused():
    value = []
    for _ in range(5000):
        value = [value]
    with pytest.raises(EvaluationError, match="nested too deeply"):
        to_json(value)

import copy

import pytest

from flowbot.language import lodash
from flowbot.language.errors import EvaluationError
from tests.support.vectors import read_vectors


@pytest.mark.parametrize("case", read_vectors("merges"), ids=lambda case: case["mode"])
def test_gives_what_lodash_gives_and_changes_nothing(case):
    untouched = copy.deepcopy(case)
    if case["mode"] == "set":
        result = lodash.set_path(case["before"], case["key"], case["value"])
    else:
        combine = getattr(lodash, case["mode"].replace("Deep", "_deep"))
        result = combine(case["before"], case["data"])
    assert result == case["expect"]
    assert case == untouched


def test_a_write_copies_only_along_its_path():
    before = {"a": {"b": [1]}, "c": {"d": 1}}
    assert lodash.set_path(before, "a.b.1", 2)["c"] is before["c"]


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("by_id.500000000", "put a letter before it"),
        ("items.name", "cannot set `name` on a list"),
        ("a." * 200, "100 parts"),
    ],
)
def test_a_write_that_would_be_lost_or_huge_is_refused(path, message):
    with pytest.raises(EvaluationError, match=message):
        lodash.set_path({"items": []}, path, 1)


def test_a_phone_number_is_too_long_to_be_an_index():
    assert lodash.set_path({}, "seen.972502345678", 1) == {"seen": {"972502345678": 1}}

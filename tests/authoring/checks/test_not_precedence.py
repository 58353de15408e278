import pytest

from tests.support.checking import findings, match


@pytest.mark.parametrize("expression", ["not a == 1", 'a and not a ~= "x"', "not a in (1, 2)"])
def test_a_negation_that_takes_only_the_left_side(expression):
    assert findings(start=match(expression, {"a": 1}, "handoff")) == [("start", "not-precedence")]


@pytest.mark.parametrize(
    "expression", ["not (a == 1)", "not a and a == 1", "a not in (1, 2)", "not a == false"]
)
def test_one_that_means_what_it_seems_to(expression):
    assert findings(start=match(expression, {"a": 1}, "handoff")) == []

import pytest

from tests.support.funcs import func, run


@pytest.mark.parametrize("params", [None, {"n": 1}, {"expression": None}, {"expression": " "}])
async def test_an_absent_or_empty_expression_loads_and_fails(params):
    ran = await run(func("system/matchExpression", params))
    assert ran.went == "failed"
    assert "the expression is empty" in ran.log


@pytest.mark.parametrize(("n", "went"), [("2", "done"), (1, "failed")])
async def test_it_routes_by_its_variables_and_logs_nothing(n, went):
    ran = await run(func("system/matchExpression", {"expression": "n > 1", "n": n}))
    assert (ran.went, ran.log) == (went, "")


async def test_a_type_error_is_logged_and_takes_on_failure():
    ran = await run(func("system/matchExpression", {"expression": "n > 1", "n": [2, 3]}))
    assert ran.went == "failed"
    assert "node `start` failed" in ran.log

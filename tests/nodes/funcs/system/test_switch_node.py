import pytest

from tests.support.funcs import faults_of, func, run

CASES = {"Gold plan": "a", "0": "a", "false": "a", "0521234567": "a"}


def switch(empty="b", **routes):
    params = {"input": "%chat:crmData.x%", "cases": CASES, "empty": empty}
    return func("system/switchNode", params, **routes)


@pytest.mark.parametrize(
    ("value", "went"),
    [
        (" Gold plan\n", "a"),
        (0, "a"),
        (False, "a"),
        ("0521234567", "a"),
        (521234567, "failed"),
        ("gold plan", "failed"),
        ("handoff", "failed"),
        (None, "b"),
        ("  ", "b"),
    ],
)
async def test_the_value_as_trimmed_text_picks_the_case(value, went):
    assert (await run(switch(), chat={"crmData": {"x": value}})).went == went


async def test_no_match_takes_on_failure_and_else_on_complete():
    assert (await run(switch(empty=None))).went == "failed"
    assert (await run(switch(empty=None, on_failure=None))).went == "done"


async def test_no_match_with_neither_route_is_reported():
    ran = await run(switch(empty=None, on_failure=None, on_complete=None))
    assert "none of the cases" in ran.reply.errors[0].reason


@pytest.mark.parametrize(
    ("cases", "fault"),
    [
        ({"x": "nowhere"}, "no node `nowhere`"),
        ({"x": "%chat:title%"}, "template cannot stand"),
        ("%chat:crmData%", "template cannot stand"),
    ],
)
def test_cases_are_routes(cases, fault):
    (found,) = faults_of(func("system/switchNode", {"input": "x", "cases": cases}))
    assert fault in found

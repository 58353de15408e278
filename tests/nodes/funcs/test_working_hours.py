from datetime import timedelta

import pytest

from tests.support.funcs import MONDAY, faults_of, func, run

HOURS = {"night": {"sun": "22:00-02:00"}, "office": {"mon-fri": "9-12"}}


@pytest.mark.parametrize(
    ("node", "hours_later", "is_open"),
    [
        (func("system/checkWorkingTime"), 0, True),
        (func("system/checkWorkingTime"), 1, False),
        (func("system/checkWorkingHours"), -2, True),
        (func("system/checkWorkingTime", {"type": "night"}), -10, True),
        (func("department/checkWorkingTime", {"department": "night"}), -10, True),
        (func("department/checkWorkingTime", {"department": "night"}), 0, False),
    ],
)
async def test_the_schedule_is_read_in_the_flows_zone(node, hours_later, is_open):
    now = MONDAY + timedelta(hours=hours_later)
    ran = await run(node, now=now, working_time=HOURS, timezone="Europe/Berlin")
    assert ran.went == ("done" if is_open else "failed")
    assert ran.results["workingHours"] is is_open


async def test_without_an_office_the_first_schedule_counts():
    hours = {"shop": {"mon": "9-11"}, "yard": {"tue": "9-11"}}
    assert (await run(func("system/checkWorkingTime"), working_time=hours)).went == "done"


@pytest.mark.parametrize(
    ("node", "hours", "fault"),
    [
        (func("system/checkWorkingTime"), {}, "working_time: {office:"),
        (func("system/checkWorkingTime", {"type": "ofice"}), HOURS, "did you mean `office`"),
        (func("department/checkWorkingTime", {"department": 64}), HOURS, "working_time: {64:"),
        (func("department/checkWorkingTime"), HOURS, "needs `department`"),
    ],
)
def test_an_undefined_schedule_is_a_load_error(node, hours, fault):
    (found,) = faults_of(node, working_time=hours)
    assert fault in found


async def test_a_schedule_named_by_a_template_is_checked_when_it_runs():
    node = func("department/checkWorkingTime", {"department": "%chat:departmentId%"})
    assert (await run(node, chat={"departmentId": "office"}, working_time=HOURS)).went == "done"
    assert "no schedule" in (await run(node, chat={"departmentId": "x"}, working_time=HOURS)).log

import pytest

from tests.support.funcs import faults_of, func, run


@pytest.mark.parametrize(
    ("params", "text"),
    [
        ({"input": 1767607200000}, "2026-01-05T11:00:00.000+01:00"),
        ({"input": "1767607200000", "formatTimezone": "Asia/Tokyo", "format": "HH:mm"}, "19:00"),
        ({"input": "1767607200", "inputFormat": "timestamp", "format": "d/M H:mm"}, "5/1 11:00"),
        ({"input": 0, "format": "ISODate"}, "1970-01-01"),
        ({"input": "2026-07-01T23:30Z", "inputFormat": "iso", "format": "ISODate"}, "2026-07-02"),
        ({"input": "2026-07-01T23:30", "inputFormat": "iso", "format": "d HH:mm"}, "1 23:30"),
        ({"input": "5 Jan 2026 10:00 +0300", "inputFormat": "rfc2822", "format": "H"}, "8"),
        ({"input": "5 Jan 2026 10:00 -0000", "inputFormat": "rfc2822", "format": "H"}, "11"),
    ],
)
async def test_a_date_is_written_in_the_zone(params, text):
    ran = await run(func("system/formatDate", params), timezone="Europe/Berlin")
    assert ran.result == text


@pytest.mark.parametrize("kind", ["timestamp_ms", "timestamp", "iso", "rfc2822"])
@pytest.mark.parametrize("value", ["soon", "%chat:crmData.none%", True, 1e300])
async def test_what_is_no_date_fails(kind, value):
    ran = await run(func("system/formatDate", {"input": value, "inputFormat": kind}))
    assert ran.went == "failed"
    assert "Error" not in ran.log


async def test_the_zone_may_be_a_template():
    node = func("system/formatDate", {"input": 0, "format": "H", "formatTimezone": "%chat:title%"})
    assert (await run(node, chat={"title": "Asia/Tokyo"})).result == "9"
    assert "unknown time zone" in (await run(node, chat={"title": "Mars"})).log


def test_a_written_zone_is_checked_at_load():
    node = func("system/formatDate", {"input": 0, "formatTimezone": "Europe/Berln"})
    assert "Europe/Berlin" in faults_of(node)[0]

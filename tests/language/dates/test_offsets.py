import pytest

from flowbot.language.dates import compile_offsets, find_zone, to_datetime, to_iso
from flowbot.language.errors import EvaluationError, SourceError


def move(start, offsets):
    return to_iso(compile_offsets(offsets)(to_datetime(start, find_zone("Europe/Berlin"))))


@pytest.mark.parametrize(
    ("start", "offsets", "end"),
    [
        ("2027-01-04T10:00", "", "2027-01-04T10:00:00.000+01:00"),
        ("2027-01-04T10:00", "+1y-3M+2w-5d+1h-30m+10s", "2027-10-13T10:30:10.000+02:00"),
        ("2027-01-31T10:00", "+1M+1M", "2027-03-28T10:00:00.000+02:00"),
        ("2028-02-29T10:00", "-1y", "2027-02-28T10:00:00.000+01:00"),
        ("2027-03-27T10:00", "+1d", "2027-03-28T10:00:00.000+02:00"),
        ("2027-03-27T10:00", "+24h", "2027-03-28T11:00:00.000+02:00"),
        ("2027-03-27T02:30", "+1d", "2027-03-28T03:30:00.000+02:00"),
        ("2027-10-30T02:30", "+1d", "2027-10-31T02:30:00.000+02:00"),
        ("2027-11-01T02:30", "-1d", "2027-10-31T02:30:00.000+01:00"),
        ("2027-10-31T02:30", "+1h", "2027-10-31T02:30:00.000+01:00"),
    ],
)
def test_moves(start, offsets, end):
    assert move(start, offsets) == end


@pytest.mark.parametrize(("source", "offset"), [("1d", 0), ("+1d+2", 3), ("+1D", 0), ("+1.5h", 0)])
def test_faulty_offsets(source, offset):
    with pytest.raises(SourceError) as caught:
        compile_offsets(source)
    assert caught.value.offset == offset


@pytest.mark.parametrize("unit", "yMwdhms")
def test_moving_too_far(unit):
    with pytest.raises(EvaluationError, match="years 1 to 9999"):
        move("2027", f"+999999999999999{unit}")

import pytest

from flowbot.language.dates import parse_duration
from flowbot.language.errors import SourceError


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("0s", 0),
        ("90m", 5400),
        ("1h30m", 5400),
        (" 1 h 30m ", 5400),
        ("1.5h", 5400),
        ("2d", 172800),
    ],
)
def test_duration(text, seconds):
    assert parse_duration(text) == seconds * 1000


@pytest.mark.parametrize("text", ["", "90", "1M", "-5m", "1h30", "5ms", "1w", "٥m", "9999999d"])
def test_faulty_duration(text):
    with pytest.raises(SourceError, match="length of time"):
        parse_duration(text)

import subprocess
import sys
from datetime import datetime

import pytest

from flowbot.language.dates import find_zone, to_iso
from flowbot.language.errors import SourceError


@pytest.mark.parametrize(
    ("name", "offset"),
    [
        ("utc", "Z"),
        ("GMT", "Z"),
        ("ist", "+02:00"),
        ("IST", "+02:00"),
        ("Asia/Kathmandu", "+05:45"),
        (" america/NEW_YORK ", "-05:00"),
        ("Europe/London", "+00:00"),
        ("Japan", "+09:00"),
        ("Etc/GMT+3", "-03:00"),
        ("UTC+3", "+03:00"),
        ("utc-0:30", "-00:30"),
    ],
)
def test_names(name, offset):
    assert (
        to_iso(datetime(2027, 1, 4, tzinfo=find_zone(name))) == f"2027-01-04T00:00:00.000{offset}"
    )


@pytest.mark.parametrize(
    ("name", "remedy"),
    [
        ("Europe/Berln", "Europe/Berlin"),
        ("new york", "America/New_York"),
        ("", "Europe/Paris"),
        ("UTC+24", "unknown time zone"),
        ("America/Argentina", "unknown time zone"),
        ("../zone.tab", "unknown time zone"),
        ("localtime", "unknown time zone"),
    ],
)
def test_an_unknown_name_gets_a_remedy(name, remedy):
    with pytest.raises(SourceError, match=remedy):
        find_zone(name)


def test_a_zone_and_english_dates_load_only_what_they_need():
    script = """
import sys
from flowbot.language import dates
zone = dates.find_zone("utc")
assert not {"zoneinfo", "flowbot.language.dates.tokens"} & sys.modules.keys()
dates.compile_format("DDDD t")(dates.to_datetime(0, zone))
assert "babel" not in sys.modules
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0

import pytest

from tests.support.funcs import faults_of, func


@pytest.mark.parametrize("name", ["system/request", "system/sendWebhook"])
@pytest.mark.parametrize(
    ("url", "is_warned_of"),
    [
        ("shop.example/%chat:phone%", True),
        ("ftp://shop.example", True),
        ("", True),
        ("HTTPS://shop.example", False),
        ("https://%chat:crmData.host%/", False),
        ("%env:BASE%/orders", False),
    ],
)
def test_a_url_that_can_never_work_is_warned_of(name, url, is_warned_of):
    faults = faults_of(func(name, {"url": url}))
    assert ["always fails" in fault for fault in faults] == [True] * is_warned_of

from tests.support.checking import findings, func, say

URL = {"url": "https://a.example"}


def test_a_call_needs_on_failure():
    assert findings(start=func("system/request", URL)) == [("start", "unhandled-failure")]
    assert findings(start=func("system/request", URL, on_failure="handoff")) == []


def test_a_misspelt_route_is_told_alone():
    assert findings(start=func("system/request", URL, on_fail="handoff")) == [
        ("start", "unknown-key")
    ]


def test_a_trigger_may_just_fail():
    settings = {"triggers": {"hourly": {"every": "1h", "node": "call"}}}
    assert findings(settings, start=say(), call=func("system/request", URL)) == []

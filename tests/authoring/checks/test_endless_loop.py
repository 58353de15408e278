import pytest

from tests.support.checking import ask, findings, func, match, messages, say


def test_a_loop_is_told_once_by_its_nodes():
    [message] = messages(start=say(then="b"), a=say(then="b"), b=say(then="a"))
    assert message.startswith("the loop a -> b -> a never waits and cannot end")


@pytest.mark.parametrize(
    "start",
    [
        say(then="start"),
        say(then="restart_bot"),
        say(then="start", delay_complete_seconds=5),
        say(then="start", on_failure="handoff"),
        match("true", {}, "start", "start"),
    ],
)
def test_loops_with_no_way_out(start):
    assert findings(start=start) == [("start", "endless-loop")]


@pytest.mark.parametrize(
    "start",
    [
        ask("start"),
        match("true", {}, "start", "handoff"),
        func("system/matchExpression", {"expression": "true"}, "start"),
        func("chat/externalBot", {}, "start"),
        func("system/request", {"url": "https://a.example"}, "start", on_failure="handoff"),
    ],
)
def test_loops_that_wait_or_can_end(start):
    assert findings(start=start) == []

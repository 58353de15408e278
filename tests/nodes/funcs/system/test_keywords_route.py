import pytest

from flowbot.core.messages import Incoming, Media
from tests.support.funcs import faults_of, func, run


@pytest.mark.parametrize(
    ("said", "went"),
    [
        ("I want a REFUND", "a"),
        ("refund order 7", "b"),
        ("Order 7", "done"),
        (Incoming.upload(Media(caption="refund")), "a"),
        (Incoming("Yes", "postback", "order 1"), "b"),
    ],
)
async def test_the_last_pattern_that_matches_wins(said, went):
    node = func("system/keywordsRoute", {"a": "(?i)refund", "b": r"order \d"})
    assert (await run(node, said)).went == went


def test_both_the_node_and_the_pattern_are_checked():
    faults = " ".join(faults_of(func("system/keywordsRoute", {"nowhere": "x", "a": "("})))
    assert "no node `nowhere`" in faults
    assert "not a valid JavaScript regular expression" in faults

import pytest

from flowbot.nodes.funcs.chat.labels import MAX_LABELS
from tests.support.funcs import faults_of, func, run

CHAT = {"labels": ["old", "vip"], "crmData": {"tags": ["x", 7]}}


@pytest.mark.parametrize(
    ("params", "labels"),
    [
        ({"add": ["vip", "new", "new", "%chat:crmData.none%"]}, ["old", "vip", "new"]),
        ({"add": "%chat:crmData.tags%"}, ["old", "vip", "x", "7"]),
        ({"remove": ["old", "absent"]}, ["vip"]),
        ({"set": "only"}, ["only"]),
        ({"set": []}, []),
    ],
)
async def test_labels_change(params, labels):
    assert (await run(func("chat/labels", params), chat=CHAT)).chat["labels"] == labels


@pytest.mark.parametrize(
    "params", [{}, {"add": ["x"], "remove": ["y"]}, {"add": [], "remove": [], "set": []}]
)
def test_it_makes_one_change(params):
    assert "exactly one" in faults_of(func("chat/labels", params))[0]


async def test_labels_are_bounded():
    full = {"labels": [str(n) for n in range(MAX_LABELS)]}
    ran = await run(func("chat/labels", {"add": "more"}), chat=full)
    assert (ran.went, ran.chat["labels"]) == ("failed", full["labels"])

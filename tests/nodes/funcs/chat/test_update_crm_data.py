import pytest

from tests.support.funcs import faults_of, func, run

BEFORE = {"crmData": {"a": {"x": 1, "y": 1}, "b": 1}}


@pytest.mark.parametrize(
    ("mode", "after"),
    [
        ("merge", {"a": {"x": 2, "y": 1, "z": 2}, "b": 1, "c": "052"}),
        ("assign", {"a": {"x": 2, "z": 2}, "b": 1, "c": "052"}),
        ("defaults", {"a": {"x": 1, "y": 1}, "b": 1, "c": "052"}),
        ("defaultsDeep", {"a": {"x": 1, "y": 1, "z": 2}, "b": 1, "c": "052"}),
        ("replace", {"a": {"x": 2, "z": 2}, "c": "052"}),
    ],
)
async def test_each_mode(mode, after):
    data = {"a": {"x": 2, "z": 2}, "c": "%chat:lastMessage.text%"}
    node = func("chat/updateCrmData", {"data": data, "mergingMode": mode})
    assert (await run(node, "052", chat=BEFORE)).chat["crmData"] == after


@pytest.mark.parametrize(
    ("given", "after"),
    [({}, None), ({"data": {}}, {}), ({"data": "%state:store.none%"}, BEFORE["crmData"])],
)
async def test_only_a_replace_with_no_data_removes_it(given, after):
    node = func("chat/updateCrmData", {"mergingMode": "replace", **given})
    assert (await run(node, chat=BEFORE)).chat.get("crmData") == after


def test_a_merge_needs_data():
    assert "needs `data`" in faults_of(func("chat/updateCrmData"))[0]

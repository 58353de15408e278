import pytest

from tests.support.checking import ask, check_text, findings, func, menu, messages, say

LATER = {"node": "other", "in": "1h"}
ABANDONED = {"abandoned_bot_settings": {"abandoned": {"timeout": 5, "node": "other"}}}


def test_every_node_of_an_island_is_told():
    assert messages(start=say(), lost=say(then="behind"), behind=say()) == [
        "nothing reaches node `lost`; route to it, mark it `startable: true`, or remove it",
        "nothing reaches node `behind`, as nothing reaches `lost`, which leads to it",
    ]


@pytest.mark.parametrize(
    "settings",
    [
        {"smart_resolved": {"node": "other"}},
        {"agent_resolved": {"node": "other"}},
        {"triggers": {"hourly": {"every": "1h", "node": "other"}}},
        ABANDONED,
    ],
)
@pytest.mark.parametrize("start", [ask(), say()])
def test_settings_name_entries(settings, start):
    assert findings(settings, start=start, other=func("system/noop")) == []


def test_a_reminder_reaches_its_node_only_if_it_is_set():
    assert findings(start=func("chat/schedule", LATER), other=say(startable=False)) == []
    found = findings(start=say(), remind=func("chat/schedule", LATER), other=say())
    assert found == [("remind", "unreachable"), ("other", "unreachable")]


@pytest.mark.parametrize(
    "start",
    [
        say(then="othre"),
        say(then="other_1a"),
        {**say(then="other"), "type": "notfy"},
        {**menu("other"), "prompt_type": "choise"},
        {**menu(), "choices": [{"title": "A", "on_selct": "other"}]},
        {"type": "notify", "messages": ["Hi"], "next": "other"},
        func("system/keywordRoute", {"other": "help"}),
        func("system/switchNode", {"input": "a", "case": {"a": "other"}}),
    ],
)
def test_a_fault_hides_no_route_and_no_island(start):
    (first, _), second = findings(start=start, other=say(), lost=say())
    assert (first, second) == ("start", ("lost", "unreachable"))


def test_without_a_start_nothing_is_called_unreachable():
    assert findings({"start_node": "atlantis"}, hello=say()) == [("start_node", "unknown-node")]


def test_a_node_that_is_written_twice_keeps_its_routes():
    found = check_text("""
nodes:
  start: {type: notify, messages: [Hi], on_complete: resolved}
  start:
    type: notify
    messages: [Hi]
    on_complete: other
  other: {type: notify, messages: [Hi], on_complete: resolved}
""")
    assert [each.code for each in found] == ["yaml"]


def test_a_faulty_nodes_data_is_no_route():
    start = func("system/storeValu", {"key": "lost", "value": "lost"})
    assert findings(start=start, lost=say())[1:] == [("lost", "unreachable")]

import pytest

from tests.support.funcs import CHAT, Clock, bot_with, faults_of, func, run, says, texts


def schedule(**params):
    return func("chat/schedule", params, on_complete="resolved")


@pytest.mark.parametrize(
    "when",
    [{"in": "90m"}, {"at": "2026-01-05T12:30"}, {"at": "2026-01-05T11:30Z"}, {"at": 1767612600000}],
)
async def test_the_session_starts_on_time_and_once(when):
    clock = Clock()
    start = schedule(node="a", input={"said": "%chat:lastMessage.text%"}, **when)
    nodes = {"start": start, "a": says("%state:input.said%")}
    async with bot_with(nodes, clock, timezone="Europe/Berlin") as bot:
        await bot.send(CHAT, "052")
        clock.move(minutes=89)
        assert texts(*await bot.tick()) == []
        clock.move(minutes=1)
        assert texts(*await bot.tick(), *await bot.tick()) == ["052"]


async def test_a_past_time_is_due_at_once():
    async with bot_with({"start": schedule(node="a", at="1960-01-01")}) as bot:
        await bot.send(CHAT, "hi")
        assert texts(*await bot.tick()) == ["a"]


@pytest.mark.parametrize(
    ("second", "sent"),
    [
        ({"node": "b", "in": "2h", "key": "k"}, ["b"]),
        ({"node": "b", "in": "2h"}, ["a", "b"]),
        ({"key": "k", "cancel": True}, []),
        ({"key": "other", "cancel": True}, ["a"]),
    ],
)
@pytest.mark.parametrize("whose", [{}, {"chat": "0521234567"}])
async def test_a_key_replaces_or_cancels(second, sent, whose):
    clock = Clock()
    first = {"node": "a", "in": "1h", "key": "k"}
    nodes = {"start": schedule(**first, **whose), "second": schedule(**second, **whose)}
    async with bot_with(nodes, clock) as bot:
        await bot.start(CHAT)
        await bot.start(CHAT, "second")
        await bot.tick()
        clock.move(hours=3)
        replies = await bot.tick()
    assert texts(*replies) == sent
    assert {reply.chat_id for reply in replies} <= {whose.get("chat", CHAT)}


@pytest.mark.parametrize("param", ["at", "in", "key", "chat"])
async def test_a_template_that_yields_nothing_fails(param):
    when = {} if param == "at" else {"in": "1h"}
    ran = await run(schedule(node="a", **{**when, param: "%chat:crmData.none%"}))
    assert ran.went == "failed"


@pytest.mark.parametrize(
    ("params", "fault"),
    [
        ({"node": "a"}, "exactly one of `at` and `in`"),
        ({"node": "a", "in": "1h", "at": 5}, "exactly one of `at` and `in`"),
        ({"in": "1h"}, "needs `node`"),
        ({"cancel": True}, "needs the `key`"),
        ({"node": "a", "in": 5}, "not a length of time"),
        ({"node": "a", "at": "tomorrow"}, "must be ISO text"),
        ({"node": "handoff", "in": "1h"}, "no node `handoff`"),
    ],
)
def test_faults_show_at_load(params, fault):
    (found,) = faults_of(schedule(**params))
    assert fault in found


def test_a_trigger_must_name_the_chat():
    triggers = {"daily": {"every": "1d", "node": "start"}}
    params = {"node": "a", "in": "1h"}
    node = func("chat/schedule", params, on_complete="resolved", on_failure=None)
    assert "`schedule` with `chat`" in faults_of(node, triggers=triggers)[0]
    assert faults_of({**node, "params": {**params, "chat": "7"}}, triggers=triggers) == []

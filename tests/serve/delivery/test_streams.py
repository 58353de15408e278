import asyncio

import pytest

from flowbot import AsyncBot
from flowbot.core.errors import StoreError
from flowbot.runtime.event_log import EventLog
from flowbot.serve.delivery import streams
from flowbot.serve.delivery.streams import SENSITIVE_MS
from tests.support.serving import DESK, PATIENCE_SECONDS, eventually, serving


def kinds(events):
    return [event["type"] for event in events]


async def test_what_concerns_agents_waits_for_a_listener_and_comes_in_order(api):
    await api.say("hi", "Bye", "hi", "Break", "oops", "Anyone?")
    await api.ok("POST", "/v1/chats/c/reply", {"uid": "u1", "text": "Yes"})
    await api.say("Good")
    async with api.listening() as take:
        events = await take(5)
    assert kinds(events) == ["error", "handoff", "customer_message", "message", "customer_message"]
    assert events[2]["said"] == {"text": "Anyone?"}
    assert events[3]["message"] == {"text": "Yes", "choices": [], "agent": "u1"}
    assert events[4]["agent"] == "u1"
    assert len({event["id"] for event in events}) == 5


async def test_an_external_bot_hears_the_customer(api):
    async with api.listening() as take:
        await api.say("hi", "Outside", "Hello?")
        assert kinds(await take(2)) == ["external_bot", "customer_message"]


async def test_nothing_goes_to_a_listener_that_has_left(api):
    async with api.listening():
        await eventually(lambda: api.service.streams.is_open)
    await eventually(lambda: not api.service.streams.is_open)
    await api.say("hi", "Agent")
    async with api.listening() as take:
        assert kinds(await take(1)) == ["handoff"]


async def test_a_listener_hears_of_other_workers_turns(serve, redis_url, namespace):
    one, other = [await serve(store=redis_url, namespace=namespace) for _ in range(2)]
    chats = [f"c{n}" for n in range(20)]
    async with one.listening() as take:
        await asyncio.gather(*(other.say("hi", "Agent", chat=chat) for chat in chats))
        assert sorted(event["chatId"] for event in await take(20)) == sorted(chats)


async def test_a_chat_that_the_library_began_is_served_too(serve, flow_path, sqlite_url):
    async with AsyncBot(flow_path, store=sqlite_url) as bot:
        await bot.send("c", "hi")
        await bot.send("c", "Remind")
    async with (await serve(store=sqlite_url)).listening() as take:
        assert (await take(1))[0]["message"]["text"] == "Have tea"


@pytest.fixture(params=["sqlite_url", "redis_url"])
def shared(request, namespace):
    return {"store": request.getfixturevalue(request.param), "namespace": namespace}


async def test_what_a_broken_connection_swallowed_comes_again_after_a_restart(flow_path, shared):
    async with serving(flow_path, **shared) as api, api.listening() as take:
        before_any = take.last_id
        await api.say("hi", "Agent", "One", "Two")
        [first], after_first, later = await take(1), take.last_id, await take(2)
    async with serving(flow_path, **shared) as api:
        for last_id, missed in ((before_any, [first, *later]), (after_first, later)):
            async with api.listening({"Last-Event-ID": last_id}) as take:
                assert await take(len(missed)) == missed


async def test_a_dead_connection_at_another_worker_takes_nothing_away(serve, shared):
    one, other = [await serve(**shared) for _ in range(2)]
    async with one.listening() as dead, other.listening({"Last-Event-ID": dead.last_id}) as take:
        await one.say("hi", "Agent", "One")
        assert kinds(await take(2)) == kinds(await dead(2)) == ["handoff", "customer_message"]


async def test_an_id_from_another_store_hides_nothing_and_a_wrong_one_is_refused(api):
    async with api.listening({"Last-Event-ID": "999999"}) as take:
        await api.say("hi", "Agent")
        assert kinds(await take(1)) == ["handoff"]
    status, answer = await api.call("GET", "/v1/events", headers={"Last-Event-ID": "a1"})
    assert (status, "last-event-id" in answer["error"]) == (400, True)


async def test_the_log_is_no_collection_and_forgets_an_erased_chat(serve, shared):
    api = await serve(**shared)
    runtime = api.service.runtime
    async with api.listening() as take:
        for chat in ("gone", "kept"):
            await api.say("hi", "Agent", chat=chat)
        await take(2)
    assert await runtime.records.collections(runtime.now()) == []
    assert (await api.call("GET", "/v1/records/%1Eevents-desk"))[0] == 400
    await api.ok("DELETE", "/v1/chats/gone")
    [(_, event)] = await runtime.event_log.after(0)
    assert b'"chatId":"kept"' in event


SECRET = """\
  secret:
    {type: func, func_type: chat, func_id: sensitiveSession, params: {action: start}, startable: true,
     on_complete: wait}
  wait: {type: notify, messages: [Wait], delay_complete_seconds: 1, on_complete: code}
  code: {type: prompt, prompt_type: text, messages: [Your code is 4821], on_complete: resolved}
"""  # noqa: E501


async def test_a_sensitive_message_soon_leaves_the_log(serve, flow_path):
    flow_path.write_text(DESK + SECRET)
    api = await serve()
    async with api.listening() as take:
        await api.ok("POST", "/v1/chats/s/start", {"node": "secret"})
        assert (await take(1))[0]["message"]["text"] == "Your code is 4821"
        await api.say("hi", "Agent")
        await take(1)
    runtime = api.service.runtime
    later = EventLog(runtime.backend.records, "desk", lambda: runtime.now() + SENSITIVE_MS)
    [(_, event)] = await later.after(0)
    assert b"handoff" in event


async def test_the_heartbeat_keeps_its_pace_while_the_store_is_down(api, monkeypatch):
    reads = []

    async def time_out(position):
        reads.append(position)
        await asyncio.sleep(0.11)
        raise StoreError("down")

    monkeypatch.setattr(streams, "HEARTBEAT_SECONDS", 0.1)
    monkeypatch.setattr(streams, "POLL_SECONDS", 0.0001)
    monkeypatch.setattr(api.service.streams.log, "after", time_out)
    async with api.request("GET", "/v1/events") as response, asyncio.timeout(PATIENCE_SECONDS):
        await response.content.readuntil(b": listening\n\n")
    assert reads


async def test_one_listener_too_many_is_refused(api, monkeypatch):
    monkeypatch.setattr(streams, "MAX_LISTENERS", 1)
    async with api.listening():
        assert (await api.call("GET", "/v1/events"))[0] == 429

import asyncio

from flowbot import AsyncBot
from tests.support.serving import eventually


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


async def test_a_listener_that_comes_back_gets_what_it_missed(api):
    await api.say("hi", "Agent", "One", "Two")
    async with api.listening() as take:
        first, *later = await take(3)
    async with api.listening({"Last-Event-ID": first["id"]}) as take:
        assert await take(2) == later

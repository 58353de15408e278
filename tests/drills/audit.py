"""Compares what customers were told with what the store and the webhook hold."""

import asyncio
import math
import time
from collections import Counter

from flowbot.store.chats import LEASE_MS
from flowbot.store.redis.connect import connect

# A dead worker's hold on a turn, then another's on its outbox, and time to spare.
SETTLE_SECONDS = 3 * LEASE_MS / 1000

PROMISES = (
    "lost",
    "handled twice",
    "out of order",
    "wrong replies",
    "wrong counters",
    "timers missed",
    "timers fired twice",
    "chats locked",
    "failures",
)


async def audit(traffic, fleet, http, store):
    """How often each promise was broken."""
    broken = Counter(dict.fromkeys(PROMISES, 0))
    broken["chats locked"] = await _locked_once_settled(traffic, fleet, store)

    async def read(path):
        async with http.get(fleet.urls()[0] + path) as response:
            return await response.json()

    async def counter(path):
        return (await read(f"/v1/records/{path}")).get("data", {}).get("n", 0)

    places = []
    for chat_id, messages in traffic.chats.items():
        history = (await read(f"/v1/chats/{chat_id}/messages?limit=1000")).get("messages", [])
        heard = [view["text"] for view in history if view["direction"] == "incoming"]
        _check_history(messages, heard, broken)
        places += _check_replies(messages, heard, broken)
        broken["wrong counters"] += await counter(f"chats/{chat_id}") != len(messages)
    broken["wrong counters"] += await counter("totals/messages") != traffic.total
    broken["wrong counters"] += sorted(places) != list(range(1, traffic.total + 1))

    fired, expected = _timers_fired(fleet), _timers_set(traffic)
    broken["timers missed"] = (expected - fired).total()
    broken["timers fired twice"] = (fired - expected).total()
    broken["failures"] = sum(event["type"] != "message" for event in fleet.events.values())
    return broken


def _check_history(messages, heard, broken):
    times = Counter(heard)
    broken["lost"] += sum(not times[message.text] for message in messages)
    broken["handled twice"] += sum(count > 1 for count in times.values())
    # Racing messages may go in any order, but none may pass one that had been answered.
    by_text, first_answer = {message.text: message for message in messages}, math.inf
    for message in map(by_text.get, reversed(heard)):
        broken["out of order"] += first_answer < message.sent_at
        first_answer = min(first_answer, message.answered_at)


def _check_replies(messages, heard, broken):
    """Each names its message and its place in the chat. Gives their places among all messages."""
    places, own_places = [], {text: place for place, text in enumerate(heard, 1)}
    for message in messages:
        first, *others = ([part["text"] for part in reply["messages"]] for reply in message.replies)
        opening, _, place = "".join(first).rpartition(" ")
        is_right = opening == f"{message.text} {own_places.get(message.text)}"
        if is_right and all(other == first for other in others):
            places.append(int(place))
        else:
            broken["wrong replies"] += 1
    return places


def _timers_set(traffic):
    return Counter(
        (chat_id, f"timer {message.text}")
        for chat_id, messages in traffic.chats.items()
        for message in messages
        if message.text.startswith("remind")
    )


def _timers_fired(fleet):
    return Counter(pair for pair in fleet.messages() if pair[1].startswith("timer"))


async def _locked_once_settled(traffic, fleet, store):
    """Waits for the last timers, and counts the inboxes and outboxes that never empty."""
    link, deadline = await connect(store, durable=False), time.monotonic() + SETTLE_SECONDS
    try:
        while True:
            are_timers_done = _timers_fired(fleet) >= _timers_set(traffic)
            locked = {key async for keys in link.scan("*:chat-*box*") for key in keys}
            if (are_timers_done and not locked) or time.monotonic() > deadline:
                return len(locked)
            await asyncio.sleep(0.2)
    finally:
        await link.close()

"""The contract that every back end keeps for chats."""

import random

import pytest

from flowbot.core.errors import BusyError
from flowbot.store.chats import (
    DUE,
    HISTORY_LENGTH,
    LEASE_MS,
    MAX_INBOX,
    WAITING,
    Commit,
    Lease,
    Receipt,
    outbox_queue,
)

NOW = 1_767_607_200_000
DAY = 86_400_000
LATER = NOW + 1000 * DAY


@pytest.fixture
def chats(backend):
    return backend.chats("shop")


def commit_of(name, **more):
    return Commit(b"chat " + name, b"recent " + name, 30 * DAY, b"entry " + name, 7 * DAY, **more)


async def run(chats, chat_id, event_id, now=NOW, **more):
    lease = await chats.begin(chat_id, "worker", now, event_id, b"event")
    assert await chats.commit(chat_id, "worker", now, lease, commit_of(event_id.encode(), **more))


async def test_a_turn_sees_what_the_one_before_committed(chats):
    assert await chats.begin("a", "w", NOW, "1", b"hi") == Lease("1", b"hi", 1, None, None)
    await chats.commit("a", "w", NOW, Lease("1", b"hi", 1, None, None), commit_of(b"1"))
    assert await chats.begin("a", "w", NOW, "2", b"yo") == Lease(
        "2", b"yo", 1, b"chat 1", b"recent 1"
    )
    assert await chats.load("a") == (b"chat 1", b"recent 1")


async def test_a_repeat_gets_the_receipt_until_that_expires(chats):
    await run(chats, "a", "1")
    assert await chats.begin("a", "x", NOW + 7 * DAY - 1, "1", b"again") == Receipt(b"entry 1")
    assert isinstance(await chats.begin("b", "x", NOW, "1", b"other chat"), Lease)
    assert isinstance(await chats.begin("a", "x", NOW + 7 * DAY, "1", b"again"), Lease)


async def test_both_calls_are_safe_to_send_twice(chats):
    lease = await chats.begin("a", "w", NOW, "1", b"hi")
    assert await chats.begin("a", "w", NOW, "1", b"hi") == lease
    assert await chats.commit("a", "w", NOW, lease, commit_of(b"1"))
    assert not await chats.commit("a", "w", NOW, lease, commit_of(b"1"))
    assert await chats.history("a", 10) == [b"entry 1"]


async def test_a_worker_that_lost_its_lease_commits_nothing(chats):
    lost = await chats.begin("a", "slow", NOW, "1", b"hi")
    assert await chats.begin("a", "next", NOW + LEASE_MS - 1) is None
    assert await chats.queued(DUE, NOW + LEASE_MS, 9) == [(NOW + LEASE_MS, "a")]
    assert await chats.begin("a", "next", NOW + LEASE_MS) == Lease("1", b"hi", 2, None, None)
    assert not await chats.commit("a", "slow", NOW, lost, commit_of(b"1", outbox=(b"x",)))
    assert await chats.load("a") == (None, None)
    assert await chats.queued(outbox_queue(""), LATER, 9) == []


async def test_renewing_keeps_the_lease(chats):
    await chats.begin("a", "slow", NOW, "1", b"hi")
    await chats.renew("a", "slow", NOW + 2 * LEASE_MS)
    await chats.renew("a", "stranger", NOW)
    assert await chats.begin("a", "next", NOW + LEASE_MS) is None
    assert await chats.queued(DUE, LATER, 9) == [(NOW + 2 * LEASE_MS, "a")]


async def test_waking_needs_a_due_timer_and_an_empty_inbox(chats):
    await run(chats, "a", "1", due=NOW + 5)
    await chats.wake("a", NOW + 4, "early", b"wake")
    assert await chats.begin("a", "w", NOW + 4) is None
    await chats.wake("a", NOW + 5, "first", b"wake")
    await chats.wake("a", NOW + 5, "second", b"wake")
    lease = await chats.begin("a", "w", NOW + 5)
    assert lease.event_id == "first"
    await chats.commit("a", "w", NOW + 5, lease, commit_of(b"2"))
    assert await chats.queued(DUE, LATER, 9) == []


async def test_queues_are_in_order_of_time_across_chats(chats):
    for number in range(20):
        await run(chats, f"c{number}", "1", due=NOW - number, waiting_since=NOW + number)
    await run(chats, "c0", "2")
    assert await chats.queued(DUE, NOW - 18, 9) == [(NOW - 19, "c19"), (NOW - 18, "c18")]
    assert await chats.queued(WAITING, LATER, 2) == [(NOW + 1, "c1"), (NOW + 2, "c2")]


async def test_one_sender_drains_an_outbox_in_order(chats):
    await run(chats, "a", "1", outbox=(b"one", b"two"), outlet="api")
    assert await chats.queued(outbox_queue(""), NOW, 9) == []
    assert await chats.take_outgoing("a", "api", "s", NOW, NOW + 9) == b"one"
    assert await chats.take_outgoing("a", "api", "other", NOW + 8, NOW + 20) is None
    for _ in range(2):
        assert await chats.take_outgoing("a", "api", "s", NOW, NOW + 9, b"one") == b"two"
    assert await chats.take_outgoing("a", "api", "other", NOW + 9, NOW + 20) == b"two"
    assert await chats.take_outgoing("a", "api", "other", NOW + 9, NOW + 20, b"two") is None
    assert await chats.queued(outbox_queue("api"), LATER, 9) == []


@pytest.mark.parametrize("store_address", ["memory_url", "redis_url"], indirect=True)
async def test_history_is_trimmed_and_cleared_but_receipts_stay(chats):
    for number in range(HISTORY_LENGTH + 2):
        await run(chats, "a", str(number), trim_history=number > HISTORY_LENGTH)
    assert (await chats.history("a", 5000))[0] == b"entry 2"
    await run(chats, "a", "unlisted", in_history=False)
    assert await chats.history("a", 1) == [b"entry 1001"]
    await run(chats, "a", "fresh", clear_history=True)
    assert await chats.history("a", 5) == [b"entry fresh"]
    assert await chats.begin("a", "w", NOW, "0", b"again") == Receipt(b"entry 0")


@pytest.mark.parametrize("store_address", ["memory_url", "redis_url"], indirect=True)
async def test_a_full_inbox_refuses(chats):
    for number in range(MAX_INBOX):
        await chats.begin("a", "", NOW, str(number), b"x")
    with pytest.raises(BusyError, match="1000 messages waiting"):
        await chats.begin("a", "", NOW, "one more", b"x")


async def test_erasing_leaves_nothing_of_that_chat_alone(chats):
    for chat_id in ("a", "a:b", "a*"):
        await run(chats, chat_id, "1", due=NOW, waiting_since=NOW, outbox=(b"x",))
    under_way = await chats.begin("a", "w", NOW, "2", b"hi")
    await chats.erase("a")
    assert not await chats.commit("a", "w", NOW, under_way, commit_of(b"2"))
    for queue in (DUE, WAITING, outbox_queue("")):
        assert sorted(chat for _, chat in await chats.queued(queue, LATER, 9)) == ["a*", "a:b"]
    assert await chats.history("a", 9) == []
    assert await chats.begin("a", "w", NOW, "1", b"hi") == Lease("1", b"hi", 1, None, None)


async def test_flows_do_not_share_chats_and_any_name_will_do(backend):
    name = "{שם} :%2A ü"
    await run(backend.chats(name), name, name, due=NOW)
    assert await backend.chats(name).queued(DUE, NOW, 9) == [(NOW, name)]
    assert await backend.chats("other").load(name) == (None, None)


class Model:
    """One chat, plainly."""

    def __init__(self):
        self.inbox, self.receipts, self.history, self.chat = [], {}, [], (None, None)

    def begin(self, owner, now, event_id="", event=b""):
        if event and self.receipts.get(event_id, (0,))[0] > now:
            return Receipt(self.receipts[event_id][1])
        if event and event_id not in [entry["id"] for entry in self.inbox]:
            lease = {"owner": owner, "until": now + LEASE_MS, "runs": int(bool(owner))}
            self.inbox.append({"id": event_id, "event": event, **lease})
        head = self.inbox[0] if owner and self.inbox else None
        if not head or (head["owner"] not in ("", owner) and head["until"] > now):
            return None
        head.update(runs=head["runs"] + (head["owner"] != owner), owner=owner, until=now + LEASE_MS)
        return Lease(head["id"], head["event"], head["runs"], *self.chat)

    def commit(self, owner, now, lease, commit):
        if [(entry["id"], entry["owner"]) for entry in self.inbox[:1]] != [(lease.event_id, owner)]:
            return False
        del self.inbox[0]
        self.receipts[lease.event_id] = (now + commit.receipt_ms, commit.entry)
        self.history.append(commit.entry)
        self.chat = (commit.chat, commit.recent)
        return True


@pytest.mark.parametrize("seed", range(3))
async def test_it_agrees_with_a_model_while_workers_race_and_die(chats, seed):
    chance, model, now, held = random.Random(seed), Model(), NOW, []
    for step in range(250):
        now += chance.choice([0, 0, 0, 1, LEASE_MS, 2 * DAY])
        if held and chance.random() < 0.55:
            owner, lease = held.pop(chance.choice([-1, -1, 0]))
            call = (owner, now, lease, commit_of(b"%d" % step))
            assert await chats.commit("a", *call) == model.commit(*call)
            continue
        owner = chance.choice(["", f"worker{step}", f"worker{step}", f"worker{step}"])
        event = (str(chance.randrange(30)), b"event %d" % step) if chance.random() < 0.5 else ()
        got = await chats.begin("a", owner, now, *event)
        assert got == model.begin(owner, now, *event)
        held += [(owner, got)] if isinstance(got, Lease) else []
    assert await chats.history("a", 1000) == model.history != []

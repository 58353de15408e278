import asyncio

import pytest

from flowbot.channels.channel import RetryError
from flowbot.runtime.outbox import Outbox
from flowbot.serve.delivery import courier
from tests.support.serving import eventually


class Failing:
    is_open = True
    tries = 0

    def __init__(self, error):
        self.error = error

    def prepare(self, chat_id, item):
        return self.send

    async def send(self):
        self.tries += 1
        raise self.error


@pytest.mark.parametrize(("asked", "waiting"), [(None, ["c"]), (3600, [])])
async def test_a_stop_hands_over_all_but_a_pause_that_was_asked_for(
    api, monkeypatch, asked, waiting
):
    monkeypatch.setattr(courier, "FIRST_PAUSE_SECONDS", 60)
    await api.say("hi", "Agent")
    outbox, stop = api.service.runtime.outbox("api"), asyncio.Event()
    destination = Failing(RetryError("down", asked))
    running = asyncio.create_task(courier.Courier("api", outbox, destination, stop).run())
    await eventually(lambda: destination.tries)
    stop.set()
    await running
    assert await outbox.ready(9) == waiting
    assert await outbox.ready(9, for_ms=-3_600_000) == ["c"]


class Stalling(Failing):
    was_cut_off = False

    async def send(self):
        self.tries += 1
        try:
            await asyncio.Event().wait()
        finally:
            self.is_open, self.was_cut_off = False, True


async def test_a_send_is_cut_off_once_another_worker_has_the_chat(api, monkeypatch):
    monkeypatch.setattr(courier, "LEASE_MS", 40)
    await api.say("hi", "Agent")
    runtime, stop, destination = api.service.runtime, asyncio.Event(), Stalling(None)
    running = asyncio.create_task(
        courier.Courier("api", runtime.outbox("api"), destination, stop).run()
    )
    await eventually(lambda: destination.tries)
    an_hour_on = Outbox(runtime.chats, lambda: runtime.now() + 3_600_000, "api")
    assert await an_hour_on.sender("c").hold(60_000)
    await eventually(lambda: destination.was_cut_off)
    stop.set()
    await running
    assert destination.tries == 1

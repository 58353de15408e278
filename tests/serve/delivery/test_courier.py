import asyncio

import pytest

from flowbot.channels.channel import RetryError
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

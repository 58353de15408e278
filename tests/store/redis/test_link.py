import asyncio

import pytest

from flowbot.core.errors import StoreError
from flowbot.store.redis import pipeline
from flowbot.store.redis.connect import connect
from tests.support.redis_server import RedisServer


@pytest.fixture
def server(tmp_path):
    with RedisServer(tmp_path) as server:
        yield server


@pytest.fixture
async def link(server):
    link = await connect(server.url, durable=False)
    yield link
    await link.close()


async def test_each_of_many_callers_gets_its_own_reply_or_error(link):
    commands = [("ECHO", n) if n % 7 else ("NOSUCH",) for n in range(500)]
    replies = await asyncio.gather(*map(link.call, commands), return_exceptions=True)
    assert [type(r) if n % 7 == 0 else int(r) for n, r in enumerate(replies)] == [
        n if n % 7 else StoreError for n in range(500)
    ]


@pytest.mark.parametrize("cancelled", [0, 1, 15, 16, 40])
async def test_a_cancelled_caller_leaves_its_reply_to_nobody(link, cancelled):
    calls = [asyncio.create_task(link.call(("ECHO", n))) for n in range(50)]
    await asyncio.sleep(0)
    calls.pop(cancelled).cancel()
    assert list(map(int, await asyncio.gather(*calls))) == [n for n in range(50) if n != cancelled]
    assert await link.call(("ECHO", "after")) == b"after"


async def test_it_outlives_a_restart(link, server):
    server.kill()
    with pytest.raises(StoreError, match=f"127.0.0.1:{server.port}"):
        await link.call(("PING",))
    server.start()
    assert await link.call(("PING",)) == b"PONG"
    server.restart()
    assert await asyncio.gather(*(link.call(("PING",)) for _ in range(40))) == [b"PONG"] * 40


async def test_a_server_that_stops_answering_fails_every_caller(link, monkeypatch):
    monkeypatch.setattr(pipeline, "REPLY_TIMEOUT_SECONDS", 1)
    calls = [link.call(("BLPOP", "nothing", 30)), link.call(("PING",))]
    errors = await asyncio.gather(*calls, return_exceptions=True)
    assert [str(error).rpartition(": ")[2] for error in errors] == ["no reply in 1 seconds"] * 2


@pytest.mark.parametrize(
    ("command", "durable", "cause"),
    [
        ("SET flowbot:format 2", False, "format 2"),
        ("CONFIG SET maxmemory 1gb maxmemory-policy volatile-lru", False, "noeviction"),
        ("PING", True, "--volatile"),
    ],
)
async def test_a_server_that_is_unfit_is_refused(server, command, durable, cause):
    with server.client() as client:
        client.execute_command(*command.split())
    with pytest.raises(StoreError, match=cause):
        await connect(server.url, durable=durable)

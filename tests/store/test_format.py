"""What format 1 stored opens whole. The files in `format_1/` never change.

`sqlite.sql` is a dump. `redis.jsonl` holds one command for each key, with its bytes as Latin-1.
"""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from flowbot import AsyncBot
from flowbot.store.files import Files
from flowbot.store.urls import open_backend
from tests.support.redis_server import RedisServer
from tests.support.replies import texts

FOLDER = Path(__file__).with_name("format_1")
WRITTEN_AT = 1_767_607_200_000


@pytest.fixture(params=["sqlite", "redis"])
def store(request, tmp_path):
    if request.param == "sqlite":
        with closing(sqlite3.connect(tmp_path / "old.db")) as database:
            database.executescript((FOLDER / "sqlite.sql").read_text("utf-8"))
        yield f"sqlite:///{tmp_path / 'old.db'}"
        return
    with RedisServer(tmp_path) as server, server.client() as client:
        for line in (FOLDER / "redis.jsonl").read_text("ascii").splitlines():
            client.execute_command(*(word.encode("latin-1") for word in json.loads(line)))
        yield server.url


@pytest.fixture
async def bot(store, clock):
    clock.move(seconds=2)
    async with AsyncBot(FOLDER / "flow.yaml", store=store, clock=clock) as bot:
        yield bot


async def test_a_waiting_chat_has_its_fields_history_and_message_ids(bot):
    chat = (await bot.inspect("asked"))["chat"]
    assert (chat["labels"], chat["crmData"]) == (["vip"], {"id": 7})
    assert [message["text"] for message in await bot.history("asked")] == ["hi", "Tea, נור?"]
    first = await bot.send("asked", "hi", message_id="first")
    assert first.repeated
    assert texts(await bot.send("asked", first.messages[0].choices[0])) == ["Poured 1."]
    assert (await bot.inspect("queued"))["chat"]["status"] == 1


async def test_the_outbox_the_inbox_and_the_timers_go_on(bot, clock):
    heard = []
    for seconds in (0, 10, 3600):
        clock.move(seconds=seconds)
        heard.append([(reply.chat_id, *texts(reply)) for reply in await bot.tick()])
    assert heard == [[("delayed", "Late 1.")], [("orphan", "Tea, ?")], [("reminded", "Late 2.")]]


async def test_records_have_their_tags_versions_and_expiry(bot, clock):
    [paid] = (await bot.data.list("orders", tags=["paid"]))["items"]
    assert paid["data"] == {"amount": 7, "big": 1234567890123456, "none": []}
    assert (paid["createdAt"], paid["updatedAt"]) == (WRITTEN_AT, WRITTEN_AT + 1000)
    [earlier] = (await bot.data.list("orders", updated_to=WRITTEN_AT))["items"]
    assert earlier["data"] == {"amount": 5}
    assert await bot.data.collections() == {"holds": 1, "orders": 1, "totals": 1}
    clock.move(days=1)
    assert await bot.data.get("holds", "b") is None


async def test_a_trigger_goes_on_from_its_cursor(bot, clock):
    await bot.data.set("orders", "new", {"amount": 1})
    clock.move(minutes=1)
    await bot.tick()
    assert (await bot.data.get("totals", "default"))["data"] == {"sum": 8}


async def test_a_signed_link_still_opens_its_upload(bot, store):
    token = (await bot.inspect("uploader"))["chat"]["crmData"]["token"]
    backend = await open_backend(store, "default")
    upload = await Files(backend.files, "format-1").open_link(token, WRITTEN_AT)
    await backend.close()
    assert (upload.content, upload.filename) == (b"scan", "scan.txt")

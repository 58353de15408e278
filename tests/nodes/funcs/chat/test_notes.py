import pytest

from flowbot.nodes.funcs.chat import create_note
from tests.support.funcs import CHAT, Clock, bot_with, func, texts

ID, TEXT = {"noteId": "%state:input.id%"}, {"text": "%state:input.text%"}
NODES = {
    "start": func("chat/createNote", TEXT),
    "signed": func("chat/createNote", {**TEXT, "customName": "Desk"}),
    "about": func("chat/createNote", {"text": "x", "messageId": "%state:input.id%"}),
    "get": func("chat/getNote", ID),
    "need": func("chat/getNote", {**ID, "failIfEmpty": True}),
    "edit": func("chat/editNote", {**ID, **TEXT}),
    "sign": func("chat/editNote", {**ID, **TEXT, "customName": "Till"}),
    "delete": func("chat/deleteNote", ID),
    "page": func("chat/listNotes", {"limit": 2, "skip": "%state:input.skip%", "failIfEmpty": True}),
    "by_desk": func("chat/listNotes", {"authorCustomName": "Desk", "authorSources": ["bot"]}),
    "by_users": func("chat/listNotes", {"authorSources": ["user"]}),
    "by_agent": func("chat/listNotes", {"authorUid": "7"}),
}


@pytest.fixture
async def bot():
    async with bot_with(NODES, Clock()) as opened:
        yield opened


async def do(bot, node, chat=CHAT, **given):
    """The node's result, or `failed`."""
    (went,) = texts(await bot.start(chat, node, given))
    return (await bot.inspect(chat))["state"]["node"][node] if went == "done" else went


async def test_a_note_outlives_its_session_and_stays_in_its_chat(bot):
    note = await do(bot, "signed", text="052")
    assert (note["text"], note["chatId"], note["author"]["customName"]) == ("052", CHAT, "Desk")
    assert await do(bot, "get", id=note["_id"]) == note
    assert (await bot.inspect(CHAT))["chat"]["notes"] == [note]
    assert await do(bot, "get", "other", id=note["_id"]) is None
    assert await do(bot, "need", "other", id=note["_id"]) == "failed"


async def test_a_note_is_about_a_message_of_its_chat(bot):
    await do(bot, "get")
    await do(bot, "get")
    first, latest = [message["_id"] for message in await bot.history(CHAT)]
    assert (await do(bot, "start", text="x"))["messageId"] == latest
    assert (await do(bot, "about", id=first))["messageId"] == first
    assert await do(bot, "about", id="unknown") == "failed"


async def test_only_new_text_is_an_edit(bot):
    note = await do(bot, "start", text="old")
    assert await do(bot, "edit", id=note["_id"], text="old") == note
    assert await do(bot, "sign", id=note["_id"], text="old") == "failed"
    edited = await do(bot, "sign", id=note["_id"], text="new")
    assert (edited["text"], edited["lastEditor"]["customName"]) == ("new", "Till")
    assert await do(bot, "get", id=note["_id"]) == edited


async def test_a_deleted_note_is_gone(bot):
    note = await do(bot, "start", text="x")
    assert await do(bot, "delete", id=note["_id"]) == {}
    assert await do(bot, "delete", id=note["_id"]) == "failed"
    assert await do(bot, "edit", id=note["_id"], text="y") == "failed"


async def test_notes_are_listed_newest_first(bot):
    notes = [await do(bot, node, text="x") for node in ("start", "signed", "start")][::-1]
    assert await do(bot, "page", skip=0) == {"notes": notes[:2], "total": 3, "hasMore": True}
    assert await do(bot, "page", skip=1) == {"notes": notes[1:], "total": 3, "hasMore": False}
    assert await do(bot, "page", skip=3) == "failed"
    assert (await do(bot, "by_desk"))["notes"] == [notes[1]]
    assert [(await do(bot, node))["total"] for node in ("by_users", "by_agent")] == [0, 0]


async def test_notes_are_bounded_and_none_is_pushed_out(bot, monkeypatch):
    monkeypatch.setattr(create_note, "MAX_NOTES", 1)
    assert [await do(bot, "start", text=text) for text in (" ", "x" * 4097)] == ["failed"] * 2
    note = await do(bot, "start", text="x" * 4096)
    assert await do(bot, "start", text="y") == "failed"
    assert await do(bot, "get", id=note["_id"]) == note

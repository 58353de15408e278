import re

import pytest

from flowbot.core.errors import InputError
from flowbot.core.files import MAX_UPLOAD_BYTES, Upload
from flowbot.store import files as rules
from flowbot.store.files import UPLOAD_MS, Files
from flowbot.store.urls import open_backend

NOW = 1_767_607_200_000
SCAN = Upload(bytes(range(256)), "סריקה 1.pdf", "application/pdf")


@pytest.fixture
def files(backend):
    return Files(backend.files, "shop")


async def token_for(files, file_id, until=NOW + 1000):
    return (await files.link("a", file_id, NOW, until)).rpartition("/")[2]


async def test_an_upload_comes_back_until_it_expires(files):
    file_id = await files.put("a", SCAN, NOW)
    assert re.fullmatch("[0-9a-f]{24}", file_id)
    assert await files.get("a", file_id, NOW + UPLOAD_MS - 1) == SCAN
    assert await files.get("a", file_id, NOW + UPLOAD_MS) is None
    assert await files.link("a", file_id, NOW + UPLOAD_MS, NOW + 2 * UPLOAD_MS) is None
    assert await files.get("a", await files.put("a", Upload(b""), NOW), NOW) == Upload(b"")


async def test_only_its_own_chat_reaches_an_upload(files, backend):
    file_id = await files.put("a", SCAN, NOW)
    for store, chat, wanted in [
        (files, "b", file_id),
        (Files(backend.files, "other flow"), "a", file_id),
        (files, "a", "*"),
    ]:
        assert await store.get(chat, wanted, NOW) is None
        assert await store.link(chat, wanted, NOW, NOW + 1) is None


async def test_a_name_and_a_type_are_made_fit_for_a_header(files):
    upload = Upload(b"x", '../a"\r\nb' + "ש" * 300 + ".pdf", "text/html\r\nX: y")
    kept = await files.get("a", await files.put("a", upload, NOW), NOW)
    assert re.fullmatch(r"a bש+\.pdf", kept.filename)
    assert len(kept.filename.encode()) <= 255
    assert kept.content_type == "application/octet-stream"


async def test_limits_on_a_file_and_on_a_chat(files, monkeypatch):
    with pytest.raises(InputError, match="limit of 32 MiB"):
        await files.put("a", Upload(bytes(MAX_UPLOAD_BYTES + 1)), NOW)
    monkeypatch.setattr(rules, "MAX_CHAT_BYTES", 2**20)
    await files.put("a", Upload(bytes(2**20 - 1000)), NOW)
    with pytest.raises(InputError, match="this chat's uploads"):
        await files.put("a", SCAN, NOW)
    await files.put("b", SCAN, NOW)
    await files.put("a", SCAN, NOW + UPLOAD_MS)


async def test_any_worker_opens_a_link_until_its_end(files, backend):
    token = await token_for(files, await files.put("a", SCAN, NOW))
    assert await Files(backend.files, "shop").open_link(token, NOW + 999) == SCAN
    assert await files.open_link(token, NOW + 1000) is None


async def test_a_link_keeps_its_file_and_never_shortens_its_life(files):
    file_id = await files.put("a", SCAN, NOW)
    token = await token_for(files, file_id, NOW + 2 * UPLOAD_MS)
    await token_for(files, file_id, NOW + 1)
    await files.sweep(NOW + UPLOAD_MS)
    assert await files.open_link(token, NOW + UPLOAD_MS) == SCAN


async def test_a_changed_token_opens_nothing(files):
    token = await token_for(files, await files.put("a", SCAN, NOW))
    changed = [token[:n] + "AB"[c == "A"] + token[n + 1 :] for n, c in enumerate(token)]
    for other in [*changed, "", token[:-1], token + "\n", "ש" * 48]:
        assert await files.open_link(other, NOW) is None


async def test_erasing_takes_one_chats_uploads_and_links(files, backend):
    other_flow = Files(backend.files, "other flow")
    token = await token_for(files, await files.put("a", SCAN, NOW))
    kept, kept_too = await files.put("a b", SCAN, NOW), await other_flow.put("a", SCAN, NOW)
    await files.erase("a")
    assert await files.open_link(token, NOW) is None
    assert await files.get("a b", kept, NOW) == await other_flow.get("a", kept_too, NOW) == SCAN


async def test_sweeping_and_dropping_remove_files(files, backend):
    old = [await files.put("a", SCAN, NOW) for _ in range(25)]
    new = await files.put("a", SCAN, NOW + 1)
    await files.sweep(NOW + UPLOAD_MS)
    assert [await files.get("a", file_id, NOW) for file_id in old] == [None] * 25
    assert await files.get("a", new, NOW) == SCAN
    await backend.drop()
    assert await files.get("a", new, NOW) is None


async def test_redis_lets_go_by_itself_and_keeps_no_key_after_a_sweep(redis_url, namespace):
    backend = await open_backend(redis_url, namespace)
    files, link = Files(backend.files, "shop"), backend.link
    await files.put("a", SCAN, NOW)
    keys = [key async for batch in link.scan(f"*{namespace}:files*") for key in batch]
    assert [0 < await link.call(("PTTL", key)) <= UPLOAD_MS for key in keys] == [True] * 3
    await files.sweep(NOW + UPLOAD_MS)
    assert [batch async for batch in link.scan(f"*{namespace}:files*")] == []
    await backend.close()

import asyncio

from yarl import URL

from flowbot.serve.running import MAX_HEAD_BYTES


async def test_headers_without_end_are_cut_off(api):
    reader, writer = await asyncio.open_connection("127.0.0.1", URL(api.url).port)
    writer.write(b"GET /healthz HTTP/1.1\r\nX: ".ljust(MAX_HEAD_BYTES + 1, b"a"))
    assert b"the headers are over the limit" in await asyncio.wait_for(reader.read(), 10)
    writer.close()


async def test_a_long_body_is_not_taken_for_headers(api):
    assert (await api.ok("POST", "/v1/chats/c/files", data=bytes(2**20 - 1)))["fileId"]

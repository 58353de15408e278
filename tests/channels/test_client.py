import asyncio

from aiohttp import web
from aiohttp.test_utils import RawTestServer

from flowbot.channels.client import Client
from flowbot.serve.delivery.courier import CHATS_AT_ONCE
from tests.support.fake_service import PATIENCE_SECONDS


async def test_every_delivery_and_a_poll_are_under_way_at_once():
    together = asyncio.Barrier(CHATS_AT_ONCE + 1)

    async def answer(_):
        await together.wait()
        return web.Response()

    client = Client("The service", "token", rate=1)
    async with RawTestServer(answer) as server:
        calls = (client.request(str(server.make_url("/"))) for _ in range(together.parties))
        responses = await asyncio.wait_for(asyncio.gather(*calls), PATIENCE_SECONDS)
    await client.close()
    assert {response.status for response in responses} == {200}

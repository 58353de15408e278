"""Times outside calls against a server on loopback: `python -m benchmarks.outside [STORE_URL]`."""

import asyncio
import json
import sys
import tempfile
import time
import uuid
from pathlib import Path

from aiohttp import web

from flowbot import AsyncBot

CHATS = 200
GOAL_SECONDS = 2
SIZES = (10, 1_000, 10_000)
ROUNDS = 20

FLOW = """
start: {{type: notify, messages: [Hello], on_complete: resolved}}
slow:
  {{type: func, func_type: system, func_id: request, params: {{url: "{url}/slow"}},
   on_complete: resolved}}
request:
  type: func
  func_type: system
  func_id: request
  params: {{url: "{url}/rows/%state:input.size%", keepResponse: true}}
  on_complete: resolved
sendWebhook:
  type: func
  func_type: system
  func_id: sendWebhook
  params:
    url: "{url}/rows/%state:input.size%"
    parseResponseData: {{key: rows, id: id, title: name}}
  on_complete: resolved
"""
REPLIES = {
    f"/rows/{size}": json.dumps({"rows": [{"id": n, "name": f"Row {n}"} for n in range(size)]})
    for size in SIZES
}


async def answer(request: web.BaseRequest) -> web.Response:
    if request.path == "/slow":
        await asyncio.sleep(1)
    return web.json_response(text=REPLIES.get(request.path, "{}"))


async def time_slow_calls(bot: AsyncBot) -> float:
    began = time.perf_counter()
    waiting = asyncio.gather(*(bot.start(f"slow-{n}", "slow") for n in range(CHATS)))
    await asyncio.sleep(0.7)
    asked = time.perf_counter()
    await bot.send("other", "hi")
    other = time.perf_counter() - asked
    assert not any(reply.errors for reply in await waiting)
    seconds = time.perf_counter() - began
    print(f"{CHATS} chats, each on a call of 1 s: {seconds:.2f} s (goal: under {GOAL_SECONDS} s)")
    print(f"another chat's turn meanwhile: {other * 1000:.1f} ms")
    return seconds


async def time_replies(bot: AsyncBot, node: str) -> None:
    for size in SIZES:
        began = time.process_time()
        for n in range(ROUNDS):
            assert not (await bot.start(f"{node}-{size}-{n}", node, {"size": size})).errors
        each = (time.process_time() - began) / ROUNDS
        print(f"{node}, {size:,} rows: {each * 1000:.2f} ms of CPU a turn, the server's included")


async def main(store: str) -> bool:
    runner = web.ServerRunner(web.Server(answer))
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, backlog=CHATS).start()
    with tempfile.TemporaryDirectory() as folder:
        flow = Path(folder, "outside.yaml")
        flow.write_text(FLOW.format(url=f"http://127.0.0.1:{runner.addresses[0][1]}"))
        async with AsyncBot(flow, store=store, namespace=f"bench-{uuid.uuid4().hex}") as bot:
            seconds = await time_slow_calls(bot)
            await time_replies(bot, "request")
            await time_replies(bot, "sendWebhook")
    await runner.cleanup()
    return seconds < GOAL_SECONDS


if __name__ == "__main__":
    sys.exit(0 if asyncio.run(main(sys.argv[1] if sys.argv[1:] else "memory://")) else 1)

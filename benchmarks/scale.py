"""What a turn costs as a chat ages, as chats multiply, and as flows and data grow tenfold."""

import argparse
import asyncio
import itertools
import json
import resource
import tempfile
import time
from pathlib import Path

from aiohttp import web

from benchmarks.workload import WORKLOAD
from flowbot import AsyncBot, Bot
from tests.support.redis_server import RedisServer, free_port

EXAMPLE = "flows/returning_customer.yaml"
ASK = "{type: prompt, prompt_type: text, messages: ['%s'], on_complete: %s}"
SYSTEM = "type: func, func_type: system, func_id"


def save(folder, text):
    path = folder / "flow.yaml"
    path.write_text(text, "utf-8")
    return path


async def mean_seconds(turn, count):
    began = time.perf_counter()
    for _ in range(count):
        reply = await turn()
        assert reply.messages, reply
    return (time.perf_counter() - began) / count


async def old_chat(folder, options, turns):
    flow = save(folder, "start: " + ASK % ('%messages:latest(3,1,"in")|length%', "start"))
    async with AsyncBot(flow, **options) as bot:
        await mean_seconds(lambda: bot.send("a", "hi"), turns)
        return await mean_seconds(lambda: bot.send("a", "hi"), 300)


async def many_chats(folder, options, chats):
    async with AsyncBot(EXAMPLE, **options) as bot:
        ids = map(str, itertools.count())
        for _ in range(chats // 100):
            await asyncio.gather(*(bot.send(next(ids), "hi") for _ in range(100)))
        return await mean_seconds(lambda: bot.send(next(ids), "hi"), 1000)


async def large_store(folder, options, rows):
    keep = f"{{{SYSTEM}: storeValue, params: {{key: a, value: '%state:input.a%'}}, on_complete: b}}"
    flow = save(folder, f"start: {keep}\nb: " + ASK % ("%state:store.a.7.name%", "b"))
    async with AsyncBot(flow, **options) as bot:
        await bot.start("a", input={"a": [{"id": n, "name": f"Row {n}"} for n in range(rows)]})
        return await mean_seconds(lambda: bot.send("a", "hi"), 30)


async def large_menu(folder, options, rows):
    menu = "type: prompt, prompt_type: choice, messages: [Pick], choices: '%state:input.rows%'"
    async with AsyncBot(save(folder, f"start: {{{menu}, on_complete: start}}"), **options) as bot:
        await bot.start("a", input={"rows": [{"id": n, "title": f"Row {n}"} for n in range(rows)]})
        return await mean_seconds(lambda: bot.send("a", f"row {rows - 1}"), 30)


async def large_flow(folder, options, nodes):
    asks = (ASK % (f"No. {n}, %chat:title%?", f"n{(n + 1) % nodes}") for n in range(nodes))
    flow = save(folder, "start_node: n0\n" + "".join(f"n{n}: {a}\n" for n, a in enumerate(asks)))
    began = time.perf_counter()
    async with AsyncBot(flow, **options) as bot:
        assert (await bot.send("a", "hi")).messages
        return time.perf_counter() - began


async def large_reply(folder, options, kilobytes):
    body = json.dumps([{"id": n, "text": "x" * 76} for n in range(kilobytes * 10)])

    async def answer(_):
        return web.json_response(text=body)

    await (runner := web.ServerRunner(web.Server(answer))).setup()
    await web.TCPSite(runner, "127.0.0.1", port := free_port()).start()
    params = f"{{url: 'http://127.0.0.1:{port}', keepResponse: true}}"
    call = f"start: {{{SYSTEM}: request, params: {params}, on_complete: b}}\n"
    flow = save(folder, call + "b: " + ASK % ("%state:node.start.response|length%", "start"))
    async with AsyncBot(flow, **options) as bot:
        await bot.send("warm", "hi")
        ids = map(str, itertools.count())
        seconds = await mean_seconds(lambda: bot.send(next(ids), "hi"), 5)
    await runner.cleanup()
    return seconds


async def blocking_bot(folder, options, conversations):
    with Bot(EXAMPLE, **options) as bot:
        began = time.perf_counter()
        for chat_id, (text, (answer, _)) in itertools.product(range(conversations), WORKLOAD):
            assert bot.send(str(chat_id), text).messages[0].text == answer
        return (time.perf_counter() - began) / conversations / len(WORKLOAD)


CASES = (
    ("A turn that reads the history, after {:,} turns", old_chat, 1000),
    ("A first turn, beside {:,} waiting chats", many_chats, 10_000),
    ("A turn with {:,} rows in `state:store`", large_store, 1000),
    ("Picking from a menu of {:,} rows, and showing it again", large_menu, 100),
    ("Loading {:,} nodes, to the first reply", large_flow, 1000),
    ("A `request` that keeps a reply of {:,} kB", large_reply, 500),
    ("A turn through `Bot`, over {:,} conversations", blocking_bot, 200),
)


async def table(folder, redis_url):
    print("| Milliseconds | Memory | SQLite file | Redis |\n|---|--:|--:|--:|")
    for (name, case, usual), factor in itertools.product(CASES, (1, 10)):
        namespace, size = f"{case.__name__}-{factor}", usual * factor
        stores = ("memory://", f"sqlite:///{folder / namespace}.db", redis_url)
        seconds = [await case(folder, {"store": s, "namespace": namespace}, size) for s in stores]
        cells = " | ".join(f"{s * 1000:.{2 if s < 0.01 else 0}f}" for s in seconds)
        print(f"| {name.format(size)} | {cells} |", flush=True)


async def soak(redis_url, turns):
    async with AsyncBot(EXAMPLE, store=redis_url) as bot:

        async def customer(chat_ids):
            for chat_id, (text, _) in ((c, step) for c in chat_ids for step in WORKLOAD):
                assert (await bot.send(str(chat_id), text, message_id=text)).messages

        step = turns // len(WORKLOAD) // 5
        for part in range(5):
            chat_ids = iter(range(part * step, (part + 1) * step))
            await asyncio.gather(*(customer(chat_ids) for _ in range(64)))
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            print(f"After {(part + 1) * step * len(WORKLOAD):,} turns: peak memory {peak:.1f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--soak", type=int, metavar="TURNS", help="watch memory on Redis instead")
    turns = parser.parse_args().soak
    with tempfile.TemporaryDirectory() as folder, RedisServer(folder) as server:
        asyncio.run(soak(server.url, turns) if turns else table(Path(folder), server.url))


if __name__ == "__main__":
    main()

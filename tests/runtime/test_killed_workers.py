"""Bots in several processes, of which some are killed between a write and their turn's commit."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from signal import SIGKILL

import pytest

from flowbot.store.urls import open_backend
from tests.support.records import NOW, declaring

MESSAGES = 1000
FLOW = """
    collections: {counts: {}}
    nodes:
      start:
        type: func
        func_type: dataStorage
        func_id: increment
        params: {collection: counts, key: all, field: n}
        on_complete: die
      die: {type: func, func_type: crm, func_id: die, on_complete: resolved}
"""
WORKER = """
import itertools, signal, sys
from datetime import UTC, datetime, timedelta
from flowbot import Bot, Done, Func

flow, store, namespace, name, messages, life, fatal_turn = sys.argv[1:]
turns = itertools.count(1)

class Die(Func, name="crm/die"):
    async def run(self, step):
        if next(turns) == int(fatal_turn):
            signal.raise_signal(signal.SIGKILL)
        return Done()

def clock():  # each life begins after the lease of the one before has run out
    return datetime.now(UTC) + timedelta(minutes=int(life))

plugins = [sys.modules[__name__]]
with Bot(flow, store=store, namespace=namespace, clock=clock, plugins=plugins) as bot:
    for n in range(int(messages)):
        bot.send(f"{name}{n % 100}", "add", message_id=str(n))
"""


@pytest.mark.parametrize("fixture", ["sqlite_url", "redis_url"])
async def test_four_who_each_add_a_thousand_end_at_4000(request, fixture, namespace, flow_file):
    store, flow = request.getfixturevalue(fixture), flow_file(FLOW)

    def work(name, fatal_turns):
        """Each life sends every message again."""
        command = [sys.executable, "-c", WORKER, flow, store, namespace, name, str(MESSAGES)]
        return [
            subprocess.run([*command, str(life), str(turn)], timeout=100, check=False).returncode
            for life, turn in enumerate([*fatal_turns, 0])
        ]

    with ThreadPoolExecutor(4) as pool:
        endings = list(pool.map(work, "abcd", [[100, 200], [500], [], []]))
    assert endings == [[-SIGKILL, -SIGKILL, 0], [-SIGKILL, 0], [0], [0]]
    backend = await open_backend(store, namespace)
    record = await declaring(backend, "counts").get("counts", "all", NOW)
    await backend.close()
    assert record.data == {"n": 4 * MESSAGES}

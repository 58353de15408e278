"""Real workers, of which some are killed."""

import subprocess
import sys

import pytest

from flowbot import Bot
from tests.support.triggers import flow_text, storage

RECORDS = 300
WORKER = """
import os, sys
from datetime import UTC, datetime, timedelta
from flowbot import Bot

flow, store, namespace, minutes, fatal_reading = sys.argv[1:]
readings = 0

def clock():
    global readings
    if (readings := readings + 1) == int(fatal_reading):
        os._exit(9)
    return datetime.now(UTC) + timedelta(minutes=int(minutes))

with Bot(flow, store=store, namespace=namespace, clock=clock) as bot:
    bot.tick()
"""


@pytest.mark.parametrize("fixture", ["sqlite_url", "redis_url"])
def test_each_tick_and_each_record_counts_once(request, fixture, namespace, tmp_path):
    store, flow = request.getfixturevalue(fixture), tmp_path / "jobs.yaml"
    flow.write_text(
        flow_text(
            "daily: {every: 1d, node: tick}, fresh: {every: 1m, watch: orders, node: add}",
            tick=storage("increment", collection="totals", key="all", field="ticks"),
            add=storage("increment", collection="totals", key="all", field="records"),
        )
    )

    def work(minutes, *fatal_readings):
        command = [sys.executable, "-c", WORKER, flow, store, namespace, str(minutes)]
        workers = [subprocess.Popen([*command, str(reading)]) for reading in fatal_readings]
        return [worker.wait(60) for worker in workers]

    with Bot(flow, store=store, namespace=namespace) as bot:
        for n in range(RECORDS):
            bot.data.set("orders", n, {})
        # Each round comes after the lease of the one before has run out.
        assert work(0, 200) + work(2, 301) == [9, 9]
        assert 0 < bot.data.get("totals", "all")["data"]["records"] < RECORDS
        assert work(24 * 60 + 5, 0, 0, 0) == [0, 0, 0]
        assert bot.data.get("totals", "all")["data"] == {"ticks": 2, "records": RECORDS}

"""Turns a second and cold start, beside hand-written bots, in one run. Fails below a floor."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.chart import draw
from tests.support.redis_server import RedisServer

PEERS_PYTHON = ".venv-peers/bin/python"
FLOWBOT = (sys.executable, "benchmarks.flowbot_bot")
AIOGRAM = (PEERS_PYTHON, "benchmarks.peers.aiogram_bot")
CHATSKY = (PEERS_PYTHON, "benchmarks.peers.chatsky_bot")
CONVERSATIONS = 1000
COLD_STARTS = 9


def run(contender, store, chats, conversations):
    python, module = contender
    # A user's installation has its bytecode.
    env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    command = [python, "-m", module, store, str(chats), str(conversations)]
    began = time.time()
    report = json.loads(subprocess.run(command, env=env, stdout=subprocess.PIPE, check=True).stdout)
    return report | {"cold_start": report["first_reply_at"] - began}


def rate(contender, on_redis, chats):
    if not on_redis:
        return run(contender, "memory://", chats, CONVERSATIONS)["turns_per_second"]
    with tempfile.TemporaryDirectory() as folder, RedisServer(Path(folder)) as server:
        return run(contender, server.url, chats, CONVERSATIONS)["turns_per_second"]


def cold_starts():
    """Medians, taking turns, after one run each that fills the caches."""
    rounds = [
        [run(contender, "memory://", 1, 0)["cold_start"] for contender in (FLOWBOT, CHATSKY)]
        for _ in range(COLD_STARTS + 1)
    ]
    return [statistics.median(seconds) for seconds in zip(*rounds[1:], strict=True)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chart", type=Path, help="also draw the result as this SVG file")
    chart = parser.parse_args().chart
    print("| Case | flowbot | Peer | Ratio | Floor | Goal |\n|---|---|---|---|---|---|")
    rates, floors_met = [], True
    for case, on_redis, chats, floor, goal in (
        ("In memory", False, 1, 3, 5),
        ("Redis, one chat", True, 1, 2, 2.5),
        ("Redis, 64 chats", True, 64, 5, 8),
    ):
        ours, theirs = (rate(contender, on_redis, chats) for contender in (FLOWBOT, AIOGRAM))
        figures = f"{ours:,.0f}/s | aiogram {theirs:,.0f}/s | {ours / theirs:.2f}x"
        print(f"| {case} | {figures} | {floor}x | {goal}x |", flush=True)
        rates.append((case, ours, theirs))
        floors_met &= ours / theirs >= floor
    ours, theirs = cold_starts()
    print(
        f"| Cold start | {ours:.3f} s | chatsky {theirs:.3f} s | {theirs / ours:.2f}x | 1x | 1.4x |"
    )
    if chart:
        chart.write_text(draw(rates), "utf-8")
    sys.exit(0 if floors_met and ours <= theirs else "A floor was missed.")


if __name__ == "__main__":
    main()

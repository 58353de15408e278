"""A drill: traffic over three workers, faults spread through it, and an audit."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass

import aiohttp

from tests.drills.audit import audit
from tests.drills.faults import Scene
from tests.drills.fleet import TOKEN, running_fleet
from tests.drills.traffic import Traffic
from tests.support.redis_groups import Cluster, Watched, in_thread
from tests.support.redis_server import RedisServer

_AOF = ("--appendonly", "yes", "--appendfsync", "always")


def one_server(folder):
    return RedisServer(folder, *_AOF)


def cluster(folder):
    return Cluster(folder, *_AOF, replicated=True, node_timeout_ms=3000)


def sentinels(folder):
    return Watched(folder, *_AOF, sentinels=3, down_after_ms=2000)


@dataclass
class Result:
    broken: Counter
    figures: dict


@dataclass
class Drill:
    redis: Callable
    faults: Sequence[Callable]

    async def run(self, messages, folder, timeout_seconds):
        async with asyncio.timeout(timeout_seconds):
            with ExitStack() as stack:
                redis = await in_thread(stack.enter_context, self.redis(folder / "redis"))
                async with running_fleet(redis.url, folder) as fleet, _http() as http:
                    return await self._run(Scene(fleet, redis), http, messages)

    async def _run(self, scene, http, messages):
        fleet = scene.fleet
        traffic, began = Traffic(fleet, http, messages), time.monotonic()
        async with asyncio.TaskGroup() as both:
            both.create_task(traffic.run())
            both.create_task(self._strike(scene, traffic))
        seconds = time.monotonic() - began
        broken = await audit(traffic, fleet, http, scene.redis.url)
        figures = {
            "messages": messages,
            "repeats": traffic.outcomes[200] - messages,
            "answered twice as new": traffic.answered_twice_as_new(),
            "requests cut off": traffic.outcomes["cut off"],
            "requests refused with 503": traffic.outcomes[503],
            "turns taken over": sum(not text.startswith("timer") for _, text in fleet.messages()),
            "webhook events": len(fleet.events),
            "of them sent again": fleet.events_repeated,
            "longest wait in seconds": round(traffic.longest_wait),
            "seconds": round(seconds),
        }
        return Result(broken, figures)

    async def _strike(self, scene, traffic):
        """Each fault has its share of the messages, and comes a third of the way through it."""
        for number, fault in enumerate(self.faults, 1):
            start, traffic.allowed = traffic.allowed, traffic.total * number // len(self.faults)
            while traffic.begun < start + (traffic.allowed - start) // 3:
                await asyncio.sleep(0.002)
            await fault(scene)


def _http():
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0), headers={"authorization": f"Bearer {TOKEN}"}
    )

"""Concurrent commands, sent together on one held connection."""

import asyncio
import math
from collections import deque
from typing import Any

import hiredis
from redis import exceptions
from redis.asyncio.connection import AbstractConnection

Command = tuple[str | bytes | int | float, ...]

REPLY_TIMEOUT_SECONDS = 10
# Small enough that Redis works on one batch while this process prepares the next.
BATCH = 16


class Pipeline:
    """A command leaves at once if none is under way, and otherwise with the next batch.

    After a connection error, every waiting command fails and the pipeline stays closed.
    """

    def __init__(self, connection: AbstractConnection) -> None:
        self.connection = connection
        self.closed = False
        self._loop = asyncio.get_running_loop()
        self._unsent: list[bytes] = []
        self._waiting: deque[asyncio.Future[Any]] = deque()
        self._tasks = (asyncio.create_task(self._read()), asyncio.create_task(self._watch()))

    async def call(self, command: Command) -> Any:
        self._unsent.append(hiredis.pack_command(command))  # type: ignore[arg-type]
        reply = self._loop.create_future()
        self._waiting.append(reply)
        if len(self._waiting) == 1 or len(self._unsent) >= BATCH:
            await self._flush()
        return await reply

    async def close(self) -> None:
        self._fail(exceptions.ConnectionError("the store was closed"))
        await asyncio.wait(self._tasks)
        await self.connection.disconnect(nowait=True)

    async def _flush(self) -> None:
        batch = b"".join(self._unsent)
        self._unsent.clear()
        try:
            await self.connection.send_packed_command([batch], check_health=False)
        except exceptions.RedisError as error:
            self._fail(error)

    async def _read(self) -> None:
        waiting = self._waiting
        while True:
            try:
                result = await self.connection.read_response(True, math.inf)
            except exceptions.ResponseError as error:
                result = error
            except exceptions.RedisError as error:
                self._fail(error)
                return
            reply = waiting.popleft()
            if not reply.cancelled():
                if isinstance(result, Exception):
                    reply.set_exception(result)
                else:
                    reply.set_result(result)
            if self._unsent and len(self._unsent) == len(waiting):
                await self._flush()

    async def _watch(self) -> None:
        """One timer for all commands: a timer each would cost more than the command."""
        oldest, seconds = None, 0
        while seconds < REPLY_TIMEOUT_SECONDS:
            await asyncio.sleep(1)
            head = self._waiting[0] if self._waiting else None
            oldest, seconds = head, seconds + 1 if head and head is oldest else 0
        self._fail(exceptions.TimeoutError(f"no reply in {REPLY_TIMEOUT_SECONDS} seconds"))
        await self.connection.disconnect(nowait=True)

    def _fail(self, error: Exception) -> None:
        self.closed = True
        for task in self._tasks:
            if task is not asyncio.current_task():
                task.cancel()
        while self._waiting:
            if not (reply := self._waiting.popleft()).cancelled():
                reply.set_exception(error)

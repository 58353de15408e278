"""One Redis master, and the connection that is held to it."""

import asyncio
from collections.abc import AsyncIterator
from time import monotonic
from typing import Any

from redis import exceptions
from redis.asyncio import ConnectionPool

from flowbot.store.redis.pipeline import Command, Pipeline
from flowbot.store.redis.replication import Replication

CONNECT_TIMEOUT_SECONDS = 3


class Server:
    """Each call is one attempt, and raises redis-py's errors."""

    def __init__(self, pool: ConnectionPool) -> None:
        self._pool = pool
        self._pipeline: Pipeline | None = None
        self._connecting: asyncio.Task[Pipeline] | None = None
        self._replication = Replication()

    async def call(
        self, command: Command, writes: bool = False, prefix: str = "", asking: bool = False
    ) -> Any:
        """`prefix` is a script's. `asking` follows a Cluster's ASK."""
        pipeline = self._pipeline
        if pipeline is None or pipeline.closed:
            pipeline = await self._connected()
        try:
            if asking:
                _, reply = await asyncio.gather(pipeline.call(("ASKING",)), pipeline.call(command))
            else:
                reply = await pipeline.call(command)
            if writes and monotonic() >= self._replication.alone_until:
                await self._replication.confirm(pipeline, prefix)
        except exceptions.ReadOnlyError:
            if not pipeline.closed:
                await pipeline.close()  # Its host's name may lead to the new master by now.
            raise
        return reply

    async def scan(self, pattern: str) -> AsyncIterator[list[bytes]]:
        """On one connection, as a cursor means nothing to a server that has restarted."""
        pipeline, cursor = await self._connected(), b""
        while cursor != b"0":
            pipeline.check_open()
            command = ("SCAN", cursor or 0, "MATCH", pattern, "COUNT", 1000)
            cursor, keys = await pipeline.call(command)
            if keys:
                yield keys

    async def close(self) -> None:
        if self._connecting and not self._connecting.done():
            await asyncio.wait([self._connecting])
        await self._release()

    async def _connected(self) -> Pipeline:
        """Callers share one attempt, so a server that is down fails them all at once."""
        if self._pipeline and not self._pipeline.closed:
            return self._pipeline
        if self._connecting is None or self._connecting.done():
            self._connecting = asyncio.create_task(self._connect())
        pipeline = await asyncio.shield(self._connecting)
        pipeline.check_open()
        return pipeline

    async def _connect(self) -> Pipeline:
        await self._release()
        try:
            # Also for the greeting, which a frozen server never answers.
            async with asyncio.timeout(CONNECT_TIMEOUT_SECONDS):
                connection = await self._pool.get_connection()  # type: ignore[no-untyped-call]
        except TimeoutError:
            raise exceptions.TimeoutError(
                f"no connection in {CONNECT_TIMEOUT_SECONDS} seconds"
            ) from None
        self._pipeline = Pipeline(connection)
        return self._pipeline

    async def _release(self) -> None:
        if pipeline := self._pipeline:
            self._pipeline = None
            await pipeline.close()
            await self._pool.release(pipeline.connection)

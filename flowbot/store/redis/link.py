"""The way to one Redis server."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any, Protocol

from redis import exceptions
from redis.asyncio import ConnectionPool

from flowbot.core.errors import StoreError
from flowbot.store.redis.pipeline import Command, Pipeline
from flowbot.store.redis.scripts import Script


class Link(Protocol):
    """Replies are bytes, integers and lists of them. Any trouble is a StoreError."""

    name: str

    async def run(self, script: Script, prefix: str, *args: str | bytes | int | float) -> Any: ...

    async def call(self, command: Command) -> Any:
        """Sends a command that is safe to send twice, and whose second word is its only key."""

    def scan(self, pattern: str) -> AsyncIterator[list[bytes]]:
        """The keys that match, in batches."""

    async def info(self) -> list[dict[str, str]]:
        """INFO of each master."""

    async def close(self) -> None: ...


class ServerLink:
    def __init__(self, pool: ConnectionPool, name: str) -> None:
        self.name = name
        self._pool = pool
        self._pipeline: Pipeline | None = None
        self._connecting: asyncio.Task[Pipeline] | None = None

    async def run(self, script: Script, prefix: str, *args: str | bytes | int | float) -> Any:
        try:
            return await self.call((b"EVALSHA", script.sha, b"1", prefix, *args))
        except StoreError as error:
            if not isinstance(error.__cause__, exceptions.NoScriptError):
                raise
        return await self.call((b"EVAL", script.source, b"1", prefix, *args))

    async def call(self, command: Command) -> Any:
        try:
            if self._pipeline and not self._pipeline.closed:
                try:
                    return await self._pipeline.call(command)
                except exceptions.ConnectionError:
                    pass  # The connection may only have been stale: once more, on a new one.
            return await (await self._reconnect()).call(command)
        except exceptions.RedisError as error:
            raise StoreError(f"cannot use {self.name}: {error}") from error

    async def scan(self, pattern: str) -> AsyncIterator[list[bytes]]:
        cursor = b""
        while cursor != b"0":
            cursor, keys = await self.call(("SCAN", cursor or 0, "MATCH", pattern, "COUNT", 1000))
            if keys:
                yield keys

    async def info(self) -> list[dict[str, str]]:
        lines = (await self.call(("INFO",))).decode().splitlines()
        return [dict(line.split(":", 1) for line in lines if ":" in line)]

    async def close(self) -> None:
        if pipeline := self._pipeline:
            self._pipeline = None
            await pipeline.close()
            await self._pool.release(pipeline.connection)

    async def _reconnect(self) -> Pipeline:
        """Callers share one attempt, so a server that is down fails them all at once."""
        if self._pipeline and not self._pipeline.closed:
            return self._pipeline
        if self._connecting is None or self._connecting.done():
            self._connecting = asyncio.create_task(self._connect())
        return await asyncio.shield(self._connecting)

    async def _connect(self) -> Pipeline:
        await self.close()
        self._pipeline = Pipeline(await self._pool.get_connection())  # type: ignore[no-untyped-call]
        return self._pipeline

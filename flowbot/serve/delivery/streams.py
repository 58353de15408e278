"""Server-sent events. Each event goes to one listener, as from a queue."""

import asyncio
from collections import deque
from contextlib import suppress
from functools import partial

from starlette.responses import Response
from starlette.types import Receive, Scope
from starlette.types import Send as SendMessage

from flowbot.core.errors import BusyError
from flowbot.runtime.documents import Outgoing
from flowbot.serve.delivery.courier import ClosedError, Send
from flowbot.serve.delivery.events import encode_item

MAX_LISTENERS = 100
HEARTBEAT_SECONDS = 15
WRITE_TIMEOUT_SECONDS = 15
RECALL_BYTES = 16 * 2**20
"""More than a connection's buffers hold."""


class Recall:
    """The latest events that were written, for a caller whose connection broke under them."""

    def __init__(self) -> None:
        self._chunks: deque[bytes] = deque()
        self._size = 0

    def add(self, chunk: bytes) -> None:
        self._chunks.append(chunk)
        self._size += len(chunk)
        while self._size > RECALL_BYTES:
            self._size -= len(self._chunks.popleft())

    def after(self, event_id: bytes) -> bytes:
        missed, first_line = deque[bytes](), b"id: %b\n" % event_id
        for chunk in reversed(self._chunks if event_id else ()):
            if chunk.startswith(first_line):
                return b"".join(missed)
            missed.appendleft(chunk)
        return b""


class Listener(Response):
    """A response that stays open until the caller leaves or stops reading, or the server stops."""

    media_type = "text/event-stream"

    def __init__(self, listeners: list["Listener"], recall: Recall) -> None:
        self.status_code = 200
        self.init_headers({"cache-control": "no-store", "x-accel-buffering": "no"})
        self.ended = asyncio.Event()
        self._listeners = listeners
        self._recall = recall
        self._has_left = False

    async def __call__(self, scope: Scope, receive: Receive, send: SendMessage) -> None:
        self._send = send
        await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
        missed = self._recall.after(dict(scope["headers"]).get(b"last-event-id", b""))
        await send({"type": "http.response.body", "body": missed, "more_body": True})
        helpers = [asyncio.create_task(self._watch(receive)), asyncio.create_task(self._beat())]
        self._listeners.append(self)
        try:
            await self.ended.wait()
        finally:
            self._listeners.remove(self)
            for task in helpers:
                task.cancel()
        with suppress(TimeoutError):
            async with asyncio.timeout(1):
                await send({"type": "http.response.body"})

    async def write(self, chunk: bytes) -> None:
        if self.ended.is_set():
            raise ClosedError
        try:
            async with asyncio.timeout(WRITE_TIMEOUT_SECONDS):
                await self._send({"type": "http.response.body", "body": chunk, "more_body": True})
        except (TimeoutError, RuntimeError):  # it reads nothing, or the response ended meanwhile
            self.ended.set()
            raise ClosedError from None
        # Writing to a closed connection raises nothing, so `_watch` gets a moment to notice one.
        await asyncio.sleep(0)
        if self._has_left:
            raise ClosedError

    async def _watch(self, receive: Receive) -> None:
        while (await receive())["type"] != "http.disconnect":
            pass
        self._has_left = True
        self.ended.set()

    async def _beat(self) -> None:
        with suppress(ClosedError):
            while True:
                await self.write(b": listening\n\n")
                await asyncio.sleep(HEARTBEAT_SECONDS)


class Streams:
    def __init__(self, bot: str) -> None:
        self._bot = bot
        self._listeners: list[Listener] = []
        self._recall = Recall()

    @property
    def is_open(self) -> bool:
        return bool(self._listeners)

    def listen(self) -> Listener:
        if len(self._listeners) >= MAX_LISTENERS:
            raise BusyError(f"{MAX_LISTENERS} callers are listening, which is the limit")
        return Listener(self._listeners, self._recall)

    def prepare(self, chat_id: str, item: Outgoing) -> Send:
        event_id, body = encode_item(self._bot, chat_id, item)
        return partial(self._write, b"id: %b\ndata: %b\n\n" % (event_id.encode(), body))

    def end(self) -> None:
        for listener in self._listeners:
            listener.ended.set()

    async def _write(self, chunk: bytes) -> None:
        if not self._listeners:
            raise ClosedError
        self._recall.add(chunk)
        # The newest: a caller that reconnects may have left a dead connection behind.
        await self._listeners[-1].write(chunk)

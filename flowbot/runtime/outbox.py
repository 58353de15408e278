"""Outputs that no caller waited for. One sender at a time drains a chat's, in order."""

import os
from collections.abc import AsyncIterator, Callable

from flowbot.runtime.documents import Outgoing, decode_outgoing
from flowbot.store.chats import LEASE_MS, ChatBackend, outbox_queue

_CHATS_AT_ONCE = 500


class Outbox:
    """The outputs of all chats that have one outlet."""

    def __init__(self, chats: ChatBackend, now: Callable[[], int], outlet: str) -> None:
        self._chats = chats
        self._now = now
        self._outlet = outlet

    async def ready(self, limit: int) -> list[str]:
        """Chats that have outputs and no live sender."""
        queued = await self._chats.queued(outbox_queue(self._outlet), self._now(), limit)
        return [chat_id for _, chat_id in queued]

    async def each(self) -> AsyncIterator[tuple[str, Outgoing]]:
        """Empties it, chat by chat. An item is removed only when the next is asked for."""
        while ready := await self.ready(_CHATS_AT_ONCE):
            for chat_id in ready:
                async for item in self.sender(chat_id):
                    yield chat_id, item

    def sender(self, chat_id: str) -> "Sender":
        return Sender(self._chats, self._now, self._outlet, chat_id)


class Sender:
    """Iterating gives each item in turn. One is removed only when the next is asked for."""

    def __init__(self, chats: ChatBackend, now: Callable[[], int], outlet: str, chat_id: str):
        self._chats = chats
        self._now = now
        self._place = (chat_id, outlet, os.urandom(8).hex())

    async def __aiter__(self) -> AsyncIterator[Outgoing]:
        sent = b""
        while sent := await self._take(LEASE_MS, sent) or b"":
            yield decode_outgoing(sent)

    async def hold(self, milliseconds: int) -> bool:
        """Keeps other senders away for that long from now. False if one has taken over."""
        return await self._take(milliseconds, b"") is not None

    async def _take(self, milliseconds: int, sent: bytes) -> bytes | None:
        now = self._now()
        return await self._chats.take_outgoing(*self._place, now, now + milliseconds, sent)

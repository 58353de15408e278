"""Keeps this process's leases alive while their turns run or wait."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

from flowbot.core.errors import StoreError
from flowbot.store.chats import LEASE_MS, ChatBackend

RENEW_SECONDS = LEASE_MS / 4000


class Leases:
    """One task renews them all, as nearly every turn is over long before it would need to."""

    def __init__(self, chats: ChatBackend, now: Callable[[], int]) -> None:
        self._chats = chats
        self._now = now
        self.held: dict[str, tuple[str, int, float]] = {}
        """By owner: the chat, and when it began, by the engine's clock and the monotonic one."""
        self._renewer = asyncio.create_task(self._renew())

    def time_for(self, owner: str) -> int:
        """The engine's time, but never standing still, or a stopped clock would lock a chat."""
        _, began, monotonic = self.held[owner]
        return max(self._now(), began + int((time.monotonic() - monotonic) * 1000))

    async def close(self) -> None:
        self._renewer.cancel()
        await asyncio.wait([self._renewer])

    async def _renew(self) -> None:
        while True:
            await asyncio.sleep(RENEW_SECONDS)
            renewals = [
                self._chats.renew(chat_id, owner, self.time_for(owner) + LEASE_MS)
                for owner, (chat_id, _, _) in self.held.items()
            ]
            with suppress(StoreError):  # each turn will hear of it when it commits
                await asyncio.gather(*renewals)

"""Chats in Redis. They fall into fixed shards, so that a turn touches one Cluster slot."""

import asyncio
import heapq
import zlib
from urllib.parse import unquote

from flowbot.store.chats import (
    HISTORY_LENGTH,
    LEASE_MS,
    Commit,
    Lease,
    Receipt,
    inbox_full,
    outbox_queue,
)
from flowbot.store.redis.keys import escape
from flowbot.store.redis.link import Link
from flowbot.store.redis.scripts import Script

SHARDS = 64

_BEGIN = Script("chat_keys", "chat_begin")
_WAKE = Script("chat_keys", "chat_wake")
_RENEW = Script("chat_keys", "chat_renew")
_COMMIT = Script("chat_keys", "chat_commit")
_LOAD = Script("chat_keys", "chat_load", writes=False)
_TAKE_OUTGOING = Script("chat_keys", "chat_take_outgoing")
_ERASE = Script("chat_keys", "chat_erase")


class RedisChats:
    def __init__(self, link: Link, namespace_prefix: str, bot: str) -> None:
        self._link = link
        self._shards = [f"{namespace_prefix}chats:{{{escape(bot)}:{n}}}:" for n in range(SHARDS)]

    async def begin(
        self, chat_id: str, owner: str, now: int, event_id: str = "", event: bytes = b""
    ) -> Lease | Receipt | None:
        shard, name = self._place(chat_id)
        lease = (owner, now, now + LEASE_MS)
        reply = await self._link.run(_BEGIN, shard, name, *lease, escape(event_id), event)
        if type(reply) is list:
            if len(reply) == 2:
                return Lease(event_id, event, 1, *reply)
            chat, recent, head_id, head, runs = reply
            return Lease(unquote(head_id.decode()), head, int(runs), chat, recent)
        if reply == -1:
            raise inbox_full()
        return Receipt(reply) if reply else None

    async def wake(self, chat_id: str, now: int, event_id: str, event: bytes) -> None:
        await self._link.run(_WAKE, *self._place(chat_id), now, escape(event_id), event)

    async def renew(self, chat_id: str, owner: str, until: int) -> None:
        await self._link.run(_RENEW, *self._place(chat_id), owner, until)

    async def commit(
        self, chat_id: str, owner: str, now: int, lease: Lease, commit: Commit
    ) -> bool:
        history_mode = "add" if commit.in_history else ""
        if commit.clear_history or commit.trim_history:
            history_mode += " clear" if commit.clear_history else " trim"
        outbox = commit.outbox and (escape(outbox_queue(commit.outlet)).encode(), *commit.outbox)
        committed = await self._link.run(
            _COMMIT,
            *self._place(chat_id),
            owner,
            escape(lease.event_id),
            b"" if commit.chat == lease.chat else commit.chat,
            commit.recent,
            commit.idle_ms,
            commit.entry,
            now + commit.receipt_ms,
            commit.receipt_ms,
            b"" if commit.due is None else commit.due,
            b"" if commit.waiting_since is None else commit.waiting_since,
            history_mode,
            *outbox,
        )
        return bool(committed)

    async def load(self, chat_id: str) -> tuple[bytes | None, bytes | None]:
        chat, recent = await self._link.run(_LOAD, *self._place(chat_id))
        return chat, recent

    async def history(self, chat_id: str, count: int) -> list[bytes]:
        key = "".join(self._place(chat_id)) + ":history"
        return list(await self._link.call(("LRANGE", key, -min(count, HISTORY_LENGTH), -1)))

    async def queued(self, queue: str, up_to: int, limit: int) -> list[tuple[int, str]]:
        query = ("-inf", up_to, "WITHSCORES", "LIMIT", 0, limit)
        keys = (f"{shard}:{escape(queue)}" for shard in self._shards)
        replies = await asyncio.gather(
            *(self._link.call(("ZRANGEBYSCORE", k, *query)) for k in keys)
        )
        found = (pair for reply in replies for pair in _scored(reply))
        return [(at, unquote(name.decode())) for at, name in heapq.nsmallest(limit, found)]

    async def take_outgoing(
        self, chat_id: str, outlet: str, owner: str, now: int, until: int, sent: bytes = b""
    ) -> bytes | None:
        arguments = (escape(outbox_queue(outlet)), owner, now, until, sent)
        item: bytes | None = await self._link.run(_TAKE_OUTGOING, *self._place(chat_id), *arguments)
        return item

    async def erase(self, chat_id: str) -> None:
        shard, name = self._place(chat_id)
        await self._link.run(_ERASE, shard, name)
        # Receipts are found by a scan: an index of them would cost every turn, and this is rare.
        async for keys in self._link.scan(f"{shard}{name}:*"):
            await self._link.run(_ERASE, shard, name, *(key[len(shard + name) :] for key in keys))

    async def sweep(self, now: int) -> None:
        """Everything that expires has a TTL."""

    def _place(self, chat_id: str) -> tuple[str, str]:
        return self._shards[zlib.crc32(chat_id.encode()) % SHARDS], escape(chat_id)


def _scored(reply: list[bytes] | list[list[bytes]]) -> list[tuple[int, bytes]]:
    """A client that is handed in may speak RESP3, which nests what RESP2 lists flat."""
    flat = [part for item in reply for part in (item if isinstance(item, list) else [item])]
    return [(int(float(at)), name) for name, at in zip(flat[::2], flat[1::2], strict=True)]

"""A write-behind buffer for the chats of a database in memory.

Nobody but this connection can see such a database, and no crash leaves one behind. So an
uncontested turn need not reach the tables until a transaction looks at them, or the buffer is full.
"""

import sqlite3

from msgspec import Struct

from flowbot.store.chats import LEASE_MS, Commit, Lease, Receipt
from flowbot.store.sqlite.chats import ENQUEUE, SqliteChats, save_chat, save_turn
from flowbot.store.sqlite.database import Database

BUFFER_BYTES = 2**18

_LOOK = """
    SELECT chat, recent, EXISTS (SELECT 1 FROM inbox WHERE key = ?1)
        OR EXISTS (SELECT 1 FROM turns WHERE key = ?1 AND event_id = ?2)
    FROM (SELECT 1) LEFT JOIN chats ON key = ?1"""


class _Chat(Struct):
    chat: bytes | None
    recent: bytes | None
    is_in_tables: bool
    turns: dict[str, tuple[int, Commit]] = {}
    running: tuple[str, bytes, str, int] | None = None
    """The event under way, as its row in the inbox would be."""


class BufferedChats(SqliteChats):
    def __init__(self, database: Database, namespace: str, bot: str) -> None:
        super().__init__(database, namespace, bot)
        self._buffer: dict[str, _Chat] = {}
        self._bytes = 0

    async def begin(
        self, chat_id: str, owner: str, now: int, event_id: str = "", event: bytes = b""
    ) -> Lease | Receipt | None:
        held, is_free = self._buffer.get(chat_id), bool(owner and event)
        if is_free and (held is None or held.is_in_tables):
            [(chat, recent, is_busy)] = self._database.peek(
                _LOOK, (self._prefix + chat_id, event_id)
            )
            is_free = not is_busy
            held = held or _Chat(chat, recent, chat is not None)
        if not is_free or held is None or held.running or event_id in held.turns:
            return await super().begin(chat_id, owner, now, event_id, event)
        held.running = (event_id, event, owner, now + LEASE_MS)
        self._buffer[chat_id] = held
        return Lease(event_id, event, 1, held.chat, held.recent)

    async def commit(
        self, chat_id: str, owner: str, now: int, lease: Lease, commit: Commit
    ) -> bool:
        held = self._buffer.get(chat_id)
        if held is None or held.running is None or held.running[2] != owner:
            return await super().commit(chat_id, owner, now, lease, commit)
        held.chat, held.recent, held.running = commit.chat, commit.recent, None
        held.turns[lease.event_id] = (now, commit)
        self._bytes += len(commit.recent) + len(commit.entry)
        if self._bytes > BUFFER_BYTES:
            self._database.catch_up()
        return True

    @property
    def is_dirty(self) -> bool:
        return bool(self._buffer)

    def flush(self, cursor: sqlite3.Cursor) -> None:
        for chat_id, held in self._buffer.items():
            key = self._prefix + chat_id
            for event_id, (now, commit) in held.turns.items():
                save_turn(cursor, key, event_id, now, commit)
            if held.turns:
                save_chat(cursor, key, now, commit)
            if held.running:
                cursor.execute(ENQUEUE, (key, 1, *held.running, 1))
        self._buffer.clear()
        self._bytes = 0

"""One namespace of a SQLite database."""

import sqlite3

from flowbot.store.sqlite.chats import SqliteChats
from flowbot.store.sqlite.database import Database
from flowbot.store.sqlite.records import SqliteRecords


class SqliteBackend:
    def __init__(self, database: Database, namespace: str) -> None:
        self.database = database
        self.namespace = namespace
        self.records = SqliteRecords(database, namespace)

    def chats(self, bot: str) -> SqliteChats:
        return SqliteChats(self.database, self.namespace, bot)

    async def drop(self) -> None:
        await self.database.write(self._drop)

    async def close(self) -> None:
        self.database.close()

    def _drop(self, cursor: sqlite3.Cursor) -> None:
        SqliteChats.drop(cursor, self.namespace)
        self.records.drop(cursor)

"""Stores that tests can do anything to."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from flowbot.core.errors import InputError
from flowbot.store.backend import Backend
from flowbot.store.sqlite.backend import SqliteBackend
from flowbot.store.sqlite.database import Database
from flowbot.store.urls import MEMORY, StoreAddress, open_backend


@asynccontextmanager
async def throwaway(store: StoreAddress = MEMORY) -> AsyncIterator[Backend]:
    """A new namespace, which is removed again however the work ends."""
    backend = await open_backend(store, f"throwaway-{os.urandom(12).hex()}")
    try:
        yield backend
    finally:
        removal = asyncio.create_task(_remove(backend))
        try:
            await asyncio.shield(removal)
        finally:
            await removal


async def copy_in_memory(backend: Backend) -> Backend:
    if not isinstance(backend, SqliteBackend):
        raise InputError("only a store in SQLite or in memory can be copied")
    database = Database(None)
    await backend.database.copy_to(database)
    return SqliteBackend(database, backend.namespace)


async def _remove(backend: Backend) -> None:
    try:
        await backend.drop()
    finally:
        await backend.close()

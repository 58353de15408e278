"""Choosing a back end by URL. A driver is imported only when it is chosen."""

from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from flowbot.core.errors import InputError, StoreUrlError
from flowbot.store.backend import Backend

if TYPE_CHECKING:
    from redis.asyncio import Redis

StoreAddress: TypeAlias = "str | Redis"

MEMORY = "memory://"
_FORMS = "redis://HOST:PORT/NUMBER, redis+cluster://..., redis+sentinel://..., sqlite:///PATH or memory://"


async def open_backend(store: StoreAddress, namespace: str, *, durable: bool = False) -> Backend:
    """If `durable`, what is committed survives a crash of the machine, or the store is refused."""
    if not namespace:
        raise InputError("the namespace is empty; give it a name")
    if not isinstance(store, str):
        if not hasattr(store, "aclose"):
            raise InputError(f"the store is a URL ({_FORMS}) or a client from redis.asyncio")
        return await _open_redis(store, namespace, durable)
    scheme, separator, rest = store.partition("://")
    if separator and scheme.partition("+")[0] in ("redis", "rediss"):
        return await _open_redis(store, namespace, durable)
    if store == MEMORY:
        return await _open_sqlite(None, namespace, durable)
    if scheme == "sqlite" and rest.startswith("/") and len(rest) > 1:
        path = None if rest == "/:memory:" else Path(rest[1:]).expanduser()
        return await _open_sqlite(path, namespace, durable)
    # The rest of a mistyped URL may hold a password.
    shown = f" `{scheme}://...`" if separator and scheme.isalnum() else ""
    raise StoreUrlError(f"cannot read the store URL{shown}; write {_FORMS}")


async def _open_redis(store: StoreAddress, namespace: str, durable: bool) -> Backend:
    from flowbot.store.redis.backend import RedisBackend
    from flowbot.store.redis.connect import connect

    return RedisBackend(await connect(store, durable=durable), namespace)


async def _open_sqlite(path: Path | None, namespace: str, durable: bool) -> Backend:
    from flowbot.store.sqlite.backend import SqliteBackend
    from flowbot.store.sqlite.database import Database

    database = Database(path)
    try:
        await database.prepare(durable=durable)
    except BaseException:
        database.close()
        raise
    return SqliteBackend(database, namespace)

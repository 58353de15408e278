"""From a store URL or a client to a link that is fit to hold data."""

from urllib.parse import urlsplit

from redis import exceptions
from redis.asyncio import ConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

from flowbot.core.errors import StoreError, StoreUrlError
from flowbot.store.format import FORMAT, check_format
from flowbot.store.redis.keys import FORMAT_KEY
from flowbot.store.redis.link import Link, ServerLink

CONNECT_TIMEOUT_SECONDS = 3


async def connect(store: str | Redis, *, durable: bool) -> Link:
    link = _link_to(store)
    try:
        await link.call(("SET", FORMAT_KEY, FORMAT, "NX"))
        check_format(int(await link.call(("GET", FORMAT_KEY))), link.name)
        await _check_settings(link, durable)
    except BaseException:
        await link.close()
        raise
    return link


def _link_to(store: str | Redis) -> Link:
    if not isinstance(store, str):
        return ServerLink(store.connection_pool, "Redis")
    try:
        parts = urlsplit(store)
        if parts.path.strip("/") and not parts.path.strip("/").isdigit():
            raise ValueError
        pool = ConnectionPool.from_url(
            store,
            protocol=2,
            retry=Retry(NoBackoff(), 0),
            socket_timeout=None,  # the pipeline keeps the time
            socket_connect_timeout=CONNECT_TIMEOUT_SECONDS,
        )
        pool.make_connection()  # type: ignore[no-untyped-call]  # refuses unknown options now
        return ServerLink(pool, f"Redis at {parts.hostname or 'localhost'}:{parts.port or 6379}")
    except (TypeError, ValueError, exceptions.RedisError):
        # The parser's own message may quote part of a password.
        raise StoreUrlError(
            "the Redis URL is malformed; write redis://[USER:PASSWORD@]HOST:PORT/NUMBER, "
            "with special characters in the password percent-encoded"
        ) from None


async def _check_settings(link: Link, durable: bool) -> None:
    try:
        masters = await link.info()
    except StoreError as error:
        if durable or not isinstance(error.__cause__, exceptions.ResponseError):
            raise
        return  # INFO is withheld from this user, or the server is a stand-in.
    for info in masters:
        policy = info.get("maxmemory_policy", "noeviction")
        if int(info.get("maxmemory", 0)) and policy != "noeviction":
            raise StoreError(
                f"{link.name} would silently drop records, as its maxmemory-policy is {policy}; "
                "set it to noeviction"
            )
        if durable and info.get("aof_enabled") != "1" and info.get("connected_slaves") == "0":
            raise StoreError(
                f"{link.name} has neither an append-only file nor a replica, so a crash would "
                "lose messages; set `appendonly yes`, or accept that with --volatile"
            )

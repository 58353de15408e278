"""The library's interface, without asyncio."""

import asyncio
import functools
import os
import threading
from collections.abc import Callable, Coroutine, Iterable
from types import ModuleType
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Self, TypeVar

from flowbot.core.errors import InputError
from flowbot.runtime.async_bot import AsyncBot
from flowbot.runtime.clock import Clock
from flowbot.store.urls import StoreAddress

if TYPE_CHECKING:
    from flowbot.runtime.data.blocking import BlockingData

P = ParamSpec("P")
T = TypeVar("T")


def _blocking(
    method: Callable[Concatenate[AsyncBot, P], Coroutine[Any, Any, T]],
) -> Callable[Concatenate["Bot", P], T]:
    @functools.wraps(method)
    def call(bot: "Bot", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return bot._wait_for(method(bot._bot, *args, **kwargs))

    return call


class Bot:
    """`AsyncBot`, on an event loop in a thread of its own.

    So it works within a running loop too, and any number of threads may share it.
    """

    def __init__(
        self,
        flow: str | os.PathLike[str],
        *,
        store: StoreAddress,
        namespace: str = "default",
        timezone: str | None = None,
        clock: Clock | None = None,
        plugins: Iterable[str | ModuleType] = (),
        idle_days: float = 30,
    ) -> None:
        self._bot = AsyncBot(
            flow,
            store=store,
            namespace=namespace,
            timezone=timezone,
            clock=clock,
            plugins=plugins,
            idle_days=idle_days,
        )
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="flowbot", daemon=True)
        self._thread.start()
        try:
            self._wait_for(self._bot.__aenter__())
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if not self._loop.is_closed():
            self._wait_for(self._bot.__aexit__())
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()

    send = _blocking(AsyncBot.send)
    upload = _blocking(AsyncBot.upload)
    start = _blocking(AsyncBot.start)
    take = _blocking(AsyncBot.take)
    answer = _blocking(AsyncBot.answer)
    resolve = _blocking(AsyncBot.resolve)
    resume = _blocking(AsyncBot.resume)
    tick = _blocking(AsyncBot.tick)
    restart = _blocking(AsyncBot.restart)
    skip_record = _blocking(AsyncBot.skip_record)
    inspect = _blocking(AsyncBot.inspect)
    history = _blocking(AsyncBot.history)
    reset_chat = _blocking(AsyncBot.reset_chat)
    delete_chat = _blocking(AsyncBot.delete_chat)

    @property
    def data(self) -> "BlockingData":
        """The namespace's records, under this flow's declarations."""
        from flowbot.runtime.data.blocking import BlockingData

        return BlockingData(self._bot.data, self._wait_for)

    def _wait_for(self, work: Coroutine[Any, Any, T]) -> T:
        if self._loop.is_closed():
            work.close()
            raise InputError("the bot is closed")
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

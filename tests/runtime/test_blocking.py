import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from flowbot import InputError
from flowbot.runtime.blocking import LoopThread


def test_closing_releases_a_thread_that_still_waits():
    loop, started = LoopThread(), threading.Event()

    async def never_ends():
        started.set()
        await asyncio.Event().wait()

    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(loop.wait_for, never_ends())
        assert started.wait(30)
        loop.close()
        with pytest.raises(InputError, match="closed during this call"):
            waiting.result(30)

import asyncio
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue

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


def test_a_call_from_the_loops_own_thread_is_refused_as_it_could_never_end():
    loop = LoopThread()

    async def calls_back():
        loop.wait_for(asyncio.sleep(0))

    errors = SimpleQueue()

    def call():
        try:
            loop.wait_for(calls_back())
        except InputError as error:
            errors.put(error)

    threading.Thread(target=call, daemon=True).start()
    assert "cannot call its `Bot`" in str(errors.get(timeout=30))
    loop.close()


def test_a_bot_that_was_opened_before_a_fork_says_so():
    program = """if True:
        import os, signal
        from flowbot import Bot, InputError
        with Bot("flows/returning_customer.yaml", store="memory://") as bot:
            if os.fork():
                os.wait()
            else:
                signal.alarm(30)
                try:
                    bot.send("a", "hi")
                except InputError as error:
                    print(error)
    """
    run = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, timeout=90, check=True
    )
    assert "after the fork" in run.stdout
    assert "Traceback" not in run.stderr

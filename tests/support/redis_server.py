"""A real Redis on a free loopback port."""

import signal
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from tests.support.programs import require_program

__all__ = ["RedisServer", "free_port", "require_program"]

START_TIMEOUT_SECONDS = 20


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class RedisServer:
    """`with RedisServer(folder, "--appendonly", "yes") as server:` gives `server.url`."""

    def __init__(self, folder, *args, port=None, config=None):
        self.folder = Path(folder)
        self.port = port or free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.password = args[args.index("--requirepass") + 1] if "--requirepass" in args else None
        self.process = None
        self.is_frozen = False
        self._command = [
            require_program("redis-server"),
            *([str(config)] if config else []),
            *("--bind", "127.0.0.1", "--port", str(self.port), "--save", ""),
            *("--dir", str(self.folder), "--logfile", str(self.folder / "redis.log")),
            *map(str, args),
        ]

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self):
        self.folder.mkdir(parents=True, exist_ok=True)
        self.process = subprocess.Popen(self._command)
        deadline = time.monotonic() + START_TIMEOUT_SECONDS
        while not self._answers():
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.kill()
                raise RuntimeError(f"Redis did not start; see {self.folder / 'redis.log'}")
            time.sleep(0.01)

    def kill(self):
        """As `kill -9` does: nothing is saved."""
        self.process.kill()
        self.process.wait()

    def restart(self):
        self.kill()
        self.start()

    @contextmanager
    def frozen(self):
        """As if its machine were cut off: connections stay open, and nothing answers."""
        self.is_frozen = True
        self.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)
            self.is_frozen = False

    def client(self, **options):
        """A blocking client, for looking at what is stored."""
        return redis.Redis("127.0.0.1", self.port, retry=Retry(NoBackoff(), 0), **options)

    def _answers(self):
        try:
            with self.client() as client:
                return client.ping()
        except redis.AuthenticationError:
            return True
        except (redis.ConnectionError, redis.TimeoutError):
            return False

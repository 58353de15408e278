"""Real Redis servers that work together, on loopback: a replica, Sentinels, a Cluster."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

import redis
from redis.crc import REDIS_CLUSTER_HASH_SLOTS as SLOTS

from tests.support.redis_server import RedisServer, free_port

SETTLE_TIMEOUT_SECONDS = 60
SERVICE = "bots"
# A first copy is otherwise put off for five seconds.
PROMPT_SYNC = ("--repl-diskless-sync", "no")


def wait_until(is_so, what):
    deadline = time.monotonic() + SETTLE_TIMEOUT_SECONDS
    while time.monotonic() < deadline:
        with suppress(redis.RedisError):
            if is_so():
                return
        time.sleep(0.02)
    raise TimeoutError(f"waited in vain until {what}")


async def in_thread(work, *args):
    """Unlike `to_thread`, it outwaits `work` when cancelled, which may be starting a server."""
    with ThreadPoolExecutor(1) as pool:
        outcome = pool.submit(work, *args)
        while not outcome.done():
            await asyncio.sleep(0.005)
        return outcome.result()


def ask(server, *command):
    """The raw reply, as text."""
    with server.client(decode_responses=True, protocol=2, password=server.password) as client:
        client.response_callbacks.clear()
        return client.execute_command(*command)


def is_master(server):
    is_running = server.process.poll() is None and not server.is_frozen
    return is_running and ask(server, "ROLE")[0] == "master"


def has_replica(server):
    return is_master(server) and bool(ask(server, "ROLE")[2])


class Group(ExitStack):
    """Entering starts the servers, each with `args`, and leaving kills them."""

    def __init__(self, folder, *args):
        super().__init__()
        self.folder = Path(folder)
        self.servers = []
        self._args = (*PROMPT_SYNC, *args)

    def __enter__(self):
        try:
            self._start()
        except BaseException:
            self.close()
            raise
        return self

    def masters(self):
        return list(filter(is_master, self.servers))

    def _add(self, *args):
        folder = self.folder / f"server-{len(self.servers)}"
        self.servers.append(self.enter_context(RedisServer(folder, *self._args, *args)))
        return self.servers[-1]


class Pair(Group):
    """A master and its replica."""

    def _start(self):
        self.master = self._add()
        self.replica = self._add("--replicaof", "127.0.0.1", self.master.port)
        self.url = self.master.url
        self.wait_for_replicas()

    def wait_for_replicas(self):
        wait_until(lambda: any(map(has_replica, self.servers)), "the replica has its copy")


class Watched(Pair):
    """A pair, and the Sentinels that fail it over."""

    def __init__(self, folder, *args, sentinels=1, down_after_ms=1000):
        super().__init__(folder, *args)
        self._count = sentinels
        self._down_after_ms = down_after_ms

    def _start(self):
        super()._start()
        self.sentinels = [self._add_sentinel(n) for n in range(self._count)]
        hosts = ",".join(f"127.0.0.1:{sentinel.port}" for sentinel in self.sentinels)
        self.url = f"redis+sentinel://{hosts}/{SERVICE}"
        self.wait_until_ready()

    def wait_until_ready(self):
        """Until a failover could succeed."""

        def is_ready(sentinel):
            replicas = map(_fields, ask(sentinel, "SENTINEL", "REPLICAS", SERVICE))
            peers = ask(sentinel, "SENTINEL", "SENTINELS", SERVICE)
            return len(peers) == self._count - 1 and any(
                (replica["flags"], replica["master-link-status"]) == ("slave", "ok")
                for replica in replicas
            )

        wait_until(lambda: all(map(is_ready, self.sentinels)), "the Sentinels know each server")

    def named_master(self):
        _, port = ask(self.sentinels[0], "SENTINEL", "GET-MASTER-ADDR-BY-NAME", SERVICE)
        return next(server for server in self.servers if server.port == int(port))

    def switch_over(self):
        """As an operator does. The old master stays up, and takes writes for a while."""
        ask(self.sentinels[0], "SENTINEL", "FAILOVER", SERVICE)

    def _add_sentinel(self, number):
        folder = self.folder / f"sentinel-{number}"
        folder.mkdir()
        config = folder / "sentinel.conf"
        lines = [
            f"monitor {SERVICE} 127.0.0.1 {self.master.port} {self._count // 2 + 1}",
            f"down-after-milliseconds {SERVICE} {self._down_after_ms}",
            f"failover-timeout {SERVICE} 3000",
            *([f"auth-pass {SERVICE} {self.master.password}"] if self.master.password else []),
        ]
        config.write_text("".join(f"sentinel {line}\n" for line in lines))
        return self.enter_context(RedisServer(folder, "--sentinel", config=config))


class Cluster(Group):
    """Three masters, with a replica each if `replicated`."""

    def __init__(self, folder, *args, replicated=False, node_timeout_ms=15_000):
        super().__init__(folder, "--cluster-enabled", "yes", *args)
        self._replicated = replicated
        self._node_timeout_ms = node_timeout_ms

    def _start(self):
        nodes = [self._add_node() for _ in range(6 if self._replicated else 3)]
        masters = nodes[:3]
        for n, master in enumerate(masters):
            ask(master, "CLUSTER", "ADDSLOTSRANGE", n * SLOTS // 3, (n + 1) * SLOTS // 3 - 1)
        for n, node in enumerate(nodes):
            ask(node, "CLUSTER", "SET-CONFIG-EPOCH", n + 1)
        for n, node in enumerate(nodes):
            for other in nodes[:n]:
                ask(node, "CLUSTER", "MEET", "127.0.0.1", other.port, other.bus_port)
        for replica, master in zip(nodes[3:], masters, strict=False):
            command = ("CLUSTER", "REPLICATE", master.id)
            wait_until(lambda r=replica, c=command: ask(r, *c), "a replica knows its master")
        self.url = "redis+cluster://" + ",".join(f"127.0.0.1:{node.port}" for node in masters)
        self.wait_until_ready()

    def wait_until_ready(self):
        def is_ready(node):
            table = ask(node, "CLUSTER", "NODES")
            is_whole = table.count("slave") == len(self.servers) - 3 and "fail" not in table
            return is_whole and "cluster_state:ok" in ask(node, "CLUSTER", "INFO")

        wait_until(lambda: all(map(is_ready, self.servers)), "the Cluster is whole")
        if self._replicated:
            wait_until(lambda: all(map(has_replica, self.masters())), "each replica has its copy")

    def owner_of(self, slot):
        spans = ask(self.masters()[0], "CLUSTER", "SLOTS")
        port = next(owner[1] for first, last, owner, *_ in spans if first <= slot <= last)
        return next(server for server in self.servers if server.port == port)

    def move(self, slot):
        """Begins to move a slot to the next master."""
        masters, source = self.masters(), self.owner_of(slot)
        return Move(slot, source, masters[masters.index(source) - 1], masters)

    def _add_node(self):
        bus_port = free_port()
        node = self._add(
            *("--cluster-port", bus_port, "--cluster-node-timeout", self._node_timeout_ms)
        )
        node.bus_port, node.id = bus_port, ask(node, "CLUSTER", "MYID")
        return node


class Move:
    """The steps that `redis-cli --cluster reshard` takes, one at a time."""

    def __init__(self, slot, source, target, masters):
        self._slot, self._source, self._target = slot, source, target
        self._others = [master for master in masters if master not in (source, target)]
        ask(target, "CLUSTER", "SETSLOT", slot, "IMPORTING", source.id)
        ask(source, "CLUSTER", "SETSLOT", slot, "MIGRATING", target.id)

    def carry(self, count):
        """Gives how many keys it took over."""
        keys = ask(self._source, "CLUSTER", "GETKEYSINSLOT", self._slot, count)
        if keys:
            ask(self._source, "MIGRATE", "127.0.0.1", self._target.port, "", 0, 5000, "KEYS", *keys)
        return len(keys)

    def finish(self):
        while self.carry(100):
            pass
        for master in (self._target, self._source, *self._others):
            ask(master, "CLUSTER", "SETSLOT", self._slot, "NODE", self._target.id)


def _fields(flat):
    return dict(zip(flat[::2], flat[1::2], strict=True))

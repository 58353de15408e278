"""What only a Cluster does. The contract tests run on one too."""

import asyncio

import pytest
from redis.crc import key_slot

from flowbot.core.errors import StoreError
from flowbot.core.records import Item, Query
from flowbot.store import outages
from tests.support.records import NOW, declaring
from tests.support.redis_groups import ask

KEYS = list("abcdef")


@pytest.fixture
def store_address(cluster_url):
    return cluster_url


@pytest.fixture
def records(backend):
    return declaring(backend)


@pytest.fixture
async def move(cluster, records, namespace):
    """Of the slot of a collection, with some of its rows on either side."""
    await records.set_many("notes", [Item(key, {"n": 1}) for key in KEYS], NOW)
    pattern = f"flowbot:{namespace}:*:row:a"
    [key] = [key for master in cluster.masters() for key in ask(master, "KEYS", pattern)]
    move = cluster.move(key_slot(key.encode()))
    move.carry(len(KEYS))
    yield move
    move.finish()


async def test_a_record_is_read_from_either_side_of_a_move(records, move):
    assert [(await records.get("notes", key, NOW)).data for key in KEYS] == [{"n": 1}] * len(KEYS)


async def test_writes_and_scans_wait_for_a_move_to_end(backend, records, move, namespace):
    async def rows():
        return {key async for keys in backend.link.scan(f"*:{namespace}:*:row:*") for key in keys}

    writes = [asyncio.create_task(records.increment("notes", key, "n", 1, NOW)) for key in KEYS]
    scan = asyncio.create_task(rows())
    done, _ = await asyncio.wait([scan, *writes], timeout=0.1)
    move.finish()
    assert not done
    assert [record.data for record in await asyncio.gather(*writes)] == [{"n": 2}] * len(KEYS)
    assert len(await scan) == len(KEYS)


async def test_a_move_that_never_ends_is_named(records, move, monkeypatch):
    monkeypatch.setattr(outages, "LONG_PATIENCE_SECONDS", 0)
    with pytest.raises(StoreError, match="a slot's move has not ended"):
        await records.list("notes", Query(), NOW)


async def test_the_wrong_scheme_is_told_the_right_one(link_to, cluster, redis_server):
    with pytest.raises(StoreError, match=r"write redis\+cluster://"):
        await link_to(cluster.servers[0].url)
    with pytest.raises(StoreError, match="for one server, write redis://"):
        await link_to(f"redis+cluster://127.0.0.1:{redis_server.port}")

"""Stores for every test."""

import uuid

import pytest
from hypothesis import HealthCheck, settings

from flowbot.store.urls import open_backend

# `pytest --hypothesis-profile thorough` searches further, from a new seed each time.
settings.register_profile("thorough", max_examples=1000, deadline=None)
settings.register_profile(
    "quick",
    max_examples=50,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("quick")

# Each is the name of a fixture that gives a store's address.
STORES = ["memory_url", "sqlite_url", "fake_redis", "redis_url"]


@pytest.fixture
def memory_url():
    return "memory://"


@pytest.fixture
def sqlite_url(tmp_path):
    return f"sqlite:///{tmp_path / 'store.db'}"


@pytest.fixture
def fake_redis():
    from fakeredis import FakeAsyncRedis, FakeServer

    return FakeAsyncRedis(server=FakeServer())


@pytest.fixture(scope="session")
def redis_server(tmp_path_factory):
    from tests.support.redis_server import RedisServer

    with RedisServer(tmp_path_factory.mktemp("redis")) as server:
        yield server


@pytest.fixture(scope="session")
def redis_url(redis_server):
    return redis_server.url


@pytest.fixture(params=STORES)
def store_address(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def namespace():
    return f"test-{uuid.uuid4().hex[:12]}"


@pytest.fixture
async def backend(store_address, namespace):
    opened = await open_backend(store_address, namespace)
    yield opened
    await opened.drop()
    await opened.close()

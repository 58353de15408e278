import pytest

from flowbot.store.urls import open_backend
from tests.support.triggers import Site


@pytest.fixture
async def everywhere(backend, tmp_path):
    site = Site(backend, tmp_path)
    yield site
    for worker in site.workers:
        await worker.close()


@pytest.fixture
async def site(tmp_path):
    site = Site(await open_backend("memory://", "default"), tmp_path)
    yield site
    for worker in site.workers:
        await worker.close()
    await site.backend.close()

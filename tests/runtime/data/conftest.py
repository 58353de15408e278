import pytest

from flowbot.store.urls import open_backend


@pytest.fixture
async def memory():
    opened = await open_backend("memory://", "default")
    yield opened
    await opened.close()

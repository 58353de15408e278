import pytest

from flowbot.store.urls import open_backend
from tests.support.records import declaring


@pytest.fixture
def records(backend):
    """A store in which `notes` is declared, and nothing else."""
    return declaring(backend)


@pytest.fixture
async def memory():
    """One back end is enough for rules that never reach it."""
    opened = await open_backend("memory://", "default")
    yield opened
    await opened.close()

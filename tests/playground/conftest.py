from contextlib import AsyncExitStack

import pytest

from tests.support.playground import PARCEL, RETURNING_CUSTOMER, playground


@pytest.fixture
async def dev(tmp_path):
    """Opens a playground on a flow's text, saved as `bot.yaml`."""
    async with AsyncExitStack() as stack:
        yield lambda flow, **options: stack.enter_async_context(
            playground(tmp_path / "bot.yaml", flow, **options)
        )


@pytest.fixture
async def author(dev):
    return await dev(RETURNING_CUSTOMER)


@pytest.fixture
async def parcel(dev, site, monkeypatch):
    """A playground whose flow calls `site`."""
    monkeypatch.setenv("CARRIER_TOKEN", "carrier-secret")
    site.answers({"town": "Leeds"})
    return await dev(PARCEL.replace("SITE", site.url))

import pytest

from tests.support.fake_telegram import FakeTelegram
from tests.support.fake_whatsapp import FakeWhatsApp


@pytest.fixture(params=[FakeWhatsApp, FakeTelegram], ids=["whatsapp", "telegram"])
def service(request):
    """Each channel's own folder narrows this to its service."""
    return request.param


@pytest.fixture
async def fake(service):
    async with service() as running:
        yield running
    assert running.broken_rules == []


@pytest.fixture
async def open_channel(fake):
    opened = []

    def open_one(**settings):
        opened.append(fake.open(**settings))
        return opened[-1]

    yield open_one
    for channel in opened:
        await channel.close()


@pytest.fixture
def channel(open_channel):
    return open_channel()


@pytest.fixture
def send(fake, channel):
    """Sends a message, and gives what the customer was shown."""

    async def send_one(message, to=None):
        before = len(fake.shown)
        await channel.send(fake.delivery(message, to))
        return fake.shown[before:]

    return send_one


@pytest.fixture
def heard(channel):
    """Gives the one arrival in a webhook."""

    async def hear_one(request):
        received = await channel.receive(request)
        assert received.answer.status == 200
        (arrival,) = received.arrivals
        return arrival

    return hear_one

import pytest

from tests.support.fake_whatsapp import FakeWhatsApp


@pytest.fixture
def service():
    return FakeWhatsApp

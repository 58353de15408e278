import pytest

from tests.support.fake_telegram import FakeTelegram


@pytest.fixture
def service():
    return FakeTelegram

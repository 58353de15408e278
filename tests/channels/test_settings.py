import pytest

from flowbot.channels import open_channels
from flowbot.core.errors import InputError
from flowbot.core.messages import Message

TELEGRAM = {"FLOWBOT_TELEGRAM_TOKEN": "1:key"}


def test_no_variable_opens_no_channel():
    assert open_channels({"FLOWBOT_TOKEN": "x"}) == []


def test_names_every_missing_variable_at_once():
    with pytest.raises(InputError, match=r"NUMBER_ID is not.*APP_SECRET is not.*VERIFY_TOKEN is"):
        open_channels({"FLOWBOT_WHATSAPP_TOKEN": "t", "FLOWBOT_WHATSAPP_APP_SECRET": " "})


@pytest.mark.parametrize(
    ("name", "value", "fault"),
    [
        ("TOKEN", "bot1:hush", "TOKEN must be BotFather's token"),
        ("TOKEN", "", "TOKEN is not set"),
        ("SECRET", "hush hush", "SECRET must be"),
        ("WEBHOOK_URL", "https://example.com/hush", "SECRET is not set"),
        ("WEBHOOK_URL", "http://example.com/hush", "must be the https:// address"),
        ("RATE", "0", "RATE must be a whole number"),
    ],
)
def test_a_wrong_setting_is_named_but_not_shown(name, value, fault):
    with pytest.raises(InputError, match=fault) as caught:
        open_channels(TELEGRAM | {f"FLOWBOT_TELEGRAM_{name}": value})
    assert "hush" not in str(caught.value)


async def test_quotes_and_line_ends_from_an_env_file_are_dropped(fake, open_channel):
    channel = open_channel(token=f'"{fake.settings["token"]}"\r', api_url=f"{fake.url}/")
    await channel.send(fake.delivery(Message("hi")))
    assert fake.shown[0].text == "hi"

import pytest

from flowbot.channels.channel import RefusalError, RetryError
from flowbot.channels.parts import MAX_UNCLEAR_FAILURES
from flowbot.core.messages import Message
from tests.support.fake_whatsapp import error
from tests.support.menus import menu


@pytest.mark.parametrize(
    ("code", "status", "pause"),
    [
        (130429, 400, None),
        (131056, 400, 6),
        (80007, 400, None),
        (131016, 503, None),
        (190, 401, None),
        (200, 403, None),
        (999999, 500, None),
    ],
)
async def test_a_passing_error_is_tried_again(fake, send, code, status, pause):
    fake.script.append(error(code, "No", status))
    with pytest.raises(RetryError, match=f"error {code}") as caught:
        await send(Message("hi"))
    assert caught.value.after_seconds == pause


@pytest.mark.parametrize("code", [100, 131026, 131030, 131047, 131048, 132001])
async def test_a_lasting_error_is_a_refusal(fake, send, code):
    fake.script.append(error(code, "No"))
    with pytest.raises(RefusalError, match=f"error {code}"):
        await send(Message("hi"))
    assert fake.shown == []


async def test_refused_buttons_go_as_text_and_are_reported(fake, send):
    fake.script.append(error(131009, "Parameter value is not valid"))
    with pytest.raises(RefusalError, match=r"131009.*as plain text instead"):
        await send(menu("*Tea*"))
    assert [shown.text for shown in fake.shown] == ["Pick one\n\n1. *Tea*"]


async def test_a_token_that_may_not_use_the_number_keeps_the_message(fake, send):
    fake.script.append(error(100, "Object does not exist", error_subcode=33))
    with pytest.raises(RetryError, match="FLOWBOT_WHATSAPP_TOKEN"):
        await send(Message("hi"))


async def test_an_error_without_a_cause_does_not_block_the_chat_for_ever(fake, channel):
    delivery = fake.delivery(Message("hi"))
    fake.script.extend(error(131000, "Unknown", 500) for _ in range(MAX_UNCLEAR_FAILURES))
    while len(fake.script) > 1:
        with pytest.raises(RetryError):
            await channel.send(delivery)
    with pytest.raises(RefusalError, match="131000"):
        await channel.send(delivery)

import pytest

from flowbot.core.messages import Incoming
from tests.support.funcs import CHAT, bot_with, faults_of, run, says, texts

KEYS = {"id": "0123", "text": "Fill it in.", "cta": "Open"}
FORM = {"type": "whatsapp:flow", **KEYS, "on_complete": "done", "on_failure": "failed"}


async def test_the_message_carries_the_rendered_keys():
    header = {"type": "image", "url": "https://shop.example/%chat:title%.png"}
    node = {**FORM, "header": header, "payload": {"data": {"name": "%chat:title%"}}}
    form = (await run(node, chat={"title": "A B"})).reply.messages[0].form
    assert form.pop("token")
    assert form == {
        **KEYS,
        "header": {"type": "image", "url": "https://shop.example/A%20B.png"},
        "payload": {"data": {"name": "A B"}},
    }


async def test_only_a_reply_to_this_very_send_counts():
    async with bot_with({"start": FORM, "done": says("%state:node.start.phone%")}) as bot:

        async def token():
            return (await bot.start(CHAT)).messages[0].form["token"]

        async def answer(message):
            return texts(await bot.send(CHAT, message))

        earlier = await token()
        assert await answer("no thanks") == ["failed"]
        await token()
        assert await answer(Incoming.form_reply(earlier, {"phone": "1"})) == ["failed"]
        assert await answer(Incoming.form_reply(await token(), "no map")) == ["failed"]
        assert await answer(Incoming.form_reply(await token(), {"phone": "052"})) == ["052"]


@pytest.mark.parametrize(
    ("keys", "fault"),
    [
        ({"cta": "x" * 21}, "at most 20"),
        ({"header": "Hello"}, "must be a map"),
        ({"header": {"type": "text"}}, "needs `text`"),
        ({"header": {"type": "video"}}, "needs `url`"),
    ],
)
def test_faults_show_at_load(keys, fault):
    (found,) = faults_of({**FORM, **keys})
    assert fault in found

import pytest

from tests.support.funcs import CHAT, Clock, asks, bot_with, func, says, texts


def nodes(ttl):
    return {
        "start": func("chat/sensitiveSession", {"action": "start", "ttl": ttl}, on_complete="pin"),
        "pin": asks("PIN?", "stop"),
        "stop": func("chat/sensitiveSession", {"action": "stop"}, on_complete="town"),
        "town": asks("Town?", "done"),
        "done": says("%state:node.pin.text% in %state:node.town.text%"),
    }


@pytest.mark.parametrize(
    ("ttl", "minutes", "is_kept"), [(5, 4, False), (5, 5, True), (0, 999, False), (1e300, 9, False)]
)
async def test_only_answers_given_meanwhile_are_used_but_not_kept(ttl, minutes, is_kept):
    clock = Clock()
    async with bot_with(nodes(ttl), clock) as bot:
        await bot.send(CHAT, "hello")
        clock.move(minutes=minutes)
        await bot.send(CHAT, "pin-0042")
        assert texts(await bot.send(CHAT, "Porto")) == ["pin-0042 in Porto"]
        history, state = str(await bot.history(CHAT)), str(await bot.inspect(CHAT))
    assert ("pin-0042" in history, "pin-0042" in state) == (is_kept, is_kept)
    assert "hello" in history
    assert "Porto" in history

from tests.support.funcs import CHAT, Clock, bot_with, func, says, texts


async def test_the_bot_is_silent_until_it_is_resumed():
    clock = Clock()
    nodes = {"start": func("chat/externalBot"), "done": says("Back: %chat:crmData.why%")}
    chasing = {
        "first_retry": {"timeout": 1, "text": "Still there?"},
        "abandoned": {"timeout": 1, "node": "failed"},
    }
    async with bot_with(nodes, clock, abandoned_bot_settings=chasing) as bot:
        assert [notice.event for notice in (await bot.send(CHAT, "hi")).notices] == ["external_bot"]
        clock.move(hours=1)
        assert texts(*await bot.tick(), await bot.send(CHAT, "hello?")) == []
        assert (await bot.inspect(CHAT))["chat"]["externalBot"] is True
        assert texts(await bot.resume(CHAT, {"why": "finished"})) == ["Back: finished"]
        assert (await bot.inspect(CHAT))["chat"]["externalBot"] is False

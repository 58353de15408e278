import pytest

from tests.support.funcs import CHAT, bot_with, faults_of, func, run, texts


def split(**params):
    return func("system/botStateSplit", params)


@pytest.mark.parametrize(
    ("said", "went"), [("כן , בבקשה", "a"), ("last_message", "failed"), ("no", "failed")]
)
async def test_the_last_message_is_looked_up_with_underscores(said, went):
    assert (await run(split(last_message=True, **{"כן_,_בבקשה": "a"}), said)).went == went


@pytest.mark.parametrize(
    ("field", "data", "went"),
    [
        ("id", {"id": 52}, "a"),
        ("code", {"code": 52}, "failed"),
        ("code", {"code": "052"}, "a"),
        ("code", {"code": ""}, "b"),
        ("code", None, "b"),
    ],
)
async def test_a_crm_field_is_looked_up(field, data, went):
    node = split(crmField=field, **{"052": "a", "null": "b"})
    assert (await run(node, chat={"crmData": data})).went == went


@pytest.mark.parametrize(("key", "went"), [({}, "a"), ({"nodeKey": "crm_id"}, "b")])
async def test_a_result_is_looked_up(key, went):
    menu = {"type": "prompt", "prompt_type": "choice", "messages": ["?"], "on_complete": "split"}
    nodes = {
        "start": {**menu, "choices": [{"title": "North", "id": "north", "crm_id": 7}]},
        "split": split(node="start", north="a", **{"7": "b"}, **key),
    }
    async with bot_with(nodes) as bot:
        await bot.send(CHAT, "hi")
        assert texts(await bot.send(CHAT, "1")) == [went]


def test_it_needs_something_to_look_up():
    assert "needs `last_message: true`" in faults_of(split(x="a"))[0]

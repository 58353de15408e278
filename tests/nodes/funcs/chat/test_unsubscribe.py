import pytest

from tests.support.funcs import func, run


@pytest.mark.parametrize("then", ["resolved", "done", "handoff"])
async def test_it_blocks_confirms_and_resolves_once(then):
    node = func("chat/unsubscribe", on_complete=then)
    ran = await run(node, messages={"unsubscribed": {"default": "Goodbye."}})
    assert (ran.went, ran.chat["blockTemplates"], ran.chat["status"]) == ("Goodbye.", True, 3)
    assert [notice.event for notice in ran.reply.notices] == ["resolved"]


async def test_a_second_time_it_only_goes_on():
    assert (await run(func("chat/unsubscribe"), chat={"blockTemplates": True})).went == "done"

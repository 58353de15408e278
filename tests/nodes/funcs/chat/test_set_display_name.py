import pytest

from tests.support.funcs import func, run


@pytest.mark.parametrize(
    ("said", "options", "went", "name"),
    [
        ("  Ada \n  King ", {}, "done", "Ada King"),
        (" ", {}, "done", None),
        ("x" * 300, {}, "done", "x" * 255),
        ("Ada", {"setOnlyIfEmpty": True}, "done", "Old"),
        ("Ada King", {"maxLength": 4}, "done", "Ada"),
        ("Ada King", {"maxLength": 4, "onOverflow": "skip"}, "done", "Old"),
        ("Ada King", {"maxLength": 4, "onOverflow": "fail"}, "failed", "Old"),
        ("Ada   King", {"maxLength": 8, "onOverflow": "fail"}, "done", "Ada King"),
    ],
)
async def test_the_name_is_tidied_and_bounded(said, options, went, name):
    node = func("chat/setDisplayName", {"displayName": "%chat:lastMessage.text%", **options})
    ran = await run(node, said, chat={"displayName": "Old"})
    assert (ran.went, ran.chat.get("displayName")) == (went, name)

import pytest

from tests.support.funcs import func, run

DATA = {"code": 521, "blank": "", "null": None}


@pytest.mark.parametrize(
    ("value", "match", "options", "went"),
    [
        ("%chat:crmData.code%", "521", {}, "done"),
        ("%chat:crmData.code%", "0521", {}, "failed"),
        ("%chat:crmData.code%", "521.0", {}, "failed"),
        ("Yes", " Yes ", {}, "failed"),
        ("Yes ", " Yes", {"trim": True}, "done"),
        ("Été", "éTÉ", {}, "failed"),
        ("Été", "éTÉ", {"caseInsensitive": True}, "done"),
        ("", "", {}, "done"),
        ("%chat:crmData.blank%", "", {}, "failed"),
        ("%chat:crmData.none%", "", {}, "failed"),
        ("%chat:crmData.null%", "null", {}, "failed"),
        ("%chat:crmData.none%", "%chat:crmData.none%", {"trim": True}, "failed"),
        ("%chat:crmData.none%%chat:crmData.null%", "", {}, "failed"),
        ("%chat:crmData.none% %chat:crmData.null%", " ", {"trim": True}, "failed"),
    ],
)
async def test_values_are_compared_as_text(value, match, options, went):
    node = func("utils/matchValues", {"value": value, "match": match, **options})
    assert (await run(node, chat={"crmData": DATA})).went == went

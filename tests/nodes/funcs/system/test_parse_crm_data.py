import pytest

from tests.support.funcs import func, run


@pytest.mark.parametrize(
    ("regex", "went", "found"),
    [
        (r"call (\d+)", "done", {"a.b": "0521234567"}),
        (r"\d+", "done", {"a.b": "0521234567"}),
        (r"(write)|call", "failed", {}),
        (r"write (\d+)", "failed", {}),
    ],
)
async def test_the_first_group_joins_the_crm_data_as_text(regex, went, found):
    node = func("system/parseCrmData", {"regex": regex, "crmKey": "a.b"})
    ran = await run(node, "call 0521234567", chat={"crmData": {"kept": 1}})
    assert (ran.went, ran.chat["crmData"]) == (went, {"kept": 1, **found})

import pytest

from tests.support.funcs import func, run


@pytest.mark.parametrize(("said", "month"), [("fr", "janvier"), ("xx", "January")])
async def test_dates_follow_the_language(said, month):
    start = func("system/setLanguage", {"lang": "%chat:lastMessage.text%"}, on_complete="date")
    date = func("system/formatDate", {"input": 0, "format": "MMMM"})
    assert (await run(start, said, nodes={"date": date})).results["date"] == month


@pytest.mark.parametrize("said", ["FR", "fra", "fr\n", "עב"])
async def test_anything_but_two_lower_case_letters_fails(said):
    ran = await run(func("system/setLanguage", {"lang": "%chat:lastMessage.text%"}), said)
    assert "two lower-case letters" in ran.log

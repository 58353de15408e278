import pytest

from tests.support.funcs import faults_of
from tests.support.records import DAY, HOUR, MINUTE, NOW
from tests.support.storage import run_in_turn, storage

AN_HOUR = {"expiresIn": 1, "expiresInUnit": "hours"}
IF_FREE = {"data": {}, "if": "not exists(record)"}


@pytest.mark.parametrize(
    ("expiry", "after"),
    [
        ({"expiresIn": "1.5", "expiresInUnit": "minutes"}, 1.5 * MINUTE),
        ({"expiresIn": 30, "expiresInUnit": "days"}, 30 * DAY),
        ({"expiresAt": "2026-01-05T11:00"}, HOUR),
        ({"expiresAt": "2026-01-05T14:00+02:00"}, 2 * HOUR),
        ({"expiresAt": NOW + 5}, 5),
    ],
)
async def test_expiry(expiry, after):
    ran = await run_in_turn(storage("set", {"data": {}, **expiry}))
    assert ran.result["expiresAt"] == NOW + after


@pytest.mark.parametrize(
    "params",
    [
        {"expiresAt": "%chat:crmData.none%"},
        {"expiresIn": "%chat:crmData.none%", "expiresInUnit": "days"},
        {"expiresAt": "2026-01-04"},
        {"data": "%chat:crmData.none%"},
        {"data": "%chat:_id%"},
        {"key": None, "data": None, "items": "%chat:crmData.none%"},
        {"key": None, "data": None, "items": "%chat:crmData.keyless%"},
        {"if": "record > 1"},
    ],
)
async def test_params_that_turn_out_wrong_fail(params):
    write = storage("set", {"data": {}, **params}, on_conflict="a")
    ran = await run_in_turn(write, given={"keyless": [{"key": None, "data": {}}]})
    assert ran.went == "failed"


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({}, "needs an expiry"),
        ({"expiresIn": 8, "expiresInUnit": "days"}, "7 days at most"),
        ({"expiresIn": 0, "expiresInUnit": "days"}, "expiresIn"),
        ({"expiresIn": 1}, "go together"),
        ({**AN_HOUR, "expiresAt": NOW}, "either"),
        ({"expiresAt": "soon"}, "`expiresAt` must be ISO text"),
        ({**AN_HOUR, "collection": "my notes"}, "may hold only"),
        ({**AN_HOUR, "collection": "c" * 101}, "the limit is 100"),
        ({**AN_HOUR, "key": "k" * 201}, "the limit is 200"),
        ({**AN_HOUR, "tags": ["t" * 101]}, "the limit is 100"),
        ({**AN_HOUR, "data": None}, "needs `data`"),
        ({**AN_HOUR, "data": "text"}, "must be an object"),
        ({**AN_HOUR, "items": []}, "in place of `key` and `data`"),
    ],
)
def test_params_that_are_wrong_as_written_are_load_errors(params, message):
    [fault] = faults_of(storage("set", {"data": {}, **params}))
    assert message in fault


async def test_a_false_condition_takes_on_conflict_or_fails():
    book = storage("set", IF_FREE)
    assert (await run_in_turn(book, storage("set", IF_FREE, on_conflict="a"))).went == "a"
    ran = await run_in_turn(book, book)
    assert ran.went == "failed"
    assert "false for record `a` of `notes`" in ran.log


async def test_a_merge_under_a_condition_with_vars():
    merge = {"merge": True, "data": {"m": 2}, "if": "record.data.n == seen", "vars": {"seen": 1}}
    ran = await run_in_turn(storage("set", {"data": {"n": 1}, "tags": "x"}), storage("set", merge))
    assert (ran.result["data"], ran.result["tags"]) == ({"n": 1, "m": 2}, ["x"])


async def test_items_have_their_own_tags_or_the_nodes():
    items = [{"key": 1, "data": {}}, {"key": "%chat:_id%", "data": {}, "tags": ["own"]}]
    write = storage("set", {"key": None, "items": items, "tags": ["shared"]})
    ran = await run_in_turn(write, storage("list"))
    assert ran.results["start"] == {"count": 2}
    tags = {item["key"]: item["tags"] for item in ran.result["items"]}
    assert tags == {"1": ["shared"], "ada": ["own"]}


def test_a_list_as_data_loads_only_for_a_declared_collection():
    write = storage("set", {"data": [], "expiresIn": 1, "expiresInUnit": "days"})
    assert faults_of(write) == ["record `a` of `notes`: `data` must be an object, and is a list"]
    assert faults_of(write, collections={"notes": {"shape": "list"}}) == []

"""Fields that are read or written, and are not there."""

import pytest

from tests.support.checking import ask, findings, func, get, menu, messages, put, say

TYPED = {
    "collections": {"orders": {"model": {"n": "number", "note": {"type": "string", "default": ""}}}}
}
FOUND = get("a", on_not_found="resolved")
ROWS = ask("a", prompt_type="choice", choices="%chat:crmData.rows%")


def request(**params):
    return func("system/request", {"url": "https://a.example", **params}, "a", on_failure="handoff")


def test_a_chats_fields():
    assert messages(start=say("%chat:titel% %chat:crmData.any% %CLIENT_PHONE% %chat:_id%")) == [
        "a chat has no `titel`; did you mean `title`?"
    ]


@pytest.mark.parametrize(
    ("start", "right", "wrong"),
    [
        (ask("a"), "fileId", "txt"),
        (menu("a"), "title", "id"),
        (FOUND, "updatedAt", "n"),
        (FOUND, "data.note", "data.notes"),
        (put("a", params={"data": {"n": 1}}), "data.n", "count"),
        (func("dataStorage/list", {"collection": "orders"}, "a"), "items[*].key", "length"),
        (request(), "statusCode", "response.name"),
        (request(keepResponse=True), "response.name", "body"),
    ],
)
def test_a_results_fields(start, right, wrong):
    assert findings(TYPED, start=start, a=say(f"%state:node.start.{right}%")) == []
    found = findings(TYPED, start=start, a=say(f"%state:node.start.{wrong}%"))
    assert found == [("a", "unknown-field")]


def test_a_menu_from_data_may_have_any_field():
    assert findings(start=ROWS, a=say("%state:node.start.price%")) == []


@pytest.mark.parametrize(
    ("start", "fault"),
    [
        (put(params={"data": {"n": 1}}), None),
        (put(params={"data": "%chat:crmData%"}), None),
        (put(params={"data": {"note": "x"}, "merge": True}), None),
        (put(params={"data": {"note": "x"}}), "requires `n`"),
        (put(params={"data": {"n": 1, "ntoe": "x"}}), "did you mean `note`?"),
        (func("dataStorage/increment", {"collection": "orders", "field": "m"}), "no field `m`"),
    ],
)
def test_a_write_fits_the_model(start, fault):
    assert [fault in message for message in messages(TYPED, start=start)] == [True] * bool(fault)

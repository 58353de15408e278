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


@pytest.mark.parametrize(
    "start",
    [
        func("utils/randomCode", {"type": "numeric", "length": 4}, "a"),
        func("system/formatDate", {"input": 0}, "a"),
    ],
)
def test_a_result_that_is_one_value(start):
    assert messages(start=start, a=say("%state:node.start% %state:node.start.text%")) == [
        "the result of `start` is a single value, with no `text`; end the path at `start`"
    ]


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("not exists(record) or record.data.n < record.updatedAt", []),
        ("record.n < 3", ["a record has no `n`; write `record.data.n`"]),
        ("record.tag == 1", ["a record has no `tag`; did you mean `tags`?"]),
        ("record.data.notes == 1", ["the record's model has no `notes`; did you mean `note`?"]),
    ],
)
def test_the_fields_of_the_record_in_a_condition(condition, expected):
    delete = func("dataStorage/delete", {"collection": "orders", "if": condition})
    assert messages(TYPED, start=put(params={"data": {"n": 1}, "if": condition})) == expected
    assert messages(TYPED, start=delete) == expected


def test_where_needs_no_way_into_data():
    start = func("dataStorage/list", {"collection": "orders", "where": "data.n > 1"})
    assert messages(TYPED, start=start) == [
        "node `start` has no variable `data`; `where` sees the fields of `data` by their own names"
    ]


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
        (func("dataStorage/increment", {"collection": "orders", "field": "n"}), None),
        (func("dataStorage/increment", {"collection": "orders", "field": "note"}), "is no number"),
        (put(params={"data": {"n": "12", "note": 3}}), None),
        (put(params={"data": {"n": "%chat:crmData.n%", "note": None}}), None),
        (put(params={"data": {"n": "many"}}), "`n` must be a number"),
        (put(params={"data": {"n": 1, "note": ["x"]}}), "`note` must be text"),
    ],
)
def test_a_write_fits_the_model(start, fault):
    assert [fault in message for message in messages(TYPED, start=start)] == [True] * bool(fault)

import pytest

from tests.support.checking import findings, func, get, match, messages, put, say

RECORD = "%state:node.start%"
READ = say("%state:node.start.data.name%")


def test_the_classic_mistake():
    assert messages(start=get("hello", on_failure="handoff"), hello=READ) == [
        "`.data` is read although `start` may have found no record, on the path start -> hello; "
        "give `start` `on_not_found`, test it with `exists(...)`, or add `|default(...)`"
    ]


def test_on_not_found_guards_the_other_route():
    found = findings(start=get("yes", on_not_found="no"), yes=READ, no=READ)
    assert found == [("no", "unchecked-record")]


@pytest.mark.parametrize(
    ("expression", "value", "holds_if_found"),
    [
        ("exists(x)", RECORD, True),
        ("x", RECORD, True),
        ("x != null", RECORD, True),
        ("exists(x.data) and other == 1", RECORD, True),
        ("x.data.owner == other", RECORD, True),
        ("x > 3", "%state:node.start.data.count%", True),
        ("x > 0", "%state:node.start.data.items|length%", True),
        ('x != ""', "%state:node.start.key|toString%", True),
        ("not exists(x)", RECORD, False),
        ("empty(x) or other == 1", RECORD, False),
        ("x == null", RECORD, False),
        ("x == 0", "%state:node.start.data.count|default(0)%", False),
    ],
)
def test_an_expression_guards_one_branch(expression, value, holds_if_found):
    test = match(expression, {"x": value, "other": "%chat:title%"}, "yes", "no")
    found = findings(start=get("test"), test=test, yes=READ, no=READ)
    assert found == [("no" if holds_if_found else "yes", "unchecked-record")]


@pytest.mark.parametrize("expression", ["exists(other)", "exists(x) or other == 1"])
def test_an_expression_that_proves_nothing(expression):
    test = match(expression, {"x": RECORD, "other": "%chat:title%"}, "yes")
    assert findings(start=get("test"), test=test, yes=READ) == [("yes", "unchecked-record")]


@pytest.mark.parametrize(
    ("test", "code"),
    [
        (match("exists(x", {"x": RECORD}, "yes"), "expression"),
        (match("exists(y)", {"x": RECORD}, "yes"), "unknown-variable"),
        (match("exists(x)", {"x": "%state:node.strat%"}, "yes"), "unknown-source"),
        (func("system/matchExpresion", {"x": RECORD}, "yes"), "unknown-func"),
    ],
)
def test_a_faulty_guard_is_told_alone(test, code):
    assert findings(start=get("test"), test=test, yes=READ) == [("test", code)]


def test_a_test_of_a_stored_field_is_trusted():
    start = get("test", params={"fields": {"name": "none"}})
    test = match('name != "none"', {"name": "%state:store.name%"}, "yes")
    assert findings(start=start, test=test, yes=READ) == []


def test_a_record_that_was_just_written_is_there():
    assert findings({"start_node": "save"}, save=put("start"), start=get("a"), a=READ) == []

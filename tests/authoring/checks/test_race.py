import pytest

from tests.support.checking import ask, findings, func, get, messages, put, store


def test_both_nodes_are_named():
    assert messages(start=get("book", "nine"), book=put(key="nine")) == [
        "another customer can write `nine` of `orders` between the `get` and this `set` "
        "(start -> book); add `if` and `on_conflict`, or count with `increment`"
    ]


@pytest.mark.parametrize(
    ("key", "is_shared"),
    [
        ("%state:node.start.text%", True),
        ('day_%time:now("yyyy-MM-dd")%', True),
        ("%chat:departmentId%", True),
        ("%state:store.slot%", True),
        ("%chat:_id%", False),
        ("user_%chat:phone%", False),
        ("%CLIENT_PHONE%", False),
        ("%chat:crmData.id%", False),
        ("%state:store.me%", False),
        ("%state:props.me%", False),
        ("%state:node.code%", False),
    ],
)
def test_only_a_shared_record_is_raced_for(key, is_shared):
    found = findings(
        {"properties": {"me": "%chat:_id%"}},
        start=ask("slot"),
        slot=store("slot", "%state:node.start.text%", "me"),
        me=store("me", "%chat:channelInfo.id%", "code"),
        code=func("utils/randomCode", {"type": "numeric", "length": 6}, "read"),
        read=get("write", key),
        write=put(key=key),
    )
    assert found == [("write", "race")] * is_shared


def test_a_key_taken_from_the_record_is_the_same_key():
    start = get("write", "nine", on_not_found="resolved")
    assert findings(start=start, write=put(key="%state:node.start.key%")) == [("write", "race")]


@pytest.mark.parametrize(
    "write",
    [put(key="ten"), put(key="nine", collection="log"), put(key="nine", params={"if": "record"})],
)
def test_other_records_and_conditions_are_safe(write):
    assert findings(start=get("write", "nine"), write=write) == []


def test_a_trigger_has_no_rival():
    settings = {"triggers": {"hourly": {"every": "1h", "node": "read"}}}
    assert findings(settings, start=ask(), read=get("write", "a"), write=put(key="a")) == []

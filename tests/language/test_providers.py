import pytest

from flowbot.language.errors import EvaluationError
from tests.support.scopes import PlainScope, storing

ROWS = [{"שם": "א", "n": 1, "tags": ["a|b"]}, {"שם": "ב", "n": 2, "tags": ["5%"]}]


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("rows.1.שם", "ב"),
        ("two words", 2),
        ("rows.2.n", None),
        ("rows.n", None),
        ("rows.0.n.deeper", None),
        ("rows[-1].n", 2),
        ("rows[*].שם", ["א", "ב"]),
        ("rows.0.tags[0]", "a|b"),
        ("rows[0].tags.0", "a|b"),
        ("rows[?contains(tags, 'a|b') || tags[0] == '5%'].n|length", 2),
        ("rows[*].{id: n}", [{"id": 1}, {"id": 2}]),
        ("rows[*].to_number(tags[0])", []),
        ("absent[*].n", None),
    ],
)
def test_paths(path, value):
    assert storing(rows=ROWS, **{"two words": 2}).render(f"%state:store.{path}%") == value


@pytest.mark.parametrize(
    ("call", "numbers"),
    [
        ("latest(2)", [4, 3]),
        ("latest(2,1)", [3, 4]),
        ('latest(2,1,"in")', [2, 4]),
        ('latest(9,-1,"out")', [3]),
        ('latest(1,1,"any","media")', [2]),
        ('latest(1,1,"out","media")', []),
        ("botSession", [4, 3]),
        ('botSession("old")', [2, 1]),
    ],
)
def test_messages_are_filtered_then_counted_then_ordered(call, numbers):
    history = [
        {"n": 1, "direction": "incoming", "type": "text", "botSessionId": "old"},
        {"n": 2, "direction": "incoming", "type": "media", "botSessionId": "old"},
        {"n": 3, "direction": "outgoing", "type": "text", "botSessionId": "new"},
        {"n": 4, "direction": "incoming", "type": "text", "botSessionId": "new"},
    ]
    scope = PlainScope(history=history, state={"id": "new"})
    assert scope.render(f'%messages:{call}|column("n")%') == numbers


def test_the_previous_session():
    scope = PlainScope(state={"previousBotSession": {"store": {"a": 1}}})
    assert scope.render("%state:previousBotSession.store.a%") == 1


def test_an_unset_variable_fails():
    assert PlainScope(variables={"KEY": "k"}).render("%env:KEY%") == "k"
    with pytest.raises(EvaluationError, match="KEY"):
        PlainScope().render("%env:KEY%")

import pytest

from tests.support.funcs import faults_of, says
from tests.support.records import DAY, NOW
from tests.support.storage import run_in_turn, storage


@pytest.mark.parametrize(
    ("settings", "expiry"),
    [(None, None), ({"ttl": "never"}, None), ({"ttl": "30d"}, NOW + 30 * DAY)],
)
async def test_ttl(settings, expiry):
    ran = await run_in_turn(storage("set", {"data": {}}), collections={"notes": settings})
    assert ran.result["expiresAt"] == expiry


async def test_a_model_in_both_spellings():
    model = {
        "short": "number",
        "long": {"type": "number", "default": "5"},
        "optional": {"type": "array", "default": None},
        "blank": {"type": "string", "default": ""},
    }
    write = storage("set", {"data": [{"short": "1"}]})
    ran = await run_in_turn(write, collections={"notes": {"shape": "list", "model": model}})
    assert ran.result["data"] == [{"short": 1, "long": 5, "optional": None, "blank": ""}]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"ttl": "soon"}, "or write `never`"),
        ({"ttl": "0d"}, "write `never`"),
        ({"history": 1001}, "history"),
        ({"maxBytes": 0}, "maxBytes"),
        ({"model": {"a": "text"}}, "string"),
        ({"model": {"a": {"type": "number", "default": "x"}}}, "`default` must be a number"),
    ],
)
def test_a_faulty_declaration(settings, message):
    [fault] = faults_of(says("hi"), collections={"notes": settings})
    assert message in fault


def test_a_faulty_declaration_does_not_make_faults_of_its_writes():
    write = storage("set", {"data": {}})
    assert len(faults_of(write, collections={"notes": {"ttl": "soon"}})) == 1

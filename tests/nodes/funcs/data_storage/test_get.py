import pytest

from flowbot.core.errors import StoreError
from flowbot.store.sqlite.buffered_records import BufferedRecords
from tests.support.funcs import faults_of, says
from tests.support.storage import run_in_turn, storage

WRITE = storage("set", {"data": {"name": "Noor", "phone": None}})


async def test_a_missing_record_is_null_and_may_have_its_own_route():
    ran = await run_in_turn(storage("get"))
    assert (ran.went, ran.results["start"]) == ("done", None)
    assert (await run_in_turn(storage("get", on_not_found="a"))).went == "a"
    assert (await run_in_turn(WRITE, storage("get", on_not_found="a"))).went == "done"


async def test_a_number_as_key_counts_as_its_text():
    write = storage("set", {"key": "%chat:crmData.n%", "data": {}})
    ran = await run_in_turn(write, storage("get", {"key": 7}), given={"n": 7})
    assert ran.result == ran.results["start"]
    assert ran.result["key"] == "7"


@pytest.mark.parametrize(("writes", "said"), [([WRITE], "Noor//0"), ([], "you/none/0")])
async def test_fields_go_to_the_store_with_their_defaults(writes, said):
    get = storage("get", {"fields": {"%chat:crmData.field%": "you", "phone": "none", "n": 0}})
    say = says("%state:store.name%/%state:store.phone%/%state:store.n%")
    assert (await run_in_turn(*writes, get, say, given={"field": "name"})).went == said


@pytest.mark.parametrize("params", [{"cache": 60}, {"collection": "cache(60)::notes"}])
async def test_the_cache_in_both_spellings(params, monkeypatch):
    reads, get = [], BufferedRecords.get
    monkeypatch.setattr(BufferedRecords, "get", lambda *args: reads.append(args) or get(*args))
    ran = await run_in_turn(WRITE, storage("get", params), storage("get", params))
    assert (ran.result, len(reads)) == (ran.results["start"], 1)


async def test_only_the_author_can_ask_for_the_cache():
    get = storage("get", {"collection": "%chat:crmData.name%"}, on_not_found="a")
    assert (await run_in_turn(WRITE, get, given={"name": "cache(60)::notes"})).went == "a"
    [fault] = faults_of(storage("list", {"collection": "cache(60)::notes"}))
    assert "only before the name in a `get`" in fault


@pytest.mark.parametrize("param", ["collection", "key"])
async def test_a_template_that_yields_nothing_fails(param):
    ran = await run_in_turn(storage("get", {param: "user_%chat:phone%"}))
    assert ran.went == "failed"
    assert "%chat:phone% yields nothing" in ran.log


async def test_only_a_declared_collection_has_a_default_key():
    ran = await run_in_turn(
        storage("set", {"key": None, "data": {}}), storage("get", {"key": None})
    )
    assert ran.result["key"] == "default"
    assert "`key` is missing" in faults_of(storage("get", {"key": None}))[0]
    get = storage("get", {"collection": "%chat:crmData.name%", "key": None})
    assert "`key` is missing" in (await run_in_turn(get, given={"name": "other"})).log


async def test_a_store_error_is_a_failure_and_never_a_miss(monkeypatch):
    async def unreachable(*_):
        raise StoreError("cannot use the store")

    monkeypatch.setattr(BufferedRecords, "get", unreachable)
    get = storage("get", {"fields": {"name": "you"}}, on_not_found="a")
    assert (await run_in_turn(get)).went == "failed"

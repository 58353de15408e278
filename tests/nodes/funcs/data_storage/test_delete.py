from tests.support.funcs import faults_of
from tests.support.storage import run_in_turn, storage

WRITE = storage("set", {"data": {"holder": "ada"}})


async def test_only_a_record_that_is_there_can_be_deleted():
    ran = await run_in_turn(WRITE, storage("delete"), storage("delete"))
    assert (ran.results["then_1"], ran.went) == ({"deleted": True}, "failed")
    assert "`notes` has no record `a`" in ran.log


async def test_a_condition_guards_the_record():
    def cancel(who):
        params = {"if": "record.data.holder == me", "vars": {"me": who}}
        return storage("delete", params, on_conflict="a")

    assert (await run_in_turn(WRITE, cancel("ada"), storage("get", on_not_found="b"))).went == "b"
    assert (await run_in_turn(WRITE, cancel("bo"))).went == "a"
    assert (await run_in_turn(cancel("ada"))).went == "a"


def test_a_name_that_no_write_may_have_is_a_load_error():
    assert "may hold only A-Z" in faults_of(storage("delete", {"collection": "my notes"}))[0]

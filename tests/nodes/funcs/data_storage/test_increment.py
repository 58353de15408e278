from tests.support.records import HOUR, NOW
from tests.support.storage import run_in_turn, storage


def add(**params):
    return storage("increment", {"field": "n", **params})


async def test_it_counts_from_zero_and_keeps_the_first_expiry():
    hourly = add(expiresIn=1, expiresInUnit="hours")
    ran = await run_in_turn(hourly, add(by="2.5", expiresIn=2, expiresInUnit="days"), add(by=-0.5))
    assert (repr(ran.result["data"]), ran.result["expiresAt"]) == ("{'n': 3}", NOW + HOUR)


async def test_only_numbers_add_up():
    assert (await run_in_turn(storage("set", {"data": {"n": "x"}}), add())).went == "failed"
    assert (await run_in_turn(add(by="%chat:crmData.none%"))).went == "failed"

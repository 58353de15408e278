from datetime import date, timedelta

import pytest

from flowbot import Bot
from flowbot.core.errors import InputError, StoreError
from tests.support.data import NOW, data_of
from tests.support.triggers import flow_text

DAY = 86_400_000


async def test_a_list_filters_and_pages(memory):
    for n in range(5):
        await data_of(memory, now=NOW + n * DAY).set("c", n, {"n": n}, tags=[f"mod{n % 2}"])

    async def keys(**query):
        page = await data_of(memory, now=NOW + 9 * DAY).list("c", **query)
        return "".join(item["key"] for item in page["items"]), page["hasMore"]

    assert await keys(limit=2, skip=1) == ("12", True)
    assert await keys(tags="mod0", where="n >= least", vars={"least": 2}) == ("24", False)
    assert await keys(updated_from="2026-01-06", updated_to=date(2026, 1, 7)) == ("12", False)


@pytest.mark.parametrize(
    ("work", "message"),
    [
        (lambda data: data.list("c", where="n >"), "`where`: "),
        (lambda data: data.list("c", updated_to="31/01"), "the end, `31/01`, is no date"),
        (lambda data: data.list("c", limit=0), "`limit` is 1 to 1,000"),
        (lambda data: data.set("c", "k", {}, ttl="soon"), "the ttl: "),
        (lambda data: data.set("c", None, {}), "a key must be text"),
        (lambda data: data.set("c", "k", "text"), "`data` must be an object"),
        (lambda data: data.import_file("missing.csv", "c"), "cannot import missing.csv"),
        (lambda data: data.export_file("missing/out.csv"), "cannot write missing/out.csv"),
    ],
)
async def test_bad_input_is_named(memory, work, message):
    with pytest.raises(InputError, match=message):
        await work(data_of(memory))


async def test_a_ttl_may_be_a_timedelta(memory):
    record = await data_of(memory).set("c", "k", {}, ttl=timedelta(days=1))
    assert record["expiresAt"] == NOW + DAY


async def test_an_export_that_fails_leaves_the_earlier_one(memory, tmp_path, monkeypatch):
    async def down(*_):
        raise StoreError("down")

    (path := tmp_path / "backup.jsonl").write_text("earlier")
    monkeypatch.setattr(type(memory.records), "by_order", down)
    with pytest.raises(StoreError):
        await data_of(memory).export_file(path, "c")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_a_bot_has_the_operations_under_its_flows_declarations(tmp_path):
    top = "collections: {totals: {lifetime: execution}, orders: {model: {n: number}}}"
    (flow := tmp_path / "jobs.yaml").write_text(flow_text("hourly: {every: 1h, node: count}", top))
    with Bot(flow, store="memory://") as bot:
        assert bot.data.set("orders", "a", {"n": "5"})["data"] == {"n": 5}
        assert bot.data.export_file(tmp_path / "orders.csv") == 1
        assert (bot.data.delete("orders", "a"), bot.data.get("orders", "a")) == (True, None)
        assert bot.data.import_file(tmp_path / "orders.csv").written == 1
        assert bot.tick() == []
        assert bot.data.collections() == {"orders": 1, "totals": 1}
        bot.restart()
        assert bot.data.collections() == {"orders": 1}
        with pytest.raises(InputError, match="nothing was skipped"):
            bot.skip_record("hourly")

from tests.support.operator import flowbot, json_of
from tests.support.triggers import flow_text


def test_restart_says_what_will_go_and_asks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    triggers = "hourly: {every: 1h, node: count}, kept: {every: 1h, node: count, preserve: true}"
    top = "collections: {totals: {lifetime: execution}}"
    (tmp_path / "jobs.yaml").write_text(flow_text(triggers, top))
    flowbot("tick", "jobs.yaml")
    asked = flowbot("restart", "jobs.yaml", typed="n\n", status=1).stdout
    assert "trigger `hourly`" in asked
    assert "collection `totals` (1 record)" in asked
    assert "kept" not in asked
    assert json_of("data", "get", "totals", "all")[0]["data"] == {"n": 2}
    flowbot("restart", "jobs.yaml", typed="y\n")
    flowbot("tick", "jobs.yaml")
    assert json_of("data", "get", "totals", "all")[0]["data"] == {"n": 1}

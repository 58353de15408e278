import sys
from pathlib import Path

import pytest

from flowbot import Bot, InputError
from flowbot.nodes.catalog import Catalog
from tests.support.outside import func

SOURCE = """
from flowbot import Done, Func, Number

class Double(Func, name="crm/double"):
    value: Number

    def run(self, step):
        return Done(2 * self.value)
"""
DOUBLE = func("double", "crm", value="%state:input.n%")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "doubling.py").write_text(SOURCE)
    yield tmp_path
    sys.modules.pop("doubling", None)


async def test_by_module_name(run_node, folder, monkeypatch):
    monkeypatch.chdir(folder)
    assert (await run_node(DOUBLE, {"n": "21"}, plugins=["doubling"])).result == 42


async def test_by_path_with_its_params_checked(run_node, folder):
    plugins = [str(folder / "doubling.py")]
    assert (await run_node(DOUBLE, {"n": 2}, plugins=plugins)).result == 4
    assert "`value` must be a number" in (await run_node(DOUBLE, {"n": "x"}, plugins=plugins)).error


def test_a_lone_plug_in_needs_no_list(folder):
    assert Catalog(str(folder / "doubling.py")).find("crm/double").__name__ == "Double"


async def test_by_entry_point(run_node, folder):
    info = folder / "doubling-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: doubling\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[flowbot.plugins]\ndoubling = doubling\n")
    sys.path.append(str(folder))
    assert (await run_node(DOUBLE, {"n": 3})).result == 6


async def test_without_one_the_node_says_how_to_supply_it(run_node):
    assert "--plugin" in (await run_node(DOUBLE)).error


@pytest.mark.parametrize(
    ("name", "source", "error"),
    [
        ("broken", "1 / 0", "ZeroDivisionError"),
        ("json", "", "named like another module"),
        ("absent", None, "No module named"),
    ],
)
def test_one_that_cannot_be_loaded_is_named(folder, name, source, error):
    if source is not None:
        (folder / f"{name}.py").write_text(source)
    with pytest.raises(InputError, match=rf"{name}\.py.*{error}"):
        Catalog([str(folder / f"{name}.py")])


def test_the_example(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    folder = Path(__file__).parents[2] / "flows" / "plugins"
    plugins = [str(folder / "orders.py")]
    with Bot(folder / "order_status.yaml", store="memory://", plugins=plugins) as bot:
        said = [bot.send("a", text).messages[0].text for text in ("hi", " 1002", "hi", "7")]
    sys.modules.pop("orders")
    assert said[1] == "Your bookshelf is being packed."
    assert said[3].startswith("We cannot find that order.")

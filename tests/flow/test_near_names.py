import pytest

from flowbot.flow.near_names import NearNames

NAMES = ["ask_name", "main_menu", "bye"]


@pytest.mark.parametrize("slip", ["ask_nme", "ask_naame", "ask_nmae", "ask_nabe", "askName"])
def test_one_keystroke_is_a_slip(slip):
    assert NearNames(NAMES).slip_for(slip) == "ask_name"


@pytest.mark.parametrize("name", ["ask_age", "buy", "", "x" * 10_000])
def test_other_names_are_not(name):
    assert NearNames(NAMES).slip_for(name) is None


def test_a_remedy_takes_a_looser_likeness():
    near = NearNames(NAMES)
    assert near.remedy("main_menu_22", "add it") == "did you mean `main_menu`?"
    assert near.remedy("atlantis", "add it") == "add it"


def test_a_slip_is_found_among_any_number_of_names():
    near = NearNames([*(f"node_{n}" for n in range(5000)), "ask_name"])
    assert near.nearest("ask_nme") == "ask_name"

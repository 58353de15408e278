import pytest
from hypothesis import given
from hypothesis import strategies as st

from flowbot.channels.menus import numbered, written_out
from flowbot.core.messages import Incoming
from flowbot.nodes.dialogue.prompt_choice import find_pick
from tests.support.menus import menu


@pytest.mark.parametrize(
    ("titles", "lines"),
    [
        (["Tea", "Iced\ntea", "Tea"], ["1. Tea", "2. Iced tea", "3. Tea"]),
        (["10452", "10977"], ["1. 10452", "2. 10977"]),
        (["0", "1", "2"], ["• 0", "• 1", "• 2"]),
        (["2", "4", "More"], ["• 2", "• 4", "3. More"]),
        (["Alone", "1️⃣", "Many"], ["• Alone", "• 1️⃣", "3. Many"]),
    ],
)
def test_shows_a_number_unless_it_would_mislead(titles, lines):
    assert numbered(menu(*titles).choices) == lines


@given(st.lists(st.sampled_from(["0", "1", "2", "3.", "4", "12", "Tea", "Milk"]), unique=True))
def test_typing_what_a_line_shows_picks_its_choice(titles):
    choices = menu(*titles).choices
    for index, line in enumerate(numbered(choices)):
        mark, title = line.split(" ", 1)
        for typed in [title] if mark == "•" else [mark, mark.rstrip(".")]:
            assert find_pick(choices, Incoming(typed)) == index


def test_writes_a_menu_under_its_question():
    assert written_out(menu("Tea", "Milk")) == "Pick one\n\n1. Tea\n2. Milk"
    assert written_out(menu("Tea", text="")) == "1. Tea"

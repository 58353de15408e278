import pytest
from hypothesis import given
from hypothesis import strategies as st

from flowbot.channels.text import is_blank, length, shorten, split, split_off_end

CHARACTERS = ["a", "😀", "👍🏽", "👩‍👩‍👧", "🇮🇱", "e\u0301", "שָׁ", "1️⃣", "कि"]
TEXTS = st.lists(st.sampled_from([*CHARACTERS, " ", "\n", "\r\n", "\n\n"])).map("".join)


def test_length_counts_utf16_units():
    assert length("aש😀") == 4


@pytest.mark.parametrize(
    ("text", "pieces"),
    [
        ("exactly twenty units", ["exactly twenty units"]),
        ("exactly twenty units more", ["exactly twenty units", "more"]),
        ("one and two\n\nsix\nten and more", ["one and two", "six\nten and more"]),
        ("one and two\nsix ten and more", ["one and two", "six ten and more"]),
        ("one and two\r\n  indented line", ["one and two", "  indented line"]),
        ("Hi\n\none two three four five", ["Hi\n\none two three", "four five"]),
        ("see https://example.com/", ["see", "https://example.com/"]),
        ("x" * 45, ["x" * 20, "x" * 20, "x" * 5]),
        ("a" + "\n" * 70 + "b", ["a", "b"]),
        ("", []),
        (" \n\u200f\u200b", []),
    ],
)
def test_splits_at_the_widest_break(text, pieces):
    assert split(text, 20) == pieces


@pytest.mark.parametrize("character", CHARACTERS)
@pytest.mark.parametrize("limit", [9, 10, 11])
def test_never_splits_a_character(character, limit):
    pieces = split(character * 12, limit)
    assert "".join(pieces) == character * 12
    assert {piece.replace(character, "") for piece in pieces} == {""}


def test_a_character_longer_than_the_limit_is_still_sent():
    text = "e" + "\u0301" * 50
    assert "".join(split(text, 20)) == text


@given(TEXTS, st.integers(9, 40))
def test_pieces_fit_and_lose_only_spaces(text, limit):
    earlier, end = split_off_end(text, limit * 2, limit)
    for pieces, most in [(split(text, limit), limit), ([*earlier, end], limit * 2)]:
        assert all(length(piece) <= most for piece in pieces)
        assert "".join("".join(pieces).split()) == "".join(text.split())
    assert length(end) <= limit
    assert not any(map(is_blank, earlier))


@pytest.mark.parametrize(
    ("text", "short"), [("sixsix", "sixsix"), ("four more", "four…"), ("ab👍🏽👍🏽", "ab…")]
)
def test_shortens_by_whole_characters(text, short):
    assert shorten(text, 6) == short

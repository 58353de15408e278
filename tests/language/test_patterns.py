import pytest

from flowbot.language import patterns
from flowbot.language.errors import EvaluationError, SourceError
from flowbot.language.patterns import Pattern, compile_pattern
from tests.support.vectors import read_vectors


@pytest.mark.parametrize("case", read_vectors("patterns"), ids=lambda case: case["pattern"])
def test_agrees_with_javascript(case):
    assert compile_pattern(case["pattern"]).test(case["text"]) is case["expect"]


@pytest.mark.parametrize("flags", ["", "i", "g"])
def test_a_leading_i_ignores_case(flags):
    pattern = compile_pattern("(?i)^stop$", flags)
    assert pattern.test("STOP")
    assert pattern.source == "(?i)^stop$"


def test_groups():
    pattern = compile_pattern(r"(\d+)(x)?")
    assert pattern.groups("order 12") == ("12", "12", None)
    assert pattern.groups("order") is None


@pytest.mark.parametrize(
    ("source", "flags", "replacement", "expected"),
    [
        (r"\d", "", "#", "a#b2"),
        (r"\d", "g", "#", "a#b#"),
        (r"(\w)(?<n>\d)", "g", "$<n>$1", "1a2b"),
        ("1", "", "[$`|$&|$'|$$|$2]", "a[a|1|b2|$|$2]b2"),
        ("", "g", "-", "-a-1-b-2-"),
    ],
)
def test_replace(source, flags, replacement, expected):
    assert compile_pattern(source, flags).replace("a1b2", replacement) == expected


def test_half_an_emoji_never_comes_out():
    assert compile_pattern("^.").replace("👍!", "") == "\ufffd!"
    assert compile_pattern("^.").groups("👍") == ("\ufffd",)
    assert compile_pattern(".", "g").replace("👍", "$&") == "👍"


@pytest.mark.parametrize(
    ("source", "flags", "cause"),
    [
        ("a(", "", "unterminated group"),
        ("+44", "", "put a backslash before it"),
        ("a", "x", "not pattern flags"),
        ("(" * 50_000 + ")" * 50_000, "", "too deeply nested"),
    ],
    ids=["group", "plus", "flags", "deep"],
)
def test_a_faulty_pattern_is_refused(source, flags, cause):
    with pytest.raises(SourceError, match=cause):
        compile_pattern(source, flags)


@pytest.mark.parametrize(
    "use", [Pattern.test, Pattern.groups, lambda pattern, text: pattern.replace(text, "")]
)
def test_a_runaway_search_is_stopped(use, monkeypatch):
    monkeypatch.setattr(patterns, "TIME_LIMIT_SECONDS", 0.01)
    with pytest.raises(EvaluationError, match="time limit"):
        use(Pattern(r"^(a*)*\1(a*)*\2$", ""), "a" * 500 + "!")


def test_the_time_limit_covers_all_the_matches_of_one_call(monkeypatch):
    monkeypatch.setattr(patterns, "TIME_LIMIT_SECONDS", 0.01)
    with pytest.raises(EvaluationError, match="time limit"):
        Pattern("a*b|a", "g").replace("a" * 100_000, "")


def test_a_replacement_cannot_square_the_text():
    with pytest.raises(EvaluationError, match="would add over"):
        compile_pattern("a", "g").replace("a" * 100_000, "$'")

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from flowbot.language.errors import SourceError
from flowbot.language.expressions import compile_expression
from flowbot.language.expressions.parser import MAX_DEPTH, MAX_LENGTH


@pytest.mark.parametrize(
    ("source", "offset", "remedy"),
    [
        ("a && b", 2, "write `and` for `&&`"),
        ("a || b", 2, "write `or` for `||`"),
        ("a AND b", 2, "write `and` for `AND`"),
        ("!a", 0, "write `not` for `!`"),
        ("a = 1", 2, "write `==` for `=`"),
        ("a => 1", 2, "write `>=` for `=>`"),
        ("a == “x”", 5, 'write `"` for `“`'),
        ("a in [1]", 5, "`(1, 2)`"),
        ("a > .5", 4, "`0.5`"),
        ('a == "x', 5, "never closed"),
        (r'a ~= "^\d"', 7, r"write `\\d` for `\d`"),
        ('a ~= "("', 5, "unterminated group"),
        ("עיר == 1", 0, "single quotes"),
        ("a ==\u200f 1", 4, "U+200F"),
        ("1 + strLen(a)", 4, "did you mean `strlen`"),
        ("(a", 2, "`)`"),
        ("if a then b", 11, "`else`"),
        ("a b", 2, "expected an operator"),
        (" ", 0, "empty"),
    ],
)
def test_a_mistake_has_a_place_and_a_remedy(source, offset, remedy):
    with pytest.raises(SourceError, match=re.escape(remedy)) as caught:
        compile_expression(source)
    assert caught.value.offset == offset


@pytest.mark.parametrize(
    "nest",
    [
        lambda depth: "(" * depth + "1" + ")" * depth,
        lambda depth: "abs(" * depth + "1" + ")" * depth,
        lambda depth: "1" + " * 1" * depth,
        lambda depth: "1" + " ^ 1" * depth,
        lambda depth: "if false then 0 else " * depth + "1",
    ],
)
def test_depth_is_limited(nest):
    assert compile_expression(nest(MAX_DEPTH - 1)).evaluate({}) == 1
    with pytest.raises(SourceError, match="levels deep"):
        compile_expression(nest(4000))


def test_long_lists_and_runs_of_or_are_not_deep():
    numbers = [str(number) for number in range(2000)]
    assert compile_expression("n == " + " or n == ".join(numbers)).holds({"n": 1999})
    assert compile_expression(f"n in ({', '.join(numbers)})").holds({"n": 1999})


def test_length_is_limited():
    with pytest.raises(SourceError, match="characters long"):
        compile_expression(f'"{"x" * MAX_LENGTH}"')


PIECES = [*'a1"\\(),-^<?:', "a.b", "'q'", '"t"', "~=", "not in", "if", "then", "else", "of", "abs"]


@given(st.lists(st.sampled_from(PIECES) | st.characters(), max_size=8).map(" ".join))
def test_any_source_compiles_or_is_refused_at_a_place_in_it(source):
    try:
        compiled, offset = compile_expression(source).source, 0
    except SourceError as error:
        compiled, offset = source, error.offset
    assert compiled == source
    assert 0 <= offset <= len(source)


@given(st.text())
def test_any_text_can_be_written(text):
    escaped = text.replace("\\", "\\\\").replace('"', '\\"')
    assert compile_expression(f'"{escaped}"').evaluate({}) == text

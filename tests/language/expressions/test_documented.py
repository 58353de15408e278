"""Runs the tables of docs/expressions.md."""

import json
import re
from pathlib import Path

import pytest

from flowbot.language.errors import EvaluationError
from flowbot.language.expressions import compile_expression
from flowbot.language.expressions.functions import FUNCTIONS
from flowbot.language.patterns import compile_pattern

PAGE = (Path(__file__).parents[3] / "docs/expressions.md").read_text(encoding="utf-8")
VARIABLES = json.loads(re.search(r"```json(.*?)```", PAGE, re.DOTALL)[1])


def rows(heading):
    tables = re.findall(rf"^\| {heading} \|.*\n.*\n((?:\|.*\n)+)", PAGE, re.MULTILINE)
    assert tables
    lines = "".join(tables).splitlines()
    return [[cell.strip(" `") for cell in line.split("|")[1:-2]] for line in lines]


@pytest.mark.parametrize(("source", "result"), rows("Expression"))
def test_expression(source, result):
    expression = compile_expression(source)
    if result == "error":
        with pytest.raises(EvaluationError):
            expression.evaluate(VARIABLES)
    else:
        assert json.dumps(expression.evaluate(VARIABLES)) == result


@pytest.mark.parametrize(("source", "text", "found"), rows("Pattern"))
def test_pattern(source, text, found):
    assert compile_pattern(source).test(text) is {"yes": True, "no": False}[found]


def test_every_function_has_an_example():
    assert [name for name in FUNCTIONS if f"{name}(" not in PAGE] == []

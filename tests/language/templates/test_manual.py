import json
import re
from pathlib import Path

import pytest

from flowbot.language.templates import compile_template
from flowbot.language.transformers import all_transformers
from tests.support.scopes import PlainScope

PAGE = (Path(__file__).parents[3] / "docs" / "templates.md").read_text(encoding="utf-8")
DATA = json.loads(re.search(r"```json\n(.*?)```", PAGE, re.DOTALL)[1])
EXAMPLES = [
    (source.replace(r"\|", "|"), gives)
    for source, gives in re.findall(r"^\| `([^`]*%[^`]*)` \| `([^`]*)` \|", PAGE, re.MULTILINE)
]


@pytest.mark.parametrize(("source", "gives"), EXAMPLES)
def test_example(source, gives):
    assert json.dumps(PlainScope(**DATA).render(source)) == json.dumps(json.loads(gives))


def test_every_transformer_has_an_example():
    references = [compile_template(source).references[0] for source, _ in EXAMPLES]
    assert {name for each in references for name in each.transformers} == set(all_transformers())

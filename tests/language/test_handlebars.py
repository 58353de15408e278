from zoneinfo import ZoneInfo

import pytest

from flowbot.language.errors import EvaluationError, SourceError
from flowbot.language.handlebars import Escaping, Handlebars
from tests.support.scopes import PlainScope

DATA = {"n": 3, "typed": "12", "at": 0, "date": "soon", "list": ["x"], "map": {"b": 1, "2": 2}}


def render(source, data=DATA, scope=None):
    return Handlebars(source).render(data, scope or PlainScope(), Escaping.NONE)


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("\\{{n}} \\\\{{n}}", "{{n}} \\3"),
        ("a\n  {{!-- }} --}}\nb{{! c }}", "a\nb"),
        ("{{#each map}}{{@key}}{{/each}}", "2b"),
        ("{{#each list}}{{#if .}}{{../n}}{{/if}}{{/each}}", "3"),
        ("{{#when n 'eq' 1}}a{{else when n 'eq' 3}}b{{else}}c{{/when}}", "b"),
        ("{{#if no}}\na\n{{else if n}}\nb\n  {{/if}}\nend", "b\n  end"),
        ("{{#when typed 'gt' n}}more{{/when}}", "more"),
        ("{{#when list 'lt' n}}a{{else}}no number{{/when}}", "no number"),
        ("{{#when n '%' 0}}a{{else}}b{{/when}}", "b"),
        ("{{#when '}}' 'eq' \"}}\"}}same{{/when}}", "same"),
        ("{{date}}", "soon"),
        ("[{{date absent}}]", "[]"),
        ("{{date at format='y' zone='America/Lima'}}", "1969"),
    ],
)
def test_renders(source, text):
    assert render(source) == text


def test_a_date_is_in_the_flows_zone():
    assert (
        render("{{date at}}", scope=PlainScope(zone=ZoneInfo("Asia/Tokyo"))) == "1.1.1970, 09:00:00"
    )


def test_a_zone_from_data_fails_only_when_it_is_met():
    assert render("{{date 0 'H' zone}}", {"zone": "Asia/Tokyo"}) == "9"
    with pytest.raises(EvaluationError, match="zone"):
        render("{{date 0 'H' zone}}", {"zone": "Mars/Base"})


def test_a_path_through_null_is_null():
    assert render("{{#when a.b 'eq' null}}null{{/when}}", {"a": None}) == "null"


def test_log_writes_to_the_log_alone():
    scope = PlainScope()
    assert render("{{log 'got' list severity='debug'}}", scope=scope) == ""
    assert scope.logged == ['got ["x"]']


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("{{n", "not closed with `}}`"),
        ("{{}}", "cannot read"),
        ("{{a;b}}", "cannot read"),
        ("{{lookup (lookup a b c}}", "brackets"),
        ("{{a/../b}}", "not a path"),
        ("{{#if n}}", "not closed with `{{/if}}`"),
        ("{{#if n}}{{/each}}", "not closed with `{{/if}}`"),
        ("{{/if}}", "belongs to no block"),
        ("{{#each}}{{/each}}", "one argument"),
        ("{{#eahc list}}{{/eahc}}", "did you mean `each`?"),
        ("{{if n}}", "is a block"),
        ("{{dat at}}", "did you mean `date`?"),
        ("{{#when n 'gte' 1}}{{/when}}", "did you mean `gteq`?"),
        ("{{date at 'y' 'Mars/Base'}}", "Mars/Base"),
        ("{{provide 'env' name}}", "quoted words"),
        ("{{provide 'state' 'secrets'}}", "`state` has no"),
        ("{{> footer}}", "partials"),
        ("{{#if n}}" * 60, "50 deep"),
    ],
)
def test_a_mistake_is_found_at_load(source, message):
    with pytest.raises(SourceError) as caught:
        Handlebars(source)
    assert message in str(caught.value)


def test_loops_are_bounded():
    with pytest.raises(EvaluationError, match="500,000 times"):
        render("{{#each .}}{{#each @root}}{{/each}}{{/each}}", [0] * 300_000)


def test_output_is_bounded():
    with pytest.raises(EvaluationError, match="characters"):
        render("{{#each rows}}{{../text}}{{/each}}", {"rows": [0] * 100, "text": "x" * 1_000_000})

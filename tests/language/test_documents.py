import pytest

from flowbot.language.documents import parse_json, parse_xml
from flowbot.language.errors import EvaluationError


@pytest.mark.parametrize(
    ("inside", "value"),
    [
        ("", ""),
        (" 007 ", 7),
        ("1.50", 1.5),
        ("0x1F", 31),
        ("1e3", 1000),
        ("9007199254740993", "9007199254740993"),
        ("true", True),
        ("&lt;&amp;&nbsp;", "<&&nbsp;"),
        ("<![CDATA[<b> x]]>", "<b> x"),
        ('<b id="1"/><!-- c --><b>2</b>', {"b": ["", 2]}),
        ("one <s:b>x</s:b> two", {"s:b": "x", "#text": "onetwo"}),
    ],
)
def test_xml_reads_as_fast_xml_parser_reads_it(inside, value):
    assert parse_xml(f"<a>{inside}</a>") == {"a": value}


def test_xml_may_start_with_a_bom_and_a_declaration():
    text = '\ufeff\n<?xml version="1.0" encoding="ISO-8859-1"?><a>é</a>'
    assert parse_xml(text) == {"?xml": "", "a": "é"}


def test_declared_entities_are_not_expanded(tmp_path):
    (file := tmp_path / "private.txt").write_text("private")
    entities = f'<!ENTITY big "xxxx"><!ENTITY file SYSTEM "{file.as_uri()}">'
    assert parse_xml(f"<!DOCTYPE a [{entities}]><a>&big;&file;</a>") == {"a": "&big;&file;"}


@pytest.mark.parametrize(
    ("parse", "text", "message"),
    [
        (parse_xml, "<a><b></a>", "not XML: mismatched tag"),
        (parse_xml, "<a>" * 101 + "</a>" * 101, "100 deep"),
        (parse_json, "{'a': 1}", "not JSON"),
        (parse_json, "", "not JSON"),
        (parse_json, "[" * 101 + "]" * 101, "100 deep"),
        (parse_json, "[" * 100_000, "100 deep"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_document_is_refused(parse, text, message):
    with pytest.raises(EvaluationError, match=message):
        parse(text)

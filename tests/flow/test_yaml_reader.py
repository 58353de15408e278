import codecs
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from ruamel.yaml import YAML

from flowbot.flow.yaml_reader import MAX_BYTES, YamlError, builder, read_yaml


def read(text):
    return read_yaml(text.encode())


def refusal(source):
    with pytest.raises(YamlError) as caught:
        read_yaml(source if isinstance(source, bytes) else source.encode())
    return caught.value


@pytest.mark.parametrize(
    "text",
    [
        "0521234567",
        "+15555550100",
        "08:00",
        "2027-01-04",
        "no",
        "1_000",
        "0x1F",
        ".5",
        "1.",
        "1e999",
    ],
)
def test_what_json_would_not_call_a_number_stays_text(text):
    assert read(f"a: {text}").value == {"a": text}


@pytest.mark.parametrize(
    ("source", "value"),
    [
        ("", None),
        ("# only a comment\n", None),
        ("[0, -12, 1.50, 1e3, True, false, ~, null]", [0, -12, 1.5, 1e3, True, False, None, None]),
        ("['1', !!str 2, !!int '3']", ["1", "2", 3]),
        ("true: a\n1: b\n1.0: c\nnull:", {"true": "a", "1": "b", "1.0": "c", "null": None}),
        ("{url: https://a/b?c=d, at: 08:00}", {"url": "https://a/b?c=d", "at": "08:00"}),
        ("[Why?, Pourquoi ? , Thanks :), a: b]", ["Why?", "Pourquoi ?", "Thanks :)", {"a": "b"}]),
        ('{"a":1,"b" :[2]}', {"a": 1, "b": [2]}),
        ("? a\n: 1", {"a": 1}),
        ("a:\t\n  -\t\n    b: 1\t\n\t\n\t# note\nc:\t[Why?]\t", {"a": [{"b": 1}], "c": ["Why?"]}),
        ("a: |\n  x\t\n  y\n", {"a": "x\t\ny\n"}),
        ("a: |\n  \tx:y\n", {"a": "\tx:y\n"}),
        ("a: x\u2028y\x85z", {"a": "x\u2028y\x85z"}),
        (
            r"""["\ud83d\ude00", "\\ud83d", '\ud83d', "\ud83d"]""",
            ["😀", r"\ud83d", r"\ud83d", "\ufffd"],
        ),
        (r'"\ufdd0"', "\ufdd0"),
        ("a: &שם x\nb: *שם", {"a": "x", "b": "x"}),
        ("%YAML 1.2\n---\na: 1\n---\n", {"a": 1}),
        ("'<<': 1", {"<<": 1}),
    ],
)
def test_values(source, value):
    document = read(source)
    assert repr(document.value) == repr(value)
    assert document.faults == []


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_any_way_of_saving_reads_the_same(encoding, newline):
    lines = ["a: |", "  שלום", "😀: [x, y]"]
    document = read_yaml("".join(line + newline for line in lines).encode(encoding))
    assert document.value == {"a": "שלום\n", "😀": ["x", "y"]}
    assert document.lines == lines
    assert document.position(("😀", 1)) == (3, 8)


PLACES = read("""\
base: &base
  title: 1.10
  shown: True
more: &more {title: other, extra: 1}
node:
  shown: false
  <<: [*base, *more]
  items:
    - one
    - |
      two

  # a comment
copy: *base
""")


def test_own_keys_win_over_merged_ones_and_earlier_merges_over_later():
    assert PLACES.value["node"] == {
        "shown": False,
        "title": 1.1,
        "extra": 1,
        "items": ["one", "two\n"],
    }


@pytest.mark.parametrize(
    ("path", "key", "start", "end"),
    [
        (("base", "title"), (2, 3), (2, 10), (2, 14)),
        (("more",), (4, 1), (4, 7), (4, 37)),
        (("node",), (5, 1), (6, 3), (11, 10)),
        (("node", "title"), (2, 3), (2, 10), (2, 14)),
        (("node", "shown"), (6, 3), (6, 10), (6, 15)),
        (("node", "items", 0), (9, 7), (9, 7), (9, 10)),
        (("node", "items", 7, "x"), (8, 3), (9, 5), (11, 10)),
        (("copy",), (14, 1), (14, 7), (14, 12)),
        (("copy", "shown"), (3, 3), (3, 10), (3, 14)),
        (("nowhere",), (1, 1), (1, 1), (14, 12)),
    ],
)
def test_places(path, key, start, end):
    assert PLACES.position(path, key=True) == key
    assert PLACES.position(path) == start
    assert PLACES.end(path) == end


def test_an_empty_file_has_a_place():
    assert read("").position(("a",)) == read("").end(("a",)) == (1, 1)


def test_scalars_as_they_were_typed():
    assert PLACES.typed(("node", "title")) == "1.10"
    assert PLACES.typed(("copy", "shown")) == "True"


def test_reading_goes_on_after_duplicate_keys():
    document = read("a: 1\nb: {c: 1, c: 2}\n'a': 3\nd: 4")
    assert document.value == {"a": 1, "b": {"c": 1}, "d": 4}
    assert [fault.position for fault in document.faults] == [(2, 11), (3, 1)]
    assert "`a` is written twice, on line 1 and on line 3" in str(document.faults[1])


@pytest.mark.parametrize(
    ("source", "position", "remedy"),
    [
        ("a: %chat:title%", (1, 4), "starts with `%` must be put in quotes"),
        ("a: [%chat:title%]", (1, 5), "starts with `%` must be put in quotes"),
        ("a: *Sale* today", (1, 4), "starts with `*`"),
        ("a: *sale", (1, 4), "`&sale`"),
        ("a: &a [*a]", (1, 8), "none is complete"),
        ("a: !important", (1, 4), "put it in quotes"),
        ("a: {{name}}", (1, 5), "starts with `{`"),
        ("a: [new] offer", (1, 10), "starts with `[`"),
        ("a: Note: this", (1, 8), "holds `: `"),
        ("a:\n  b: 1\n\tc: 2", (3, 1), "replace this tab"),
        ("a: |\n \n  \tx\n", (3, 3), "replace this tab"),
        ('a: &ש "\\U99999999"', (1, 4), "in quotes"),
        ("a:\n\xa0\xa0b: 1", (2, 1), "a no-break space"),
        ("a:\n  b: 1\n c: 2", (3, 2), "indentation"),
        ("a: 1\n  b: 2", (2, 4), "indentation"),
        ("a: 1\nb:2\nc: 3", (2, 1), "add the colon and a space"),
        ('a: "open\nb: 1', (1, 4), "never closed"),
        ('a: "open\nb: 1\nc: "closed"', (1, 4), "never closed"),
        ("a: 'it's'", (1, 8), "write `''`"),
        ('a: "say "hi""', (1, 10), 'write `\\"`'),
        ('a: "\\d"', (1, 5), "use single quotes"),
        ("a: [1, 2\nb: 3", (1, 4), "lacks its `]`"),
        ("a: > 5", (1, 4), "put it in quotes"),
        ("a: 1\n---\nb: 2", (2, 1), "second document"),
        ("%YAML 1.3\n---\na: 1", (1, 1), "YAML 1.2"),
        ("<<: 1", (1, 5), "merges a map"),
        ("a: 1\nb: \x1b", (2, 4), "U+001B"),
        ("a: 1\nb: שלום".encode("cp1255"), (2, 4), "save it as UTF-8"),
        (codecs.BOM_UTF8 + b"a: \xe9", (1, 4), "save it as UTF-8"),
        (b"PK\0\0\x01", (1, 3), "binary"),
    ],
)
def test_a_mistake_has_a_place_and_a_remedy(source, position, remedy):
    error = refusal(source)
    assert remedy in str(error)
    assert error.position == position


@pytest.mark.parametrize(
    ("source", "position", "cause"),
    [
        ("Here it is:\n\n```yaml\na: 1\n```", (3, 1), "Markdown's code fence"),
        ("<<<<<<< HEAD\na: 1\n=======", (1, 1), "merge conflict"),
        ("// note\na: 1", (1, 1), "starts with `#`"),
        ("{\\rtf1\\ansi\n{\\fonttbl}\na: 1}", (1, 1), "rich text"),
        ("<!DOCTYPE html>\n<p>a: 1", (1, 1), "web page"),
        ("a:\xa0b\n\nc: d", (1, 3), "no-break space follows this colon"),
        ("a: {b:\xa01: 2}", (1, 7), "no-break space follows this colon"),
        ("a: [1]\xa0\nb: 2", (1, 7), "no-break space stands here"),
        ("a:\n\u3000b: 1", (2, 1), "U+3000"),
        ("a: 1\n\ufeffb: 2", (2, 1), "U+FEFF"),
        ("-\xa0a: 1", (1, 2), "follows this dash"),
        ("- a: 1\n– b: 2", (2, 1), "write `- `"),
        ("a: 1\nb：2\nc: 3", (2, 2), "write `: `"),
        ("on_complete\u200f: a", (1, 12), "U+200F"),
        ("a: “Note: this”", (1, 4), "curly quotes"),
    ],
)
def test_what_was_pasted_along_is_named(source, position, cause):
    error = refusal(source)
    assert (error.position, cause in str(error)) == (position, True), str(error)


@pytest.mark.parametrize(
    ("source", "doubted"),
    [
        ("a: “Hello”", [(1, 4)]),
        ("a: [‘1’, ‘2’]", [(1, 5), (1, 10)]),
        ("a:\n  • Hello", [(2, 3)]),
        ("a: • Hello", []),
        ("a: '“Hello”'", []),
        ("a: |\n  • “Hello”", []),
        ("a: “Yes” or “no”?", []),
        ("a: שלום!\u200f", []),
        ("a: 注意：你好", []),
    ],
)
def test_text_that_looks_like_punctuation_is_doubted(source, doubted):
    assert [doubt.position for doubt in read(source).doubts] == doubted


def test_blanks_that_cannot_be_seen_are_trimmed_unless_quoted():
    source = "\ufeff\ufeffa\xa0: \xa0true\u200b\nb: 1\xa0000\xa0\nc: '\xa0'"
    assert read(source).value == {"a": True, "b": "1\xa0000", "c": "\xa0"}


def test_size_is_limited():
    assert "16 MiB" in str(refusal(b" " * (MAX_BYTES + 1)))


def test_too_many_values_are_refused_before_any_is_built(monkeypatch):
    monkeypatch.setattr(builder.Builder, "document", None)
    assert "over 1,000,000 values" in str(refusal("- 1\n" * 999_999))


def test_a_long_file_is_told_of_its_own_fault():
    assert "never closed" in str(refusal('a: "' + "x" * 2_000_000))


@pytest.mark.parametrize(
    "source",
    [
        "[" * 2_000_000,
        "- " * 100_000,
        "- &a0 []\n" + "".join(f"- &a{n + 1} [*a{n}]\n" for n in range(200)),
    ],
    ids=["flow", "block", "aliases"],
)
def test_depth_is_limited(source):
    assert "levels deep" in str(refusal(source))


@pytest.mark.parametrize(
    ("seed", "doublings"), [("x", 30), ("x" * 100_000, 12)], ids=["many", "long"]
)
def test_an_alias_bomb_is_refused(seed, doublings):
    levels = "".join(f"- &a{n + 1} [*a{n}, *a{n}]\n" for n in range(doublings))
    assert "aliases" in str(refusal(f"- &a0 {seed}\n{levels}"))


def test_ten_thousand_nodes_fit():
    node = "n{}:\n  <<: *base\n  messages: [Hello, Why?]\n"
    document = read("base: &base {type: notify}\n" + "".join(map(node.format, range(10_000))))
    assert document.position(("n9999", "messages", 1)) == (30_001, 21)


def values(text):
    return st.recursive(
        st.none() | st.booleans() | st.integers() | text,
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(text, inner, max_size=3),
        max_leaves=8,
    )


@given(values(st.text(max_size=8)), st.sampled_from([None, 2, "\t"]))
def test_json_is_yaml(value, indent):
    assert read(json.dumps(value, indent=indent, separators=(",", ":"))).value == value


@given(values(st.text("ab :?-#,'\"\\[}\n\tש", max_size=8)), st.booleans())
def test_agrees_with_the_pure_parser(value, flow_style):
    yaml = YAML(typ="safe", pure=True)
    yaml.default_flow_style = flow_style
    yaml.dump(value, written := io.BytesIO())
    assert read_yaml(written.getvalue()).value == value


@given(st.lists(st.sampled_from([*"a1:?-#,'\"\\[]{}|>!%\n\t ", ": ", "&a ", "*a", "&ש", "<<: "])))
def test_any_text_is_read_or_refused_at_a_place(pieces):
    source = "".join(pieces)
    try:
        position = read(source).end(())
    except YamlError as error:
        position = error.position
    assert 1 <= position.line <= source.count("\n") + 2

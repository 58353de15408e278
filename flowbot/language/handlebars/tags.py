"""Splits Handlebars source into tags and the text between, minus the white space they claim."""

import re
from typing import NamedTuple

from flowbot.language.errors import SourceError
from flowbot.language.values import WHITESPACE

_INSIDE = r"""(?:"(?:\\"|[^"])*+"|'(?:\\'|[^'])*+'|\[[^\]]*+\]|[^}~"'\[])*+"""
_TAG = re.compile(
    rf"""\{{\{{(?P<before>~?)(?:
        (?P<comment>!--.*?--|!(?!--).*?)
      | \{{(?P<raw>{_INSIDE})\}}
      | (?P<sign>[#^/&>*]?)(?P<body>{_INSIDE})
    )(?P<after>~?)\}}\}}""",
    re.VERBOSE | re.DOTALL,
)
_KINDS = {"": "value", "&": "raw", "#": "open", "^": "inverted", "/": "close"}


class Tag(NamedTuple):
    kind: str
    """`value`, `raw`, `comment`, `open`, `inverted`, `else` or `close`."""
    body: str
    strips_before: bool
    strips_after: bool


def split_tags(source: str) -> tuple[list[str], list[Tag]]:
    """There is one text more than there are tags: before, between and after them."""
    texts, tags, at = [""], [], 0
    while (start := source.find("{{", at)) >= 0:
        text = source[at:start]
        texts[-1] += text.removesuffix("\\")
        if text.endswith("\\") and not text.endswith("\\\\"):
            texts[-1] += "{{"
            at = start + 2
            continue
        if not (found := _TAG.match(source, start)):
            raise SourceError(f"`{source[start : start + 30]}` is not closed with `}}}}`")
        tags.append(_tag(found))
        texts.append("")
        at = found.end()
    texts[-1] += source[at:]
    return _without_claimed_space(texts, tags), tags


def _tag(found: re.Match[str]) -> Tag:
    body = (found["raw"] or found["body"] or "").strip()
    if found["sign"] in (">", "*") or body.startswith((">", "*")):
        raise SourceError(f"partials and decorators are not supported: `{found[0]}`")
    kind = "comment" if found["comment"] else _KINDS.get(found["sign"], "raw")
    if (kind, body) == ("inverted", "") or (kind == "value" and body.split()[:1] == ["else"]):
        kind, body = "else", body.removeprefix("else").strip()
    return Tag(kind, body, bool(found["before"]), bool(found["after"]))


def _without_claimed_space(written: list[str], tags: list[Tag]) -> list[str]:
    """`~` claims all white space on its side. A block's tag alone on a line claims the line."""
    texts = written.copy()
    for at, tag in enumerate(tags):
        if tag.kind not in ("value", "raw") and _stands_alone(written, at):
            texts[at] = texts[at].rstrip(" \t")
            texts[at + 1] = texts[at + 1].lstrip(" \t").removeprefix("\r").removeprefix("\n")
        if tag.strips_before:
            texts[at] = texts[at].rstrip(WHITESPACE)
        if tag.strips_after:
            texts[at + 1] = texts[at + 1].lstrip(WHITESPACE)
    return texts


def _stands_alone(texts: list[str], at: int) -> bool:
    _, break_before, before = texts[at].rpartition("\n")
    after, break_after, _ = texts[at + 1].partition("\n")
    return (
        bool(break_before or at == 0)
        and bool(break_after or at + 2 == len(texts))
        and not (before + after).strip(WHITESPACE)
    )

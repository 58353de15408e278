"""Renders a URL so that data fills the place that the author left for it, and no other."""

import re
from collections.abc import Callable, Sequence

from flowbot.language.errors import EvaluationError
from flowbot.language.scope import Scope
from flowbot.language.templates.placeholder import Placeholder
from flowbot.language.values import check_length, percent_encode, to_text

_THROUGH_HOST = r"(?:[^:/?#]*:)?(?://)?+[^/?#]*+[/?#]"


class Url(str):
    host_from_data: bool = False
    """Whether chat or session data had a part in the scheme, host or port."""


def url_renderer(
    texts: Sequence[str], placeholders: Sequence[Placeholder]
) -> Callable[[Scope], Url]:
    through_host = re.compile(_THROUGH_HOST).match
    slots = [
        (placeholder, _kept_in(placeholder), texts[index + 1], "x".join(texts[index + 1 :]))
        for index, placeholder in enumerate(placeholders)
    ]

    def render(scope: Scope) -> Url:
        text, host_from_data = texts[0].lstrip(), False
        encoded: list[tuple[int, int, str]] = []
        for placeholder, kept, after, ahead in slots:
            value = to_text(placeholder.read(scope))
            if through_host(text) or re.match("[^/?#]*@", ahead):
                value = percent_encode(value, kept)
                encoded.append((len(text), len(text) + len(value), placeholder.source))
            elif any(reference.provider != "env" for reference in placeholder.references):
                if _is_in_host(text, ahead):
                    _check_host_part(text, value, ahead, placeholder.source)
                    host_from_data = True
                else:
                    value = _as_path(value, kept, placeholder.source)
                    encoded.append((len(text), len(text) + len(value), placeholder.source))
            text += value + after
            check_length(len(text))
        for start, end, source in encoded:
            _check_no_climbing(text, start, end, source)
        url = Url(text.strip())
        url.host_from_data = host_from_data
        return url

    return render


def _kept_in(placeholder: Placeholder) -> str:
    """What must not be encoded a second time, where the author has already encoded."""
    codings = [name for name in placeholder.references[0].transformers if name.endswith("codeURI")]
    return "%+" if codings[-1:] == ["encodeURI"] else ""


def _is_in_host(before: str, ahead: str) -> bool:
    """False where the host is complete without this value, as in `https://example.com%path%`."""
    return not before or before.endswith(("//", ":", ".", "-", "@")) or ahead.startswith((".", "-"))


def _check_host_part(before: str, value: str, ahead: str, source: str) -> None:
    is_whole_host = (not before or before.endswith("//")) and not ahead.startswith((".", "-", ":/"))
    if not is_whole_host and not re.fullmatch(r"[\w.-]*", value):
        raise EvaluationError(f"{source} is part of a host, so only letters, digits, `.`, `-` fit")


def _as_path(value: str, kept: str, source: str) -> str:
    if value and not value.startswith("/"):
        raise EvaluationError(f"{source} would change the URL's host; put a `/` before it")
    return percent_encode(value, f"{kept}/")


def _check_no_climbing(url: str, start: int, end: int, source: str) -> None:
    if "?" in url[:start] or "#" in url[:start]:
        return
    segments = url[url.rfind("/", 0, start) + 1 : end] + re.split("[/?#]", url[end:], maxsplit=1)[0]
    if re.search(r"(?i)(?:^|/)(?:\.|%2e){1,2}(?:/|\s*$)", segments):
        raise EvaluationError(f"{source} would climb the URL's path with `.` or `..`")

"""The two ways in which a template, expression or pattern goes wrong."""

from collections.abc import Iterable


class SourceError(ValueError):
    """It is wrong as written, at `offset` characters into its source."""

    def __init__(self, message: str, offset: int = 0) -> None:
        super().__init__(message)
        self.offset = offset


class EvaluationError(Exception):
    """It met a value that it cannot use."""


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: its nearest match, else the few there are."""
    import difflib

    by_folded = {option.casefold(): option for option in known}
    if near := difflib.get_close_matches(name.casefold(), by_folded, n=1):
        return f"; did you mean `{by_folded[near[0]]}`?"
    if 0 < len(by_folded) <= 12:
        return "; use one of " + ", ".join(f"`{option}`" for option in by_folded.values())
    return ""

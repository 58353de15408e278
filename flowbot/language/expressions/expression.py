"""A compiled expression, and what checks can learn from it."""

from functools import lru_cache
from itertools import chain
from typing import Any, TypeVar

from flowbot.language.expressions.closures import Variables, build
from flowbot.language.expressions.numbers import tidy
from flowbot.language.expressions.parser import parse
from flowbot.language.expressions.tree import (
    Comparison,
    Constant,
    Quoted,
    Variable,
    levels,
    pattern_constants,
)
from flowbot.language.values import MISSING, truthy

_Part = TypeVar("_Part")


class Expression:
    __slots__ = ("_closure", "source", "tree")

    def __init__(self, source: str) -> None:
        self.source = source
        self.tree = parse(source)
        self._closure = build(self.tree)

    def __repr__(self) -> str:
        return f"Expression({self.source!r})"

    def evaluate(self, variables: Variables) -> Any:
        """The value, with a whole number as an int and a missing one as None."""
        value = self._closure(variables)
        if isinstance(value, list):
            return [tidy(item) if isinstance(item, float) else item for item in value]
        return tidy(value) if isinstance(value, float) else None if value is MISSING else value

    def holds(self, variables: Variables) -> bool:
        value = self._closure(variables)
        return value if type(value) is bool else truthy(value)

    @property
    def variables(self) -> frozenset[str]:
        """The names used without quotes, up to their first dot."""
        return frozenset(path[0] for path in self.paths)

    @property
    def paths(self) -> frozenset[tuple[str, ...]]:
        """The same names, each with what follows its dots."""
        return frozenset(variable.path for variable in self._parts(Variable))

    @property
    def quoted(self) -> frozenset[str]:
        return frozenset(quoted.name for quoted in self._parts(Quoted))

    @property
    def constants(self) -> tuple[str | int | float, ...]:
        """The texts and numbers written in it, each once, in the order of the source."""
        written = sorted(self._parts(Constant), key=lambda constant: constant.offset)
        values = (value for value, _ in written if not isinstance(value, bool | None))
        return tuple(dict.fromkeys(values))

    @property
    def patterns(self) -> tuple[str, ...]:
        """The texts written right of a `~=`."""
        written = chain.from_iterable(map(pattern_constants, self._parts(Comparison)))
        return tuple(source for source, _ in written)

    def _parts(self, kind: type[_Part]) -> list[_Part]:
        return [part for level in levels(self.tree) for part in level if isinstance(part, kind)]


@lru_cache(maxsize=1024)
def compile_expression(source: str) -> Expression:
    return Expression(source)

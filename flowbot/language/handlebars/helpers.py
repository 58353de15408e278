"""The helpers that give a value: `{{name ...}}`, or `(name ...)` as another's argument."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, Final, NamedTuple, TypeVar

from flowbot.language.errors import EvaluationError, SourceError
from flowbot.language.handlebars.calls import Argument, Call, Constant
from flowbot.language.handlebars.frames import Escaping, Evaluate, Frame
from flowbot.language.lodash import get_key
from flowbot.language.providers import Reference, compile_provider
from flowbot.language.values import MISSING, coerce_text, to_text, truthy

T = TypeVar("T")


class Site(NamedTuple):
    """One use of a helper, as it is being compiled."""

    call: Call
    compile: Callable[[Argument], Evaluate]
    references: list[Reference]


def _lookup(site: Site) -> Evaluate:
    if len(site.call.arguments) != 2:
        raise SourceError("`lookup` takes two arguments: an object or a list, and a key")
    subject, key = map(site.compile, site.call.arguments)
    return lambda frame: (
        get_key(value, coerce_text(key(frame))) if truthy(value := subject(frame)) else value
    )


def _log(site: Site) -> Evaluate:
    arguments = list(map(site.compile, site.call.arguments))

    def log(frame: Frame) -> None:
        # An email's HTML is a second pass over a template that has already logged.
        if frame.rendering.escaping is not Escaping.ALL:
            frame.rendering.scope.log(" ".join(to_text(read(frame)) for read in arguments))

    return log


def _provide(site: Site) -> Evaluate:
    """Its arguments are constants, so that data can never choose what gets read."""
    words = [argument.value for argument in site.call.arguments if isinstance(argument, Constant)]
    if len(words) < max(2, len(site.call.arguments)):
        raise SourceError("`provide` takes quoted words, like `{{provide 'chat' 'title'}}`")
    read, reference = compile_provider(to_text(words[0]), to_text(words[1]), words[2:])
    site.references.append(reference)
    return lambda frame: read(frame.rendering.scope)


def _date(site: Site) -> Evaluate:
    from flowbot.language import dates

    names = ("value", "format", "zone")
    given = dict(zip(names, site.call.arguments, strict=False)) | site.call.options
    if len(site.call.arguments) > 3 or "value" not in given or given.keys() - names:
        raise SourceError("`date` is written like `{{date timestamp 'HH:mm' 'Europe/Paris'}}`")
    value = site.compile(given["value"])
    writer = _setting(site, given.get("format", Constant("d.L.y, HH:mm:ss")), dates.compile_format)
    zone = _setting(site, given["zone"], dates.find_zone) if "zone" in given else None

    def date(frame: Frame) -> Any:
        moment = value(frame)
        if moment is None or moment is MISSING:
            return moment
        scope = frame.rendering.scope
        where = zone(frame) if zone else scope.zone
        return writer(frame)(dates.to_datetime(moment, where, scope.now), "en")

    return date


def _setting(site: Site, argument: Argument, prepare: Callable[[str], T]) -> Callable[[Frame], T]:
    """A constant is prepared at load. One from data is prepared as it comes, and may fail then."""
    if isinstance(argument, Constant):
        prepared = prepare(to_text(argument.value))
        return lambda _: prepared
    read, cached = site.compile(argument), lru_cache(maxsize=64)(prepare)

    def from_data(frame: Frame) -> T:
        try:
            return cached(to_text(read(frame)))
        except SourceError as error:
            raise EvaluationError(str(error)) from None

    return from_data


HELPERS: Final = {"lookup": _lookup, "log": _log, "provide": _provide, "date": _date}

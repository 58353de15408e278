"""`Data`, without asyncio."""

import functools
from collections.abc import Callable, Coroutine
from typing import Any, Concatenate, ParamSpec, TypeVar

from flowbot.runtime.data.operations import Data

P = ParamSpec("P")
T = TypeVar("T")


def _blocking(
    method: Callable[Concatenate[Data, P], Coroutine[Any, Any, T]],
) -> Callable[Concatenate["BlockingData", P], T]:
    @functools.wraps(method)
    def call(data: "BlockingData", /, *args: P.args, **kwargs: P.kwargs) -> T:
        result: T = data._wait_for(method(data._data, *args, **kwargs))
        return result

    return call


class BlockingData:
    def __init__(self, data: Data, wait_for: Callable[[Coroutine[Any, Any, Any]], Any]) -> None:
        self._data = data
        self._wait_for = wait_for

    get = _blocking(Data.get)
    set = _blocking(Data.set)
    list = _blocking(Data.list)
    delete = _blocking(Data.delete)
    clear = _blocking(Data.clear)
    count = _blocking(Data.count)
    collections = _blocking(Data.collections)
    export_file = _blocking(Data.export_file)
    import_file = _blocking(Data.import_file)

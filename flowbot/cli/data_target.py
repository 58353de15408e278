"""From the options of a `data` command to the records that it works on."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from flowbot.cli import options

if TYPE_CHECKING:
    from flowbot.runtime.data import Data

T = TypeVar("T")

_flow_option = click.option(
    "--flow",
    type=options.existing_file,
    metavar="FLOW",
    help="Read and write under this flow's `collections`.",
)
_json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def data_options(command: options.F) -> options.F:
    """`as_json`, and the fields of `DataTarget`."""
    shared = (options.store_option, options.namespace_option, options.plugin_option)
    for option in reversed((_flow_option, _json_option, *shared)):
        command = option(command)
    return command


@dataclass(frozen=True)
class DataTarget:
    flow: str | None
    store: str
    namespace: str
    plugins: tuple[str, ...]

    def read(self, work: Callable[["Data"], Awaitable[T]]) -> T:
        """Like `write`, but it leaves no default store behind where there was none."""
        path = Path(options.DEFAULT_STORE.removeprefix("sqlite:///"))
        is_missing = self.store == options.DEFAULT_STORE and not path.exists()
        return (replace(self, store="memory://") if is_missing else self).write(work)

    def write(self, work: Callable[["Data"], Awaitable[T]]) -> T:
        import asyncio

        from flowbot.runtime.clock import millis_of
        from flowbot.runtime.data import Data
        from flowbot.store.urls import open_backend

        declared = None
        if self.flow:
            from flowbot.flow.loading import load_flow
            from flowbot.nodes.catalog import Catalog

            declared = load_flow(self.flow, Catalog(self.plugins)).collections

        async def run() -> T:
            backend = await open_backend(self.store, self.namespace)
            try:
                return await work(Data(backend.records, declared, millis_of(None)))
            finally:
                await backend.close()

        return asyncio.run(run())

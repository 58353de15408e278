"""An operator's view of a store, at a fixed time."""

import io

from flowbot.runtime.data import Data

NOW = 1_767_607_200_000


def data_of(backend, *declared, now=NOW):
    return Data(backend.records, {each.name: each for each in declared} or None, lambda: now)


async def load(data, saved, collection="c", **options):
    content = saved if isinstance(saved, bytes) else saved.encode()
    return await data.import_file(io.BytesIO(content), collection, **options)


async def dump(data, collection=None, **options):
    await data.export_file(stream := io.BytesIO(), collection, **options)
    return stream.getvalue()


async def stored(data, collection="c"):
    return {item["key"]: item["data"] for item in (await data.list(collection))["items"]}

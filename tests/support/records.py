"""Shorthand for tests of the record store."""

import base64
import gzip

from flowbot.core.records import Collection, Query
from flowbot.store.records import Records

NOW = 1_767_607_200_000
MINUTE = 60_000
HOUR = 60 * MINUTE
DAY = 24 * HOUR


def declaring(backend, name="notes", **settings):
    return Records(backend.records, {name: Collection(name, **settings)})


async def keys_listed(records, now=NOW, collection="notes", **query):
    page = await records.list(collection, Query(**query), now)
    return [record.key for record in page.items]


async def exported(records, now=NOW, collection="notes"):
    return [record async for record in records.export(collection, now)]


def compressed(text):
    return base64.b64encode(gzip.compress(text.encode())).decode()

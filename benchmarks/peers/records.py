"""The records that the peers keep by hand."""

import json
import time

DAY = 86400


class MemoryRecords:
    def __init__(self):
        self.items = {}

    async def get(self, key):
        value, expires = self.items.get(key, (None, 0))
        return value if expires > time.time() else None

    async def set(self, key, value, ttl):
        self.items[key] = (value, time.time() + ttl)


class RedisRecords:
    def __init__(self, client):
        self.client = client

    async def get(self, key):
        raw = await self.client.get(key)
        return raw and json.loads(raw)

    async def set(self, key, value, ttl):
        await self.client.set(key, json.dumps(value), ex=ttl)

"""Which rules an operator's write is held to."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from flowbot.core.records import MAX_BYTES, Collection
from flowbot.store.records import Records
from flowbot.store.records.backend import RecordBackend


class Declarations:
    """A flow's, or with no flow the widest that any flow could have."""

    def __init__(self, backend: RecordBackend, declared: Mapping[str, Collection] | None) -> None:
        self._backend = backend
        self._widest = lru_cache(maxsize=64)(self._declare)
        self.of_flow = declared is not None
        self.records = Records(backend, declared or {})

    def records_for(self, collection: str, data: Any = None) -> Records:
        return self.records if self.of_flow else self._widest(collection, type(data) is list)

    def _declare(self, name: str, is_list: bool) -> Records:
        widest = Collection(name, max_bytes=MAX_BYTES, shape="list" if is_list else "one")
        return Records(self._backend, {name: widest})

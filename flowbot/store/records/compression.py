"""Fields that arrive as base64 of gzip."""

import binascii
import io
import zlib
from typing import Any

import msgspec

from flowbot.core.fields import MisfitError
from flowbot.core.records import FieldType

_GZIP_IN_BASE64 = "H4sI"


class Inflater:
    """Inflates the fields of one record, which share its limit."""

    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._room = max_bytes

    def inflate(self, value: Any, kind: FieldType, name: str) -> Any:
        """What is not base64 of gzip comes back as it is."""
        if not (isinstance(value, str) and value.startswith(_GZIP_IN_BASE64)):
            return value
        import gzip

        try:
            with gzip.open(io.BytesIO(binascii.a2b_base64(value))) as file:
                plain = file.read(self._room + 1)
        except (EOFError, OSError, ValueError, zlib.error):
            return value
        self._room -= len(plain)
        if self._room < 0:
            raise MisfitError(
                f"`{name}` inflates past the collection's limit of {self._max_bytes:,} bytes; "
                "to allow more, raise its `maxBytes`"
            )
        try:
            return plain.decode() if kind in ("string", "datetime") else msgspec.json.decode(plain)
        except (RecursionError, ValueError):
            raise MisfitError(f"`{name}` does not inflate to a {kind} in UTF-8") from None

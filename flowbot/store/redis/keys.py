"""Names in Redis."""

import re
from urllib.parse import quote

FORMAT_KEY = "flowbot:format"

_is_plain = re.compile(r"[A-Za-z0-9_.-]*").fullmatch


def escape(name: str) -> str:
    """A name that can neither end a key's segment, nor open a hash tag, nor act as a glob."""
    return name if _is_plain(name) else quote(name, safe="")


def namespace_prefix(namespace: str) -> str:
    """What every key of a namespace starts with."""
    return f"flowbot:{escape(namespace)}:"


def vacant_key(key: str) -> str:
    """A key that holds nothing, in the same Cluster slot. A real one has `:` after its tag."""
    tagged, brace, _ = key.partition("}")
    return f"{tagged}}}vacant" if brace else f"{key}{{{key}}}vacant"

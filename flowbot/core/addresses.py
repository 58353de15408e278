"""Email addresses as people write them, reduced to what is safe in a header and an envelope."""

import re
from contextlib import suppress

from flowbot.core.errors import NodeError

MAX_ADDRESSES = 100
"""In one list: the most that every mail server must take."""
MAX_ADDRESS_LENGTH = 254

_ENTRY = re.compile(r'(?:"[^"]*"|[^,;])+')
_NAMED = re.compile(r'(?:"[^"]*"\s*|[^<>@:]*)<([^<>]*)>')
# No `?`, with which an address could pass for an encoded word.
_BARE = re.compile(r"([A-Za-z0-9.!#$%&'*+/=^_`{|}~-]+)@([\w.-]+)")


def read_addresses(text: str, what: str) -> list[str]:
    """Commas or semicolons part them. Of `Name <address>`, only the address is kept."""
    entries = [entry.strip() for entry in _ENTRY.findall(text) if entry.strip()]
    if len(entries) > MAX_ADDRESSES:
        raise NodeError(f"{what} holds over the limit of {MAX_ADDRESSES} addresses")
    return [_bare(entry, f"entry {n} of {what}") for n, entry in enumerate(entries, 1)]


def _bare(entry: str, what: str) -> str:
    address = named[1].strip() if (named := _NAMED.fullmatch(entry)) else entry
    if len(address) > MAX_ADDRESS_LENGTH:
        raise NodeError(f"{what} is no email address: it has over {MAX_ADDRESS_LENGTH} characters")
    if parts := _BARE.fullmatch(address):
        with suppress(UnicodeError):
            return f"{parts[1]}@{parts[2].encode('idna').decode()}"
    raise NodeError(f"{what} is no email address")

"""The Lua scripts in `lua/`.

Every script is safe to send twice. It gets one key, a prefix with a hash tag, and derives from it
all the keys that it touches, so they share a Cluster slot.
"""

import hashlib
from pathlib import Path

_FOLDER = Path(__file__).with_name("lua")


class Script:
    def __init__(self, *names: str, writes: bool = True) -> None:
        """The named files, one after the other: shared functions first."""
        self.source = b"\n".join((_FOLDER / f"{name}.lua").read_bytes() for name in names)
        self.sha = hashlib.sha1(self.source, usedforsecurity=False).hexdigest().encode()
        self.writes = writes

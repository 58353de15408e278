"""The files of a new project."""

import os
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

import msgspec

from flowbot.authoring.schema import conversation_schema, flow_schema
from flowbot.core.errors import InputError

FLOW = "bot.yaml"
CONVERSATIONS = "bot.chat.yaml"
WORKFLOW = ".github/workflows/flowbot.yml"


def write_starter(folder: Path) -> Iterator[tuple[Path, bool]]:
    """Gives each file, and whether it was written: one that is there already is kept."""
    # These two only work as a pair.
    for name in (FLOW, CONVERSATIONS):
        if os.path.lexists(folder / name):
            raise InputError(f"`{folder / name}` exists already; name another folder")
    for name, content in _contents().items():
        path = folder / name
        if os.path.lexists(path):
            yield path, False
            continue
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as stream:
                stream.write(content)
        except OSError as error:
            raise InputError(f"cannot write `{path}`: {error.strerror}") from None
        yield path, True


def _contents() -> dict[str, bytes]:
    here = files(__name__)
    return {
        FLOW: (here / FLOW).read_bytes(),
        CONVERSATIONS: (here / CONVERSATIONS).read_bytes(),
        "flow.schema.json": _json(flow_schema()),
        "conversation.schema.json": _json(conversation_schema()),
        WORKFLOW: (here / "workflow.yml").read_bytes(),
        ".gitignore": b"# The chats and records of `flowbot run`.\n.flowbot/\n",
    }


def _json(schema: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(schema)) + b"\n"

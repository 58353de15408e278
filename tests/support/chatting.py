"""Small flows, and `flowbot run` on them: in this process, in its own, or on a terminal."""

import json
import os
import select
import subprocess
import sys
import time
from pathlib import Path

from tests.support.operator import flowbot

COMMAND = [sys.executable, "-m", "flowbot"]
PATIENCE_SECONDS = 30


def say(text, then="resolved", **keys):
    return {"type": "notify", "messages": [text], "on_complete": then, **keys}


def ask(text, then="resolved"):
    return {"type": "prompt", "prompt_type": "text", "messages": [text], "on_complete": then}


def menu(text, **targets):
    choices = [{"title": title, "on_select": target} for title, target in targets.items()]
    return {"type": "prompt", "prompt_type": "choice", "messages": [text], "choices": choices}


def call(name, then="resolved", **params):
    func_type, func_id = name.split("/")
    node = {"type": "func", "func_type": func_type, "func_id": func_id, "params": params}
    return node | {"on_complete": then}


def write_flow(settings=None, **nodes):
    flow = {"timezone": "UTC", **(settings or {}), "nodes": nodes}
    text = json.dumps({key: value for key, value in flow.items() if value}, indent=1)
    Path("flow.yaml").write_text(text, "utf-8")


def run(typed, *options, status=0):
    return flowbot("run", "flow.yaml", *options, typed=typed, status=status)


def spawn(*options, **streams):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([*COMMAND, "run", "flow.yaml", *options], **pipes | streams)


class Terminal:
    def __init__(self, *arguments):
        self._side, other = os.openpty()
        self._process = subprocess.Popen(
            [*COMMAND, *arguments],
            stdin=other,
            stdout=other,
            stderr=other,
            env=os.environ | {"TERM": "xterm"},
        )
        os.close(other)
        self.shown, self._seen = b"", 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()
        os.close(self._side)

    def expect(self, text):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while (at := self.shown.find(text.encode(), self._seen)) < 0:
            assert time.monotonic() < deadline, self.shown
            if select.select([self._side], [], [], 0.1)[0]:
                self.shown += os.read(self._side, 65536)
        self._seen = at + len(text.encode())

    def type(self, keys, after="you>"):
        self.expect(after)
        os.write(self._side, keys.encode())

    def status(self):
        return self._process.wait(PATIENCE_SECONDS)

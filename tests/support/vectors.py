"""Cases whose results were computed by the JavaScript libraries that the dialect is built on."""

import json
from pathlib import Path


def read_vectors(name):
    with (Path(__file__).parents[1] / "vectors" / f"{name}.jsonl").open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]

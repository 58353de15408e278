"""Import and export through the command line: records a second, and peak memory.

    python benchmarks/transfer.py [--records 100000] [--redis redis://localhost:6379/0]

Start-up is included. On Redis it works in a namespace of its own, which it empties again.
"""

import argparse
import filecmp
import os
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

NAMESPACE = f"benchmark-{uuid.uuid4().hex[:8]}"


def flowbot(store, *arguments):
    """Seconds by the clock and of CPU, and peak memory in MB."""
    command = [sys.executable, "-m", "flowbot", "data", *map(str, arguments)]
    began = time.perf_counter()
    child = subprocess.Popen(
        [*command, "--store", store, "--namespace", NAMESPACE], stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise SystemExit(f"failed: {' '.join(command)}")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return time.perf_counter() - began, usage.ru_utime + usage.ru_stime, megabytes


def write_sheet(path, count):
    with path.open("w") as sheet:
        sheet.write("key,name,phone,amount,status\n")
        for n in range(count):
            sheet.write(f"order-{n},Customer {n},052{n:07},{n % 997}.5,open\n")


def measure(count, other_store, folder):
    def row(what, store, *arguments):
        seconds, cpu, megabytes = flowbot(store, *arguments)
        rates = f"{count / seconds:,.0f} | {count / cpu:,.0f}"
        print(f"| {store.partition(':')[0]} | {what} | {rates} | {megabytes:.0f} |", flush=True)

    sheet, first, second = folder / "in.csv", folder / "first.jsonl", folder / "second.jsonl"
    sqlite = f"sqlite:///{folder / 'first.db'}"
    write_sheet(sheet, count)
    print("| Store | Work | Records a second | Per CPU second | Peak MB |\n|---|---|--:|--:|--:|")
    row("import CSV", sqlite, "import", "orders", sheet)
    row("export CSV", sqlite, "export", "-o", folder / "out.csv")
    row("export JSON lines", sqlite, "export", "-o", first)
    try:
        row("import JSON lines", other_store, "import", first)
        row("export JSON lines", other_store, "export", "-o", second)
        row("import CSV", other_store, "import", "sheet", sheet)
    finally:
        for collection in ("orders", "sheet"):
            flowbot(other_store, "delete", collection, "--yes")
    if not filecmp.cmp(first, second, shallow=False):
        raise SystemExit("the two exports differ")
    print("\nThe two exports are the same, byte for byte.")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--records", type=int, default=100_000)
    parser.add_argument("--redis", metavar="URL", help="default: a second SQLite store")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        measure(options.records, options.redis or f"sqlite:///{folder / 'second.db'}", folder)


if __name__ == "__main__":
    main()

"""Prints the ratios, and exits with 1 if a target is missed."""

import argparse
import os
import platform
import sqlite3
import sys
import tempfile
from pathlib import Path

from benchmarks import ingesting, traversing, writing

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("--records", type=int, default=1_000_000, help="how many to ingest")
records = parser.parse_args().records

print(
    f"{os.cpu_count()} cores ({platform.machine()}), Python {platform.python_version()}, "
    f"SQLite {sqlite3.sqlite_version}\n"
)
print("| Work | Curator | Floor | Ratio | Target |\n|---|---|---|---|---|")
missed = False
with tempfile.TemporaryDirectory() as name:
    for measure in (writing.measure, ingesting.measure, traversing.measure):
        for result in measure(Path(name), records):
            print(result.row(), flush=True)
            missed |= result.is_missed
sys.exit(missed)

"""Prints the ratios, and exits with 1 if a target is missed."""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks import (
    accumulo,
    accuracy,
    answers,
    archive,
    backends,
    explorer,
    growth,
    ingest,
    integrations,
    java,
    logger,
    openlineage,
    otlp,
    page,
    patterns,
    peer_stores,
    plain_lines,
    scale,
    search,
    serve,
    soak,
    start_up,
    system_map,
    traversals,
    watched_job,
)
from benchmarks.workload import STEP_RECORDS

# These read the log and the store that `ingest` makes.
AFTER_INGEST = {"traverse": traversals, "scale": scale, "serve": serve, **backends.PARTS}
# The explorer's targets are times, so it runs before Accumulo's cluster can load the machine.
AFTER_INGEST |= {"explore": explorer, "accumulo": accumulo}
PARTS = {
    "write": logger,
    "integrate": integrations,
    "java": java,
    "watch": watched_job,
    "start": start_up,
    "peers": peer_stores,
    "lines": plain_lines,
    "patterns": patterns,
    "archive": archive,
    "ingest": ingest,
    **AFTER_INGEST,
    "map": system_map,
    "search": search,
    "growth": growth,
    "openlineage": openlineage,
    "answer": answers,
    "otlp": otlp,
    "accuracy": accuracy,
    "soak": soak,
}

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("--records", type=int, default=1_000_000, help="how many to ingest")
parser.add_argument("--write", action="store_true", help="put the figures in docs/benchmarks.md")
parser.add_argument("parts", nargs="*", help=f"which to run, of {', '.join(PARTS)}")
arguments = parser.parse_args()
if unknown := set(arguments.parts) - PARTS.keys():
    parser.error(f"no such part: {', '.join(unknown)}")
chosen = set(arguments.parts or PARTS)
if chosen & AFTER_INGEST.keys():
    chosen.add("ingest")

print(page.header())
missed, records = False, -(-arguments.records // STEP_RECORDS) * STEP_RECORDS
with tempfile.TemporaryDirectory() as name:
    for part in (part for part in PARTS if part in chosen):
        results = []
        if part == "accuracy":
            print(page.SCORES)
        for result in PARTS[part].measure(Path(name), records):
            print(result.row(), flush=True)
            results.append(result)
            missed |= result.is_missed
        if arguments.write and results:
            page.write(part, results)
sys.exit(missed)

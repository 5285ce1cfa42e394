"""The archive's size, and how few segments a query opens."""

import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

from benchmarks.results import Result
from benchmarks.workload import STEP_RECORDS, write_mix
from curator.analysis.lineage.logs import Scope, logs_of
from curator.analysis.names import Asked
from curator.store import LogFilter, connect
from curator.store.archive import files

_CURATOR = [sys.executable, "-m", "curator"]


def measure(folder: Path, records: int) -> Iterator[Result]:
    log, store = folder / "mix.log", folder / "mix.db"
    output = write_mix(log, records // STEP_RECORDS // 2)
    _seconds(*_CURATOR, "ingest", log, "--db", store)
    live, _, live_seconds = _lineage(store, output)
    if not live:
        raise RuntimeError("the workload has linked no line to the output's lineage")
    took = _seconds(*_CURATOR, "archive", "--before=now", "--to", folder / "old", "--db", store)
    text, sizes = log.stat().st_size, [path.stat().st_size for path in (folder / "old").iterdir()]
    yield Result("The text, against its archive", "MB", text / 1e6, sum(sizes) / 1e6, at_least=6)
    yield Result("Archiving that text", "MB/s", text / 1e6 / took)
    archived, opened, seconds = _lineage(store, output)
    if archived != live:
        raise RuntimeError("the archive gives other events than the live rows did")
    holding = len({event.segment for event in archived})
    work = (
        f"Segments that `logs ID --upstream` opens, against those with its events, of {len(sizes)}"
    )
    yield Result(work, "", opened, holding, at_most=1)
    yield Result("That query, against the live rows", "ms", seconds * 1000, live_seconds * 1000)


def _lineage(store: Path, id: str) -> tuple[list, int, float]:
    """Return a lineage's events, the number of segments opened, and the seconds taken."""
    with connect(store) as database, patch.object(files, "read", wraps=files.read) as read:
        files.check_driver(str(store.parent))
        started = time.perf_counter()
        where = logs_of(database.graph, Asked([id]), LogFilter(), Scope(upstream=True)).where
        events = list(database.logs.events(where))
        seconds = time.perf_counter() - started
    return events, len({call.args[0] for call in read.call_args_list}), seconds


def _seconds(*command: object) -> float:
    started = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started

"""One OpenLineage event on busy datasets, and the memory of `export`, as a store grows."""

import asyncio
import json
import shutil
import statistics
import subprocess
import sys
import time
import urllib.request
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.ingest import BATCH_STEPS, run_measured
from benchmarks.results import Result
from benchmarks.server import Server, serving
from benchmarks.workload import STEP_RECORDS, file_attributes, step
from curator.model.times import SECOND, from_iso, to_iso
from curator.store import connect
from tests.databases import SERVERS, is_installed

Event = dict[str, Any]

_TURNS, _RESTARTS, _MOST_GROWTH = 31, 5, 1.5
_START = from_iso("2026-01-01T00:00:00Z") or 0
_MINUTE = 60 * SECOND


def _dataset(name: str, **facets: object) -> dict[str, object]:
    return {"namespace": "postgres://db:5432", "name": name, "facets": facets}


_REPLACED = _dataset("totals", lifecycleStateChange={"lifecycleStateChange": "OVERWRITE"})
_APPENDED, _SETTINGS, _ORDERS = map(_dataset, ("audit", "settings", "orders"))
# The orders are also written under another name, and a stream reads each of their versions.
_ALIAS = _dataset("order_files", symlinks={"identifiers": [_ORDERS]})


def measure(folder: Path, records: int) -> Iterator[Result]:
    (folder := folder / "openlineage").mkdir()
    sizes = max(records // 1000, 100), max(records // 10, 100)
    with ExitStack() as stack:
        stores = {"SQLite": [str(folder / f"{name}.db") for name in ("few", "many")]}
        if is_installed("postgresql"):
            server = stack.enter_context(SERVERS["postgresql"]())
            stores["PostgreSQL"] = [server.new_url() for _ in sizes]
        for at, runs in enumerate(sizes):
            _import_history(folder / "events.jsonl", runs, [urls[at] for urls in stores.values()])
        for name, urls in stores.items():
            work = f"{name}: an event after {sizes[1]:,} runs, against {sizes[0]:,}"
            for kind, (few, many) in _time_events(urls, sizes).items():
                yield Result(f"{work}: {kind}", "ms", many, few, at_most=_MOST_GROWTH)
                work = "The same"
    yield from _export_memory(folder, records)
    shutil.rmtree(folder)


def _event(
    run: str, minute: float, reads: Sequence[object] = (), writes: Sequence[object] = ()
) -> Event:
    is_stream = run == "stream"
    kind = {"processingType": "STREAMING" if is_stream else "BATCH"}
    return {
        "eventType": "RUNNING" if is_stream else "COMPLETE",
        "eventTime": to_iso(_START + int(minute * _MINUTE)),
        "run": {"runId": run},
        "job": {"namespace": "etl", "name": run.partition("-")[0], "facets": {"jobType": kind}},
        "inputs": reads,
        "outputs": writes,
    }


def _import_history(path: Path, runs: int, urls: list[str]) -> None:
    """Store a run for each minute, which reads the one version of a table and writes three."""
    with path.open("w") as file:
        print(json.dumps(_event("setup", -2, writes=[_SETTINGS, _ALIAS])), file=file)
        print(json.dumps(_event("stream", -1, [_ORDERS])), file=file)
        for minute in range(runs):
            writes = _REPLACED, _APPENDED, (_ALIAS if minute % 2 else _ORDERS)
            print(json.dumps(_event(f"load-{minute}", minute, [_SETTINGS], writes)), file=file)
    commands = [[sys.executable, "-m", "curator", "import", path, "--db", url] for url in urls]
    with ThreadPoolExecutor() as pool:
        list(pool.map(partial(subprocess.run, check=True, capture_output=True), commands))


def _events(runs: int, turn: int) -> dict[str, Event]:
    """Return one event of each kind, for a store whose history has so many runs."""
    minute = runs + turn
    return {
        "a write that replaces": _event(f"replace-{turn}", minute, writes=[_REPLACED]),
        "a write that appends": _event(f"append-{turn}", minute, writes=[_APPENDED]),
        "a read": _event(f"read-{turn}", minute, [_SETTINGS, _APPENDED]),
        "a write to an alias, which a stream reads": _event(f"copy-{turn}", minute, (), [_ALIAS]),
        "the stream's heartbeat": _event("stream", minute, [_ORDERS]),
        "a late read and write": _event(
            f"late-{turn}", runs // 2 + turn + 0.5, [_REPLACED], [_APPENDED]
        ),
    }


def _time_events(urls: list[str], sizes: Sequence[int]) -> dict[str, list[float]]:
    """Return the median milliseconds of each kind of event, on each of the stores."""
    times = defaultdict[str, list[list[float]]](lambda: [[] for _ in urls])
    with ExitStack() as stack:
        servers = [stack.enter_context(serving(url)) for url in urls]
        for turn in range(_TURNS):
            for at, server in enumerate(servers):
                for kind, event in _events(sizes[at], turn).items():
                    times[kind][at].append(_post(server, event))
    for turn in range(_RESTARTS):
        for at, url in enumerate(urls):
            first = _event(f"first-{turn}", sizes[at] + _TURNS + turn, [_SETTINGS], [_ALIAS])
            with serving(url) as server:
                times["the first event after a restart"][at].append(_post(server, first))
    return {kind: list(map(statistics.median, own)) for kind, own in times.items()}


def _post(server: Server, event: Event) -> float:
    started = time.perf_counter()
    status, body = asyncio.run(server.request("POST /api/v1/lineage", json.dumps(event).encode()))
    if status >= 300:
        raise RuntimeError(f"the event was refused: {body!r}")
    return (time.perf_counter() - started) * 1000


def _export_memory(folder: Path, records: int) -> Iterator[Result]:
    peaks = []
    for size in (records // 10, records):
        with connect(store := folder / f"{size}.db") as database:
            for first in range(0, steps := size // STEP_RECORDS, BATCH_STEPS):
                files = map(file_attributes, range(first, min(first + BATCH_STEPS, steps)))
                database.graph.add(record for each in files for record in step(each, each))
        # Nothing is timed here, so the three exports run at once.
        with ThreadPoolExecutor() as pool, serving(store) as one, serving(store) as other:
            ways = pool.submit(_export, store), pool.submit(_export, _address(one))
            route = _download(other)
            peaks.append([*(way.result() for way in ways), route])
    work = f"Peak memory of `export` with {records:,} records, against {records // 10:,}"
    names = work, "The same, of the command with a remote `--db`", "The same, of the HTTP route"
    for name, few, many in zip(names, *peaks, strict=True):
        yield Result(name, "MB", many, few, at_most=_MOST_GROWTH)


def _export(db: object) -> float:
    return run_measured("export", "--db", db, is_quiet=True)[1]


def _address(server: Server) -> str:
    return f"http://127.0.0.1:{server.http_port}"


def _download(server: Server) -> float:
    """Read the export's route, and return the peak MB of the process that answered."""
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(f"{_address(server)}/api/v1/export") as response:
        while response.read(1 << 20):
            pass
    status = Path(f"/proc/{server.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6

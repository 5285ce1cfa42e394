"""`curator ingest` of ordinary lines."""

import random
import sqlite3
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

from benchmarks.ingest import PRAGMAS, commit, insert_into_sqlite
from benchmarks.results import ROUNDS, Result
from benchmarks.workload import file_logger, ordinary_lines
from curator.ingest.pipeline import BATCH_LINES

_WITHOUT_TEMPLATES = """
import curator.cli.app, curator.store.sql.logs.event_rows as rows
assert rows.template_hashes
rows.template_hashes = lambda messages: [0] * len(messages)
curator.cli.app.main()
"""
_BARE_SCHEMA = """
CREATE TABLE line (id INTEGER PRIMARY KEY, time INT, level INT, service INT, message TEXT);
CREATE INDEX line_time ON line (time);
"""


def measure(folder: Path, lines: int) -> Iterator[Result]:
    log, store = file_logger(folder / "shop.log"), folder / "plain.db"
    log.setLevel("DEBUG")
    for level, text in islice(ordinary_lines(random.Random(2)), lines):
        log.log(level, text)

    def ingest(*python: str) -> float:
        store.unlink(missing_ok=True)
        command = [sys.executable, *python, "ingest", folder / "shop.log", "--db", store]
        started = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - started

    rounds = [
        (
            ingest("-c", _WITHOUT_TEMPLATES),
            ingest("-m", "curator"),
            insert_into_sqlite(folder, ({"curator_events": rows} for rows in _rows(store, "*"))),
            _insert_bare(folder / "lines.db", store),
        )
        for _ in range(ROUNDS)
    ]
    without, ours, same, bare = (
        lines / statistics.median(each) for each in zip(*rounds, strict=True)
    )
    work = f"Ingest {lines:,} plain lines, against bare inserts of the same rows"
    yield Result(work, "lines/s", ours, same, at_least=0.175, aim=0.25)
    yield Result("The same, against a table of five columns", "lines/s", ours, bare)
    yield Result("The same, against no templates", "lines/s", ours, without, at_least=0.8)


def _rows(store: Path, columns: str) -> Iterator[list]:
    with closing(sqlite3.connect(store)) as database:
        rows = database.execute(f"SELECT {columns} FROM curator_events ORDER BY id")
        while some := rows.fetchmany(BATCH_LINES):
            yield some


def _insert_bare(path: Path, store: Path) -> float:
    path.unlink(missing_ok=True)
    with closing(sqlite3.connect(path)) as database:
        database.executescript(PRAGMAS + _BARE_SCHEMA)
        batches = _rows(store, "id, time, level, service, message")
        return sum(commit(database, {"line": rows}) for rows in batches)

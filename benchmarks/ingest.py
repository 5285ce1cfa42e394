"""`curator ingest`, as a whole command, against bare inserts of rows that are already made."""

import json
import os
import sqlite3
import statistics
import subprocess
import sys
import time
from collections.abc import Container, Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from benchmarks.results import ROUNDS, Result
from benchmarks.workload import CHAIN_STEPS, STEP_RECORDS, file_attributes, file_logger, step
from curator import Edge, ProvenanceLogger
from curator.model.prov.edges import Record
from curator.store import connect

# The rows of each table.
Rows = dict[str, list[Any]]

STORE = "curator.db"
# Roughly the number of steps in one of Curator's commits.
BATCH_STEPS = 2400
# The same settings as Curator uses.
PRAGMAS = """
PRAGMA page_size=8192; PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL;
PRAGMA cache_size=-65536;
"""
_BARE_SCHEMA = """
CREATE TABLE vertex (key INTEGER PRIMARY KEY, id TEXT UNIQUE, attributes TEXT);
CREATE TABLE edge (source INT, target INT, relation TEXT, PRIMARY KEY (source, target, relation))
    WITHOUT ROWID;
CREATE INDEX edge_target ON edge (target);
CREATE TABLE attribute (name TEXT, value TEXT, vertex INT, PRIMARY KEY (name, value, vertex))
    WITHOUT ROWID;
"""
# A table with one of these columns was written in its order, the first that it has.
_WRITE_ORDER = "vertex", "source", "event", "key", "id"
# A small parent runs the command, since a child's peak memory starts from its parent's.
_MEASURE_CHILD = """
import resource, subprocess, sys
output = subprocess.DEVNULL if sys.argv[1] == "quiet" else None
subprocess.run(sys.argv[2:], check=True, stdout=output)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def measure(folder: Path, records: int) -> Iterator[Result]:
    log = folder / "service.log"
    bare_seconds = _write_log_and_insert_bare(log, folder / "bare.db", records // STEP_RECORDS)
    rounds = [
        (*_ingest(log, records), insert_into_sqlite(folder, same_rows(folder, records)))
        for _ in range(ROUNDS)
    ]
    seconds, megabytes, same_rows_seconds = map(statistics.median, zip(*rounds, strict=True))
    rate, work = records / seconds, f"Ingest {records:,} records, against"
    yield Result(
        f"{work} the same rows", "records/s", rate, records / same_rows_seconds, at_least=0.5
    )
    yield Result(f"{work} the graph's rows alone", "records/s", rate, records / bare_seconds)
    yield Result("Peak memory of that ingest", "MB", megabytes, at_most=300)
    yield Result(
        "Disk, with the kept lines",
        "bytes a record",
        os.path.getsize(folder / STORE) / records,
        at_most=220,
    )


def _ingest(log: Path, records: int) -> tuple[float, float]:
    log.with_name(STORE).unlink(missing_ok=True)
    return ingest(log, records, "--db", log.with_name(STORE))


def ingest(log: Path, records: int, *options: object) -> tuple[float, float]:
    """Run `curator ingest`, and return the seconds and the peak memory in MB."""
    seconds, megabytes, counts = run_measured("ingest", log, "--json", *options)
    if json.loads(counts)["records"] != records:
        raise RuntimeError(f"expected {records} records, but ingest said {counts}")
    return seconds, megabytes


def run_measured(*words: object, is_quiet: bool = False) -> tuple[float, float, str]:
    """Run Curator, and return the seconds, the peak memory in MB and, unless quiet, the output."""
    parent = [sys.executable, "-c", _MEASURE_CHILD, "quiet" if is_quiet else "shown"]
    started = time.perf_counter()
    output = subprocess.check_output([*parent, sys.executable, "-m", "curator", *words], text=True)
    seconds = time.perf_counter() - started
    printed, _, peak = output.rstrip().rpartition("\n")
    return seconds, int(peak) * (1 if sys.platform == "darwin" else 1024) / 1e6, printed


def same_rows(folder: Path, records: int, but: Container[str] = ()) -> Iterator[Rows]:
    """Yield the rows that Curator stored, in batches like its own, except in some tables."""
    batches, cursors = -(-records // STEP_RECORDS // BATCH_STEPS), {}
    # A new store has a few rows already, such as its counters. Those are not inserted again.
    connect(empty := folder / "empty.db").close()
    filled = sorted(_tables_with_rows(folder / STORE) - _tables_with_rows(empty))
    with closing(sqlite3.connect(folder / STORE)) as store:
        for table in (table for table in filled if table not in but):
            (count,) = store.execute(f"SELECT count(*) FROM {table}").fetchone()
            columns = [name for _, name, *_ in store.execute(f"PRAGMA table_info({table})")]
            order = next((name for name in _WRITE_ORDER if name in columns), columns[0])
            rows = store.execute(f'SELECT * FROM {table} ORDER BY "{order}"')
            cursors[table] = rows, count // batches + 1
        for _ in range(batches):
            yield {table: rows.fetchmany(size) for table, (rows, size) in cursors.items()}


def _tables_with_rows(path: Path) -> set[str]:
    query = "SELECT name FROM sqlite_master WHERE type = 'table' AND name LIKE 'curator%'"
    with closing(sqlite3.connect(path)) as store:
        names = [name for (name,) in store.execute(query)]
        return {name for name in names if store.execute(f"SELECT 1 FROM {name}").fetchone()}


def insert_into_sqlite(folder: Path, batches: Iterable[Rows]) -> float:
    """Insert the batches into a new store's tables, and return the seconds spent inserting."""
    (folder / "same.db").unlink(missing_ok=True)
    connect(folder / "same.db").close()
    with closing(sqlite3.connect(folder / "same.db")) as copy:
        copy.executescript(PRAGMAS)
        return sum(commit(copy, tables) for tables in batches)


def commit(database: sqlite3.Connection, tables: Rows) -> float:
    """Insert the rows in one transaction, and return the seconds taken."""
    started = time.perf_counter()
    with database:
        for table, rows in tables.items():
            if rows:
                marks = ", ".join("?" * len(rows[0]))
                database.executemany(f"INSERT OR IGNORE INTO {table} VALUES ({marks})", rows)
    return time.perf_counter() - started


def _write_log_and_insert_bare(log: Path, bare: Path, steps: int) -> float:
    """Write the log, insert its graph into three plain tables, and return the inserts' seconds."""
    prov = ProvenanceLogger(file_logger(log))
    keys: dict[str | None, int] = {"resizer": 0}
    seconds, last_output = 0.0, None
    with closing(sqlite3.connect(bare)) as database:
        database.executescript(PRAGMAS + _BARE_SCHEMA)
        for first in range(0, steps, BATCH_STEPS):
            batch: list[Record] = []
            for number in range(first, min(first + BATCH_STEPS, steps)):
                attributes = file_attributes(number), file_attributes(number + 1)
                records = step(*attributes, last_output if number % CHAIN_STEPS else None)
                last_output = records[2].id
                prov.log(*records)
                batch += records
            seconds += commit(database, _bare_rows(batch, keys))
    prov.close()
    return seconds


def _bare_rows(records: list[Record], keys: dict[str | None, int]) -> Rows:
    tables: Rows = {"vertex": [], "edge": [], "attribute": []}
    for record in records:
        if isinstance(record, Edge):
            tables["edge"].append((keys[record.source], keys[record.target], record.relation))
            continue
        key = keys.setdefault(record.id, len(keys))
        tables["vertex"].append((key, record.id, json.dumps(record.attributes)))
        tables["attribute"] += [(name, str(v[0]), key) for name, v in record.attributes.items()]
    return tables

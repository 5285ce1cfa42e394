"""Ingest, size and queries on a MiniAccumuloCluster, using the ingest benchmark's log."""

import itertools
import os
import statistics
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from benchmarks.backends import GRAPH_TABLES
from benchmarks.ingest import BATCH_STEPS, STORE, ingest, insert_into_sqlite, same_rows
from benchmarks.results import ROUNDS, Result, median_micros
from benchmarks.traversals import chain_ends
from benchmarks.workload import STEP_RECORDS
from curator.ingest.batch_provenance import read_again
from curator.model.times import END_OF_TIME
from curator.store import connect
from curator.store.accumulo.cells import Changes
from curator.store.accumulo.client import AccumuloClient
from curator.store.accumulo.jvm import java
from curator.store.accumulo.writer import Writer
from curator.store.locations import read_location
from tests.systems.accumulo.cluster import JARS, MiniCluster
from tests.systems.accumulo.tables import client_of

# More would take over six minutes on two cores.
_MOST_STEPS = 30 * BATCH_STEPS


class _RecordingClient(AccumuloClient):
    """Keeps each of Curator's writes, so that the floor can send the same ones."""

    def __init__(self, url: str) -> None:
        super().__init__(read_location(url))
        self.written: list[Changes] = []

    def write(self, changes: Changes) -> None:
        self.written += [changes] if changes else []
        super().write(changes)

    @contextmanager
    def writing(self, changes: Changes) -> Iterator[None]:
        self.write(changes)
        yield


def measure(whole: Path, records: int) -> Iterator[Result]:
    if not JARS.exists():
        print("Accumulo's jars are not installed, so it is left out.", file=sys.stderr)
        return
    os.environ["CLASSPATH"] = str(JARS / "*")
    folder, records = whole / "accumulo", min(records, _MOST_STEPS * STEP_RECORDS)
    folder.mkdir()
    log, logs, rounds = folder / "service.log", folder / "logs.db", []
    with (whole / log.name).open() as lines:
        log.write_text("".join(itertools.islice(lines, records // STEP_RECORDS)))
    ingest(log, records, "--db", folder / STORE)
    with MiniCluster() as cluster:
        # This also warms the servers, whose first writes are several times slower.
        writes = _record_writes(_new_table(cluster, folder), folder)
        for number in range(ROUNDS):
            cells_seconds = _send(_new_table(cluster, folder), writes)
            log_seconds = insert_into_sqlite(folder, same_rows(folder, records, but=GRAPH_TABLES))
            logs.unlink(missing_ok=True)
            url = _new_table(cluster, folder)
            seconds, _ = ingest(log, records, "--db", logs, "--graph", url)
            rounds.append((seconds, cells_seconds + log_seconds, cells_seconds))
            if number < ROUNDS - 1:
                _drop(url)
        rate, same, alone = (records / statistics.median(t) for t in zip(*rounds, strict=True))
        work = f"Accumulo: ingest {records:,} records, against"
        yield Result(
            f"{work} the same cells and rows", "records/s", rate, same, at_least=0.3, aim=0.5
        )
        yield Result(f"{work} the graph's cells alone", "records/s", rate, alone)
        size = _compacted_size(url)
        yield Result("Accumulo: disk, the graph alone", "bytes a record", size / records)
        yield from _queries(logs, url, records)


def _new_table(cluster: MiniCluster, folder: Path) -> str:
    connect(folder / STORE, url := cluster.new_url()).close()
    return url


def _drop(url: str) -> None:
    """Delete the table, so that its flushes and compactions do not slow the next measurement."""
    with client_of(url) as client:
        client.java.tableOperations().delete(client.table)


def _record_writes(url: str, folder: Path) -> list[Changes]:
    """Return the writes that Curator makes for the log, in batches like its own."""
    with closing(_RecordingClient(url)) as client, connect(folder / STORE) as store:
        writer = Writer(client)
        for after in range(0, store.logs.last_id(), BATCH_STEPS):
            writer.add(read_again(store.logs.stored_events(after, after + BATCH_STEPS))[1].graph)
    _drop(url)
    return client.written


def _send(url: str, writes: list[Changes]) -> float:
    """Return the seconds that the batch writer takes, on mutations that Java already has."""
    seconds = 0.0
    with client_of(url) as client:
        for changes in writes:
            mutations, started = list(changes.mutations()), time.perf_counter()
            client.run(client.send(mutations))
            seconds += time.perf_counter() - started
    _drop(url)
    return seconds


def _compacted_size(url: str) -> int:
    """Return the bytes of the table's files, once each tablet has only one."""
    with client_of(url) as client:
        tables = client.java.tableOperations()
        tables.compact(client.table, None, None, True, True)
        (usage,) = tables.getDiskUsage(java("java.util.Set").of(client.table))
        return int(usage.getUsage())


def _queries(logs: Path, url: str, records: int) -> Iterator[Result]:
    with connect(logs, url, create=False) as database:
        graph = database.graph
        starts, runs = itertools.cycle(chain_ends(graph, records)), graph.recent_activities(1)
        asked = {
            "100 ancestors": lambda: graph.ancestors(next(starts)),
            "a step's last 50 runs": lambda: graph.recent_runs(runs, END_OF_TIME, 50),
        }
        for work, micros in zip(asked, median_micros(*asked.values(), repeats=1), strict=True):
            yield Result(f"Accumulo: {work}", "ms", micros / 1000)
        started = time.perf_counter()
        graph.counts()
        yield Result("Accumulo: counting the graph", "s", time.perf_counter() - started)

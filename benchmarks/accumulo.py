"""Ingest, size and queries on a MiniAccumuloCluster, using the ingest benchmark's log."""

import itertools
import os
import statistics
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.backends import GRAPH_TABLES
from benchmarks.ingest import BATCH_STEPS, STORE, ingest, insert_into_sqlite, same_rows
from benchmarks.results import ROUNDS, Result, median_micros
from benchmarks.traversals import chain_ends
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


class _TimedClient(AccumuloClient):
    """Times only Accumulo's batch writer, on mutations that Java already has."""

    seconds = 0.0

    def write(self, changes: Changes) -> None:
        mutations, started = list(changes.mutations()), time.perf_counter()
        if mutations:
            self.run(self.send(mutations))
        self.seconds += time.perf_counter() - started

    @contextmanager
    def writing(self, changes: Changes) -> Iterator[None]:
        self.write(changes)
        yield


def measure(folder: Path, records: int) -> Iterator[Result]:
    if not JARS.exists():
        print("Accumulo's jars are not installed, so it is left out.", file=sys.stderr)
        return
    os.environ["CLASSPATH"] = str(JARS / "*")
    logs, rounds = folder / "logs.db", []
    with MiniCluster() as cluster:
        for number in range(ROUNDS):
            cells_seconds = _write_cells(_new_table(cluster, folder), folder)
            log_seconds = insert_into_sqlite(folder, same_rows(folder, records, but=GRAPH_TABLES))
            logs.unlink(missing_ok=True)
            url = _new_table(cluster, folder)
            seconds, _ = ingest(folder / "service.log", records, "--db", logs, "--graph", url)
            rounds.append((seconds, cells_seconds + log_seconds, cells_seconds))
            if number < ROUNDS - 1:
                _drop(url)
        rate, same, alone = (records / statistics.median(t) for t in zip(*rounds, strict=True))
        work = "Accumulo: ingest, against"
        yield Result(f"{work} the same cells and rows", "records/s", rate, same, at_least=0.5)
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


def _write_cells(url: str, folder: Path) -> float:
    """Return the seconds that the batch writer takes for Curator's cells, in Curator's batches."""
    client = _TimedClient(read_location(url))
    writer = Writer(client)
    with connect(folder / STORE) as store:
        for after in range(0, store.logs.last_id(), BATCH_STEPS):
            writer.add(read_again(store.logs.stored_events(after, after + BATCH_STEPS))[1].graph)
    client.close()
    _drop(url)
    return client.seconds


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

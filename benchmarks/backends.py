"""Ingest, size and ancestors on each database server, using the ingest benchmark's log."""

import itertools
import statistics
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlalchemy import Table
from valkey.cluster import ValkeyCluster

from benchmarks.ingest import BATCH_STEPS, STORE, ingest, insert_into_sqlite, same_rows
from benchmarks.results import ROUNDS, Result, median_micros
from benchmarks.traversals import chain_ends
from curator.ingest.batch_provenance import read_again
from curator.store import connect
from curator.store.sql.schema import graph as graph_schema
from curator.store.valkey.layout import KeyLayout
from curator.store.valkey.writer import CommandBuilder
from tests.databases import PASSWORD, SERVERS, is_installed

_NAMES = {"postgresql": "PostgreSQL", "mariadb": "MariaDB", "mysql": "MySQL"}
_NAMES |= {"valkey": "Valkey", "cluster": "Valkey Cluster"}
GRAPH_TABLES = {each.name for each in vars(graph_schema).values() if isinstance(each, Table)}


@dataclass(frozen=True)
class Part:
    backend: str

    def measure(self, folder: Path, records: int) -> Iterator[Result]:
        name, rounds = _NAMES[self.backend], []
        if not is_installed(self.backend):
            print(f"{name} is not installed, and is left out.", file=sys.stderr)
            return
        for number in range(ROUNDS):
            with self._new_server() as server:
                insert = _insert_rows if server.keeps_logs else _send_commands
                floor = insert(server, folder, records)
            with self._new_server() as server:
                (folder / "logs.db").unlink(missing_ok=True)
                url = server.url("curator") if not server.keeps_logs else server.new_url()
                db, graph = (url, url) if server.keeps_logs else (folder / "logs.db", url)
                seconds, _ = ingest(folder / "service.log", records, "--db", db, "--graph", graph)
                rounds.append((seconds, floor))
                if number == ROUNDS - 1:
                    rates = (records / statistics.median(t) for t in zip(*rounds, strict=True))
                    yield Result(
                        f"{name}: ingest, against the same rows",
                        "records/s",
                        *rates,
                        at_least=0.5,
                        aim=0.6,
                    )
                    yield from self._examine(server, db, graph, records)

    def _new_server(self) -> Any:
        # Autovacuum is off so that the first queries are sure to have no statistics.
        options = ["autovacuum=off"] if self.backend == "postgresql" else []
        return SERVERS[self.backend](*options, is_durable=True)

    def _examine(self, server: Any, db: Any, graph: str, records: int) -> Iterator[Result]:
        name, database = _NAMES[self.backend], graph.rpartition("/")[2]
        work = f"{name}: 100 ancestors"
        if self.backend == "postgresql":
            yield Result(
                f"{work}, with no statistics", "ms", _ancestors(db, graph, records), at_most=10
            )
            server.sql("ANALYZE", database)
            yield Result(work, "ms", _ancestors(db, graph, records), at_most=10)
            ((size,),) = server.sql("SELECT pg_database_size(current_database())", database)
        else:
            yield Result(work, "ms", _ancestors(db, graph, records))
            if server.keeps_logs:
                size = sum(
                    file.stat().st_size for file in (server.folder / "data" / database).iterdir()
                )
            else:
                size = sum(
                    s.run("INFO", "memory")["used_memory"]
                    for s in getattr(server, "shards", [server])
                )
        kept = "disk, with the kept lines" if server.keeps_logs else "memory, the graph alone"
        yield Result(f"{name}: {kept}", "bytes a record", size / records)


PARTS = {backend: Part(backend) for backend in SERVERS}


def _ancestors(db: Any, graph: str, records: int) -> float:
    """Return the median milliseconds that a query for 100 ancestors takes."""
    with connect(db, graph, create=False) as database:
        starts = itertools.cycle(chain_ends(database.graph, records))
        (micros,) = median_micros(lambda: database.graph.ancestors(next(starts)), repeats=10)
    return micros / 1000


def _insert_rows(server: Any, folder: Path, records: int) -> float:
    """Return the seconds that bare inserts of the same rows take."""
    url, seconds = server.new_url(), 0.0
    connect(url).close()
    with closing(server.client(url.rpartition("/")[2])) as connection:
        cursor = connection.cursor()
        for tables in same_rows(folder, records):
            started = time.perf_counter()
            cursor.execute("BEGIN")
            for table, rows in tables.items():
                if server.scheme == "postgresql":
                    with cursor.copy(f"COPY {table} FROM STDIN") as copy:
                        for row in rows:
                            copy.write_row(row)
                elif rows:
                    marks = ",".join(["%s"] * len(rows[0]))
                    cursor.executemany(f"INSERT INTO {table} VALUES ({marks})", rows)
            connection.commit()
            seconds += time.perf_counter() - started
    return seconds


def _send_commands(server: Any, folder: Path, records: int) -> float:
    """Return the seconds taken to pipeline the graph's commands and insert the log into SQLite."""
    seconds = insert_into_sqlite(folder, same_rows(folder, records, but=GRAPH_TABLES))
    writer = CommandBuilder(KeyLayout("curator"))
    is_cluster = hasattr(server, "shards")
    client = (
        ValkeyCluster("127.0.0.1", server.port, password=PASSWORD) if is_cluster else server.admin()
    )
    with client, connect(folder / STORE) as store:
        for after in range(0, store.logs.last_id(), BATCH_STEPS):
            graph = read_again(store.logs.stored_events(after, after + BATCH_STEPS))[1].graph
            commands = sum(writer.index_commands(graph), writer.vertex_commands(graph))
            started, pipeline = time.perf_counter(), client.pipeline(transaction=False)
            for command in commands:
                pipeline.execute_command(*command)
            pipeline.execute()
            seconds += time.perf_counter() - started
    return seconds

"""`why`, `diff` and live checks, on chains of named steps that log lines."""

import asyncio
import itertools
import logging
import random
import re
import statistics
import time
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

from benchmarks.results import ROUNDS, Result, median_micros
from benchmarks.serve import as_json, bodies_of, new_store, send_all
from benchmarks.server import Server, serving
from benchmarks.workload import file_logger
from curator import Entity, ProvenanceLogger, link_logs
from curator.analysis.diff.answer import diff
from curator.analysis.lineage.logs import Scope, logs_of
from curator.analysis.names import Asked
from curator.analysis.why.answer import why
from curator.ingest.destination import StoreDestination
from curator.ingest.files import inputs
from curator.model.times import SECOND, now
from curator.store import Database, LogFilter, connect

# With a first input, the settings and an agent, a chain has 99 or 100 vertices.
_CHAIN_STEPS = 48
_NAMES = [f"step {letter}" for letter in "abcdefghijkl"]
_STEP_RECORDS = 10
_STEP_LINES = 7
_RULES = f"""
[[rule]]
name = "published"
each = {{ label = "0/*" }}
reaches = {{ label = "{_CHAIN_STEPS}/*" }}
within = "1h"
through = {_NAMES[:2]}
no_failed_step = true
"""


def measure(folder: Path, records: int) -> Iterator[Result]:
    log, chains = folder / "chains.log", max(records // _STEP_RECORDS // _CHAIN_STEPS, 2)
    _write(log, chains)
    with connect(folder / "chains.db") as database:
        counts = inputs.ingest(StoreDestination(database), inputs.find_inputs([str(log)])).counts
        ends = [f"{_CHAIN_STEPS}/{n}@1" for n in random.Random(1).choices(range(chains), k=500)]
        ours, other = itertools.cycle(ends), itertools.cycle(ends[1:])
        floor, *taken = median_micros(
            lambda: _ancestors_with_logs(database, next(ours)),
            lambda: why(database, Asked([next(ours)])),
            lambda: diff(database, Asked([next(other)]), Asked([next(ours)])),
            repeats=3,
        )
        size = len(database.graph.ancestors(ends[0]).vertices)
    store = f"{counts.records:,} records and {counts.events:,} events"
    for name, micros in zip(("why", "diff"), taken, strict=True):
        work = f"`{name}` on {size} vertices, in {store}"
        most, aim = (12, 10) if name == "why" else (None, None)
        yield Result(work, "ms", micros / 1000, floor / 1000, at_most=most, aim=aim)
    yield from _live(folder, log, counts.records)


def _ancestors_with_logs(database: Database, id: str) -> object:
    plain = Scope(upstream=True, all_edges=True)
    where = logs_of(database.graph, Asked([id]), LogFilter(), plain).where
    return list(database.logs.events(where))


def _live(folder: Path, log: Path, records: int) -> Iterator[Result]:
    (folder / "rules.toml").write_text(_RULES)
    bodies, rounds = bodies_of(log.read_text().splitlines(), 1000, as_json), []
    for _ in range(ROUNDS):
        times = []
        for options in ((), ("--rules", folder / "rules.toml")):
            with new_store() as store, serving(store, *options) as server:
                started = time.perf_counter()
                asyncio.run(send_all(server.post, bodies))
                times.append(time.perf_counter() - started)
                if options:
                    _wait_for_checks(server)
                    times.append(time.perf_counter() - started)
        rounds.append(times)
    plain, checking, checked = (records / statistics.median(t) for t in zip(*rounds, strict=True))
    yield Result("Ingest over HTTP with a live rule", "records/s", checking, plain, at_least=0.8)
    yield Result("The same, until the last record is checked", "records/s", checked, plain)


def _wait_for_checks(server: Server) -> None:
    while True:
        _, metrics = asyncio.run(server.request("GET /metrics"))
        if re.search(rb"(?m)^curator_check_lag_events 0", metrics):
            return
        time.sleep(0.1)


def _write(path: Path, chains: int) -> None:
    """Write a log of chains whose steps take about a second each.

    The steps of one name always warn, and so do 2% of the others.
    """
    log, chance, clock = file_logger(path), random.Random(1), [now() - 400_000 * SECOND]
    prov, settings = ProvenanceLogger(log), Entity.version("settings", 1)
    link_logs()

    def time_ns() -> int:
        return clock[0] * 1000

    with mock.patch("time.time_ns", time_ns):
        for chain, place in itertools.product(range(chains), range(_CHAIN_STEPS)):
            used = [Entity.version(f"{place}/{chain}", 1), *([settings] if place == 0 else [])]
            with prov.activity(_NAMES[place % len(_NAMES)], used=used) as step:
                for number in range(_STEP_LINES - 1):
                    log.info(
                        "wrote block %d of %d/%d in %d ms",
                        number,
                        place,
                        chain,
                        chance.randrange(99),
                    )
                is_warning = step.name == _NAMES[3] or chance.random() < 0.02
                log.log(
                    logging.WARNING if is_warning else logging.INFO,
                    "the pool is %d%% full" if is_warning else "%d%% used",
                    chance.randrange(99),
                )
                clock[0] += round(chance.uniform(0.5, 1.5) * SECOND)
                step.generated(Entity.version(f"{place + 1}/{chain}", 1), derived_from=used[0])
    prov.close()

"""Ingest and ancestors, against ml-metadata and against `prov` with networkx."""

import json
import resource
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import networkx
from prov.graph import prov_to_graph
from prov.model import ProvDocument

from benchmarks.ingest import ingest
from benchmarks.results import ROUNDS, Result
from benchmarks.workload import CHAIN_STEPS, STEP_RECORDS, file_attributes, file_logger, step
from curator import Activity, Entity, ProvenanceLogger, Used, WasGeneratedBy
from curator.analysis.lineage.traversals import Options, ancestors
from curator.analysis.names import Asked
from curator.store import connect

_PEER = Path(__file__).with_name("peers") / "mlmd.py"
_PEER_PYTHON = Path(__file__).parent.parent / ".venv/ml-metadata/bin/python"
_FAN_IN = 10


def measure(folder: Path, records: int) -> Iterator[Result]:
    with _ml_metadata() as ask:
        yield from _ingest(folder, records // 2 // STEP_RECORDS, ask)
        for size in (100, 10_000):
            yield from _ancestors(folder, size, ask)


@contextmanager
def _ml_metadata() -> Iterator[Callable[..., Any]]:
    """Start `peers/mlmd.py`, and yield a function that calls one of its functions by name."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([_PEER_PYTHON, _PEER], **pipes) as peer:

        def ask(*call: object) -> Any:
            print(json.dumps(call, default=str), file=peer.stdin, flush=True)
            return json.loads(peer.stdout.readline())

        yield ask


def _ingest(folder: Path, steps: int, ask: Callable[..., Any]) -> Iterator[Result]:
    log, listed, records, last = folder / "compared.log", [], steps * STEP_RECORDS, None
    prov = ProvenanceLogger(file_logger(log))
    for number in range(steps):
        attributes = file_attributes(number), file_attributes(number + 1)
        activity, source, output, *edges = step(*attributes, last if number % CHAIN_STEPS else None)
        prov.log(activity, source, output, *edges)
        listed.append(
            (activity.id, [(source.id, attributes[0])], (last := output.id, attributes[1]))
        )
    prov.close()
    (steps_file := folder / "steps.json").write_text(json.dumps(listed))
    rounds = [
        (
            *_timed(partial(ingest, log, records, "--db", folder / f"compared{turn}.db")),
            *ask("fill", folder / f"mlmd{turn}.db", steps_file)[0],
        )
        for turn in range(ROUNDS)
    ]
    ours, our_cpu, theirs, their_cpu = map(statistics.median, zip(*rounds, strict=True))
    work, rate = f"Ingest {records:,} records, against", records / ours
    yield Result(
        f"{work} ml-metadata's bulk call", "records/s", rate, records / theirs, at_least=1.5
    )
    yield Result("The same: wall time", "s", ours, theirs)
    yield Result("The same: CPU time", "s", our_cpu, their_cpu)
    in_memory = _prov_with_networkx(log)
    yield Result(f"{work} `prov` with networkx", "records/s", rate, in_memory, at_least=6)


def _timed(work: Callable[[], object], repeats: int = 1) -> tuple[float, float]:
    """Return the wall and CPU seconds of one call. The CPU of its child processes counts too."""

    def cpu() -> float:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    started, used = time.perf_counter(), cpu()
    for _ in range(repeats):
        work()
    return (time.perf_counter() - started) / repeats, (cpu() - used) / repeats


def _prov_with_networkx(log: Path, steps: int = 10_000) -> float:
    """Return the records per second on the first lines only, since `prov` is slow and keeps all."""
    started, merged = time.perf_counter(), ProvDocument()
    merged.set_default_namespace("urn:curator:")
    with log.open() as lines:
        for _, line in zip(range(steps), lines, strict=False):
            merged.update(ProvDocument.deserialize(content=line[line.index("{") :]))
    graph = prov_to_graph(merged)
    seconds = time.perf_counter() - started
    if networkx.number_of_edges(graph) < len(merged.records) / 2:
        raise RuntimeError("`prov` has left edges out of its graph")
    return len(merged.records) / seconds


def _ancestors(folder: Path, size: int, ask: Callable[..., Any]) -> Iterator[Result]:
    steps, theirs = _tree(size), folder / f"mlmd-tree{size}.db"
    (steps_file := folder / "steps.json").write_text(json.dumps(steps))
    _, their_root = ask("fill", theirs, steps_file)
    root, repeats, rounds = steps[-1][2][0], max(2000 // size, 1), []
    with connect(folder / f"tree{size}.db") as database:
        for id, inputs, output in steps:
            used = [record for each in inputs for record in (Entity(*each), Used(id, each[0]))]
            database.graph.add(
                [Activity(id), *used, Entity(*output), WasGeneratedBy(output[0], id)]
            )
        walk = partial(ancestors, database.graph, Asked([root]), Options())
        plain, reached = partial(database.graph.ancestors, root), len(walk().graph.vertices)
        for _ in range(31):
            seconds, found = ask("ancestors", theirs, their_root, repeats)
            rounds.append((*seconds, *_timed(walk, repeats), _timed(plain, repeats)[0]))
            if reached != found or abs(found - size) > _FAN_IN:
                raise RuntimeError(f"ml-metadata found {found} ancestors, and Curator {reached}")
    peer, peer_cpu, ours, cpu, all_edges = map(statistics.median, zip(*rounds, strict=True))
    work = f"{size:,} ancestors with attributes and edges, against ml-metadata"
    least, aim = (1.5, 3) if size == 100 else (None, None)
    yield Result(work, "queries/s", 1 / ours, 1 / peer, at_least=least, aim=aim)
    yield Result("The same: CPU time", "ms", cpu * 1000, peer_cpu * 1000)
    yield Result("The same with `--all-edges`", "queries/s", 1 / all_edges, 1 / peer)


def _tree(size: int) -> list[Any]:
    """Return steps that each merge ten files, the shallow shape that suits ml-metadata best."""
    numbers = count()

    def new_file() -> tuple[str, dict[str, object]]:
        return Entity().id, file_attributes(next(numbers))

    total = round((size - 1) / (_FAN_IN + 1))
    waiting, steps = [new_file() for _ in range(total * (_FAN_IN - 1) + 1)], []
    for first in range(0, total * _FAN_IN, _FAN_IN):
        waiting.append(new_file())
        steps.append((Activity().id, waiting[first : first + _FAN_IN], waiting[-1]))
    return steps

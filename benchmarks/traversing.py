"""Ancestors from the store that `ingesting` filled, against networkx on the same graph."""

import itertools
import random
from collections.abc import Iterator
from pathlib import Path

import networkx

from benchmarks.ingesting import STORE
from benchmarks.results import Result, median_micros
from benchmarks.workload import CHAIN_STEPS, STEP_RECORDS
from curator.store import connect


def measure(folder: Path, records: int) -> Iterator[Result]:
    chains = records // STEP_RECORDS // CHAIN_STEPS
    with connect(folder / STORE, create=False) as database:
        memory = networkx.DiGraph(
            (edge.source, edge.target) for edge in database.graph.load().edges.values()
        )
        starts = []
        for chain in random.Random(1).sample(range(1, chains + 1), min(chains, 1000)):
            named = database.graph.find({"filename": f"{chain * CHAIN_STEPS}.jpg"})
            starts += [vertex.id for vertex in named if memory.out_degree(vertex.id)]
        for start in starts[:20]:
            expected = networkx.descendants(memory, start) | {start}
            if len(expected) != 100 or set(database.graph.ancestors(start).vertices) != expected:
                raise RuntimeError(f"the ancestors of {start} are not the 100 expected")
        theirs, ours = itertools.cycle(starts), itertools.cycle(starts)
        floor, taken = median_micros(
            lambda: networkx.descendants(memory, next(theirs)),
            lambda: database.graph.ancestors(next(ours)),
            repeats=40,
        )
    yield Result("100 ancestors, with attributes and edges", "µs", taken, floor, at_most=10)

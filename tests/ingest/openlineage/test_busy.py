"""A dataset with a long history, of which each event reads only a little."""

import json
import random
from collections import Counter
from contextlib import contextmanager
from unittest.mock import patch

import pytest

from curator.formats.openlineage.records import read
from curator.ingest.openlineage import neighbours, timelines, version_joins
from curator.ingest.openlineage.version_joins import add_and_join, join
from curator.model.times import from_iso
from curator.store import connect
from curator.store.graph_store import Batch
from curator.store.packed import Packer
from curator.store.sql.graph.periods import BLOCK_SIZE
from tests.ingest.openlineage.events import changed, dataset, event, run
from tests.store.memory_store import MemoryStore

LINKED = dataset("files", symlinks={"identifiers": [{"namespace": "pg://db", "name": "a"}]})
PAIRED = dataset("b", lineage={"inputs": [{"namespace": "pg://db", "name": "a"}]})


def packed(*events):
    packer = Packer()
    for each in events:
        packer.add(read(json.dumps(each)).records, from_iso(each["eventTime"]))
    return packer.pack()


class Grudging(MemoryStore):
    """A store whose searches by time give no more than they promise."""

    def nearest_made(self, terms, time, earlier, size):
        made = []
        for vertex in self.find_listed(terms):
            leaving = self.edges_of([vertex.id], upstream=True)
            for edge in (edge for edge in leaving if edge.relation == "wasGeneratedBy"):
                at = timelines.earliest(edge, "prov:time") or vertex.first_seen
                made += [(at, vertex)] if (at <= time if earlier else at >= time) else []
        made.sort(key=lambda each: each[0], reverse=earlier)
        for (_, vertex), (horizon, _) in zip(made, [*made[1:], (None, None)], strict=False):
            yield Batch([vertex], horizon)

    def last_active(self, any_of, all_of, since, until, size):
        yield Batch([v for v in self.recent_activities(10**6) if v.last_seen >= since], None)


@pytest.fixture
def stores():
    made = Grudging("part"), MemoryStore("whole")
    yield made
    for store in made:
        store.namespaces()
        store.clear()


def some_runs(chance):
    def tables(choices):
        return chance.sample(choices, chance.choice([0, 1, 1, 1, 2]))

    events = []
    for number in range(chance.randrange(4, 14)):
        version, start = chance.randrange(4), chance.randrange(20)
        stated = [f"a@{version}", f"files@{version}"] if chance.random() < 0.3 else []
        reads = tables(["a", "a", "b", "files", *stated])
        writes = tables(["a", "a", "files", LINKED, PAIRED, changed("a", "OVERWRITE"), *stated])
        end = chance.choice(["COMPLETE"] * 5 + ["FAIL"])
        if chance.random() < 0.3:
            id, times = f"stream{number}", sorted(chance.sample(range(start, 30), 4))
            kinds = ["START", "RUNNING", "RUNNING", chance.choice([end, "RUNNING"])]
            for kind, time in zip(kinds, times, strict=True):
                own = [f"a@{id}-{time}"] if number % 3 == 0 else writes
                events.append(event(kind, time, id, reads, own))
        else:
            events += run(start, f"job{number}", reads, writes, end, takes=chance.randrange(4))
            if chance.random() < 0.2:
                events.append(event("COMPLETE", chance.randrange(20), f"job{number}", (), writes))
    disorder = chance.choice([0, 5, 1000])
    return sorted(
        events, key=lambda e: from_iso(e["eventTime"]) / 6e7 + chance.uniform(0, disorder)
    )


@pytest.mark.parametrize("seed", [*range(20), 34, 85, 451])
def test_reading_a_part_gives_the_graph_that_reading_all_does(stores, monkeypatch, seed):
    (part, whole), chance = stores, random.Random(seed)
    monkeypatch.setattr(timelines, "FEW_EDGES", [0, 0, 3][seed % 3])
    monkeypatch.setattr(neighbours, "FEW_READERS", chance.choice([0, 100]))
    events = some_runs(chance)
    while events:
        graph = packed(*(events.pop(0) for _ in events[: chance.choice([1, 1, 1, 3])]))
        add_and_join(part, graph)
        whole.add_packed(graph)
        join(whole, {v.id for v in whole.recent_activities(10**6)}, set())
        assert part.load() == whole.load()


def test_a_merge_that_a_crash_cut_short_is_finished_by_the_retry(stores, monkeypatch):
    monkeypatch.setattr(timelines, "FEW_EDGES", 0)
    history = [e for n in range(6) for e in run(n * 2, f"job{n}", (), ["a" if n % 2 else "files"])]
    link = packed(*run(50, "link", [LINKED]))
    for store in stores:
        add_and_join(store, packed(*history))
    with patch.object(version_joins, "_settle", side_effect=OSError), pytest.raises(OSError):  # noqa: PT011
        add_and_join(stores[0], link)
    for store in stores:
        add_and_join(store, link)
    assert stores[0].load() == stores[1].load()
    assert "pg://db/files@job0" in stores[0].ancestors(["pg://db/a@job5"])


HISTORIES = {
    "replaces": lambda n: run(n * 2, f"job{n}", ["a"], [changed("a", "OVERWRITE")]),
    "alias": lambda n: run(n * 2, f"job{n}", ["a"], [LINKED if n % 2 else "a"]),
    "stated": lambda n: run(n * 2, f"job{n}", [f"a@{n}"], [f"a@{n + 1}"]),
    "one version": lambda n: run(n * 2, f"job{n}", ["a"], () if n else ["a"]),
    "stream": lambda n: [*run(n * 2, f"job{n}", (), ["a"]), event("RUNNING", n * 2, "stream", "a")],
}


def edges_read_by_each_event(history, runs):
    with connect(f"{runs}.db") as db:
        add_and_join(db.graph, packed(*(e for n in range(runs) for e in HISTORIES[history](n))))
        late = [] if history == "one version" else run(runs, "late", ["a"], ["a"], takes=0)
        for each in (*HISTORIES[history](runs), *run(runs * 3, "last", (), ["a"]), *late):
            with counting_edges(db.graph) as read:
                add_and_join(db.graph, packed(each))
            yield read["edges"]


@pytest.mark.slow
@pytest.mark.parametrize("history", HISTORIES)
def test_an_event_reads_only_the_edges_near_it(history):
    # A search reads whole blocks, so both histories end at the same place in one.
    shorter, longer = (edges_read_by_each_event(history, n * BLOCK_SIZE) for n in (2, 4))
    for before, after in zip(shorter, longer, strict=True):
        assert 0 < after <= 1.1 * before


@contextmanager
def counting_edges(graph):
    read, edges_of = Counter(), graph.edges_of

    def counting(*arguments, **options):
        read["edges"] += len(found := edges_of(*arguments, **options))
        return found

    with patch.object(graph, "edges_of", counting):
        yield read


def test_a_new_dataset_is_never_stored_without_a_time(stores):
    store = stores[0]
    with patch.object(store, "add_packed", wraps=store.add_packed) as added:
        add_and_join(store, packed(*run(0, "job", (), ["a"])))
    assert all(vertex.first_seen for vertex in added.call_args_list[0].args[0].records()[:-1])

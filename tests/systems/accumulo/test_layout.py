"""What is particular to Accumulo's table."""

from bisect import bisect_left
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from curator import Activity, Entity, Graph, WasAssociatedWith
from curator.model.times import END_OF_TIME, SECOND
from curator.store import StoreError, connect
from curator.store.accumulo import layout
from curator.store.accumulo.cells import Changes
from curator.store.accumulo.client import EVERYTHING
from curator.store.graph_store import Sizes
from tests.systems.accumulo.tables import administer, client_of

LOAD = {"prov:label": "load", "curator:service": "etl"}


def add_runs(graph, count):
    """The ids are in order, and the runs share a step, an agent and their attributes."""
    for start in range(0, count, 500):
        batch = Graph()
        for n in range(start, start + 500):
            run = Activity(f"run{n:05}", attributes=LOAD)
            output = Entity(f"out{n:05}", {"owner": "ann"})
            batch.add([run, output, WasAssociatedWith(run, "service")], (n + 1) * SECOND)
        graph.add(batch)


def table_of(url):
    return url.rpartition("=")[2]


def test_no_row_and_no_tablet_takes_much_more_than_its_share(url):
    with connect("curator.db", url) as db, client_of(url) as client:
        db.graph.clear()
        add_runs(db.graph, 5000)
        rows = Counter(cell.row for cell in client.scan([EVERYTHING], []))
        splits = client.java.tableOperations().listSplits(table_of(url))
        ends = [bytes(split.copyBytes()) for split in splits]
    tablets = Counter(bisect_left(ends, row) for row in rows.elements())
    assert len(tablets) == 8
    assert max(tablets.values()) < 1.5 * rows.total() / 8
    assert max(rows.values()) < rows.total() / 30


def test_a_busy_step_is_read_only_in_part(url):
    with connect("curator.db", url) as db:
        graph = db.graph
        add_runs(graph, 6000)
        own = graph.vertex("run03000")
        for earlier, way in ((True, -1), (False, 1)):
            found = graph.runs_beside([own], earlier, Sizes(near=10, far=5))
            distances = sorted((int(run.id[3:]) - 3000) * way for run in found)
            assert distances[:10] == list(range(1, 11))
            assert (12 < len(distances) <= 15, distances[-1] > 2900) == (True, True)
        sample = graph.samples("prov:label", ["load"], 20)["load"]
        assert {int(run.id[3:]) // 2000 for run in sample} == {0, 1, 2}
        assert graph.count_runs([own], 0, END_OF_TIME, 10_000) == [6000]
        graph.add([Entity("run00007", {"rare": True})])
        assert [run.id for run in graph.find(LOAD | {"rare": True})] == ["run00007"]
        assert len(graph.find(LOAD)) == 6000


def test_writers_that_each_state_part_of_a_run_list_it_under_the_whole(url):
    ids = [f"run{n}" for n in range(300)]

    def write(attribute):
        with connect(f"{attribute[:4]}.db", url) as db:
            for at in range(0, len(ids), 20):
                own = {attribute: LOAD[attribute]}
                db.graph.add([Activity(id, attributes=own) for id in ids[at : at + 20]])

    with ThreadPoolExecutor(2) as threads:
        list(threads.map(write, LOAD))
    with connect("curator.db", url) as db:
        (latest,) = db.graph.latest_runs(END_OF_TIME, 9)
        assert len(db.graph.recent_runs([latest], END_OF_TIME, 999)[0]) == len(ids)


def test_values_larger_than_accumulo_allows_in_a_key(url):
    long = "é" * 700_000
    graph = Graph([Entity("e", {long: long}), WasAssociatedWith("a", "b", attributes={"x": long})])
    with connect("curator.db", url) as db:
        db.graph.add(graph)
        assert db.graph.load() == graph
        assert [vertex.id for vertex in db.graph.find({long: long})] == ["e"]


def test_a_table_of_another_program_and_a_newer_format_are_refused(cluster, url):
    theirs = cluster.new_url()
    administer(url, lambda java, _: java.tableOperations().create(table_of(theirs)))
    with pytest.raises(StoreError, match="Curator did not make the table"):
        connect("curator.db", theirs)
    connect("curator.db", url).close()
    newer = Changes()
    newer.put(layout.FORMAT_ROW, layout.FORMAT_FAMILY, value=b"2")
    with client_of(url) as client:
        client.write(newer)
    with pytest.raises(StoreError, match="newer Curator: its format is 2"):
        connect("curator.db", url)

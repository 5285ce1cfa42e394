"""A search by time misses nothing, however late a record comes, and the counts stay exact."""

import pytest

from curator import Activity, Entity, Graph, Used, WasGeneratedBy
from curator.analysis.namesakes import made_last, made_next
from curator.model.times import EARLIEST, END_OF_TIME, SECOND, to_iso
from curator.store.search_terms import FILE_NAME

pytestmark = pytest.mark.graph

_RUNS = 700
_TERMS = [("prov:label", "/srv/out.csv"), (FILE_NAME, "out.csv")]


def _add(db, second, *records):
    graph = Graph()
    graph.add(records, second * SECOND)
    db.graph.add(graph)


def _version(number):
    return Entity.version("/srv/out.csv", number)


def _ids(vertices):
    return [vertex.id for vertex in vertices]


def test_searches_by_time_find_what_came_late(db):
    whole, graph = Graph(), db.graph
    for n in range(1, _RUNS + 1):
        status = None if n in (5, 6) else "failed" if n % 2 else "ok"
        own = {"prov:label": "load", "curator:service": "etl", "curator:status": status}
        run = Activity(f"run{n}", attributes=own)
        edges = Used(run, "config"), WasGeneratedBy(_version(n), run)
        whole.add([run, _version(n), *edges], n * SECOND)
    graph.add(whole)

    def newest(at=None):
        return made_last(graph, _TERMS, 1, at).vertices

    # Old content comes back, dated by its edge, by a known maker, and by a maker's later end.
    _add(db, 800, WasGeneratedBy(_version(1), "again", time=to_iso(800 * SECOND)))
    assert _version(1) in newest()
    _add(db, 2, Activity("known", end_time=to_iso(900 * SECOND)))
    _add(db, 2, WasGeneratedBy(_version(300), "known"))
    assert _version(300) in newest()
    _add(db, 3, Activity("run5", None, to_iso(1000 * SECOND), {"curator:status": "ok"}))
    assert _version(5) in newest()
    assert _version(600) in newest(at=600 * SECOND)
    assert _version(601) in made_next(graph, _TERMS, 1, 600 * SECOND).vertices
    assert [graph.count_listed(_TERMS, most) for most in (10, 1000)] == [10, _RUNS]

    _add(db, 2000, Used("run7", "config"))
    assert _ids(graph.recent_activities(3)) == ["run7", "run700", "run699"]
    assert _ids(graph.recent_activities(2, "failed")) == ["run7", "run699"]
    failed = [("curator:status", "failed"), ("prov:label", "load")]
    batches = graph.last_active((), failed, EARLIEST, END_OF_TIME, 1)
    assert sum(len(batch.vertices) for batch in batches) == _RUNS // 2 - 1
    then = 600 * SECOND, 601 * SECOND
    assert set(_ids(graph.activities_between(*then, 10))) == {"run7", "run600", "run601"}
    assert len(graph.first_seen_between(*then)) == 4
    assert set(graph.first_seen_between(*then, _TERMS)) == {_version(600), _version(601)}
    assert _ids(graph.unfinished_activities()) == ["run6"]
    uses = graph.arriving_between("config", *then) or graph.edges_of(["config"], upstream=False)
    assert {"run600", "run601"} <= {edge.source for edge in uses}
    assert len(graph.some_arriving(["config", "run1"], "used", 3)) == 3

    graph.remove_edges([Used("run8", "config"), Used("run8", "nothing")])
    graph.remove_vertices([f"run{n}" for n in range(6, 400)] + [_version(9).id])
    assert graph.unfinished_activities() == []
    left = graph.load()
    kinds = ("entity", "activity", "agent")
    by_kind = {kind: sum(kind in v.kinds for v in left.vertices.values()) for kind in kinds}
    assert graph.counts() == {"vertices": len(left.vertices), "edges": len(left.edges), **by_kind}

"""A store lists each step's runs in order, however their statements arrive."""

import pytest

from curator import Activity, Entity, Graph, Used
from curator.model.times import END_OF_TIME

pytestmark = pytest.mark.graph


def _add(db, time, *records):
    graph = Graph()
    graph.add(records, time)
    db.graph.add(graph)


def _run(id, label="load", service="etl"):
    return Activity(id, attributes={"prov:label": label, "curator:service": service})


def _ids(runs):
    return [run.id for run in runs]


def test_a_rare_step_is_not_hidden_by_a_busy_one_and_arrival_does_not_matter(db):
    for time in (30, 10, 20):
        _add(db, time, _run(f"load-{time}"))
    _add(db, 5, _run("elsewhere", service="other"), Entity("e", {"prov:label": "load"}))
    _add(db, 6, _run("serviceless", service=None))
    _add(db, 100, *(_run(f"get-{n:03}", "get") for n in range(600)))
    _add(db, 101, _run("get-last", "get"))
    graph = db.graph
    latest = graph.latest_runs(END_OF_TIME, 10)
    assert _ids(latest) == ["get-last", "load-30", "serviceless", "elsewhere"]
    assert _ids(graph.latest_runs(END_OF_TIME, 2)) == ["get-last", "load-30"]
    assert _ids(graph.latest_runs(20, 10)) == ["load-20", "serviceless", "elsewhere"]
    assert graph.latest_runs(4, 10) == []
    assert list(map(_ids, graph.recent_runs(latest[1:], 30, 2))) == [
        ["load-20", "load-30"],
        ["serviceless"],
        ["elsewhere"],
    ]
    assert list(map(_ids, graph.recent_runs(latest[1:2], 29, 5))) == [["load-10", "load-20"]]
    assert graph.count_runs(latest, 6, 100, 500) == [500, 3, 1, 0]
    assert graph.count_runs(latest[1:2], 11, 29, 500) == [1]


def test_a_run_moves_to_its_step_when_it_is_named_and_leaves_when_it_is_removed(db):
    _add(db, 10, _run("first"))
    _add(db, 30, Used("second", "e"))
    _add(db, 31, Activity("second"), Activity("unnamed"))
    _add(db, 20, _run("second"))
    graph = db.graph
    latest = graph.latest_runs(END_OF_TIME, 10)
    assert _ids(latest) == ["unnamed", "second"]
    assert list(map(_ids, graph.recent_runs(latest, 40, 5))) == [["unnamed"], ["first", "second"]]
    assert graph.count_runs(latest, 0, 40, 5) == [1, 2]
    graph.remove_vertices(["second", "unnamed"])
    assert _ids(graph.latest_runs(END_OF_TIME, 10)) == ["first"]
    assert graph.count_runs(latest, 0, 40, 5) == [0, 1]
    graph.clear()
    assert graph.count_runs(latest, 0, 40, 5) == [0, 0]

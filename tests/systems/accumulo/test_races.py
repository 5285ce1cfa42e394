"""A second writer does all its work between two writes of the first."""

import itertools
from contextlib import contextmanager
from unittest.mock import patch

import pytest

from curator import Activity, Agent, Entity, Graph
from curator.model.times import SECOND
from curator.store import connect
from curator.store.accumulo.client import AccumuloClient


@pytest.fixture
def graph(url):
    with connect("curator.db", url) as db:
        yield db.graph


def at(seconds, *records):
    stated = Graph()
    stated.add(records, seconds * SECOND)
    return stated


@contextmanager
def before_write(number, work):
    """Yields a list, which is left empty if there were too few writes for the work to be done."""
    write, numbers, done = AccumuloClient.write, itertools.count(), []

    def late_write(client, changes):
        if next(numbers) == number:
            done.append(work())
        write(client, changes)

    with patch.object(AccumuloClient, "write", late_write):
        yield done


def test_a_slow_writer_of_a_runs_end_does_not_hide_its_start(graph):
    with before_write(0, lambda: graph.add(at(1, Activity("run")))) as done:
        graph.add(at(10, Activity("run")))
    assert done
    assert [run.id for run in graph.activities_between(0, 5 * SECOND, 9)] == ["run"]
    assert [run.id for run in graph.recent_activities(9)] == ["run"]


def test_a_run_that_is_later_stated_as_an_agent_is_listed_by_that_time(graph):
    graph.add(at(1, Activity("run")))
    graph.add(at(10, Agent("run")))
    assert [run.id for run in graph.activities_between(5 * SECOND, 20 * SECOND, 9)] == ["run"]


def test_removing_the_last_holders_of_a_label_spares_those_that_arrive_meanwhile(graph):
    # So many are spread over parts.
    old, new = ([f"{age}{n}" for n in range(70)] for age in ("old", "new"))

    def add(ids):
        graph.add([Entity(id, {"prov:label": "report"}) for id in ids])

    for number in itertools.count():
        add(old)
        with before_write(number, lambda: add(new)) as done:
            graph.remove_vertices(old)
        if not done:
            break
        assert {each.id for each in graph.find({"prov:label": "report"})} == {*new}, number
        assert graph.labels_from("rep", 9) == ["report"], number
        graph.remove_vertices(new)
    assert number > 5
    assert graph.labels_from("rep", 9) == []

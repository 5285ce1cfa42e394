"""Counts and positions agree with reading every event."""

from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curator import Activity, Entity, Graph
from curator.analysis.event_list import Listing
from curator.model.event import Event, EventKind
from curator.model.times import DAY, SECOND
from curator.store import LogFilter
from curator.store.graph_store import Sizes

levels = st.sampled_from([None, "INFO", "ERROR"])
texts = st.sampled_from(["disk", "DISK É", "other", "di\u017fk"])
times = st.one_of(st.integers(0, 5), st.integers(-(10**7), 10**7), st.just(10**15))
events = st.builds(
    Event,
    texts,
    times,
    levels,
    service=st.sampled_from(["disk", "api"]),
    activity=st.sampled_from([None, "a", "b"]),
    fields=st.dictionaries(st.just("key"), texts),
    kind=st.sampled_from([EventKind.LOG, EventKind.LOG, EventKind.PROVENANCE]),
    origin=st.sampled_from(["one", "two"]),
    **dict.fromkeys(["host", "rejected", "line", "src", "seq", "continues"], st.none()),
)
filters = st.fixed_dictionaries(
    {},
    optional={
        "activities": st.just(["a"]),
        "level": st.just("WARNING"),
        "text": st.sampled_from(["disk", "é"]),
        "fields": st.just({"key": "disk"}),
        "origins": st.just(["one"]),
        "since": st.just(2),
        "until": st.just(10**6),
    },
)


@settings(max_examples=15)
@given(
    st.lists(events, min_size=8, max_size=25),
    st.lists(st.tuples(texts, levels), max_size=4),
    st.lists(filters, min_size=1, max_size=3),
    st.booleans(),
)
@pytest.mark.slow
def test_a_listing_opens_anywhere(new_store, written, later_lines, wanted, newest_first):
    with new_store()() as db:
        with db.logs.transaction() as transaction:
            transaction.append(written, {})
            pairs = zip(later_lines, written, strict=False)
            transaction.append([Event(t, level=v, continues=e.id) for (t, v), e in pairs], {})
        as_of = db.logs.last_id()
        with db.logs.transaction() as transaction:
            transaction.append([replace(written[0])], {})
        for conditions in ({}, *wanted):
            where = LogFilter(**conditions, as_of=as_of)
            expected = list(db.logs.events(where))[:: -1 if newest_first else 1]
            assert {e.origin for e in expected} <= set(where.origins or ("one", "two"))
            listing = Listing(db.logs, where, "newest" if newest_first else "oldest")
            assert sum(listing.histogram.counts, Counter()) == Counter(e.level for e in expected)
            for start in range(0, len(expected) + 2, 3):
                assert listing.page(start, 4) == expected[start : start + 4]
            for position, event in list(enumerate(expected))[::3]:
                assert listing.position(event.time, event.id) == position
            arrived = sorted(expected, key=lambda event: -event.id)
            assert Listing(db.logs, where, "arrival").page(2, 5) == arrived[2:7]
            assert db.logs.count_by_activity(where) == {
                id: Counter(e.level for e in expected if e.activity == id)
                for id in {e.activity for e in expected} - {None}
            }


def test_a_long_listing_with_wrong_clocks(db):
    start, far = 20_000 * DAY, 40_000 * DAY
    written = [Event("ahead", far, service="b"), Event("unset", 0, service="b")]
    written += [Event(f"line {n}", start + n * SECOND, service="a") for n in range(600)]
    with db.logs.transaction() as transaction:
        transaction.append(written, {})

    def listing(order, **conditions):
        return Listing(db.logs, LogFilter(**conditions, as_of=db.logs.last_id()), order)

    def sizes(histogram):
        return [count.total() for count in histogram.counts]

    assert sizes(listing("oldest", services=["a"]).histogram) == [10] * 60
    whole = listing("oldest")
    assert (sizes(whole.histogram), whole.histogram.strays) == ([1, *[10] * 60, 1], (0, 61))
    assert whole.page(600, 5) == [written[-1], written[0]]
    assert whole.position(far) == 601
    assert listing("arrival").page(0, 700) == written[::-1]
    assert listing("arrival", text="line").page(350, 2) == written[::-1][350:352]


@pytest.mark.graph
def test_recent_activities(db):
    graph = Graph()
    for time, id, status in ((3, "b", "failed"), (4, "c", "ok"), (1, "a", "failed")):
        graph.add([Activity(id, attributes={"curator:status": status}), Entity(id * 2)], time)
    assert db.graph.recent_activities(5, "failed") == []
    db.graph.add(graph)
    assert [vertex.id for vertex in db.graph.recent_activities(2)] == ["c", "b"]
    assert [vertex.id for vertex in db.graph.recent_activities(5, "failed")] == ["b", "a"]


@pytest.mark.graph
def test_recent_activities_among_many_newer_entities(db):
    graph = Graph()
    for time in range(5200):
        graph.add([Activity(f"a{time}"), Entity(f"e{time}")], time)
        graph.add([Entity(f"e{time}")], time + 3000)
    db.graph.add(graph)
    assert [v.id for v in db.graph.recent_activities(30)] == [f"a{5199 - n}" for n in range(30)]


def _runs(times, label="load", service="etl"):
    graph = Graph()
    for time in times:
        attributes = {"prov:label": label, "curator:service": service}
        graph.add([Activity(f"{service}-{label}-{time}", attributes=attributes)], time)
    return graph


@pytest.mark.graph
@pytest.mark.parametrize("earlier", [True, False])
def test_the_runs_beside_one_are_the_nearest_and_a_sample_of_the_rest(db, earlier):
    for start in range(1, 400, 50):
        for named in (("load", "etl"), ("load", "other"), ("other", "etl")):
            db.graph.add(_runs(range(start, start + 50), *named))
    own, way = [db.graph.vertex("etl-load-200")], -1 if earlier else 1
    found = db.graph.runs_beside(own, earlier, Sizes(near=10, far=5))
    assert {run.id.rpartition("-")[0] for run in found} == {"etl-load"}
    distances = sorted((run.first_seen - 200) * way for run in found)
    assert distances[:10] == list(range(1, 11))
    assert (10 < len(distances) <= 15, distances[-1] > 100) == (True, True)


@pytest.mark.graph
def test_the_activities_between_two_times(db):
    graph = _runs([1, 5, 6, 9])
    graph.add([Entity("e")], 5)
    graph.add([Activity("long")], 2)
    graph.add([Activity("long")], 8)
    db.graph.add(graph)
    assert {v.id for v in db.graph.activities_between(5, 6, 9)} == {
        "etl-load-5",
        "etl-load-6",
        "long",
    }
    assert len(db.graph.activities_between(5, 6, 2)) == 2

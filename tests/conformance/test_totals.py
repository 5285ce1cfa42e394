"""What is counted from totals equals what is counted from the events, whatever befalls them."""

import random
from bisect import bisect_right
from collections import Counter
from dataclasses import replace

import pytest

from curator.maintenance.indexing import catch_up
from curator.model.event import LEVELS, Event, EventKind
from curator.model.times import DAY, SECOND
from curator.store import LogFilter
from curator.store.sql.logs import reader
from curator.store.sql.totals import reader as totals_reader
from curator.store.sql.totals import tree
from tests.conformance.test_archive import archive
from tests.conformance.test_logs import append

TEXTS = ["took {} ms", "GET /a/{} 200", "GET /a/{} 500", "no table for oslo", "queue empty"]
FILTERS = [
    {},
    {"provenance": True},
    {"only_rejected": True},
    {"level": "ERROR"},
    {"services": ["shop"], "logs": ["default"]},
    {"since": 95 * SECOND + 1, "until": 700 * SECOND},
    {"as_of": 200},
]


@pytest.fixture(autouse=True)
def _small_leaves(monkeypatch):
    monkeypatch.setattr(tree, "LEAF_IDS", 4)
    monkeypatch.setattr("curator.maintenance.archive.SEGMENT_BYTES", 7000)


def some_events(chance, first, count):
    pick, events = chance.choice, []
    for at in range(first, first + count):
        # Most lines come in order, and a few are very late.
        time = pick([*[at * 3 * SECOND] * 30, chance.randrange(at * 3 * SECOND + 1)])
        event = Event(pick(TEXTS).format(at), time, pick([None, *LEVELS]))
        event.kind, event.rejected = (
            pick([*[EventKind.LOG] * 5, *EventKind]),
            pick([*[None] * 9, "x"]),
        )
        event.service, event.host = pick(["shop", "shop.db", "shops", None]), pick(["a", None])
        event.log = pick(["default", "default", "audit"])
        events.append(event)
    return events


def check(logs):
    for conditions in FILTERS:
        where = LogFilter(**conditions)
        events = list(logs.events(where))
        for starts in ([0], range(0, 1200 * SECOND, 300 * SECOND), [7 * SECOND, 500 * SECOND + 5]):
            counts = [Counter() for _ in starts]
            for event in (event for event in events if event.time >= starts[0]):
                counts[bisect_right(starts, event.time) - 1][event.level] += 1
            assert logs.histogram(where, starts) == counts, conditions
        # A filter that leaves out no event still keeps the totals from being used.
        assert logs.patterns(where) == logs.patterns(replace(where, without=[0])), conditions
    every, summary = list(logs.events(LogFilter(provenance=True))), logs.summary()
    assert (summary.events, summary.first_time, summary.last_time) == (
        len(every),
        every[0].time,
        every[-1].time,
    )
    assert summary.levels == Counter(e.level for e in every if e.level and not e.kind)
    assert summary.services == Counter(e.service for e in every if e.service)
    assert summary.hosts == Counter(e.host for e in every if e.host)
    assert summary.rejected == sum(bool(e.rejected) for e in every)
    assert logs.count_unnumbered() == sum(e.is_accepted for e in every)


@pytest.mark.slow
def test_through_continuation_removal_rewriting_and_the_archive(db, tmp_path):
    chance, events = random.Random(3), []
    for count in (3, 150, 1, 40, 106):
        events += some_events(chance, len(events), count)
        append(db, *events[-count:])
    check(db.logs)
    ordinary = chance.sample([event for event in events if not event.kind], 12)
    append(db, *(Event("later", 1, "CRITICAL", continues=e.id, log=e.log) for e in ordinary))
    with db.logs.transaction() as transaction:
        transaction.remove([*range(1, 70), *chance.sample(range(70, 300), 5)])
        transaction.rewrite([replace(events[249], message="masked", level="DEBUG")])
    check(db.logs)
    assert db.logs.index_progress().pending
    catch_up(db.logs)
    check(db.logs)
    assert archive(db, 500 * SECOND, tmp_path / "old").segments > 1
    check(db.logs)


def test_a_long_log_is_counted_from_a_few_totals(db, monkeypatch):
    events = [Event(f"took {at} ms", at * DAY // 100, "INFO") for at in range(1, 1102)]
    append(db, *events)
    read, read_rows = [], totals_reader.read_rows
    monkeypatch.setattr(totals_reader, "read_rows", lambda *a: read.append(a) or read_rows(*a))
    for scan in ("histogram", "tallies"):
        monkeypatch.delattr(reader.LiveEvents, scan)
    assert db.logs.summary().events == 1101
    assert [pattern.count for pattern in db.logs.patterns()] == [1101]
    days = db.logs.histogram(LogFilter(), range(0, 12 * DAY, DAY))
    assert [day.total() for day in days] == [99, *[100] * 10, 2]
    # Each question has read only the leaf that is not full.
    assert len(read) == 3


def test_producers_are_listed_in_order_across_pages(db, monkeypatch):
    monkeypatch.setattr("curator.store.sql.logs.producers._PAGE", 2)
    lines = [
        Event("", n // 3, kind=EventKind.PROVENANCE, service="ab"[n % 2], src=f"p{n:02}", seq=1)
        for n in range(14)
    ]
    for line in lines[::5]:
        line.words = {"closed": "true"}
    append(db, *lines)
    ordered = sorted(lines, key=lambda line: (-line.time, line.src))

    def listed(service=None, is_closed=None, after=None):
        return [each.src for each in db.logs.recent_producers(service, is_closed, after)]

    assert listed() == [line.src for line in ordered]
    assert listed("b", False) == [e.src for e in ordered if e.service == "b" and not e.words]
    assert listed(after=(-3, "p09")) == [line.src for line in ordered[3:]]
    assert db.logs.count_producers() == (14, 11)
    with db.logs.transaction() as transaction:
        transaction.remove([1, 2])
        transaction.remove_producers(["p00", "p01", "p02"])
    assert db.logs.count_producers() == (12, 10)

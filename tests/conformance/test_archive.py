"""Every read gives the same from the archive as from the live rows."""

import random
from collections import Counter
from dataclasses import replace

import pytest

from curator.maintenance.archive import archive_events
from curator.maintenance.lease import leased
from curator.model.event import LEVELS, Event, EventKind
from curator.store import LogFilter
from curator.store.archive import segments
from tests.conformance.test_logs import append

TEXTS = [
    "took {} ms",
    "NUL \0 and 🙂 {}",
    "no table for oslo",
    "no table for lima",
    "no table for riga",
]
FILTERS = [
    {"fields": {"tags": ["y", "z"]}, "also": LogFilter(hosts=["a"], provenance=True)},
    {},
    {"provenance": True},
    {"only_provenance": True},
    {"only_rejected": True},
    {"level": "ERROR"},
    {"services": ["shop"], "hosts": ["b"]},
    {"logs": ["audit"], "origins": ["x.log"]},
    {"since": 13, "until": 71},
    {"after": (20, 60), "as_of": 130},
    {"text": "LATER"},
    {"fields": {"user.id": "3"}},
    {"pattern": "took <*> ms"},
    {"pattern": "no table for <_>"},
    {"activities": ["a1", "a2"], "level": "WARNING"},
    {"activities": ["a3"], "stating": ["v1"], "provenance": True},
]


@pytest.fixture(autouse=True)
def _small_segments(monkeypatch):
    monkeypatch.setattr("curator.maintenance.archive.SEGMENT_BYTES", 7000)
    monkeypatch.setattr(segments, "BLOCK_BYTES", 1500)


def fill(db):
    pick, events, stated = random.Random(8).choice, [], {}
    for at in range(150):
        kind = pick([*[EventKind.LOG] * 5, *EventKind])
        event = Event(pick(TEXTS).format(at), pick(range(100)), pick([None, *LEVELS]), kind=kind)
        event.service, event.host = pick(["shop", "shop.db", "shops", None]), pick(["a", "b"])
        event.activity, event.log = pick([None, "a1", "a2", "a3"]), pick(["default", "audit"])
        event.fields, event.origin = (
            pick([{}, {"user": {"id": 3}, "n": 2**70, "tags": ["x", "y"]}]),
            pick(["x.log", None]),
        )
        event.rejected = pick([*[None] * 7, "bad"])
        if kind and not event.rejected:
            event.src, event.seq, event.records = pick("pq"), pick(range(1, 20)), 1
            stated[at] = [pick(["v1", "v2"])]
        events.append(event)
    append(db, *events, stated=stated)
    ordinary = [event for event in events if not event.kind]
    later = [
        Event("later", 99, pick([None, "CRITICAL"]), continues=pick(ordinary).id) for _ in range(20)
    ]
    append(db, *later)


def answers(logs):
    found = {
        "events": [logs.event(id) for id in range(0, 173, 3)],
        "stored": (logs.stored_events(5, 160), logs.stored_events(0, 99, only_provenance=True)),
        "ids": (logs.stored_ids(0, 999), logs.next_id(7), logs.first_id_from(97)),
        "trust": (list(logs.repeats()), logs.spans(["v1", "v2"]), logs.stated(["v1", "v3"])),
        "first lines": {
            text.split("\n")[0] for *_, text in logs.line_starts(["a1"], None) if "NUL" not in text
        },
        "summary": replace(logs.summary(), spans={}),
    }
    for conditions in FILTERS:
        where = LogFilter(**conditions)
        found[str(conditions)] = (
            events := list(logs.events(where)),
            list(logs.events(where, skip=2, newest_first=True)),
            sorted(event.id for event in logs.latest_events(where, 0, 999)),
            list(logs.events_since(100, where)),
            logs.histogram(where, [10, 45, 50]),
            logs.count_by_activity(where),
            logs.patterns(where),
        )
        assert events, conditions
    return found


def archive(db, before, folder):
    with leased(db, "archive") as lease:
        return archive_events(lease, before, str(folder))


@pytest.mark.slow
def test_answers_are_the_same_with_some_or_all_archived(db, tmp_path):
    fill(db)
    live = answers(db.logs)
    moved = archive(db, 60, tmp_path / "old")
    assert 4 <= moved.segments < moved.events < 150
    for _ in range(2):
        for question, answer in answers(db.logs).items():
            assert answer == live[question], question
        archive(db, 100, tmp_path / "old")
    assert sum(segment.events for segment in db.logs.segments()) == 150
    assert {tally.size for tally in db.logs.tallies().values()} == {0}


@pytest.mark.parametrize("newest_first", [False, True])
def test_a_reader_misses_nothing_that_moves_under_it(db, tmp_path, newest_first):
    append(db, *(Event(f"line {n}", n // 7) for n in range(450)))
    reading = db.logs.events(newest_first=newest_first)
    seen = [next(reading) for _ in range(10)]
    archive(db, 50, tmp_path / "old")
    ids = [event.id for event in (*seen, *reading)]
    assert ids == sorted(range(1, 451), reverse=newest_first)


def test_later_lines_of_an_archived_event_stand_alone(db, tmp_path):
    (id,) = append(db, Event("failed", 1))
    archive(db, 2, tmp_path / "old")
    append(db, Event("  at the end", 1, continues=id))
    assert [event.message for event in db.logs.events()] == ["failed", "  at the end"]
    assert db.logs.histogram(LogFilter(), [0]) == [Counter({None: 2})]

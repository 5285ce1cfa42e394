"""A pattern's count is the number of events that its filter lists."""

import random
from dataclasses import replace
from itertools import product

import pytest

from curator.model.event import LEVELS, Event, EventKind
from curator.store import LogFilter
from tests.conformance.test_archive import archive
from tests.conformance.test_logs import append

NAMES = ["oslo", "lima", "riga", "bern", "İzmir", "db7", "failed", "a b", "", "<_>", "x\0y", "%_"]
TEXTS = [
    "",
    "(empty)",
    "cache {} in region {}",
    "no table for {}",
    "no  table for {}\nand more",
    "login user={} groups=[{}, {}] on {day} 3",
    '"GET /orders/{n} HTTP/1.1" {status} 5',
    '"\\x16{}" {status} 5',
    "POST /users/{}/cart {status}",
    "request done",
]
FILTERS = [
    {},
    {"provenance": True},
    {"level": "ERROR"},
    {"services": ["shop"], "since": 13, "until": 71},
    {"text": "LI"},
    {"text": "later"},
    {"fields": {"method": "GET"}},
    {"activities": ["a1"], "as_of": 130},
    {"pattern": "cache <_> in region <_>"},
]


def random_events(seed, count):
    pick = random.Random(seed).choice
    for _ in range(count):
        status, day = pick([200, 404]), pick(["Sat Feb", "Sun Mar "])
        text = pick(TEXTS).format(
            *map(pick, [NAMES] * 3), n=pick(range(99)), status=status, day=day
        )
        yield Event(
            text,
            pick(range(100)),
            pick([None, *LEVELS]),
            service=pick(["shop", "shop.db", None]),
            activity=pick([None, "a1"]),
            fields=pick([*[{}] * 9, {"method": "GET", "path": "/a/7", "status": status}]),
            kind=pick([*[EventKind.LOG] * 19, EventKind.PROVENANCE]),
        )


def assert_counts_are_right(logs, where):
    """Return the ids that the rows list."""
    ids = []
    for row in logs.patterns(where):
        own = replace(where, pattern=row.template)
        listed = list(logs.events(own))
        assert len(listed) == row.count == logs.histogram(own, [0])[0].total(), row.template
        assert (row.first_time, row.last_time) == (listed[0].time, listed[-1].time)
        assert row.example == min(listed, key=lambda event: event.id)
        assert list(logs.events(own, skip=1)) == listed[1:]
        ids += [event.id for event in listed]
    return ids


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "archived_before"), [(1, 0), (2, 50)])
def test_each_line_is_counted_by_the_one_row_that_lists_it(db, tmp_path, seed, archived_before):
    events = list(random_events(seed, 80))
    append(db, *events)
    continued = [event for event in events[::9] if not event.kind]
    append(db, *(Event("later", 99, "CRITICAL", continues=event.id) for event in continued))
    archive(db, archived_before, tmp_path / "old")
    for where in (LogFilter(**conditions) for conditions in FILTERS):
        ordinary = [event.id for event in db.logs.events(where) if not event.kind]
        assert sorted(assert_counts_are_right(db.logs, where)) == sorted(ordinary) != []
    for row in db.logs.patterns():
        assert len(list(db.logs.events_since(0, LogFilter(pattern=row.template)))) == row.count


@pytest.fixture
def few_forms(monkeypatch):
    monkeypatch.setattr("curator.model.patterns.counting.MAX_FORMS", 40)
    monkeypatch.setattr("curator.model.patterns.counting._KEPT_FORMS", 5)
    monkeypatch.setattr("curator.store.sql.logs.reader._MOST_TEMPLATES", 40)
    return ["".join(letters) for letters in product("qxzjk", repeat=3)]


def test_a_rare_line_is_found_among_more_names_than_are_held(db, few_forms):
    texts = [f"no table for {name}" for name in few_forms] * 2 + ["the disk is full"]
    append(db, *(Event(text, 1) for text in texts))
    found = db.logs.patterns()
    assert [(row.template, row.count) for row in found] == [
        ("no table for <_>", 250),
        ("the disk is full", 1),
    ]
    assert len(assert_counts_are_right(db.logs, LogFilter())) == 251
    assert not found.unlisted


@pytest.mark.slow
def test_lines_past_the_most_kinds_are_counted_as_unlisted(db, few_forms):
    append(db, *(Event(text, 1) for text in [*few_forms, "common", "common"]))
    found = db.logs.patterns()
    assert len(found) == 41
    assert found[0].template == "common"
    assert len(assert_counts_are_right(db.logs, LogFilter())) + found.unlisted == 127


def test_a_template_still_lists_its_requests_and_its_day(db):
    """Cursors and links hold such templates."""
    texts = ['"GET /a HTTP/1.1" 200 5', '"junk" 400 5', "due Sat Feb 28", "due Sun Mar 1"]
    append(db, *(Event(text, 1) for text in texts))
    for pattern, listed in (("<*> <*> <*>", texts[:2]), ("due Sat Feb <*>", texts[2:3])):
        assert [event.message for event in db.logs.events(LogFilter(pattern=pattern))] == listed

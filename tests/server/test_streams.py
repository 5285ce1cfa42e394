"""What runs on from one delivery into the next: stack traces, and the pieces of a split line."""

import pytest

from curator.formats.logs.reading_rules import NO_RULES
from curator.ingest import streams
from curator.ingest.groups import Group
from curator.ingest.intake import Intake
from curator.ingest.pipeline import Pipeline
from curator.ingest.sources.deliveries import Delivery
from curator.model.times import SECOND, now
from tests.ingest.deliveries import deliver
from tests.servers import ndjson
from tests.support import all_events, derivation


def docker(text, container="c1", last=None):
    marks = {"partial_message": "true", "partial_id": "p", "partial_last": last} if last else {}
    return {"container_id": container, "container_name": "/app", "log": text} | marks


def test_a_trace_goes_on_in_the_next_request_of_its_own_sender(server):
    server.post([{"host": "a", "message": "2026-03-01 10:00:00,000 ERROR app: failed"}])
    server.post([{"host": "b", "message": "2026-03-01 10:00:00,001 INFO app: fine"}])
    assert server.post([{"host": "a", "message": "  at the end"}])["events"] == 0
    assert server.messages() == ["failed\n  at the end", "fine"]


def test_whoever_gets_the_last_piece_joins_the_line(serve):
    first, second = serve(), serve()
    line = derivation("b", "a")
    assert first.post([docker(line[:20], last="false"), docker("other", "c2")])["events"] == 1
    first.kill()
    assert second.post([docker(line[20:], last="true")])["records"] == 1
    assert second.messages() == ["other", line]


def test_a_piece_that_waits_too_long_is_stored_marked(db, monkeypatch):
    deliver(db, [docker("the start", last="false")], tidy=True)
    assert all_events(db) == []
    monkeypatch.setattr("curator.ingest.intake.now", lambda: now() + streams.PIECE_WAIT + 1)
    deliver(db, tidy=True)
    (event,) = all_events(db)
    assert (event.message, event.fields["curator:unfinished"]) == ("the start", True)
    deliver(db, [docker(" and the end", last="true")])
    assert [event.message for event in all_events(db)] == ["the start and the end"]


def test_a_sender_is_forgotten_after_the_window(db, monkeypatch):
    body = [{"message": "once"}]
    deliver(db, body, tidy=True)
    assert deliver(db, body)[0].was_duplicate
    later = now() + streams.WINDOW + 1
    monkeypatch.setattr("curator.ingest.intake.now", lambda: later)
    monkeypatch.setattr("curator.ingest.intake.steady_now", lambda: later + SECOND)
    deliver(db, tidy=True)
    assert db.logs.due_states("stream", 2 * later, 10) == []
    assert not deliver(db, body)[0].was_duplicate


def test_a_fault_on_one_delivery_does_not_hold_up_the_others(db, monkeypatch):
    add = Group.add

    def add_or_fail(group, delivery, start):
        if b"poison" in delivery.data:
            raise KeyError
        return add(group, delivery, start)

    monkeypatch.setattr(Group, "add", add_or_fail)
    outcomes = deliver(db, ["one"], ["poison"], ["two"])
    assert [bool(outcome.failure) for outcome in outcomes] == [False, True, False]
    assert [event.message for event in all_events(db)] == ["one", "two"]


@pytest.mark.slow
def test_a_large_delivery_takes_turns_with_other_connections(db):
    outcomes = []
    with Pipeline(db) as pipeline:
        intake = Intake(pipeline, NO_RULES, None, outcomes.append)
        intake.add(0, Delivery("http", ndjson(["x"] * 50_000), "large", "peer", "one"))
        intake.add(1, Delivery("http", ndjson(["y"]), "next", "peer", "one"))
        intake.add(2, Delivery("http", ndjson(["z"]), "small", "peer", "another"))
        while intake.is_busy:
            intake.work()
    assert [outcome.number for outcome in outcomes] == [2, 0, 1]


def test_a_piece_whose_rest_never_comes_does_not_take_the_next_line(db):
    other = docker("INFO:app:cut off too", last="false") | {"partial_id": "q"}
    deliver(db, [docker("INFO:app:cut off", last="false")], [other, docker("ERROR:app:restarted")])
    assert [(e.message, "curator:unfinished" in e.fields) for e in all_events(db)] == [
        ("cut off", True),
        ("cut off too", True),
        ("restarted", False),
    ]


def test_a_request_path_is_not_taken_for_the_log_file(db):
    deliver(db, [{"level": "INFO", "message": "GET", "path": "/api/logs/123"}])
    assert [(event.service, event.origin) for event in all_events(db)] == [("t", "t@peer")]


def test_a_wrapper_loses_nothing_and_lends_no_time_to_the_next(db):
    old = {"tag": "t", "time": 1_000_000_000, "host": "h", "record": {"level": "WARN", "msg": "a"}}
    unread = {"time": "01/03/2026", "record": {"level": "INFO", "msg": "b", "host": "h"}}
    deliver(db, [old, unread])
    first, second = all_events(db)
    assert (first.level, first.host, first.message, first.time) == ("WARNING", "h", "a", 10**15)
    assert second.fields == {"curator:time": "01/03/2026"}
    assert second.time > 1.5 * 10**15

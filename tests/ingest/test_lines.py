"""Where events begin and end, and what is done with bad ones."""

import json
from pathlib import Path

import pytest

from curator.model.event import EventKind
from curator.model.times import from_iso
from curator.store import LogFilter
from tests.support import all_events, derivation, events_of, ingest

HEAD = "2026-03-01 10:00:00,123 ERROR shop: "
PYTHON = """Traceback (most recent call last):
  File "a.py", line 1, in fetch
KeyError: 'a'

During handling of the above exception, another exception occurred:

Traceback (most recent call last):
  File "a.py", line 3, in <module>
Refused: 2026-03-01 10:00:00 is too late"""
JAVA = """java.lang.IllegalStateException: closed
\tat shop.Cart.add(Cart.java:5)
Caused by: java.io.IOException
\t... 3 more"""
MIB = 1 << 20


def messages(db, text):
    return [event.message for event in events_of(db, text)]


@pytest.mark.parametrize("trace", [PYTHON, JAVA], ids=["python", "java"])
@pytest.mark.parametrize(
    ("first", "later"),
    [
        (HEAD, ""),
        ("", ""),
        (f"web-1  | {HEAD}", "web-1  | "),
        (f"a.log:{HEAD}", "a.log-"),
        (
            "2026-03-01 10:00:00.008 29 ERROR nova.api [-] ",
            "2026-03-01 10:00:00.008 29 ERROR nova.api ",
        ),
        ("Mar  1 10:00:00 gate shop[5]: ", "Mar  1 10:00:00 gate shop[5]: "),
        (f"2026-03-01T10:00:00.1Z stderr F {HEAD}", "2026-03-01T10:00:00.2Z stderr F "),
        (f"2026-03-01T10:00:00.1Z {HEAD}", "2026-03-01T10:00:00.2Z "),
    ],
    ids=["text", "unknown", "compose", "grep", "openstack", "syslog", "cri", "docker logs -t"],
)
def test_a_stack_trace_is_one_event_with_its_first_line(db, trace, first, later):
    lines = [f"{first}failed", *(later + line for line in trace.split("\n")), f"{first}next"]
    assert messages(db, "\n".join(lines) + "\n") == [f"failed\n{trace}", "next"]


def test_interleaved_services_keep_their_own_traces(db):
    text = f"a-1 | {HEAD}one\nb-1 | {HEAD}two\na-1 |   at a\nb-1 |   at b\n"
    events = [(event.service, event.message) for event in events_of(db, text)]
    assert events == [("a", "one\n  at a"), ("b", "two\n  at b")]


def test_rsyslogs_escaped_line_breaks(db):
    (event,) = events_of(db, "Mar  1 10:00:00 gate shop: order #012 failed [prov=a]#012#011at x\n")
    assert (event.message, event.activity) == ("order #012 failed\n\tat x", "a")


def test_an_uncaught_traceback_does_not_hide_in_a_provenance_or_json_line(db):
    text = f'{derivation("b", "a")}\n{PYTHON}\n{{"level":"info","msg":"up"}}\n{PYTHON}\n'
    events = events_of(db, text)
    assert [(event.level, event.message) for event in events[1::2]] == [("ERROR", PYTHON)] * 2


def test_a_log_in_no_known_layout_is_kept_line_by_line(db):
    lines = ["«01» pump on", "«01» pump on", "ValueError is a word here", "a | b"]
    assert messages(db, "\n".join(lines)) == lines
    assert len(list(db.logs.events(LogFilter(text="PUMP")))) == 2


def test_the_real_logs_keep_their_long_events_whole(corpus, db):
    expected = {
        "cwltool-revsort.engine.txt": ("[2018-",),
        "esmvaltool-ecs.main_log.txt": ("INFO ", "WARNING "),
    }
    assert {path.name for path in (corpus / "real-logs").iterdir()} == set(expected)
    ingest(db, corpus / "real-logs")
    for name, starts in expected.items():
        lines = (corpus / "real-logs" / name).read_text().splitlines()
        events = [event for event in all_events(db) if event.origin.endswith(name)]
        firsts = [number for number, line in enumerate(lines, 1) if line.startswith(starts)]
        assert [event.line for event in events] == firsts
        for event, end in zip(events, [*firsts[1:], len(lines) + 1], strict=True):
            written = "\n".join(lines[event.line - 1 : end - 1]).rstrip("\n")
            assert event.message == written.partition("] ")[2]
    assert [event.message[:10] for event in db.logs.events(LogFilter(level="WARNING"))] == [
        "Input data"
    ]


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: text.rstrip("\n"),
        lambda text: "\n\n" + text.replace("\n2026", "\n\n2026") + "\n \n",
        lambda text: text.replace("ERROR", "\x1b[1;31mERROR\x1b[0m"),
        lambda text: "\0" * 9_000_000 + text,
    ],
    ids=["crlf", "bom", "no last newline", "blank lines", "colour", "copytruncate"],
)
def test_files_as_people_save_them(db, change):
    text = f"{HEAD}one [prov=a]\n  more\n{HEAD}{derivation('b', 'a')}\n{HEAD}two\n"
    events = [(e.level, e.message, e.activity, e.rejected) for e in events_of(db, change(text))]
    expected = [("one\n  more", "a"), (derivation("b", "a"), None), ("two", None)]
    assert events == [("ERROR", message, activity, None) for message, activity in expected]


def test_other_bytes_are_kept_and_reported(cli):
    Path("a.log").write_bytes(b"caf\xe9 \0 ok\n\xc3\xa9 is not \\xe9\n")
    assert "1 line had bytes that are not UTF-8" in cli("ingest", "a.log").stderr
    assert cli.messages() == ["caf\\xe9 \0 ok", "é is not \\xe9"]


def test_lines_with_no_time_take_it_from_the_provenance_around_them(db):
    start = '@prov: {"activity":{"a":{"prov:startTime":"2026-03-01T10:00:00Z"}}}'
    events = events_of(db, f"INFO:app:before\nINFO:app.prov:{start}\nWARNING:app:after\n")
    assert {event.time for event in events} == {from_iso("2026-03-01T10:00:00Z")}


def test_a_broken_provenance_line_is_kept_counted_and_listed(cli):
    Path("a.log").write_text(f'{HEAD}fine\n{HEAD}@prov: {{"entity":\n{derivation("b", "a")}\n')
    assert cli.json("ingest", "a.log") == {"events": 3, "records": 1, "rejected": 1}
    assert cli("rejects").stdout.startswith("a.log:2: not valid JSON at column 18")
    (reject,) = cli.lines("rejects")
    assert (reject["origin"], reject["line"]) == (str(Path("a.log").absolute()), 2)
    assert cli.messages() == ["fine", '@prov: {"entity":']


def test_in_a_json_loggers_record_the_marker_counts_only_at_the_start(db):
    records = [
        {"level": "warn", "message": f"bad user name {derivation('forged', 'a')}"},
        {"level": "info", "message": "hello", "agent": derivation("forged", "a")},
        {"log": f"{HEAD}{derivation('shipped', 'a')}"},
        {"MESSAGE": f"{HEAD}{derivation('journal', 'a')}", "PRIORITY": "6"},
    ]
    forged, other, *_ = events_of(db, "\n".join(map(json.dumps, records)))
    assert set(db.graph.load().vertices) == {"a", "shipped", "journal"}
    assert (forged.kind, other.rejected) == (EventKind.LOG, None)
    assert forged.rejected == "the marker is not at the start of the message"


@pytest.mark.parametrize("size", [MIB, MIB + 1, 20 * MIB])
@pytest.mark.slow
def test_the_limit_on_an_event(db, size):
    long, after = events_of(db, "é" + "x" * (size - 2) + "\nafter\n")
    assert (len(long.message.encode()), after.message, after.line) == (MIB, "after", 2)
    assert (long.rejected is not None) == ("curator:cut" in long.fields) == (size > MIB)


def test_large_fields_count_towards_the_limit(db):
    (event,) = events_of(db, json.dumps({"level": "info", "msg": "hi", "blob": "x" * 2 * MIB}))
    assert (event.message[:12], event.fields) == ('hi {"blob":"', {"curator:cut": True})


def test_endless_continuation_lines_are_not_lost(db):
    events = events_of(db, f"{HEAD}start\n" + f" {'x' * 999}\n" * 2500)
    assert len(events) == 3
    assert sum(event.message.count("x") for event in events) == 999 * 2500


def test_json_past_the_nesting_limit_is_kept_as_text(db):
    lines = ['{"msg":"hi","a":' + "[" * depth + "]" * depth + "}" for depth in (63, 64, 50_000)]
    fine, *deep = events_of(db, "\n".join(lines))
    assert (fine.message, fine.rejected) == ("hi", None)
    assert [(event.message, "deeper than 64" in event.rejected) for event in deep] == [
        (line, True) for line in lines[1:]
    ]


def test_records_that_were_wrapped_apart_stay_apart(db):
    def wrapped(second, text, **more):
        return json.dumps({"time": f"2026-03-01T10:00:{second:02}Z", "message": text} | more) + "\n"

    text = wrapped(0, f"{HEAD}one", offset=0) + wrapped(1, "\tat here", offset=9)
    text += wrapped(1, "paid", user="ann") + wrapped(2, f"{HEAD}two") + wrapped(30, "  much later")
    assert messages(db, text) == ["one\n\tat here", "paid", "two", "  much later"]


def test_indented_syslog_messages_are_not_a_trace(db):
    assert len(events_of(db, "Mar  1 10:00:00 gate sudo:     root : TTY=pts/0\n" * 2)) == 2


@pytest.mark.parametrize("comes_later", [False, True])
@pytest.mark.parametrize(
    ("first", "second", "levels"),
    [
        ("<module>", "<module>", ["INFO", "ERROR"]),
        ("fetch", "<module>", ["ERROR"]),
        ("fetch", "fetch", ["INFO"]),
    ],
)
def test_a_crash_does_not_hide_in_the_routine_line_before_it(
    db, comes_later, first, second, levels
):
    routine = "2026-03-01 10:00:00 INFO app: starting\n"
    if comes_later:
        events_of(db, routine)
    trace = PYTHON.replace("<module>", second).replace("1, in fetch", f"1, in {first}")
    assert [event.level for event in events_of(db, routine + trace)] == levels
    assert len(list(db.logs.events(LogFilter(level="WARNING")))) == levels.count("ERROR")


def test_data_in_a_message_stays_in_it(db):
    rest = 'payload:\n{"a": 1}\nApiError:{"message":"no"}'
    assert messages(db, f"{HEAD}{rest}\n") == [rest]


def test_a_level_in_a_layout_that_is_not_known(db):
    text = "see ERROR.md\n03-01 10:00 shop  WARNING  low\n2026-03-01 10:00:00 UTC [7] ERROR:  x\n"
    assert [event.level for event in events_of(db, text)] == [None, "WARNING", "ERROR"]


def test_an_empty_message_keeps_its_link(db):
    (event,) = events_of(db, f"{HEAD}[prov=a]\nsecond line\n")
    assert (event.message, event.activity) == ("\nsecond line", "a")


@pytest.mark.parametrize("prefix", ["@cee: ", HEAD])
def test_a_json_record_after_a_prefix(db, prefix):
    record = {"levelno": 30, "message": derivation("b", "a")}
    (event,) = events_of(db, prefix + json.dumps(record))
    assert (event.level, event.rejected, "a" in db.graph.ancestors("b")) == ("WARNING", None, True)

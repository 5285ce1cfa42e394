"""An export reads as the log that it came from, once, in whichever order it lists its records."""

import bz2
import csv
import io
import json
import os
import subprocess
import tracemalloc
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path

import pytest

from curator.ingest.destination import StoreDestination
from curator.ingest.files import inputs
from curator.ingest.files.exports import reader
from curator.ingest.files.tail import Follower
from curator.store import StoreError, connect
from tests.support import CURATOR, all_events, derivation, events_of, eventually, ingest, needs

START = 1_772_359_200_000
TRACE = ["Traceback (most recent call last):", '  File "a.py", line 1, in f', "KeyError: 1"]
# Each line has its time in milliseconds. Those of the stack trace share one.
LINES = [
    (START, 'INFO:cart:café; "open", now'),
    (START + 1000, f"INFO:cart.prov:{derivation('b', 'a')}"),
    *((START + 2000, line) for line in ["ERROR:cart:failed [prov=job]", *TRACE]),
    (START + 3000, "INFO:cart:closed"),
]
EVENTS = [
    (START, "INFO", 'café; "open", now', None),
    (START + 1000, "INFO", derivation("b", "a"), None),
    (START + 2000, "ERROR", "\n".join(["failed", *TRACE]), "job"),
    (START + 3000, "INFO", "closed", None),
]
JOURNAL_REMOTE = "/lib/systemd/systemd-journal-remote"


def iso(millis):
    return datetime.fromtimestamp(millis / 1000, UTC).isoformat(timespec="milliseconds")


def records(lines):
    return [{"timestamp": iso(time), "message": line} for time, line in lines]


def table(lines, delimiter=",", names=("timestamp", "message")):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([names, *((iso(t), m) for t, m in lines)])
    return text.getvalue()


def cloudwatch(lines):
    events = [{"timestamp": t, "message": line, "ingestionTime": t + 5} for t, line in lines]
    return json.dumps({"events": events, "searchedLogStreams": [], "nextToken": "x"}, indent=4)


def insights(lines):
    rows = [
        [{"field": "@timestamp", "value": iso(time)}, {"field": "@message", "value": line}]
        for time, line in lines
    ]
    return json.dumps({"results": rows, "statistics": {"bytesScanned": 1.0}, "status": "Complete"})


def loki(lines):
    values = [[f"{time}000000", line] for time, line in lines]
    result = [{"stream": {"app": "cart"}, "values": values}]
    data = {"resultType": "streams", "result": result, "stats": {}}
    return json.dumps({"status": "success", "data": data})


def elasticsearch(lines):
    hits = [{"_index": "logs", "_source": record} for record in records(lines)]
    return json.dumps({"took": 1, "timed_out": False, "hits": {"max_score": 1, "hits": hits}})


def logcli(lines):
    entries = ({"labels": {"app": "cart"}, "line": m, "timestamp": iso(t)} for t, m in lines)
    return "".join(f"{json.dumps(entry)}\n" for entry in entries)


def gcloud(lines):
    entries = [{"insertId": str(t), "textPayload": m, "timestamp": iso(t)} for t, m in lines]
    return json.dumps(entries, indent=2)


def journal(lines):
    entry = "__REALTIME_TIMESTAMP={}000\nSYSLOG_IDENTIFIER=cart\nMESSAGE={}\n\n"
    return "".join(entry.format(*line) for line in lines)


FORMS = {
    "array": lambda lines: json.dumps(records(lines)),
    "pretty array": lambda lines: json.dumps(records(lines), indent=2),
    "objects": lambda lines: "".join(f"{json.dumps(r, indent=2)}\n" for r in records(lines)),
    "objects with commas": lambda lines: "".join(f"{json.dumps(r)},\n" for r in records(lines)),
    "elasticsearch": elasticsearch,
    "cloudwatch": cloudwatch,
    "insights": insights,
    "loki": loki,
    "logcli": logcli,
    "gcloud": gcloud,
    "csv": table,
    "csv for Excel": lambda lines: f"\ufeffsep=;\r\n{table(lines, ';')}".rstrip(),
    "journal": journal,
}
each_form = pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
each_order = pytest.mark.parametrize("step", [1, -1], ids=["oldest first", "newest first"])


def seen(db):
    return [(e.time // 1000, e.level, e.message, e.activity) for e in all_events(db)]


def report_of(db, path):
    return inputs.ingest(StoreDestination(db), inputs.find_inputs([path]))


@each_form
@each_order
def test_an_export_reads_as_its_log_and_only_once(db, form, step):
    data = form(LINES[::step]).encode()
    events_of(db, data, "export")
    assert (seen(db), "b" in db.graph.load()) == (EVENTS, True)
    report = report_of(db, "export")
    assert (report.unchanged_files, report.notes) == (1, [])
    Path("export").rename("renamed")
    assert ingest(db, "renamed").events == 0
    Path("renamed").unlink()
    events_of(db, bz2.compress(data), "renamed.bz2")
    assert seen(db) == EVENTS


@each_form
@each_order
def test_a_later_export_adds_only_what_is_new(db, form, step):
    for lines in (LINES[:2], LINES[:4], LINES, LINES[1:]):
        events_of(db, form(lines[::step]), "export")
    assert seen(db) == EVENTS


@pytest.mark.slow
@pytest.mark.parametrize("form", ["pretty array", "objects", "csv", "journal"])
def test_an_export_read_as_it_is_written_ends_the_same_as_one_read_whole(db, form):
    data = FORMS[form](LINES).encode()
    for start, end in pairwise([0, *range(45, len(data), 11), len(data)]):
        with open("export", "ab") as file:
            file.write(data[start:end])
        ingest(db, "export")
        assert ingest(db, "export").events == 0
    assert seen(db) == EVENTS


@each_order
@pytest.mark.parametrize("names", [("Time", "Line"), ("timestamp", "message")])
def test_a_blank_row_does_not_split_a_crash(db, step, names):
    crash = ["panic: no price", "", "goroutine 1 [running]:", "main.main()", "\tmain.go:7"]
    lines = [(START, "INFO:cart:started"), *((START + 1000, line) for line in crash)]
    events_of(db, table(lines[::step], names=names), "export.csv")
    assert [row[1:3] for row in seen(db)] == [("INFO", "started"), ("ERROR", "\n".join(crash))]


def test_a_row_with_fields_and_no_message_is_kept(db):
    (event,) = events_of(db, f"time,message,user\n{iso(START)},,ann\n", "export.csv")
    assert (event.time // 1000, event.fields) == (START, {"user": "ann"})


def test_a_column_of_levels_does_not_hide_grafanas_lines(db):
    text = f"Time,Line,level\n{iso(START)},WARNING:cart:stock low [prov=job],warn\n"
    events_of(db, text, "export.csv")
    assert seen(db) == [(START, "WARNING", "stock low", "job")]


@pytest.mark.parametrize(
    ("content", "is_advised"),
    [
        ({"prefix": {"ex": "http://example.org/"}, "entity": {"ex:a": {}}}, True),
        ({"@context": [], "@graph": []}, True),
        (records(LINES[:1]), False),
        ({"agent": {"type": "filebeat"}, **records(LINES[:1])[0]}, False),
    ],
)
@pytest.mark.parametrize("indent", [None, 2])
def test_import_is_advised_only_for_a_prov_document(cli, content, is_advised, indent):
    Path("saved.json").write_text(json.dumps(content, indent=indent))
    assert ("curator import" in cli("ingest", "saved.json").stderr) == is_advised


def test_twin_exports_are_two_sources(db):
    for name in ("web1.json", "web2.json"):
        events_of(db, json.dumps(records(LINES)), name)
    assert seen(db) == EVENTS * 2


@each_order
def test_a_run_that_fails_resumes(db, monkeypatch, step):
    monkeypatch.setattr(reader, "BATCH_LINES", 1)
    Path("export").write_text(table(LINES[::step]))
    real = type(db.logs).transaction_after

    def failing(*arguments):
        if len(all_events(db)) == 3:
            raise StoreError("down")
        return real(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(type(db.logs), "transaction_after", failing)
        with pytest.raises(StoreError):
            ingest(db, "export")
    assert (ingest(db, "export").events, seen(db)) == (1, EVENTS)


@pytest.mark.parametrize(
    ("form", "numbers"),
    [
        ("pretty array", [26, 22, 18, 2]),
        ("array", [7, 6, 5, 1]),
        ("csv", [8, 7, 6, 2]),
        ("journal", [25, 21, 17, 1]),
    ],
)
def test_an_event_has_the_line_of_its_record_in_the_file(db, form, numbers):
    events = events_of(db, FORMS[form](LINES[::-1]), "export")
    assert [(e.origin, e.line) for e in events] == [(os.path.abspath("export"), n) for n in numbers]


def test_the_streams_of_a_loki_reply_are_merged_by_time(db):
    reply = json.loads(loki(LINES[2::2][::-1]))
    reply["data"]["result"] += json.loads(loki(LINES[:2][::-1]))["data"]["result"]
    reply["data"]["result"].reverse()
    times = [event.time for event in events_of(db, json.dumps(reply), "export")]
    assert times == sorted(times) != []


def test_a_table_keeps_quoted_lines_and_every_column(db):
    text = 'Report\n\nTime;level;message;n;n;\n2026-03-01T10:00:00Z;warn;"a;\r\n""b""";1;2;3\n'
    title, event = events_of(db, text.replace("Time", "time"), "export.csv")
    assert (title.message, event.message, event.line) == ("Report", 'a;\n"b"', 4)
    assert event.fields == {"n": "1", "n 5": "2", "column 6": "3"}


@pytest.mark.parametrize(
    "names",
    [("@timestamp", "@message"), ("Date", "Content"), ("_time", "_raw")],
    ids=["CloudWatch", "Datadog", "Splunk"],
)
def test_the_tables_of_log_services(db, names):
    events_of(db, table(LINES[::-1], names=names), "download")
    assert seen(db) == EVENTS


def test_the_table_of_grafana(db):
    with open("download", "w", newline="", encoding="utf-8-sig") as file:
        rows = [('{"app":"cart"}', iso(time), line) for time, line in LINES[::-1]]
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows([("labels", "Time", "Line"), *rows])
    ingest(db, "download")
    assert seen(db) == EVENTS


def test_a_typed_table_may_have_capitals_and_spaces(db):
    events_of(db, f'TIME, LEVEL, MESSAGE\n{iso(START)}, warn, "a, b"\n', "export")
    assert seen(db) == [(START, "WARNING", "a, b", None)]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", "when,what\n1,2\n", "lacks a time or a message"),
        ("a.csv", "1,2\n", "no header"),
        ("a.json", f"// saved\n{FORMS['array'](LINES)}", "first line is not JSON"),
        ("a.json", '[{"resourceLogs": []}]', "OTLP requests in an array"),
        ("a", journal(LINES).replace("\n", "\r"), "line feeds"),
    ],
)
def test_a_file_that_is_not_read_as_it_was_meant_gets_a_note(db, name, text, cause):
    Path(name).write_text(text)
    assert cause in report_of(db, name).notes[0]


def test_a_stray_quote_spoils_only_its_own_row(db):
    rows = ['2026-03-01T10:00:00Z,"open', "2026-03-01T10:00:01Z,next", '2026-03-01T10:00:02Z,"a"']
    Path("export.csv").write_text("\n".join(["time,message", *rows]))
    assert "Line 2 is not a row" in report_of(db, "export.csv").notes[0]
    assert [event.message for event in all_events(db)] == [rows[0], "next", "a"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.log", "[2026-03-01 10:00:00] one\n[2026-03-01 10:00:01] two\n"),
        ("a.log", "[1, 2]\n[3]\n"),
        ("a.log", "[]\nnext\n"),
        ("a.log", "[\nnext\n"),
        ("a.log", '[{"time": "2026-03-01T10:00:00Z"}] was sent\nnext\n'),
        ("a.log", '{\n"port": 80\n}\nstarted\n'),
        ("a.log", "{main} one\n{main} two\n"),
        ("a.log", '{"results": [1, 2]}\n{"events": [{"a": 1}]}\n'),
        ("a.log", "apples,pears\n1,2\n"),
        ("a.csv", "1,2\n3,4\n"),
    ],
)
def test_a_file_that_only_looks_like_an_export_is_read_as_lines(db, name, text):
    events = events_of(db, text, name)
    assert len(events) == text.count("\n")
    for event, line in zip(events, text.splitlines(), strict=True):
        assert event.message
        assert line.endswith(event.message)


def test_a_record_with_a_list_of_events_is_one_record(db):
    line = json.dumps({"events": records(LINES[:1]), "level": "info", "message": "sent"})
    assert [event.message for event in events_of(db, line)] == ["sent"]


def test_a_table_that_is_no_log_keeps_every_cell(db):
    events = events_of(db, "fruit,price\napple,3\npear,4,5\n", "prices.csv")
    assert [json.loads(events[0].message), events[1].message] == [
        {"fruit": "apple", "price": "3"},
        "pear,4,5",
    ]


@pytest.mark.parametrize("form", ["array", "pretty array", "cloudwatch", "insights", "loki"])
def test_a_cut_or_damaged_export_keeps_its_records_and_the_rest_as_text(form):
    text = FORMS[form](LINES)
    cut = text.index("closed") + len("closed")
    for spoilt, problem in [
        (text[:cut], "cut short"),
        (f'{text[:cut]}"?{text[cut:]}', "not valid"),
    ]:
        with connect(":memory:") as db:
            Path("export").write_text(spoilt)
            assert problem in report_of(db, "export").notes[0]
            assert seen(db)[:2] == EVENTS[:2]
            assert "INFO:cart:closed" in "".join(event.message for event in all_events(db))


def test_bytes_that_are_not_utf8_are_kept_and_counted(db):
    Path("export.csv").write_bytes(table(LINES[:1]).encode("latin-1"))
    assert report_of(db, "export.csv").lines_not_in_utf8 == 1
    assert all_events(db)[0].message.startswith("caf\\xe9;")


def test_an_escaped_marker_is_no_provenance(db):
    text = json.dumps([{"level": "info", "message": derivation("b", "a")}], indent=1)
    events_of(db, text.replace("@", "\\u0040"))
    assert "b" not in db.graph.load()


@needs("journalctl", JOURNAL_REMOTE)
@pytest.mark.parametrize("options", ["export", "export -r", "json-pretty", "json -r"])
def test_what_journalctl_writes(db, options):
    boot = f"_BOOT_ID={'1' * 32}\n__MONOTONIC_TIMESTAMP=1\nSYSLOG"
    message = b"WARNING:cart:two\nlines"
    entries = journal([*LINES, (START + 4000, "BINARY")]).replace("SYSLOG", boot).encode()
    binary = b"MESSAGE\n" + len(message).to_bytes(8, "little") + message
    file = os.path.abspath("test.journal")
    entries = entries.replace(b"MESSAGE=BINARY", binary)
    subprocess.run([JOURNAL_REMOTE, "-o", file, "-"], input=entries, check=True)
    command = ["journalctl", "--file", file, "-o", *options.split()]
    Path("logs").mkdir()
    Path("logs/saved").write_bytes(subprocess.check_output(command))
    ingest(db, "logs")
    assert seen(db) == [*EVENTS, (START + 4000, "WARNING", "two\nlines", None)]


@pytest.mark.slow
def test_a_large_array_is_read_in_bounded_memory(db):
    record = json.dumps({"level": "info", "message": "x" * 20_000})
    Path("export").write_text(f"[{','.join([record] * 4000)}]")
    tracemalloc.start()
    count = ingest(db, "export").events
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (count, peak < 40 << 20) == (4000, True)


@pytest.mark.slow
@pytest.mark.parametrize("form", ["objects", "csv", "journal"])
def test_a_pipe_is_committed_when_it_pauses(db, form):
    first, whole = FORMS[form](LINES[:4]).encode(), FORMS[form](LINES).encode()
    with subprocess.Popen([*CURATOR, "ingest", "-"], stdin=subprocess.PIPE) as run:
        run.stdin.write(first)
        run.stdin.flush()
        eventually(lambda: len(all_events(db)) == 3)
        run.communicate(whole[len(first) :], timeout=60)
    assert seen(db) == EVENTS


def test_a_followed_export_is_read_again_when_it_changes(db):
    with Follower(StoreDestination(db), ["export"], pytest.fail) as follower:
        for number, lines in enumerate([LINES[:2], LINES], 1):
            Path("export").write_text(gcloud(lines[::-1]))
            os.utime("export", (number, number))
            follower.poll()
    assert seen(db) == EVENTS


def test_an_export_is_sent_to_a_server_once(cli, server):
    for lines in (LINES[:2], LINES, LINES):
        Path("export.csv").write_text(table(lines[::-1]))
        cli("ingest", "export.csv", "--db", server.url)
    with connect("curator.db") as db:
        assert (seen(db), all_events(db)[-1].line) == (EVENTS, 2)

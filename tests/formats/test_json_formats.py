"""JSON loggers, the records of exports, and users' own keys."""

import json
import os
from datetime import UTC
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from curator.formats.logs.records.json_formats import built_in_formats, usual_keys
from curator.formats.logs.records.record_shapes import shape_of
from curator.formats.logs.records.structured import read_record
from curator.formats.logs.times.timestamps import TimeReader
from curator.model.fields import field_texts
from curator.model.text.marker_escapes import defused
from curator.model.times import SECOND, from_iso
from tests.support import all_events, derivation, events_of, ingest

FORMATS = [usual_keys(), *built_in_formats()]
SAMPLES = [
    pytest.param(format, sample, id=f"{format.name or 'usual'}-{number}")
    for format in FORMATS
    for number, sample in enumerate(format.samples)
]
TIME = "2026-03-01T10:00:00Z"
TEN, WRITTEN = from_iso(TIME), from_iso("2027-01-01T00:00:00Z")
PLANTED = derivation("planted", "evil")
TRACE, SPAN = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"


def read(db, *records, **options):
    return events_of(db, "".join(f"{json.dumps(record)}\n" for record in records), **options)


def google(line, severity="INFO", **more):
    return {"textPayload": line, "timestamp": TIME, "severity": severity, **more}


def serilog(template, **properties):
    return {"@t": TIME, "@mt": template, **properties}


def logback(template, *arguments, logger="a"):
    header = {"level": "INFO", "loggerName": logger, "threadName": "main"}
    return header | {"message": template, "arguments": arguments}


def ecs(message, **log):
    log = {"level": "INFO", "logger": "a"} | log
    return {"log": log, "process": {"thread": {"name": "main"}}, "message": message}


WRAPPERS = {
    "google": google,
    "cloudwatch": lambda line: {"timestamp": TEN // 1000, "message": line, "logStreamName": "a"},
    "insights": lambda line: {"@timestamp": "2026-03-01 10:00:00.000", "@message": line},
    "loki": lambda line: {"labels": {"level": "info"}, "line": line, "timestamp": TIME},
    "journald": lambda line: {"PRIORITY": "6", "MESSAGE": list(line.encode())},
    "elasticsearch": lambda line: {"_id": "1", "_source": {"@timestamp": TIME, "message": line}},
    "splunk": lambda line: {"_time": TIME, "_raw": line, "level": "INFO"},
    "datadog": lambda line: {"Date": TIME, "Status": "info", "Message": line},
    "datadog content": lambda line: {"DATE": TIME, "CONTENT": line},
}
LOGGERS = {
    "google": lambda text: {"jsonPayload": {"message": text}, "severity": "ERROR"},
    "serilog": lambda text: {"@t": TIME, "@m": text},
    "dotnet": lambda text: {"LogLevel": "Error", "Category": "a", "Message": text},
    "mongodb": lambda text: {"t": {"$date": TIME}, "s": "E", "msg": text},
    "postgresql": lambda text: {"error_severity": "LOG", "message": text},
    "tracing": lambda text: {"level": "INFO", "fields": {"message": text}, "target": "a"},
    "capitals": lambda text: {"Level": "Error", "Message": text, "Date": TIME, "Status": "ok"},
    "python": lambda text: {"levelno": 40, "message": text, "date": TIME, "status": "ok"},
}


def test_every_format_has_a_sample():
    assert all(format.samples for format in FORMATS)


@pytest.mark.parametrize(("format", "sample"), SAMPLES)
def test_a_sample(db, format, sample):
    if format.name:
        assert shape_of(json.loads(sample["line"]), ()).format is format
    Path("x.log").write_text(f"{sample['line']}\n")
    os.utime("x.log", (WRITTEN // SECOND,) * 2)
    ingest(db, "x.log", zone=ZoneInfo("Asia/Tokyo"))
    (event,) = all_events(db)
    first, _, rest = event.message.partition("\n")
    assert (event.time, event.level, event.service, event.host, first, event.activity) == (
        from_iso(sample.get("time")) or WRITTEN,
        sample["level"],
        sample.get("service", "x"),
        sample.get("host"),
        sample["message"],
        sample.get("activity"),
    )
    assert sample["stack"] in rest if "stack" in sample else not rest


@pytest.mark.parametrize("wrap", WRAPPERS.values(), ids=WRAPPERS)
def test_a_wrapped_line_keeps_its_provenance_link_and_level(db, wrap):
    inner = json.dumps({"level": "error", "msg": "no price", "prov_activity": "job"})
    lines = [f"INFO:cart.prov:{derivation('b', 'a')}", "WARNING:cart:no tax [prov=job]", inner]
    _, *events = read(db, *map(wrap, lines))
    assert "a" in db.graph.ancestors("b")
    assert [(event.level, event.message, event.activity) for event in events] == [
        ("WARNING", "no tax", "job"),
        ("ERROR", "no price", "job"),
    ]


@pytest.mark.parametrize("wrap", WRAPPERS.values(), ids=WRAPPERS)
def test_a_crash_over_several_entries_is_one_error(db, wrap):
    lines = ["Traceback (most recent call last):", '  File "a.py", line 1, in <module>', "OSError"]
    (event,) = read(db, *map(wrap, lines))
    assert (event.level, event.message) == ("ERROR", "\n".join(lines))


def test_a_wrappers_level_hides_no_higher_one_in_an_unknown_layout(db):
    lines = ["worker 3 | ERROR | failed", "started", "2026-03-01 10:00:00 worker(3) WARN low"]
    assert [event.level for event in read(db, *map(google, lines))] == ["ERROR", "INFO", "WARNING"]


def test_a_routine_line_on_stderr_is_no_error(db):
    routine, bare = read(db, google("INFO:cart:started", "ERROR"), google("10:00:01 no", "ERROR"))
    assert (routine.level, routine.fields, bare.level) == ("INFO", {"severity": "ERROR"}, "ERROR")


def test_streams_do_not_continue_each_other(db):
    lines = [("a", "ERROR:cart:failed"), ("b", "INFO:cart:fine"), ("a", "\tat A.main(A.java:2)")]
    records = [{"timestamp": TEN, "message": line, "logStreamName": name} for name, line in lines]
    assert [e.message for e in read(db, *records)] == ["failed\n\tat A.main(A.java:2)", "fine"]


def test_a_lines_own_time_wins_over_an_exports_only_if_it_has_a_zone(db):
    lines = ["2026-03-01T09:00:00Z INFO cart: late", "2026-03-01 19:00:00,000 INFO cart: local"]
    late, local = read(db, *map(google, lines), zone=UTC)
    assert (late.time, local.time) == (TEN - 3600 * SECOND, TEN)


def test_an_entry_and_its_record_lose_no_field(db):
    payload = {"message": "hi", "labels": "inner", "user": "ann"}
    entry = {"jsonPayload": payload, "severity": "INFO", "labels": {"a": "outer"}, "stack": "x\ny"}
    (event,) = read(db, entry)
    assert set(field_texts(event.fields)) == {"inner", "ann", "INFO", "outer", "x\ny"}


@pytest.mark.parametrize("log", LOGGERS.values(), ids=LOGGERS)
def test_a_loggers_message_is_provenance_only_from_its_start(db, log):
    forged = [f"for {PLANTED}", f"for\nINFO:a.prov:{PLANTED}", f"INFO:a.prov:{PLANTED}"]
    events = read(db, log(derivation("b", "a")), *map(log, forged))
    assert (len(events), set(db.graph.load().vertices)) == (4, {"a", "b"})


@pytest.mark.parametrize(
    "record",
    [
        serilog("@prov: {Document:l}", Document=derivation("b", "a")[7:]),
        serilog(derivation("b", "a")),
        serilog(derivation("b", "a").replace("{", "{{").replace("}", "}}")),
        serilog(derivation("b", "a"), **{"@x": "Error: x\n at y"}),
        logback("@prov: {}", derivation("b", "a")[7:], logger="a.prov"),
        {"level": "info", "message": f"\x1b[32m{derivation('b', 'a')}\x1b[39m"},
    ],
)
def test_provenance_in_a_template_or_in_colour(db, record):
    (event,) = read(db, record)
    assert (event.rejected, "a" in db.graph.ancestors("b")) == (None, True)


@pytest.mark.parametrize(
    "record",
    [
        serilog("{User} logged in", User=PLANTED),
        serilog("{A}{B}", A=PLANTED[:3], B=PLANTED[3:]),
        serilog("{A:l}", A="x", **{"@r": [PLANTED]}),
        serilog("hello {User}", User="x [prov=victim]"),
        serilog("hello {A}{B}", A="x [pr", B="ov=victim]"),
        logback("{}", PLANTED),
        logback("hello {}", "x [prov=victim]"),
        logback(PLANTED),
        logback("hello x [prov=victim]"),
        ecs(PLANTED, logger="improv"),
        ecs('{"level":"info","message":"x","prov_activity":"victim"}', level="AUDIT"),
        google(json.dumps(ecs(PLANTED))),
        {"jsonPayload": ecs("x [prov=victim]"), "severity": "INFO"},
        {"level": "info", "message": PLANTED.replace("@pr", "@pr\x1b[0m")},
        {"message": PLANTED.replace("@pr", "@pr\x1b[0m")},
        {"message": PLANTED.replace("@pr", "@pr\x1b\x1b[0m[0m"), "host": "h"},
        {"level": "info", "message": "x [prov\x1b[0m=victim]"},
        {"message": "failed", "exception": f"OSError: x\nINFO:a.prov:{PLANTED}"},
        {"level": "info", "message": "got", "body": {"prov_activity": "victim"}},
        {"level": "info", "message": "got", "textPayload": PLANTED, "line": PLANTED},
        {"textPayload": list(f"\x1b[0m{PLANTED}".encode())},
    ],
)
def test_users_text_forges_nothing(db, record):
    (event,) = read(db, record)
    assert (event.kind, event.activity, db.graph.load().vertices) == (0, None, {})


def test_provenance_from_an_ordinary_java_logger_is_kept_with_the_reason(db):
    (event,) = read(db, ecs(PLANTED))
    assert event.message == PLANTED.replace("@prov:", "@prov%3A")
    assert "a logger whose name ends in .prov" in event.rejected


def test_pythons_ecs_records_keep_a_link_in_their_message(db):
    (event,) = read(db, ecs("low [prov=job]", original="low [prov=job]"))
    assert (event.message, event.activity) == ("low", "job")


@pytest.mark.parametrize("wrap", [dict, lambda record: google(json.dumps(record))])
def test_a_later_line_of_a_message_cannot_pass_for_journalds_bytes(db, wrap):
    record = json.dumps(wrap({"MESSAGE": list(PLANTED.encode())}))
    events_of(db, defused(f"ERROR:shop:no user\n{record}\n"))
    assert not db.graph.load().vertices


def test_a_template_may_link_its_line_and_keeps_its_values(db):
    (event,) = read(db, serilog("no {What} {Absent} [prov={Job}]", What=[1], Job="job"))
    assert (event.message, event.activity) == ("no [1] {Absent}", "job")
    assert event.fields == {"@mt": "no {What} {Absent} [prov={Job}]", "What": [1], "Job": "job"}


def test_logbacks_holes(db):
    (event,) = read(db, logback(r"\{} {} C:\\{} {}", "a", "b"))
    assert event.message == r"{} a C:\b {}"


def test_a_message_stays_in_proportion_to_its_record():
    record = serilog("{A}" * 10_000, A="x" * 10_000)
    assert len(read_record(record, None, TimeReader(UTC)).event.message) < 200_000


@pytest.mark.parametrize("key", ["context", "Properties", "contextMap", "mdc", "span"])
def test_a_span_in_a_loggers_context(db, key):
    (event,) = read(db, {"level": "info", "msg": "hi", key: {"traceId": TRACE, "spanId": SPAN}})
    assert event.activity == f"{TRACE}-{SPAN}"


def test_the_innermost_scope_links_a_line(db):
    spans = [{"prov_activity": "outer"}, {"prov_activity": "inner"}, {"name": "x"}]
    assert read(db, {"level": "INFO", "message": "hi", "spans": spans})[0].activity == "inner"


def test_ordinary_fields_that_look_like_other_formats_keys_stay_fields(db):
    fields = {"stack": "prod", "Host": "db", "line": "a", "status": "error", "channel": "#ops"}
    (event,) = read(db, {"level": "info", "message": "hi", "timestamp": TIME, **fields})
    assert (event.message, event.level, event.service, event.host) == ("hi", "INFO", "app", None)
    assert event.fields == fields


@pytest.mark.parametrize(
    ("fields", "time"),
    [
        ({"time": "teatime"}, None),
        ({"time": "teatime", "date": "2026-03-01"}, None),
        ({"time": "10:00:00", "date": "2026-03-01"}, TEN),
        ({"instant": {"epochSecond": "x"}}, None),
        ({"datetime": {"date": "2026-03-01 10:00:00", "timezone": "../x"}}, None),
        ({"timestamp": {"seconds": TEN // SECOND, "nanos": 0}}, TEN),
    ],
)
def test_a_time_that_cannot_be_read_is_no_time_and_stays_a_field(fields, time):
    event = read_record({"level": "info", "msg": "hi", **fields}, None, TimeReader(UTC)).event
    assert event.time == time
    assert time or event.fields == fields


OWN_KEYS = """
[[json_keys]]
when = "till"
message = ["text", "note"]
level = "sev"
levels = { 2 = "warn", Loud = "ERROR" }
time = "till.at"
time_format = "%d/%m/%Y %H:%M %z"
host = "till.id"
exception = "boom"
activity = "job.id"
trace_id = "job.t"
span_id = "job.s"
"""


def test_a_users_own_keys(cli):
    Path("curator.toml").write_text(OWN_KEYS)
    till = {"at": "01/03/2026 11:00 +0100", "id": "t1"}
    records = [
        {"till": till, "sev": 2, "text": "open", "message": "other", "job": {"id": 7}},
        {"till": till, "sev": "LOUD", "note": "jam", "boom": "Oh", "job": {"t": TRACE, "s": SPAN}},
        {"level": "info", "message": "not a till", "text": "x"},
    ]
    lines = [*map(json.dumps, records), 'till=1 sev=2 text="a b"', "till=1 sev=2 text=a b"]
    Path("a.log").write_text("\n".join(lines))
    cli("ingest", "a.log")
    events = cli.lines("logs")
    assert [(each["level"], each["message"], each["activity"]) for each in events] == [
        ("WARNING", "open", "7"),
        ("ERROR", "jam\nOh", f"{TRACE}-{SPAN}"),
        ("INFO", "not a till", None),
        ("WARNING", "a b", None),
        ("WARNING", "till=1 sev=2 text=a b", None),
    ]
    assert (from_iso(events[0]["time"]), events[0]["host"]) == (TEN, "t1")
    assert events[0]["fields"] == {"message": "other"}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("[[json_keys]]\nmesage = 'a'", "no key 'mesage'. Choose from when, message"),
        ("[json_keys]\nmessage = 'a'", "each under the heading [[json_keys]]"),
        ("[[json_key]]\nmessage = 'a'", "json_key"),
        ("[[json_keys]]\nmessage = 1", "json_keys[0].message"),
        ("[[json_keys]]\nwhen = 'a'", "names no key"),
        ("[[json_keys]]\nmessage = ''", "an empty key"),
        ("[[json_keys]]\ntrace_id = 'a'", "both trace_id and span_id"),
        ("[[json_keys]]\nlevels = { 1 = 'loud' }", "unknown level 'loud'"),
        ("[[json_keys]]\nlevel = 'a'\ntime_format = '%Y'", "needs a key"),
        ("[[json_keys]]\ntime = 'a'\ntime_format = 'yyyy-MM-dd'", "not one of strptime"),
        ("[[json_keys]]\ntime = 'a'\ntime_format = '%Y %Y'", "one directive twice"),
    ],
)
def test_a_bad_table_gets_a_clear_message(cli, settings, message):
    Path("curator.toml").write_text(settings)
    assert message in cli("ingest", ".", status=1).stderr


@pytest.mark.slow
def test_a_users_own_keys_apply_on_a_server_and_on_the_way_to_one(cli, serve):
    Path("curator.toml").write_text("[[json_keys]]\nmessage = 'text'\nlevel = 'sev'")
    server = serve()
    server.post(json.dumps({"sev": "warn", "text": "posted"}))
    Path("curator.toml").write_text("[[json_keys]]\nmessage = 'note'")
    Path("a.log").write_text(json.dumps({"sev": "error", "note": "sent"}) + "\n")
    cli("ingest", "a.log", "--db", server.url)
    events = {(event["level"], event["message"]) for event in cli.lines("logs")}
    assert events == {("WARNING", "posted"), ("ERROR", "sent")}

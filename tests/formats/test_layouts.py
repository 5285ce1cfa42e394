import json
import os
from datetime import UTC
from pathlib import Path

import pytest

from curator.formats.logs.layouts import built_in_chooser, built_in_layouts
from curator.model.times import SECOND, from_iso
from tests.support import all_events, derivation, events_of, ingest

SAMPLES = [
    pytest.param(layout, sample, id=f"{layout.name}-{number}")
    for layout in built_in_layouts()
    for number, sample in enumerate(layout.samples)
]
WRITTEN = from_iso("2026-06-01T00:00:00Z")
# What goes before the line -> the service that it gives, if it overrides the line's own.
LEADING = {"": None, "old/x.log:": None, "x.log:12:": None, "x.log.1 ": None, "web-1  | ": "web"}


def with_first_message(sample, template):
    """The sample's line, with the first line of its message put into the template."""
    first = sample["message"].partition("\n")[0]
    before, _, after = sample["line"].rpartition(first)
    return before + template.replace("{}", first, 1) + after


def test_every_layout_has_a_sample():
    assert all(layout.samples for layout in built_in_layouts())


@pytest.mark.parametrize(("layout", "sample"), SAMPLES)
@pytest.mark.slow
def test_a_sample_alone_and_after_a_leading_word(db, layout, sample):
    lines = with_first_message(sample, "{} [prov=job]").split("\n")
    assert layout in map(built_in_chooser(False), sample["line"].split("\n"))
    for leading, service in LEADING.items():
        # A space after a bare word takes the line's indent with it.
        if leading == "x.log.1 " and (layout.weak or any(line[0] == " " for line in lines)):
            continue
        Path("x.log").write_text("".join(f"{leading}{line}\n" for line in lines))
        os.utime("x.log", (WRITTEN // SECOND,) * 2)
        assert ingest(db, "x.log", zone=UTC).events == 1
        event = all_events(db)[-1]
        assert (
            event.time,
            event.level,
            event.service,
            event.host,
            event.message,
            event.activity,
        ) == (
            from_iso(sample.get("time")) or WRITTEN,
            sample.get("level"),
            service or sample.get("service", "x"),
            sample.get("host"),
            sample["message"],
            "job",
        ), leading


@pytest.mark.parametrize(("layout", "sample"), SAMPLES)
@pytest.mark.slow
def test_provenance_travels_in_every_layout(db, layout, sample):
    (event,) = events_of(
        db, with_first_message(sample, derivation("b", "a")).partition("}}}")[0] + "}}}"
    )
    assert (event.rejected, "a" in db.graph.ancestors("b")) == (None, True), layout.name


TEN = from_iso("2026-03-01T10:00:00Z")


@pytest.mark.parametrize(
    ("record", "level", "service"),
    [
        (
            {"message": "hi", "level": "warn", "time": "2026-03-01T11:00:00+01:00", "service": "s"},
            "WARNING",
            "s",
        ),
        ({"msg": "hi", "level": 50, "time": TEN // 1000, "name": "s"}, "ERROR", "s"),
        ({"event": "hi", "level": "notice", "timestamp": "2026-03-01 10:00:00"}, "INFO", "app"),
        (
            {
                "message": "hi",
                "levelname": "DEBUG",
                "level": 10,
                "asctime": "2026-03-01 10:00:00,000",
            },
            "DEBUG",
            "app",
        ),
        (
            {
                "message": "hi",
                "log": {"level": "fatal"},
                "event": {},
                "@timestamp": "2026-03-01T10:00:00Z",
                "service": {"name": "s"},
            },
            "CRITICAL",
            "s",
        ),
        (
            {"body": "hi", "severity_text": "INFO2", "timestamp": TEN * 1000, "service.name": "s"},
            "INFO",
            "s",
        ),
        ({"msg": "hi", "severity": "E", "ts": TEN / SECOND, "container_name": "/s"}, "ERROR", "s"),
        ({"log": "hi\n", "date": TEN / SECOND, "kubernetes": {"container_name": "s"}}, None, "s"),
        (
            {
                "MESSAGE": "hi",
                "PRIORITY": "4",
                "__REALTIME_TIMESTAMP": str(TEN),
                "SYSLOG_IDENTIFIER": "s",
            },
            "WARNING",
            "s",
        ),
    ],
)
def test_json_field_names(db, record, level, service):
    (event,) = events_of(db, json.dumps(record | {"user": {"id": 7}}))
    assert (event.message, event.time, event.level, event.service) == ("hi", TEN, level, service)
    assert event.fields["user"] == {"id": 7}


def test_json_that_is_not_understood_is_still_kept(db):
    lines = ['{"a":1}', '{"level":"loud","time":0.25,"message":{"b":2},"n":NaN}', '{"cut', "[1]"]
    events = events_of(db, "\n".join(lines))
    assert [event.message for event in events] == lines
    assert events[1].fields == {"level": "loud", "time": 0.25, "message": {"b": 2}, "n": "NaN"}


def test_logfmt(db):
    quoted = json.dumps(derivation("b", "a"))
    first, second, third = events_of(
        db,
        'ts=2026-03-01T10:00:00Z level=warn app=pay msg="said \\"no\\"" dir="C:\\dir" [prov=j]\n'
        f"level=info msg={quoted}\n"
        "level=error msg=card was refused\n",
    )
    assert (first.time, first.level, first.service, first.activity) == (TEN, "WARNING", "pay", "j")
    assert (first.message, first.fields) == ('said "no"', {"dir": "C:\\dir"})
    assert (second.rejected, "a" in db.graph.ancestors("b")) == (None, True)
    assert (third.level, third.message) == ("ERROR", "level=error msg=card was refused")


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["resizer started", f"resizer.prov {derivation('b', 'a')}"], ("resizer", "started")),
        (["app started", "urllib3.pool connected"], ("app", "started")),
        (["order 17 accepted", "stock is low"], ("app", "order 17 accepted")),
        (["Starting up"], ("app", "Starting up")),
        (["resizer started", "resizer stopped"], ("resizer", "resizer started")),
    ],
)
def test_the_word_after_the_level_leaves_the_message_only_if_it_is_surely_a_name(
    db, texts, expected
):
    first, *_ = events_of(db, "".join(f"2026-03-01 10:00:00,123 INFO {text}\n" for text in texts))
    assert (first.service, first.message) == expected


@pytest.mark.parametrize(
    "start", ["", "2026-03-01 10:00:00 ", "2026-03-01 10:00:00 INFO ", "<1>1 - - - - - ", "a="]
)
@pytest.mark.slow
def test_long_repetitive_lines_do_not_stall_a_pattern(db, start):
    units = [" ", "[", "a", "a.", "1", "a=b ", '"', "\\", ":", "-1", "[a]", " [prov=", "@prov: a="]
    lines = [f"{start}{unit * (200_000 // len(unit))}x" for unit in units]
    events = events_of(db, "".join(f"{line}\n2026-03-01 10:00:00 INFO a: b\n" for line in lines))
    assert sum(event.message.count("x") for event in events) >= len(units) - 1


def test_a_users_own_layout_and_zone(cli):
    Path("a.log").write_text("<pay> 2026-03-01 10:00:00 ~WARN~ t7 card refused\n")
    layout = r"<{service}> {time} ~{level}~ (?P<thread>\w+) "
    cli("ingest", "a.log", "--layout", layout, "--timezone", "America/New_York")
    (event,) = cli.lines("logs")
    assert (event["time"], event["level"]) == ("2026-03-01T15:00:00.000000Z", "WARNING")
    assert (event["service"], event["message"]) == ("pay", "card refused")
    assert event["fields"] == {"thread": "t7"}


def test_an_ambiguous_date_is_not_guessed(cli):
    Path("a.log").write_text("01/02/2026 10:00 one\n")
    result = cli("ingest", "a.log", "--layout", r"(?P<time>\S+ \S+) ")
    assert "1 line had no time that could be read, such as a.log:1" in result.stderr
    assert cli.lines("logs")[0]["fields"] == {"time": "01/02/2026 10:00"}
    Path("curator.toml").write_text(
        'timezone = "+02:00"\n[[layouts]]\nname = "ours"\n'
        "pattern = '(?P<time>\\S+ \\S+) '\ntime_format = '%d/%m/%Y %H:%M'\n"
    )
    Path("b.log").write_text("01/02/2026 10:00 two\n")
    cli("ingest", "b.log")
    assert cli.lines("logs", "--grep", "two")[0]["time"] == "2026-02-01T08:00:00.000000Z"


@pytest.mark.parametrize(
    ("option", "value", "message"),
    [
        ("--layout", "(?P<level>", "is no regular expression"),
        ("--layout", "{level}a{99999999999999}", "it is too large"),
        ("--layout", "{level}[[:space:]]", "a set within a set"),
        ("--layout", "{lvl} ", "no piece {lvl}"),
        ("--layout", "sparc", "neither a layout's name nor a pattern"),
        ("--timezone", "Mars/Olympus", "is not a time zone"),
        ("--timezone", "../etc", "is not a time zone"),
    ],
)
def test_a_bad_layout_or_zone_is_wrong_usage(cli, option, value, message):
    assert message in cli("ingest", ".", option, value, status=2).stderr
    assert not Path("curator.db").exists()

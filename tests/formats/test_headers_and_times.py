"""Levels and times in headers, and what the summary says of those that were assumed."""

import json
import os
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from curator.formats.logs.crashes import crashes
from curator.formats.logs.layouts import built_in_layouts
from curator.formats.logs.levels import HEADER_WORDS
from curator.formats.logs.times.zone_names import ZONES
from curator.model.times import SECOND, from_iso, to_iso
from tests.formats.reading import WRITTEN, read, read_resuming
from tests.ingest.deliveries import deliver
from tests.support import all_events, derivation

NOON = from_iso("2026-03-01T12:00:00Z")
LINE = "2026-03-01 10:00:01,000 WARNING cart: no tax rate [prov=job-1]"


@pytest.mark.parametrize("sample", HEADER_WORDS.samples, ids=lambda sample: sample["line"])
def test_a_header_that_no_layout_knows(sample):
    (event,) = read(sample["line"])
    assert (event.level, event.time) == (sample.get("level"), from_iso(sample.get("time")))


def test_a_bare_lower_case_level_counts_once_the_source_has_shown_that_it_writes_them():
    messages = ["error handling enabled", "info started", "error pricing failed"]
    events = read(text := "".join(f"2026-03-01T10:00:00Z {each}\n" for each in messages))
    assert [event.level for event in events] == [None, "INFO", "ERROR"]
    assert read_resuming(text) == events


def test_a_warning_in_another_form_does_not_hide_in_a_routine_line():
    events = read("info: started\nconfig:\n  error: none\n[db] warn: slow")
    assert [(event.level, event.line) for event in events] == [("INFO", 1), ("WARNING", 4)]


def test_no_break_spaces_count_as_spaces_in_a_header_and_stay_in_a_message():
    lines = ["2026-03-01 12:00:00,000 WARNING cart: 5 kg", "2026-03-01 12:00:00 a1 cart ERROR no"]
    first, second = read("\n".join(lines).replace(" ", "\xa0"))
    assert (first.time, first.level, first.message) == (NOON, "WARNING", "5\xa0kg")
    assert (second.time, second.level) == (NOON, "ERROR")


def test_a_message_of_one_word_is_no_service():
    (event,) = read("2026-12-30 04:58:04,941 INFO loading [prov=job-1]")
    assert (event.service, event.message, event.activity) == ("app", "loading", "job-1")


def test_a_comma_may_follow_a_json_line():
    (event,) = read('{"time":"2026-03-01T12:00:00Z","level":"error","msg":"no route"}, ')
    assert (event.time, event.level, event.message) == (NOON, "ERROR", "no route")


def test_structlogs_key_values():
    line = r"""n=3 d={'a b=': [1, 2]} event="it's \\ low" level='warning' who='a level=error'"""
    (event,) = read(f"{line} timestamp='2026-03-01T12:00:00Z' [prov=job-1]")
    assert (event.message, event.level, event.time) == ("it's \\ low", "WARNING", NOON)
    assert event.fields == {"n": "3", "d": "{'a b=': [1, 2]}", "who": "a level=error"}
    assert event.activity == "job-1"


@pytest.mark.parametrize("time", ZONES.samples)
def test_a_zone_after_the_time_counts(time):
    for line in (f"{time} [71] WARNING:  low", f"[{time}] WARN low", f"{time} WARN low"):
        (event,) = read(line, ZoneInfo("America/New_York"))
        assert (event.time, event.level, event.message) == (NOON, "WARNING", "low"), line


@pytest.mark.parametrize("message", ["-12 degrees", "WEST wing is shut", "GET /a", "ESTIMATE 4"])
def test_a_message_that_looks_like_a_zone_is_none(message):
    (event,) = read(f"2026-03-01 12:00:00 {message}")
    assert (event.time, event.message) == (NOON, message)


@pytest.mark.parametrize(
    ("name", "zone", "utc"),
    [
        ("CST", "America/Chicago", "18:00"),
        ("CST", "Asia/Shanghai", "04:00"),
        ("CST", "+08:00", "04:00"),
        ("IST", "Asia/Kolkata", "06:30"),
        ("PST", "Asia/Manila", "04:00"),
        ("CST", "UTC", None),
        ("BST", "America/New_York", None),
        ("IST", None, None),
    ],
)
def test_an_ambiguous_zone_gets_a_message_unless_the_users_zone_settles_it(cli, name, zone, utc):
    Path("a.log").write_text(f"2026-03-01 12:00:00.123 {name} [71] LOG:  started\n")
    said = cli("ingest", "a.log", *(["--timezone", zone] if zone else [])).stderr
    assert (f"The time zone {name} is ambiguous" in said) == (utc is None)
    assert utc is None or cli.lines("logs")[0]["time"][11:16] == utc


def test_the_summary_counts_the_lines_with_no_time(cli):
    lines = [LINE, "  more", "01/02/2026 10:00 one", "01/02/2026 10:00:00.123 [a] INFO b - two"]
    Path("a.log").write_text("\n".join([*lines, crashes()["go"].samples[0], derivation("b", "a")]))
    said = " ".join(cli("ingest", "a.log").stderr.split())
    assert "2 lines had no time that could be read, such as a.log:3" in said
    assert "--layout" in said
    Path("b.log").write_text(f"{LINE}\n")
    assert "no time" not in cli("ingest", "b.log").stderr


def test_times_of_day_are_dated_backwards_from_the_file(cli):
    clocks = ["09:00:00", "23:59:59", "00:00:01", "11:00:00"]
    Path("a.log").write_text("".join(f"[{clock} INF] tick\n" for clock in clocks))
    os.utime("a.log", (WRITTEN // SECOND,) * 2)
    assert "4 lines had a time of day" in cli("ingest", "a.log", "--timezone", "UTC").stderr
    days = [event["time"][5:13] for event in cli.lines("logs")]
    assert days == ["02-28T09", "02-28T23", "03-01T00", "03-01T11"]


def test_a_time_of_day_that_is_sent_takes_the_shippers_time(db):
    deliver(db, [{"time": NOON // SECOND, "record": {"log": "[21:00:00 INF] tick"}}])
    assert [event.time for event in all_events(db)] == [NOON]


BARS = [
    "\r 50%|#####     | 1/2 [00:00<00:00, 9.1it/s]",
    "\rload:   0%|   | 0/2 [00:00<?, ?it/s]\rload:  50%|█  | 1/2 [01:00<01:00, 60.0s/it, loss=1]",
    "\r3it [00:00, 13443.28it/s]",
    "load:  50%|█  | 1.0M/2.0M [00:01<00:01, 1.0MB/s]",
    "\rDownloading 45%",
    "45%\r46%\r",
]


@pytest.mark.parametrize("bar", BARS)
def test_a_progress_bar_before_a_line(bar):
    time = "2026-03-01T10:00:01.000000000Z"
    docker = json.dumps({"log": f"{bar}{LINE}\n", "stream": "stderr", "time": time})
    for text in (bar + LINE, docker, f"{time} stderr F {bar}{LINE}", f"{time} {bar}{LINE}"):
        (event,) = read(text)
        assert (to_iso(event.time)[:19], event.level) == (time[:19], "WARNING")
        assert (event.service, event.message, event.activity) == ("cart", "no tax rate", "job-1")


@pytest.mark.parametrize("quoted", ["x\r", " 5%|#| 1/2 [00:00<00:00, 9it/s]", "5%\r"])
def test_a_quoted_bar_forges_nothing(quoted):
    (event,) = read(f"2026/03/01 10:00:00 no such user: {quoted}INFO:a:{derivation('b', 'a')}")
    assert (event.kind, event.message[:12]) == (0, "no such user")


UNITS = [" ", "\t", "[", "]", "a", "A", "a.", "a(", "1", "1:", "a: ", "'", "\\'", '"', "%|", "\r"]
UNITS += [" a=", "a.rb:1 ", " [00:00, 1it/s", "': ", "::", "ERROR ", "|", "#", " (", "...", "<"]
SAMPLE_LINES = [sample["line"] for layout in built_in_layouts() for sample in layout.samples]
SAMPLE_LINES += [sample for crash in crashes().values() for sample in crash.samples]
SAMPLE_LINES += [*BARS, "event='a' level='info'", f"{LINE}\nmain.main()"]


@pytest.mark.parametrize("unit", UNITS)
@pytest.mark.slow
def test_no_pattern_stalls_on_a_long_line_that_begins_as_its_samples_do(unit):
    """A pattern that took quadratic time would need many minutes here."""
    tail = unit * (100_000 // len(unit))
    for sample in SAMPLE_LINES:
        first = len(sample.partition("\n")[0])
        for cut in {first // 3, 2 * first // 3, first, min(first + 1, len(sample))}:
            assert read(f"{sample[:cut]}{tail}x")[-1].message


@pytest.mark.parametrize(
    "line",
    [
        "[01-Mar-2026 13:00:00 Europe/Paris] PHP Warning:  no price",
        '{"@timestamp":"Mar 1, 2026 @ 12:00:00.000","message":"as Kibana exports it"}',
    ],
)
def test_the_times_of_php_and_kibana(line):
    assert [event.time for event in read(line)] == [NOON]

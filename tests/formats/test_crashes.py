"""A crash is one event, however it reaches Curator."""

import json
from pathlib import Path

import msgspec
import pytest

from curator.emit.format_hook import with_link
from curator.formats.logs.crashes import crashes, read_opening
from curator.formats.logs.parser import LineParser
from curator.formats.logs.reading_rules import NO_RULES
from curator.formats.logs.times.timestamps import TimeReader
from curator.ingest.assembly.assembler import Assembler, AssemblyProgress
from tests.formats.reading import read, read_resuming
from tests.ingest.deliveries import deliver
from tests.support import all_events, ingest

SAMPLES = [
    pytest.param(crash, sample, id=f"{crash.name}-{number}")
    for crash in crashes().values()
    for number, sample in enumerate(crash.samples)
]
CRASHES = [sample for sample in SAMPLES if sample.values[0].name != "exception"]
TIME = "2026-03-01T10:00:00.123456789Z"
CARRIERS = {
    "plain": lambda line: line,
    "docker": lambda line: json.dumps({"log": f"{line}\n", "stream": "stderr", "time": TIME}),
    "cri": lambda line: f"{TIME} stderr F {line}",
    "kubectl": lambda line: f"{TIME} {line}",
    "compose": lambda line: f"web-1  | {line}",
    "compose with times": lambda line: f"web-1  | {TIME} {line}",
    "syslog": lambda line: f"<14>Mar  1 10:00:00 gate shop[5]: {line}",
    # journald and `curator run` drop blank lines.
    "journal": lambda line: (
        line and json.dumps({"MESSAGE": line, "PRIORITY": "6", "_HOSTNAME": "gate"})
    ),
    "run": lambda line: (
        line and f"2026-03-01T10:00:00.123456Z gate job[5]: {with_link(line, 'job-1')}"
    ),
}
# The program's own clock is in another zone.
ROUTINE = ["2026-03-01 19:00:00,123 INFO cart: started", '{"level":"info","msg":"started"}']


def carried(carrier, *texts):
    return "\n".join(filter(None, map(CARRIERS[carrier], "\n".join(texts).split("\n")))) + "\n"


def squeezed(text):
    return [line for line in text.split("\n") if line]


@pytest.mark.parametrize(("crash", "sample"), SAMPLES)
def test_a_sample_is_of_its_own_kind(crash, sample):
    assert read_opening(sample.split("\n")[0]).crash == crash.name
    assert [(event.level, event.message) for event in read(sample)] == [(crash.level, sample)]


@pytest.mark.parametrize(("crash", "sample"), CRASHES)
@pytest.mark.slow
def test_a_crash_is_one_event_between_its_neighbours(crash, sample):
    for carrier in CARRIERS:
        for before in ROUTINE:
            events = read(text := carried(carrier, before, sample, "restarting", ROUTINE[0]))
            messages = [squeezed(event.message) for event in events]
            assert messages[1:] == [squeezed(sample), ["restarting"], ["started"]], carrier
            assert [event.level for event in events[:2]] == ["INFO", crash.level], carrier
            assert events[1].activity == ("job-1" if carrier == "run" else None)
            if before == ROUTINE[0]:
                assert read_resuming(text) == events, carrier


@pytest.mark.parametrize(("crash", "sample"), CRASHES)
def test_a_crash_keeps_its_level_after_a_warning_and_after_another_crash(crash, sample):
    *_, last = read(f"2026-03-01 10:00:00,123 WARN cart: stock low\n{sample}")
    assert (last.level, last.message.endswith(sample)) == (crash.level, True)
    if crash.name != "ruby":  # Ruby writes a cause just as it writes a crash.
        assert [event.message for event in read(f"{sample}\n{sample}")] == [sample] * 2


@pytest.mark.parametrize(("crash", "sample"), CRASHES)
def test_spaces_at_the_ends_of_lines_do_not_split_a_crash(crash, sample):
    text = carried("kubectl", ROUTINE[0], sample, ROUTINE[0]).replace("\n", "  \n")
    assert [event.level for event in read(text)] == ["INFO", crash.level, "INFO"]


LOGGED_STACKS = [
    "java.io.IOException: disk\n\tat Cart.main(Cart.java:3)\nCaused by: a.BError\n\t... 1 more",
    "TypeError: no total\n    at price (/srv/cart/price.js:1:34)",
    "main.(*cart).price\n\tcart/main.go:38\nruntime.main\n\truntime/proc.go:290",
    "cart.rb:3:in `price'\ncart.rb:4:in `<main>'",
    "System.Exception: closed\n   at Cart.Price()\n--- End of stack trace from previous location",
    'Traceback (most recent call last):\n  File "a.py", line 1, in price\nKeyError: 1',
]


@pytest.mark.parametrize("stack", LOGGED_STACKS)
@pytest.mark.parametrize("level", ["WARNING", "ERROR"])
def test_a_logged_stack_stays_with_its_line(stack, level):
    for carrier in CARRIERS:
        text = carried(carrier, f"2026-03-01 19:00:00,123 {level} cart: failed", stack, ROUTINE[0])
        events = [(event.level, event.message) for event in read(text)]
        assert events == [(level, f"failed\n{stack}"), ("INFO", "started")], carrier


HEADINGS = {
    "Mar 01, 2026 10:00:00 AM c.e.Cart price\nWARNING: no tax rate [prov=job-1]": "c.e.Cart",
    "warn: Cart.Price[0]\n      no tax rate [prov=job-1]": "Cart.Price",
}


@pytest.mark.parametrize("lines", HEADINGS)
def test_a_heading_and_its_message_are_one_linked_event(lines):
    for carrier in CARRIERS.keys() - {"run"}:
        events = read(text := carried(carrier, lines, lines))
        found = [(event.level, event.message, event.activity, event.line) for event in events]
        assert found == [("WARNING", "no tax rate", "job-1", line) for line in (1, 3)], carrier
        assert HEADINGS[lines] in (events[0].service, events[0].fields.get("logger"))
        assert read_resuming(text) == events, carrier


TWO_LINE_EVENTS = [
    *HEADINGS,
    "# Time: 2026-03-01T10:00:00Z\n# User@Host: ann[ann] @ localhost []\nSELECT 1;",
    f"{ROUTINE[0]}\n{crashes()['python'].samples[0]}",
    f"{ROUTINE[0]}\n{LOGGED_STACKS[-1]}",
]


@pytest.mark.parametrize("lines", TWO_LINE_EVENTS)
@pytest.mark.parametrize("way", ["lines", "parts of lines", "deliveries"])
def test_a_store_that_gets_an_event_bit_by_bit_has_it_once(db, lines, way):
    text = f"{lines}\n{ROUTINE[0]}\n"
    if way == "deliveries":
        for number, line in enumerate(text.splitlines()):
            # Equal deliveries would be taken for one that was sent twice.
            time = 1772359200 + number / 100
            deliver(db, [{"time": time, "record": {"log": f"{line}\n", "stream": "stderr"}}])
    else:
        ends = [at + 1 for at, character in enumerate(text) if character == "\n"]
        for end in sorted({*ends, *(end - 1 for end in ends if way != "lines")}):
            with Path("app.log").open("a") as file:
                file.write(text[file.tell() : end])
            ingest(db, "app.log")
    found, whole = (
        [(event.level, event.message, event.activity) for event in events]
        for events in (all_events(db), read(text))
    )
    assert found == whole


def test_a_receipt_of_the_first_release_resumes_in_the_middle_of_a_traceback():
    event = {"ticket": {"id": 7, "log": "default"}, "form": "headed", "time": 1, "level": "INFO"}
    event |= {"service": "cart", "size": 42, "traceback_lines": 1, "envelope": None}
    progress = msgspec.convert({"lines": 2, "open_events": {"": event}}, AssemblyProgress)
    assembler = Assembler(LineParser(NO_RULES, TimeReader(None)), "app.log", "app", progress)
    assembler.add_lines(['  File "a.py", line 1, in <module>', "KeyError: 'a'"])
    (taken := assembler.take()).link()
    assert [(event.continues, event.level, event.line) for event in taken.events] == [
        (7, "ERROR", 3)
    ]


def test_a_crash_that_a_shipper_gathered_into_a_routine_record_is_its_own_event():
    sample = crashes()["go"].samples[0]
    events = read(json.dumps({"log": f"{ROUTINE[0]}\n{sample}"}))
    assert [(event.level, event.message) for event in events] == [
        ("INFO", "started"),
        ("ERROR", sample),
    ]

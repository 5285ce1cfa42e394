import gzip
import json
from pathlib import Path

import pytest

from tests.histories import is_same_when_rebuilt
from tests.ingest.otlp.messages import (
    add,
    checkout,
    raised,
    record,
    request,
    span,
    step_id,
    trace_id,
)
from tests.support import all_events, derivation, events_of, whole

TRACE, SPAN = trace_id(1), f"{3:016x}"


def upstream(cli, trace):
    return cli.messages(trace_id(trace), "--upstream")


def test_a_trace_leads_to_its_spans_and_their_lines(db, cli):
    add(db, *checkout(1, attributes={"curator:status": "forged", "card": "visa"}), *checkout(2))
    step = db.graph.vertex(step_id(1, 3))
    assert (step.label, step.status, step.text("card")) == ("pay", "ok", "visa")
    assert (step.text("curator:service"), step.text("curator:parent")) == ("bank", step_id(1, 2))
    assert upstream(cli, 1) == cli.messages(TRACE.upper(), "--upstream") == ["charged the card"]
    assert is_same_when_rebuilt(db)


@pytest.mark.parametrize("lost", [0, 1])
def test_a_span_that_never_arrived_hides_none_below_it(db, cli, lost):
    items = checkout(1, **raised("Declined", "no"))
    add(db, *items[:lost], *items[lost + 1 :])
    answer = cli.json("why", TRACE)
    assert answer["findings"][0]["summary"] == "failed: Declined: no"
    assert answer["advice"] == ["This is incomplete: 1 span of the trace never arrived."]
    assert "charged the card" in upstream(cli, 1)


def test_a_consumer_comes_from_its_producer_and_its_links(db, cli):
    link = {"traceId": trace_id(1), "spanId": f"{2:016x}"}
    add(db, span(1, 1, "shop/order"), span(1, 2, "shop/send", 1, kind=4))
    add(db, span(1, 3, "mail/receive", 2, at=50, kind=5), span(2, 1, "books/batch", links=[link]))
    add(db, record(1, 2, "shop", "sent"), record(1, 3, "mail", "mailed", at=51))
    assert (upstream(cli, 1), upstream(cli, 2)) == (["sent", "mailed"], ["sent"])
    assert cli.messages(step_id(1, 3), "--upstream") == ["sent", "mailed"]


def test_records_with_no_severity_are_read_as_lines(db):
    lines = [
        f"2026-03-02 10:00:01,000 ERROR bank declined trace_id={TRACE} span_id={SPAN}",
        "Traceback (most recent call last):",
        '  File "bank.py", line 1, in pay',
        "ValueError: no",
    ]
    add(db, *(record(1, 0, "node", line, severity=0) for line in lines))
    [event] = all_events(db)
    assert (event.level, event.activity) == ("ERROR", step_id(1, 3))
    assert event.message.endswith("ValueError: no")


@pytest.mark.parametrize(
    "line",
    [
        json.dumps({"message": "paid", "trace_id": TRACE, "span_id": SPAN}),
        json.dumps({"message": "paid", "traceId": TRACE, "spanId": SPAN}),
        json.dumps({"message": "paid", "trace": {"id": TRACE}, "span": {"id": SPAN}}),
        json.dumps({"message": "paid", "mdc": {"trace_id": TRACE, "span_id": SPAN}}),
        f"time=2026-03-02T10:00:01Z level=info msg=paid trace_id={TRACE} span_id={SPAN}",
        f"2026-03-02 10:00:01,000 INFO [bank] [bank.py:9] [trace_id={TRACE} span_id={SPAN} "
        "resource.service.name=bank trace_sampled=True] - paid",
        f"2026-03-02 10:00:01.000  INFO [bank,{TRACE},{SPAN}] 812 --- [exec-1] c.e.Bank : paid",
        f"2026-03-02T10:00:01.000Z  INFO 812 --- [bank] [exec-1] [{TRACE}-{SPAN}] c.e.Bank : paid",
        f"2026-03-02T10:00:01.000Z trace_id={TRACE} span_id={SPAN} trace_flags=01  INFO 812 --- "
        "[exec-1] c.e.Bank : paid",
        f"2026-03-02 10:00:01.000 [exec-1] INFO c.e.Bank - trace_id={TRACE} span_id={SPAN} paid",
    ],
    ids=range(10),
)
def test_an_ordinary_line_joins_the_span_that_it_names(db, line):
    [event] = events_of(db, line + "\n")
    assert (event.activity, event.message[-4:]) == (step_id(1, 3), "paid")


def test_ids_of_zeros_name_no_span(db):
    [event] = events_of(db, f"INFO:bank:idle trace_id={'0' * 32} span_id={'0' * 16}\n")
    assert event.activity is None


@pytest.mark.parametrize(
    "save",
    [
        lambda requests: gzip.compress("\n".join(map(json.dumps, requests)).encode()),
        lambda requests: "\r\n\r\n".join(map(json.dumps, requests)).encode("utf-8-sig"),
        lambda requests: "\n".join(json.dumps(each, indent=2) for each in requests).encode(),
    ],
    ids=["gzip", "windows", "indented"],
)
def test_a_file_is_read_once_however_it_was_saved(db, cli, save):
    items = checkout(1)
    Path("otlp").write_bytes(
        save([request(*items[:3]), {"resourceMetrics": []}, request(items[3])])
    )
    assert "metrics" in cli("import", "otlp").stderr
    before = whole(db.graph.load())
    cli("import", "otlp")
    add(db, *items[:3])
    assert (upstream(cli, 1), whole(db.graph.load())) == (["charged the card"], before)


def test_a_file_that_was_cut_keeps_its_whole_requests(db, cli):
    text = "\n".join(json.dumps(request(span(n, 1, "shop/checkout"))) for n in (1, 2))
    Path("otlp.jsonl").write_text(text[:-30])
    assert "1 rejected" in cli("import", "otlp.jsonl").output
    assert "not an OTLP/JSON request" in cli("rejects").stdout
    assert db.graph.vertex(TRACE)


def test_redaction_and_forget_hold_for_spans(db, cli):
    Path("curator.toml").write_text("redact = ['hunter\\d']\n")
    spans = [checkout(n, attributes={"pin": "hunter2", "user": f"user{n}@x.org"}) for n in (1, 2)]
    Path("otlp.jsonl").write_text(json.dumps(request(*spans[0][:3], *spans[1][:3])))
    cli("import", "otlp.jsonl")
    cli("forget", step_id(1, 3), "--yes")
    db.close()
    stored = b"".join(path.read_bytes() for path in Path().glob("curator.db*"))
    assert [word in stored for word in (b"hunter2", b"user1@", b"user2@")] == [False, False, True]
    cli("rebuild")
    assert cli.json("show", step_id(2, 3))["label"] == "pay"


def test_only_a_java_provenance_logger_writes_markers_and_links(db, cli):
    def logged(logger, text):
        given = request(record(1, 0, "shop", text))
        [sender] = given["resourceLogs"]
        language = {"key": "telemetry.sdk.language", "value": {"stringValue": "java"}}
        sender["resource"]["attributes"].append(language)
        sender["scopeLogs"][0]["scope"] = {"name": logger}
        return json.dumps(given) + "\n"

    Path("logs.jsonl").write_text(
        logged("shop.prov", derivation("b", "a"))
        + logged("shop.Cart", derivation("planted", "a"))
        + logged("shop.Cart", "no user x [prov=b]")
    )
    assert cli.json("ingest", "logs.jsonl")["rejected"] == 1
    assert set(db.graph.load().vertices) == {"a", "b"}
    assert [event.activity for event in all_events(db)] == [None] * 3

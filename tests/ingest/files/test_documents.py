"""`ingest` reads files of OpenLineage events and OTLP requests as `import` does."""

import json
import lzma
from pathlib import Path

import pytest

from curator.ingest.destination import StoreDestination
from curator.ingest.files import document_reader, inputs
from curator.ingest.files.tail import Follower
from curator.ingest.imports import import_documents
from curator.store import connect
from tests.ingest.otlp.messages import request, span
from tests.support import all_events, events_of, ingest, whole

EVENTS = [
    {
        "eventTime": f"2026-03-01T10:0{n}:00Z",
        "eventType": "COMPLETE",
        "run": {"runId": f"00000000-0000-4000-8000-00000000000{n}"},
        "job": {"namespace": "shop", "name": f"step{n}"},
        "inputs": [{"namespace": "db", "name": f"t{n}"}],
        "outputs": [{"namespace": "db", "name": f"t{n + 1}"}],
    }
    for n in range(3)
]
LINES = [f"{json.dumps(event)}\n" for event in EVENTS]
FILES = {
    "lines": "".join(LINES),
    "a broken line": "".join([LINES[0], '{"eventTime": \n', *LINES[1:]]).rstrip(),
    "array": json.dumps(EVENTS, indent=1),
    "one event": json.dumps(EVENTS[0], indent=1),
    "OTLP": "".join(f"{json.dumps(request(span(n, n, 'shop/pay')))}\n" for n in (1, 2)),
    "indented OTLP": json.dumps(request(span(1, 1, "shop/pay")), indent=1),
}


def contents(db):
    events = [(e.origin, e.line, e.message, e.rejected) for e in all_events(db) if e.kind]
    return events, whole(db.graph.load())


def imported(path):
    with connect(":memory:") as db:
        assert import_documents(StoreDestination(db), [path]).counts.records
        return contents(db)


@pytest.mark.parametrize("text", FILES.values(), ids=FILES)
def test_documents_in_a_folder_beside_a_log(db, text):
    Path("logs").mkdir()
    Path("logs/app.log").write_text("INFO:app:started\n")
    Path("logs/saved.json.xz").write_bytes(lzma.compress(text.encode()))
    ingest(db, "logs")
    assert contents(db) == imported("logs")
    assert "started" in [event.message for event in all_events(db)]
    assert ingest(db, "logs").events == 0
    assert import_documents(StoreDestination(db), ["logs"]).counts.events == 0


@pytest.mark.parametrize("name", ["lines", "a broken line", "OTLP"])
def test_a_followed_file_is_read_in_whole_lines(db, name):
    text = FILES[name].rstrip() + "\n"
    with Follower(StoreDestination(db), ["saved"], pytest.fail) as follower:
        for start in range(0, len(text), 17):
            with open("saved", "a") as file:
                file.write(text[start : start + 17])
            follower.poll()
    assert contents(db) == imported("saved")


def test_a_followed_file_may_be_truncated(db):
    with Follower(StoreDestination(db), ["saved"], pytest.fail) as follower:
        for text in (LINES[0], LINES[1] + LINES[2]):
            Path("saved").write_text(text)
            follower.poll()
            follower.poll()
    assert [event.message for event in all_events(db)] == list(map(str.strip, LINES))


def test_a_large_file_is_sent_to_a_server_in_pieces(cli, server, monkeypatch):
    monkeypatch.setattr(document_reader, "BATCH_BYTES", 1)
    Path("saved").write_text("".join(line + "\n" * 70_000 for line in LINES))
    cli("ingest", "saved", "--db", server.url)
    with connect("curator.db") as db:
        assert contents(db) == imported("saved")


def test_a_log_that_begins_with_an_event_keeps_its_lines(db):
    Path("app.log").write_text(f"{LINES[0]}WARNING:app:slow\n")
    report = inputs.ingest(StoreDestination(db), inputs.find_inputs(["app.log"]))
    assert "mixes OpenLineage or OTLP with other lines" in report.notes[0]
    assert all_events(db)[1].level == "WARNING"


def test_a_record_that_only_has_an_event_time_is_a_log_line(db):
    (event,) = events_of(db, '{"eventTime": "2026-03-01T10:00:00Z", "eventType": "AwsApiCall"}\n')
    assert not event.kind


def test_a_document_does_not_get_past_required_signatures(cli, monkeypatch):
    monkeypatch.setenv("KEY", "k" * 32)
    Path("curator.toml").write_text('[signing.keys]\nshop = ["KEY"]\n')
    Path("saved").write_text(FILES["lines"])
    assert "signatures are required" in cli("ingest", "saved", status=1).stderr

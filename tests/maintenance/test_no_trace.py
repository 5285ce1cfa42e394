"""What `redact` matches and what `forget` erases is nowhere on the disk."""

import json
from contextlib import suppress
from pathlib import Path

import pytest
import zstandard

from curator import Entity, ProvenanceLogger
from curator.store import connect
from tests.histories import is_same_when_rebuilt
from tests.ingest.openlineage.events import dataset, run
from tests.ingest.test_named_logs import REDACT, SECRET, settle, stored_bytes
from tests.support import all_events

NAME = "record-4471-result.pdf"


def all_text():
    """Provenance and the archive are compressed, so their bytes alone would prove nothing."""
    with connect("curator.db") as db:
        text = repr([all_events(db), db.graph.load().to_dict()]).encode()
    for path in filter(Path.is_file, Path("archive").rglob("*")):
        with zstandard.open(path) as segment:
            text += segment.read()
    return text + stored_bytes()


def test_redacted_ids_still_join_and_stay_apart(cli, service):
    settle(REDACT)
    for end in "ab":
        source = f"{SECRET}{end}@example.org"
        with service.prov.activity("fetch", id=f"run of {source}") as step:
            service.log.warning("fetched %s", end)
            step.generated(source)
        with service.prov.activity("mail", used=source) as step:
            step.generated(f"letter-{end}")
    assert cli.json("ingest", "app.log")["rejected"] == 0
    assert SECRET.encode() not in all_text()
    assert cli.messages("letter-b", "--upstream") == ["fetched b"]


def test_documents_and_openlineage_events_are_redacted(cli, serve):
    settle(REDACT)
    table = dataset("orders", f"jdbc:pg://db?password={SECRET}")
    error = {"errorMessage": {"message": f"cannot connect with password={SECRET}"}}
    Path("a.json").write_text(json.dumps({"entity": {"e": {"dsn": f"password={SECRET}"}}}))
    Path("b.provn").write_text(f'document\nentity(f, [dsn="password={SECRET}"])\nendDocument')
    Path("c.json").write_text(json.dumps(run(0, "load", writes=[table], **error)))
    assert cli.json("import", "a.json", "b.provn", "c.json")["rejected"] == 0
    assert cli.json("import", "a.json", "c.json")["events"] == 0
    posted = serve().http.post("/api/v1/lineage", json=run(5, "report", [table], ["out"], **error))
    assert posted.json()["rejected"] == 0
    assert SECRET.encode() not in all_text()
    assert "load" in {vertex["id"] for vertex in cli.json("ancestors", "out")["vertices"]}
    assert cli.json("show", "e")["attributes"] == {"dsn": ["password=[redacted]"]}


@pytest.mark.parametrize("cut", [5, len(SECRET) + 2])
def test_the_pieces_of_a_split_line_are_redacted(cli, cut):
    settle(REDACT)
    text, start = f"{SECRET} is the one", "2026-03-01T10:00:00.000000000Z stdout"
    for piece in (f"P INFO:a:password={text[:cut]}", f"F {text[cut:]}"):
        with open("cri.log", "a") as file:
            file.write(f"{start} {piece}\n")
        cli("ingest", "cri.log")
        assert SECRET[:5].encode() not in all_text()
    assert cli.messages() == ["password=[redacted] is the one"]


@pytest.mark.parametrize("is_archived", [False, True])
@pytest.mark.slow
def test_forget_masks_every_mention(cli, service, db, is_archived):
    Path(NAME).write_text("x")
    with service.prov.activity("batch"):
        service.log.info("queued %s", NAME)
        with suppress(OSError), service.prov.activity("scan", used=Entity.file(NAME)) as step:
            step.progress(1, 2, NAME)
            raise OSError(f"cannot parse {NAME}")
    service.log.info("done with %s, but not old-%s2", NAME, NAME[:6])
    service.prov.close()
    cli("ingest", "app.log")
    if is_archived:
        cli("archive", "--before", "now", "--to", "archive")
    assert cli.json("forget", NAME, "--dry-run")["masked"] == 5
    assert "masks the name in 5 other lines" in cli("forget", NAME, "--yes").output
    assert NAME.encode() not in all_text()
    assert cli.json("runs", "scan")["failure"] == "OSError: cannot parse [forgotten]"
    assert cli.messages("--grep", "done") == ["done with [forgotten], but not old-record2"]
    cli("verify")
    assert is_same_when_rebuilt(db)


def test_producers_go_with_their_last_lines(cli, service):
    for number in range(5):
        (prov := ProvenanceLogger(service.log)).log(Entity(f"out{number}"))
        prov.close()
    service.prov.log(Entity("of one that may only be idle"))
    cli("ingest", "app.log")
    cli("prune", "--before", "now", "--graph-before", "now")
    assert len(cli.lines("producers")) == 1
    service.prov.log(Entity("later"))
    cli("ingest", "app.log")
    cli("verify")


def test_forgetting_an_address_takes_all_of_it_and_nobody_elses(cli, service):
    with service.prov.activity("mail", used="ann@example.com"):
        service.log.info("a copy to ann@other.org bounced")
    service.log.info("wrote export_ann@example.com.csv for %r, and ann", "to:\nAnn@Example.com")
    cli("ingest", "app.log")
    cli("forget", "ann@example.com", "--yes")
    assert b"ann@example.com" not in all_text().lower()
    assert cli.messages("--service", "app") == [
        "a copy to ann@other.org bounced",
        "wrote export_[forgotten].csv for 'to:\\n[forgotten]', and ann",
    ]

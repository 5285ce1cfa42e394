"""`ingest` and `import` with a server's URL store what they would store locally, once."""

import gzip
import json
import subprocess
from pathlib import Path

import pytest

from curator.formats.logs.reading_rules import NO_RULES
from curator.ingest import server_destination
from curator.ingest.destination import StoreDestination
from curator.ingest.files import reader
from curator.ingest.files.inputs import find_inputs, ingest
from curator.ingest.files.tail import Follower
from curator.ingest.server_destination import ServerDestination
from curator.store import connect
from tests.ingest.otlp.messages import request, span
from tests.support import CURATOR, all_events, derivation, eventually, whole

LOG = (
    "2026-03-01 10:00:00 INFO shop: caf\xe9 opened\n"
    "2026-03-01 10:00:01 ERROR shop: failed\nTraceback (most recent call last):\n"
    '  File "a.py", line 1\nValueError: no\n'
    f"2026-03-01 10:00:02 INFO shop.prov: {derivation('out', 'in')}\n"
    "2026-03-01 10:00:03 INFO shop: closed\n"
).encode()


def contents(path):
    with connect(path) as db:
        events = [e.to_dict() | {"id": None} for e in all_events(db)]
        return sorted(events, key=lambda e: (e["origin"], e["line"] or 0)), whole(db.graph.load())


def test_a_growing_file_is_stored_as_it_is_locally_wherever_it_was_cut(cli, server):
    for end in [*range(7, len(LOG), 23), len(LOG), len(LOG)]:
        Path("app.log").write_bytes(LOG[:end])
        cli("ingest", "app.log", "--db", server.url)
    cli("ingest", "app.log", "--db", "local.db")
    assert contents("curator.db") == contents("local.db")
    assert len(server.events()) == 4


def test_a_rotated_or_locally_read_file_is_not_doubled(cli, server, monkeypatch):
    monkeypatch.setattr(reader, "BATCH_BYTES", 1)
    lines = [f"2026-03-01 10:00:00 INFO shop: line {n}\n" for n in range(6000)]
    Path("app.log").write_text("".join(lines[:1000]))
    cli("ingest", "app.log")
    Path("app.log.1.gz").write_bytes(gzip.compress("".join(lines[:5000]).encode()))
    Path("app.log").write_text("".join(lines[5000:]))
    assert cli.json("ingest", "app.log", "app.log.1.gz", "--db", server.url)["events"] == 5000
    assert "had been read before" in cli("ingest", "app.log", "--db", server.url).stderr
    assert cli.json("ingest", "app.log", "app.log.1.gz")["events"] == 0
    assert server.messages() == [f"line {n}" for n in range(6000)]


def test_an_edited_file_adds_only_its_new_lines(cli, server):
    Path("app.log").write_bytes(LOG)
    cli("ingest", "app.log", "--db", server.url)
    Path("app.log").write_bytes(LOG.partition(b"\n")[2] + b"2026-03-01 10:00:04 INFO shop: new\n")
    assert cli.json("ingest", "app.log", "--db", server.url)["events"] == 1


def test_the_sender_hears_which_times_were_assumed(cli, server):
    Path("app.log").write_text("01/02/2026 10:00 one\n2026-03-01 10:00:00 CST [7] LOG:  two\n")
    said = cli("ingest", "app.log", "--db", server.url, "--timezone", "UTC").stderr
    assert "1 line had no time" in said
    assert "CST is ambiguous" in said


def test_a_part_whose_answer_was_lost_is_not_doubled(server, monkeypatch):
    send = ServerDestination.send_part

    def twice(destination, start, part):
        send(destination, start, part)
        return send(destination, start, part)

    monkeypatch.setattr(ServerDestination, "send_part", twice)
    Path("app.log").write_bytes(LOG)
    report = ingest(
        ServerDestination(server.url, None, NO_RULES, "UTC", False), find_inputs(["app.log"])
    )
    assert (report.failures, len(server.events())) == ([], 4)


def test_following_outlasts_the_server(server):
    warnings, log = [], Path("app.log")
    log.write_bytes(LOG[:100])
    destination = ServerDestination(server.url, None, NO_RULES, "UTC", False)
    with Follower(destination, ["app.log"], warnings.append) as follower:
        follower.poll()
        server.kill()
        log.write_bytes(LOG)
        follower.poll()
        server.start()
        eventually(lambda: follower.poll() and len(server.events()) == 4)
    assert ["cannot be reached" in each for each in warnings] == [True]
    with connect("local.db") as db:
        ingest(StoreDestination(db), find_inputs(["app.log"]))
    assert contents("curator.db") == contents("local.db")


def test_a_pipe_is_joined_across_its_parts(cli, server):
    with subprocess.Popen(
        [*CURATOR, "ingest", "-", "--db", server.url], stdin=subprocess.PIPE
    ) as piped:
        piped.stdin.write(LOG[: LOG.index(b"  File")])
        piped.stdin.flush()
        server.events(at_least=2)
        piped.stdin.write(LOG[LOG.index(b"  File") :])
    assert [message.count("\n") for message in cli.messages()] == [0, 3, 0]


def test_the_senders_layout_and_zone_apply(cli, server):
    Path("app.log").write_text("<shop> 2026-03-01 10:00:00 opened\n")
    cli(
        "ingest",
        "app.log",
        "--layout",
        "<{service}> {time} ",
        "--timezone",
        "+02:00",
        "--db",
        server.url,
    )
    [event] = cli.lines("logs")
    assert (event["service"], event["time"][11:16], event["message"]) == ("shop", "08:00", "opened")


def test_the_server_redacts_and_checks_signatures(cli, serve):
    Path("curator.toml").write_text('redact = "opened"\n[signing.keys]\nshop = "SHOP_KEY"\n')
    server = serve(env={"SHOP_KEY": "k" * 32})
    Path("curator.toml").unlink()
    Path("app.log").write_bytes(LOG)
    Path("run.json").write_text('{"entity": {"forged": {}}}')
    assert cli.json("ingest", "app.log", "--db", server.url)["rejected"] == 1
    assert "requires signatures" in cli("import", "run.json", "--db", server.url, status=1).stderr
    assert "opened" not in str(server.messages())
    assert cli.json("stats")["vertices"] == 0
    assert server.metric("rejected_total", reason="signature") == 1


def test_a_sender_that_redacts_is_refused_by_a_server_that_does_not(cli, server):
    Path("curator.toml").write_text('redact = "opened"\n')
    Path("app.log").write_bytes(LOG)
    assert "server's has none" in cli("ingest", "app.log", "--db", server.url, status=1).stderr
    assert server.events() == []


def test_imports_are_stored_once_and_a_bad_one_is_named(cli, server, monkeypatch):
    monkeypatch.setattr(server_destination, "_PIECE_BYTES", 100)
    Path("run.json").write_text(json.dumps({"entity": {"a": {}}, "odd": {}}, indent=1))
    Path("bad.json").write_text('{"entity": ')
    spans = (json.dumps(request(span(trace, 1, "shop/pay"))) for trace in range(5))
    Path("otlp.jsonl").write_text("\n".join(spans))
    words = "import", "run.json", "bad.json", "otlp.jsonl"
    for _ in range(2):
        remote, local = (cli(*words, "--db", db, status=1) for db in (server.url, "local.db"))
        assert remote.output == local.output
    assert "bad.json: not valid JSON" in remote.stderr
    assert len(server.events()) == 6


@pytest.mark.parametrize(("folder", "logs"), [("airflow", "task-logs"), ("dbt", "logs")])
def test_a_real_systems_files_give_the_same_store(cli, server, corpus, folder, logs):
    for db in (server.url, "local.db"):
        cli("import", corpus / folder / "events.jsonl", "--db", db)
        cli("ingest", corpus / folder / logs, "--db", db)
    assert contents("curator.db") == contents("local.db")

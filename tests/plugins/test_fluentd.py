"""Inside a real fluentd, wherever one is on PATH."""

import json
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from curator.demo.scenario import run_scenario
from curator.store import connect
from tests.plugins.fluentd import FLUENTD, example, fluentd, needs_fluentd
from tests.plugins.relay import LOSE_THE_REPLY, Relay
from tests.support import all_events, derivation, eventually, ingest

pytestmark = needs_fluentd
SECRETS = {"CURATOR_WRITE_TOKEN": "s3cret-token", "CURATOR_FORWARD_KEY": "s3cret-key"}
HEAD = "2026-03-01 10:00:00,123 INFO app "
LINES = [HEAD + "plain", HEAD + derivation("b", "a"), HEAD + "failed [prov=job]", "  at here"]


def write_log(lines):
    Path("logs").mkdir()
    Path("logs/app.log").write_text("".join(f"{line}\n" for line in lines))


def contents(db):
    """All but where each event came from."""
    events = Counter(
        json.dumps(
            event.to_dict()
            | {"id": 0, "host": None, "origin": None, "fields": event.fields | {"path": None}}
            | {"rejected": event.rejected},
            sort_keys=True,
        )
        for event in all_events(db)
    )
    return events, db.graph.load().to_dict()


@pytest.mark.parametrize("config", ["fluentd-plugin.conf", "fluentd-forward.conf"])
def test_tailing_the_demo_gives_what_ingest_does_though_the_server_is_late(serve, config):
    logs = run_scenario(Path("demo")).logs
    with (logs / "collector.log").open("ab") as log:
        log.write(HEAD.encode() + b"caf\xc3\xa9 \xff\xfe\n" + HEAD.encode() + b"@prov: {broken\n")
    with connect("files.db") as db:
        ingest(db, logs)
        expected = contents(db)
    server = serve(env=SECRETS)
    server.stop()
    text = example(config).replace("24224", str(server.ports["forward"]))
    with fluentd(text, logs, CURATOR_URL=server.url, **SECRETS) as log, connect(server.db) as db:
        eventually(lambda: "failed to flush the buffer" in log())
        server.start().events(expected[0].total())
        eventually(lambda: not list(Path("state").rglob("buffer.*.log")))
        events, graph = contents(db)
        assert (events - expected[0], expected[0] - events) == ({}, {})
        assert graph == expected[1]
        assert "s3cret" not in log()
    assert "café \\xff\\xfe" in server.messages()


def test_a_chunk_keeps_its_key_when_fluentd_is_killed(server):
    write_log(LINES)
    config = example("fluentd-plugin.conf")
    with Relay(server, [LOSE_THE_REPLY, *[503] * 100]) as relay:
        with fluentd(config, CURATOR_URL=relay.url) as log:
            eventually(lambda: "failed to flush the buffer" in log())
        relay.script.clear()
        with fluentd(config, CURATOR_URL=relay.url):
            eventually(lambda: server.metric("duplicates_total"))
    assert len(server.events()) == 3


def test_a_refused_chunk_goes_to_the_backup_and_can_be_posted_from_there(serve):
    server = serve(env=SECRETS)
    write_log(LINES)
    with fluentd(example("fluentd-plugin.conf"), CURATOR_URL=server.url) as log:
        eventually(lambda: "bad chunk" in log() and not list(Path("state").rglob("buffer.*.log")))
        assert "Set token to the server's CURATOR_WRITE_TOKEN. 4 of 4 records" in log()
    (backup,) = Path("state/backup").rglob("*.log")
    server.post(backup.read_bytes(), headers={"Authorization": "Bearer s3cret-token"})
    assert server.messages() == ["plain", derivation("b", "a"), "failed\n  at here"]


def test_the_filter_and_forward_choose_lines(serve):
    def branch(label, output, action=None):
        chooser = f"<filter>\n@type curator\naction {action}\n</filter>\n" if action else ""
        return f"<label @{label}>\n{chooser}<match **>\n{output}\n</match>\n</label>\n"

    def to_file(name):
        buffer = "<buffer []>\nflush_mode immediate\n</buffer>"
        return f"@type file\npath {name}\nappend true\n<format>\n@type json\n</format>\n{buffer}"

    def written(name):
        text = "".join(path.read_text() for path in Path().glob(f"{name}.*log"))
        return [json.loads(line) for line in text.splitlines()]

    write_log(LINES)
    servers = {choice: serve(db=f"{choice}.db") for choice in ("linked", "provenance")}
    actions = ("keep", "drop", "mark")
    stores = [
        f"<store>\n@type relabel\n@label @{name}\n</store>\n" for name in (*servers, *actions)
    ]
    config = f"@include fluentd-source.conf\n<match app>\n@type copy\n{''.join(stores)}</match>\n"
    config += "".join(branch(action, to_file(action), action) for action in actions)
    for choice, server in servers.items():
        config += branch(choice, f"@type curator\nendpoint {server.url}\nforward {choice}")
    with fluentd(config):
        assert servers["linked"].messages(2) == [derivation("b", "a"), "failed\n  at here"]
        assert servers["provenance"].messages(1) == [derivation("b", "a")]
        eventually(lambda: [len(written(action)) for action in actions] == [1, 3, 4])
    assert [record["message"] for record in written("keep")] == [LINES[1]]
    assert [record["message"] for record in written("drop")] == [LINES[0], *LINES[2:]]
    assert [record.get("provenance") for record in written("mark")] == [None, True, None, None]


def test_it_does_not_send_its_own_warnings(server):
    write_log(LINES[:1])
    with Relay(server, [503]) as relay:
        output = f"<match **>\n@type curator\nendpoint {relay.url}\n</match>"
        with fluentd(f"@include fluentd-source.conf\n{output}") as log:
            eventually(lambda: "retry succeeded" in log())
            with Path("logs/app.log").open("a") as file:
                file.write(f"{HEAD}last\n")
            eventually(lambda: "last" in server.messages())
    assert server.messages() == ["plain", "last"]


def test_a_bad_setting_stops_the_start():
    Path("fluent.conf").write_text("<match **>\n@type curator\nendpoint curator:8642\n</match>")
    run = subprocess.run([*FLUENTD, "--dry-run"], capture_output=True, text=True, timeout=60)
    assert (run.returncode, "endpoint must be a URL" in run.stdout) == (1, True)

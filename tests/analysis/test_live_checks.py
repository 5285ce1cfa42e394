import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from curator.analysis.checks.live import LiveChecks, OtherRules
from curator.analysis.checks.reported import all_reported
from curator.analysis.checks.rules import read_rules
from curator.store import connect
from tests.analysis.pipelines import generate
from tests.stores import on_servers
from tests.support import derivation, eventually, ingest

RULES = """settle = "0s"
[[rule]]
name = "published"
each = { id = "in*" }
reaches = { id = "out*" }
"""


def run(*checkers):
    while [checker for checker in checkers if checker.work() | checker.work()]:
        pass


def started(db, text=RULES):
    Path("rules.toml").write_text(text)
    checker = LiveChecks(db, read_rules(Path("rules.toml")), notifies=True)
    checker.adopt()
    return checker


def arrive(db, *lines):
    with open("app.log", "a") as file:
        file.writelines(f"{line}\n" for line in lines)
    ingest(db, "app.log")


def items(db, resolved=False):
    return sorted(each.finding.item for each in all_reported(db.logs, resolved))


@pytest.mark.slow
def test_in_any_order_of_arrival_the_findings_end_as_the_violations(db, tmp_path):
    pipeline = generate(tmp_path, seed=7, items=120)
    checker = started(db, 'settle = "0s"\n' + pipeline.rules.read_text())
    lines = [line for path in pipeline.logs for line in path.read_text().splitlines()]
    for part in (2, 0, 3, 1):
        arrive(db, *lines[part::4])
        run(checker)
    assert items(db) == sorted(item.id for item in pipeline.items if item.is_violation)
    assert len(items(db, resolved=True)) > 50
    assert len(db.logs.state_keys("notice")) == len(items(db))


@on_servers("postgresql", "mariadb", "valkey")
def test_two_servers_keep_one_set_of_findings(servers, backend):
    with connect(*servers.urls(backend)) as db:
        first, second = started(db), started(db)
        arrive(db, derivation("mid1", "in1"), derivation("mid2", "in2"), derivation("out2", "mid2"))
        run(first, second)
        assert (items(db), len(db.logs.state_keys("notice"))) == (["in1"], 1)
        arrive(db, derivation("out1", "mid1"))
        run(second, first)
        assert (items(db), items(db, resolved=True)) == ([], ["in1"])


def test_changed_rules_begin_again_and_a_finding_waits_for_late_records(db):
    old = started(db)
    arrive(db, derivation("mid", "in"))
    run(old)
    [(_, before, _)] = all_reported(db.logs)
    run(started(db, RULES + 'within = "0s"'))
    with pytest.raises(OtherRules):
        old.work()
    [(_, after, _)] = all_reported(db.logs)
    assert (after.opened, "within" in after.fault.summary) == (before.opened, True)
    run(started(db, RULES.replace("published", "renamed").replace("0s", "1h")))
    assert (items(db), len(db.logs.state_keys("waiting"))) == ([], 1)


def test_the_work_follows_the_new_records(db, monkeypatch):
    checker = started(db)
    for number in range(300):
        lines = derivation(f"out{number}", f"in{number}"), derivation(f"out{number}", "settings")
        with open("app.log", "a") as file:
            file.write(
                "\n".join(
                    [
                        *lines,
                        derivation(f"sum{number + 1}", f"sum{number}"),
                        derivation(f"sum{number + 1}", f"out{number}"),
                        "",
                    ]
                )
            )
    arrive(db)
    run(checker)
    read, edges_of = [], db.graph.edges_of
    monkeypatch.setattr(
        db.graph, "edges_of", lambda ids, upstream: read.extend(ids) or edges_of(ids, upstream)
    )
    arrive(db, derivation("mid", "in-new"), derivation("mid", "settings"))
    run(checker)
    assert items(db) == ["in-new"]
    assert len(read) < 20


class Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.taken.append((self.headers["Idempotency-Key"], body))
        self.send_response(302 if len(self.server.taken) == 1 else 200)
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def log_message(self, *_):
        pass


def test_a_server_reports_a_finding_once_keeps_it_and_resolves_it(serve, cli):
    Path("rules.toml").write_text(RULES + 'within = "1s"')
    with HTTPServer(("127.0.0.1", 0), Hook) as hook:
        hook.taken = []
        threading.Thread(target=hook.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{hook.server_port}/hunter2"
        server = serve("--rules", "rules.toml", env={"CURATOR_WEBHOOK": url, "no_proxy": "*"})
        server.post([derivation("mid", "in <!all>"), derivation("out2", "in2")])
        eventually(lambda: len(hook.taken) == 2 and server.metric("webhook_unsent") == 0)
        server.kill()
        server.start()
        assert server.metric("findings", rule="published") == 1
        [finding] = server.get("findings")["findings"]
        assert server.get("check")["violations"][0]["summary"] == finding["summary"]
        assert (
            cli.json("check", "--findings", status=1)["violations"][0]["opened"]
            == finding["opened"]
        )
        server.post([derivation("out", "mid")])
        eventually(lambda: server.get("findings")["findings"][0]["kind"] == "late")
        server.post([{"time": 1_772_359_200, "record": derivation("out", "mid")}])
        eventually(lambda: server.metric("findings") == server.metric("check_lag_events") == 0)
        assert server.get("findings", resolved=True)["findings"][0]["resolved"]
        assert server.stop() == 0
        hook.shutdown()
    refused, taken = hook.taken
    assert refused == taken
    assert (taken[0], taken[1]["id"], taken[1]["state"]) == (finding["id"], finding["id"], "open")
    assert taken[1]["item"]["id"] == "in <!all>"
    assert taken[1]["text"].startswith("published: in &lt;!all&gt; did not reach")
    assert "HTTP Error 302" in server.log
    assert "hunter2" not in server.log

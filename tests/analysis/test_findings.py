"""What becomes of a finding, and what the checks say when they have found nothing."""

from pathlib import Path

import pytest

from curator import CuratorError
from curator.analysis.checks import census, findings
from curator.analysis.checks.rules import read_rules
from curator.client import connect
from curator.model.times import DAY, now
from tests.analysis.test_live_checks import RULES, arrive, run, started
from tests.support import derivation, eventually, ingest

TIMED = RULES + 'within = "1m"\n'


def at(minute, effect, cause):
    return f"2026-03-01T10:{minute:02}:00Z INFO shop {derivation(effect, cause)}"


def listed(cli, *words, status=0):
    found = cli.json("check", "--findings", *words, status=status)["violations"]
    return {each["item"]["id"]: each["state"] for each in found}


def id_of(item):
    with connect() as client:
        return next(row["id"] for row in client.findings().to_rows() if row["item"] == item)


def test_a_late_item_leaves_the_open_findings_and_a_dismissal_lasts(db, cli):
    checker = started(db, TIMED)
    arrive(db, at(0, "mid1", "in1"), at(0, "mid2", "in2"))
    run(checker)
    assert listed(cli, status=1) == {"in1": "open", "in2": "open"}
    arrive(db, at(5, "out1", "mid1"))
    run(checker)
    assert listed(cli, status=1) == {"in1": "late", "in2": "open"}
    shown = cli("check", "--findings", "--limit=1", status=1).stdout
    assert shown.index("in2") < shown.index("did arrive, but late") < shown.index("in1")
    assert "2 violations (1 late)" in cli("check", "rules.toml", status=1).stdout
    [missing] = cli.json("check", "--state=open", status=1)["violations"]
    assert f"dismissed finding {missing['id']}" in (cli("check", "--dismiss", missing["id"]).stdout)
    assert listed(cli) == {"in1": "late"}
    assert len(db.logs.state_keys(findings.NOTICE)) == 1
    # An edited rule judges everything again, and then the dismissed item arrives late too.
    run(checker := started(db, TIMED.replace("1m", "2m")))
    assert listed(cli, "--state=dismissed") == {"in2": "dismissed"}
    arrive(db, at(6, "out2", "mid2"))
    run(checker)
    assert "0 open findings, 1 late, 1 dismissed." in cli("check", "--findings").stdout
    cli("check", "--dismiss", missing["id"], "--undo")
    assert listed(cli) == {"in1": "late", "in2": "late"}


def test_a_dismissal_covers_only_the_fault_that_was_seen(db, cli, service):
    checker = started(db, TIMED + "no_failed_step = true")
    arrive(db, at(0, "mid1", "in1"), at(0, "mid2", "in2"), at(0, "mid3", "in3"))
    run(checker)
    ids = [id_of(f"in{n}") for n in (1, 2, 3)]
    with connect() as client:
        with pytest.raises(CuratorError, match="No finding has the id 'typo'"):
            client.dismiss(ids[0], "typo")
        assert client.findings("dismissed").to_rows() == []
        client.dismiss(*ids)
    with pytest.raises(ZeroDivisionError), service.prov.activity("publish", used="mid1"):
        raise ZeroDivisionError
    ingest(db, service.path)
    arrive(db, at(0, "out2", "mid2"))
    run(checker)
    cli("forget", "in3", "--yes")
    assert listed(cli, status=1) == {"in1": "open"}
    assert listed(cli, "--state=resolved", status=1) == {"in2": "resolved"}
    assert len(db.logs.state_keys(findings.DISMISSED)) == 1
    assert "may have been resolved" in cli("check", "--dismiss", ids[1], status=1).stderr


def test_lateness_hides_no_other_fault(db, cli):
    Path("own.py").write_text("def refuse(graph, item):\n    return 'it is empty'\n")
    checker = started(db, TIMED + 'function = "own.py:refuse"')
    arrive(db, at(0, "mid", "in"), at(5, "out", "mid"))
    run(checker)
    [finding] = cli.json("check", "--findings", status=1)["violations"]
    assert (finding["state"], finding["summary"]) == ("open", "it is empty")


def test_findings_as_the_first_release_stored_them_are_listed_and_dismissed(db, cli):
    with db.logs.transaction() as transaction:
        transaction.set_state("checks:place", {"fingerprint": "f", "last_id": 0, "turn": 1})
        for item, kind in (("in1", "stopped"), ("in2", "late")):
            fault = [kind, "it did not get there in time", None]
            stored = {"rule": "r", "item": item, "fault": fault, "opened": 1, "resolved": None}
            transaction.set_state(findings.finding_key("finding", "r", item), stored)
    assert listed(cli, status=1) == {"in1": "open", "in2": "late"}
    cli("check", "--dismiss", id_of("in1"))
    assert listed(cli) == {"in2": "late"}


def test_checks_that_have_judged_nothing_do_not_look_healthy(db, cli, monkeypatch):
    def said():
        return cli("check", "--findings").output

    assert "Nothing is being checked.\nNo rules have run here" in said()
    checker = started(db)
    taker = census.CensusTaker(db, read_rules(Path("rules.toml")))
    taker.adopt()
    assert "published: items not counted yet" in said()
    taker.work()
    assert "Nothing has been checked.\nNo item matches the `each` of “published”" in said()
    arrive(db, derivation("out", "in"))
    assert "1 event has not been checked yet" in said()
    run(checker)
    eventually(lambda: taker.work() or "1 item" in said())
    assert said() == "published: 1 item, 0 open findings.\n0 open findings.\n"
    monkeypatch.setattr(census, "now", lambda: now() + DAY)
    assert "No server has run these rules since" in said()
    assert "nothing to compare" in cli("check", "--shapes").stdout


def test_only_a_reader_on_this_site_may_dismiss_and_every_server_sees_it(serve, cli, monkeypatch):
    Path("rules.toml").write_text(TIMED)
    tokens = {"CURATOR_READ_TOKEN": "reader", "CURATOR_WRITE_TOKEN": "writer"}
    reader, writer = ({"Authorization": f"Bearer {token}"} for token in tokens.values())
    first, second = serve("--rules", "rules.toml", env=tokens), serve()
    first.http.headers.update(reader)
    first.post([at(0, "mid1", "in1"), at(0, "mid2", "in2"), at(5, "out2", "mid2")], headers=writer)
    eventually(lambda: first.metric("findings") == first.metric("findings_late") == 1)
    [finding] = second.get("findings", state="open")["findings"]

    def dismiss(headers):
        route = f"/api/v1/findings/dismiss?id={finding['id']}"
        return first.http.post(route, headers=headers).status_code

    assert (dismiss(writer), dismiss({"Sec-Fetch-Site": "cross-site"})) == (401, 403)
    assert first.metric("findings") == 1
    assert dismiss(reader) == 200
    assert first.metric("findings") == 0
    assert second.get("findings", state="dismissed")["findings"][0]["dismissed"]
    monkeypatch.setenv("CURATOR_READ_TOKEN", "reader")
    cli("check", "--dismiss", finding["id"], "--undo", "--db", first.url)
    assert second.get("findings")["checks"]["open"] == 1

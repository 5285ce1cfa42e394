"""The rules `every` and `nothing_unusual`."""

from pathlib import Path

import pytest

from curator.analysis.checks.reported import all_reported
from curator.model.times import DAY, HOUR, now
from tests.analysis.days import run_days
from tests.analysis.test_live_checks import run, started
from tests.ingest.openlineage import events as openlineage

RULE = 'settle = "0s"\n[[rule]]\nname = "r"\neach = {{ label = "{}" }}\n{}\n'
DAILY = 'every = "1d"'


def load(db, hours_ago, run_id, table):
    minute = (now() - hours_ago * HOUR - openlineage.FIRST_MINUTE) * 60 // HOUR
    openlineage.add(db, *openlineage.run(minute, run_id, writes=[table]))


def summaries(db, resolved=False):
    return [each.finding.fault.summary for each in all_reported(db.logs, resolved)]


@pytest.mark.parametrize(
    ("label", "late"), [("load*", "has not run since"), ("*/t_*", "has had no new version since")]
)
def test_each_name_must_recur_and_dated_names_are_one(db, cli, label, late):
    for number, hours in enumerate((75, 51, 27)):
        load(db, hours, f"load_orders{number}", "t_orders")
        load(db, hours - 24, f"load_days{number}", f"t_2026_03_0{number + 1}")
    checker = started(db, RULE.format(label, DAILY))
    [violation] = cli.json("check", "rules.toml", status=1)["violations"]
    assert ("orders" in violation["item"]["label"], violation["kind"]) == (True, "missing")
    assert violation["summary"].startswith(late)
    assert cli.json("check", "rules.toml", "--until", "10h")["ok"]

    run(checker)
    assert summaries(db) == [violation["summary"]]
    assert len(db.logs.state_keys("waiting")) == len(db.logs.state_keys("notice")) == 1
    load(db, 1, "load_orders3", "t_orders")
    run(checker)
    assert (summaries(db), summaries(db, resolved=True)) == ([], [violation["summary"]])
    assert cli.json("check", "rules.toml")["ok"]


def test_time_alone_makes_a_finding_and_a_changed_rule_ends_it(db, monkeypatch):
    load(db, 1, "load1", "orders")
    run(checker := started(db, RULE.format("load", DAILY)))
    assert summaries(db) == []
    monkeypatch.setattr("curator.analysis.checks.live.now", lambda: now() + DAY)
    run(checker)
    assert len(summaries(db)) == 1
    run(started(db, RULE.format("load", 'every = "7d"')))
    assert summaries(db) == []


def test_what_has_never_run_is_overdue(db, cli):
    load(db, 1, "other1", "orders")
    run(checker := started(db, RULE.format("load", 'every = "0.001s"')))
    never = "has never been seen"
    assert never in cli("check", "rules.toml", status=1).stdout
    run(checker)
    assert summaries(db)[0].startswith(never)
    load(db, 0, "load1", "orders")
    run(checker)
    assert summaries(db, resolved=True)[0].startswith(never)


@pytest.mark.slow
def test_an_unusual_output_is_a_violation_and_a_deploy_is_news_once(db, cli):
    faults = [""] * 9 + ["parity", "", "", "new formula", "new formula", "new formula"]
    outputs = run_days(db, "sales", faults)
    Path("rules.toml").write_text(RULE.format("*/revenue-*", "nothing_unusual = true"))
    violations = cli.json("check", "rules.toml", status=1)["violations"]
    assert [each["item"]["id"] for each in violations] == [outputs[9], outputs[12]]
    assert violations[1]["summary"] == "is unusual: price had commit = 9d41c7e, not 3fa9b02"


def test_a_server_tells_only_of_new_outputs(db):
    outputs = run_days(db, "sales", [""] * 9 + ["parity", "", "", "short export"])
    run(started(db, RULE.format("*/revenue-*", "nothing_unusual = true")))
    [(_, finding, _)] = all_reported(db.logs)
    assert (finding.item, len(db.logs.state_keys("notice"))) == (outputs[-1], 1)
    assert finding.fault.summary.startswith("is unusual: extract made orders-")

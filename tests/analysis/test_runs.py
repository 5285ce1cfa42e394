"""`runs` and `producers`."""

import subprocess
import sys
import threading
from contextvars import copy_context
from pathlib import Path

import pytest

from curator.model.times import to_iso
from tests.support import eventually

WORKER = """
import logging, sys
from curator import ProvenanceLogger
logging.basicConfig(filename="worker.log", format="%(asctime)s %(levelname)s %(name)s %(message)s")
with ProvenanceLogger(logging.getLogger("worker"), heartbeat=1.5).activity("train") as step:
    step.progress(3, 10, "epoch 3: loss 0.2")
    sys.stdin.read()
"""


@pytest.mark.slow
def test_runs_are_filtered_and_described(shop):
    with shop.running("nightly") as nightly:
        shop.step("load", says=["begun", "!odd"], takes=2)
        shop.step("load", error="locked", service="other")
    between = to_iso(shop.time + 1000)
    shop.wait(1)
    running = shop["shop"].prov.activity("serve").start()
    for done in range(500):
        running.progress(done, 499)

    def names(*options):
        return [(run["name"], run["status"]) for run in shop.ask("runs", *options)]

    serve, _, failed, load = shop.ask("runs")
    assert (load["seconds"] // 1, load["parent"]["id"]) == (2, nightly.id)
    assert (load["lines"], load["levels"]) == (2, {"INFO": 1, "WARNING": 1})
    assert (serve["progress"]["done"], serve["lines"], failed["failure"]) == (
        499,
        0,
        "OSError: locked",
    )
    assert sum("done=" in line for line in shop["shop"].lines()) == 2
    assert names("load") == [("load", "failed"), ("load", "ok")]
    assert names("--service", "other") == names("--status", "failed") == [("load", "failed")]
    assert (
        names("--status", "running")
        == names("--since", between)
        == names("--limit", 1)
        == [("serve", "running")]
    )
    assert names("--until", between) == names("--under", nightly.id) == names()[1:]
    assert names("--status", "ok", "--limit", 1) == [("nightly", "ok")]
    assert names("--host", "elsewhere") == []
    assert "499/499" in shop.cli("runs").stdout
    shop["shop"].prov.close()
    assert names("--status", "unfinished") == [("serve", "unfinished")]
    running.end()


@pytest.mark.slow
def test_a_killed_producer_goes_silent_and_a_new_line_revives_it(cli):
    def states():
        cli("ingest", "worker.log")
        return [p["state"] for p in cli.lines("producers")] + [
            r["status"] for r in cli.lines("runs")
        ]

    log = Path("worker.log")
    with subprocess.Popen([sys.executable, "-c", WORKER], stdin=subprocess.PIPE) as worker:
        eventually(lambda: log.exists() and log.read_text().count("heartbeat=1.5") > 1)
        eventually(lambda: states() == ["live", "running"])
        worker.kill()
    eventually(lambda: states() == ["silent", "presumed dead"])
    [producer] = cli.lines("producers", "--state", "silent")
    assert (producer["service"], producer["pid"], producer["heartbeat"]) == (
        "worker",
        worker.pid,
        1.5,
    )
    assert cli.lines("runs", "--status", "dead")[0]["progress"]["note"] == "epoch 3: loss 0.2"
    assert "gone silent" in cli("why", "train").stdout
    with log.open("a") as file:
        file.write(
            f"{to_iso(2**52)} INFO worker @prov: src={producer['src']} seq=99 heartbeat=60 {{}}\n"
        )
    assert states() == ["live", "running"]
    assert "silent" not in cli("producers").stdout


def test_only_a_heartbeat_starts_a_thread_and_closing_ends_it(make_service):
    before = set(threading.enumerate())
    make_service("quiet")
    assert set(threading.enumerate()) <= before
    beating = make_service("beating", heartbeat=0.03)
    eventually(lambda: len(beating.lines()) > 2)
    beating.prov.close()
    assert set(threading.enumerate()) <= before
    assert "closed=true" in beating.lines()[-1]


def begin_and_go_silent(shop, ago):
    """The job's last sign of life is a line, 88 seconds after its start."""
    shop.wait(86_400 - ago)
    began = shop.time
    context = copy_context()
    context.run(shop["shop"].prov.activity("train").start)
    shop.wait(88)
    context.run(shop["shop"].log.info, "epoch 3")
    return began


@pytest.mark.parametrize(
    ("usual", "ago", "state"),
    [
        (None, 3600, "running"),
        (None, 365 * 86_400, "presumed dead"),
        (60, 3600, "presumed dead"),
        (3000, 3600, "running"),
    ],
)
def test_with_no_heartbeat_a_long_silence_means_dead(shop, usual, ago, state):
    if usual:
        shop.step("train", takes=usual)
        shop.wait(-usual)
    begin_and_go_silent(shop, ago)
    assert shop.ask("runs")[0]["status"] == state
    assert [producer["state"] for producer in shop.ask("producers")] == ["silent"]


def test_a_dead_run_lasted_until_its_last_sign_of_life(shop):
    began = begin_and_go_silent(shop, 3 * 86_400)
    [run] = shop.ask("runs", "--since", to_iso(began + 60_000_000))
    assert (run["status"], round(run["seconds"])) == ("presumed dead", 88)
    assert shop.ask("runs", "--since", to_iso(began + 99_000_000)) == []


def test_a_part_of_a_name_is_enough_for_a_person_but_a_program_must_ask(cli, service):
    for name in ("dump users", "Dump orders", *["load"] * 10):
        with service.prov.activity(name):
            pass
    cli("ingest", service.path)
    assert cli.lines("runs", "dump") == []
    found = cli.lines("runs", "DUMP", "--service=PP", "--partial")
    assert [run["name"] for run in found] == ["Dump orders", "dump users"]
    assert cli.lines("runs", "dump", "--partial", "--limit=2") == found
    shown = cli("runs", "dump")
    assert ("dump users" in shown.stdout, "match in part" in shown.stderr) == (True, True)

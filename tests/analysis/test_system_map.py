import json
import subprocess
from io import StringIO

import networkx as nx
import pytest

from curator import Entity
from curator.analysis.system_map.schedule import overdue_summary
from curator.model.times import DAY, HOUR, SECOND, to_iso
from tests.analysis.systems import MONDAY, add_daily, add_runs, table
from tests.ingest.otlp.test_incidents import add_orders
from tests.support import needs

USUAL = [1000, 1010, 990, 1005, 995, 1000, 1008, 992]
THAT_MORNING = f"--until={to_iso(MONDAY + len(USUAL) * DAY + HOUR)}"


def nodes(answer):
    return {node["name"]: node for node in answer["nodes"]}


def links(answer):
    names = {node["key"]: node["name"] for node in answer["nodes"]}
    return {(names[key], node["name"]) for node in answer["nodes"] for key in node["causes"]}


def test_names_with_their_status_freshness_and_volume(db, cli):
    add_daily(db, [*USUAL, 1001])
    answer = cli.json("map", THAT_MORNING)
    assert links(answer) == {
        ("load", "orders"),
        ("orders", "report"),
        ("report", "out/*/report.pdf"),
    }
    load, orders = nodes(answer)["load"], nodes(answer)["orders"]
    assert (load["state"], load["runs"], load["seconds"], load["rows"]) == ("ok", 7, 10, 1001)
    assert (orders["latest"]["id"], orders["time"]) == ("orders@8", "2026-03-10T02:00:10.000000Z")
    assert answer["headline"] == "Nothing unusual was found in the latest runs of the 2 steps."
    assert "orders  dataset  ok  59 min 50 s ago  1,001 rows" in cli("map", THAT_MORNING).stdout


def test_what_is_unusual_now_is_what_why_finds_and_only_while_it_lasts(db, cli):
    add_daily(db, [*USUAL, 480, 1000])
    answer = cli.json("map", THAT_MORNING)
    (alert,) = answer["alerts"]
    assert alert["summary"] == cli.json("why", "orders@8")["findings"][0]["summary"]
    states = {name: node["state"] for name, node in nodes(answer).items()}
    assert states == {
        "load": "unusual",
        "orders": "unusual",
        "report": "ok",
        "out/*/report.pdf": "ok",
    }
    assert f"?id=etl/load/{MONDAY + 8 * DAY}&when=" in alert["link"]
    assert cli.json("map", "--until=2026-03-11T03:00")["alerts"] == []


def test_a_fault_that_comes_back_within_a_few_runs_is_found_again(db, cli):
    for at, rows in enumerate([1000, 1000, 1000, 2000, 1000, 2000]):
        made = table("orders", at, rows=rows)
        add_runs(db, {"name": "load", "time": MONDAY + at * HOUR, "writes": [made]})
    (alert,) = cli.json("map", f"--until={to_iso(MONDAY + 5 * HOUR + 99 * SECOND)}")["alerts"]
    assert "2,000" in alert["summary"]


def test_a_step_that_always_fails_is_not_passed_over_as_usual(db, cli):
    add_runs(db, *({"name": "sync", "time": MONDAY + n, "status": "failed"} for n in range(20)))
    assert [alert["kind"] for alert in cli.json("map")["alerts"]] == ["failed"]


def test_a_busy_step_does_not_hide_a_rare_one_and_an_old_one_is_counted(db, cli):
    add_runs(
        db, {"name": "retired", "time": MONDAY - 30 * DAY}, {"name": "nightly", "time": MONDAY}
    )
    add_runs(db, *({"name": "poll", "time": MONDAY + HOUR + n * SECOND} for n in range(1100)))
    answer = cli.json("map")
    counts = {name: (node["runs"], node["more_runs"]) for name, node in nodes(answer).items()}
    assert (counts, answer["older_steps"]) == ({"nightly": (1, False), "poll": (1000, True)}, 1)
    assert "retired" in nodes(cli.json("map", "--since=2026-01-01"))
    assert cli.json("map", "--until=2020-01-01")["headline"] == "No step ran in this range."


def test_a_missed_day_is_overdue_and_its_dataset_stale(db, cli):
    add_daily(db, USUAL)
    answer = cli.json("map", "--until=2026-03-10T20:00")
    states = {(node["kind"], node["state"]) for node in answer["nodes"]}
    assert states == {("step", "overdue"), ("dataset", "stale")}
    first = answer["alerts"][0]
    assert first["nodes"] == ["step:etl:load"]
    assert first["summary"] == "has not run for 42 h; it usually runs every 24 h"


def test_a_step_in_trouble_does_not_drop_off_the_map_while_others_go_on(db, cli):
    add_daily(db, USUAL)
    add_runs(db, {"name": "sync", "time": MONDAY, "status": "failed"})
    add_runs(db, {"name": "other", "time": MONDAY + 30 * DAY})
    states = {name: n["state"] for name, n in nodes(cli.json("map", "--until=2026-04-02")).items()}
    assert (states["load"], states["orders"], states["sync"]) == ("overdue", "stale", "failed")


@pytest.mark.parametrize(("last_shop", "state"), [("lima", "failed"), ("oslo", "ok")])
def test_a_failure_stands_until_the_same_work_is_retried(db, cli, last_shop, state):
    for day in range(3):
        night, status = MONDAY + day * DAY, "failed" if day == 2 else "ok"
        add_runs(db, {"name": "close", "time": night, "shop": "oslo", "status": status})
        add_runs(db, {"name": "close", "time": night + 60 * SECOND, "shop": last_shop})
    assert nodes(cli.json("map"))["close"]["state"] == state


def test_a_current_run_that_builds_on_a_superseded_one_tells_of_its_trouble(db, cli):
    for day, rows in enumerate([*USUAL, 480, 1000]):
        written = table("orders", day, rows=rows)
        add_runs(db, {"name": "load", "time": MONDAY + day * DAY, "writes": [written]})
        if day == len(USUAL):
            add_runs(db, {"name": "bill", "time": MONDAY + day * DAY + HOUR, "reads": [written]})
    (alert,) = cli.json("map", "--until=2026-03-11T04:00")["alerts"]
    assert (alert["kind"], alert["nodes"][0].rpartition(":")[2]) == ("earlier", "bill")
    assert alert["summary"].startswith("builds on an earlier run of load, which")


def test_a_fault_in_one_of_two_files_of_one_name_is_not_hidden_by_their_sum(db, cli):
    for day, rows in enumerate([*USUAL, 480]):
        writes = [
            table("eu/data.csv", day, rows=rows),
            table("us/data.csv", day, rows=90 * USUAL[-day]),
        ]
        add_runs(db, {"name": "split", "time": MONDAY + day * DAY, "writes": writes})
    states = {name: node["state"] for name, node in nodes(cli.json("map", THAT_MORNING)).items()}
    assert (states["eu/data.csv"], states["us/data.csv"]) == ("unusual", "ok")


@pytest.mark.parametrize(
    ("hours", "silence", "is_overdue"),
    [
        ([24 * day for day in range(19) if day % 7 < 5], 71, False),
        ([24 * day for day in range(19) if day % 7 < 5], 90, True),
        ([24 * day for day in range(5)], 70, False),
        ([day * 24 + shard / 100 for day in range(8) for shard in range(3)], 20, False),
        ([day * 24 + shard / 100 for day in range(8) for shard in range(3)], 40, True),
        ([0, 1, 5, 7, 20, 23, 40, 41], 500, False),
        ([0, 24], 500, False),
        ([day * 24 + shard / 60 for day in range(3) for shard in range(2)], 25, False),
    ],
)
def test_only_a_scheduled_step_is_overdue_and_not_on_its_days_off(hours, silence, is_overdue):
    starts = [round(hour * HOUR) for hour in hours]

    def last_start_by(time):
        return max((start for start in starts if start <= time), default=None)

    assert bool(overdue_summary(starts, starts[-1] + silence * HOUR, last_start_by)) == is_overdue


def test_a_step_of_office_hours_is_overdue_only_in_them(db, cli):
    """It runs every ten minutes from 9 to 17 on weekdays, until the second Friday's end."""
    midnight, days = MONDAY // DAY * DAY, [0, 1, 2, 3, 4, 7, 8, 9, 10, 11]
    times = [day * DAY + 9 * HOUR + n * HOUR // 6 for day in days for n in range(48)]
    add_runs(db, *({"name": "poll", "time": midnight + time} for time in times))

    def state(day, hour):
        until = to_iso(midnight + day * DAY + round(hour * HOUR))
        return nodes(cli.json("map", f"--until={until}"))["poll"]["state"]

    at_night, on_saturday, before_opening = state(1, 23), state(12, 12), state(14, 8.9)
    assert {at_night, on_saturday, before_opening} == {"ok"}
    assert state(14, 9.2) == "overdue"


def test_a_file_for_each_item_is_one_dataset_and_a_lasting_file_beside_them_is_not(db, cli):
    for at, city in enumerate(["oslo", "lima", "riga", "pune"]):
        reads = [table(f"/in/{city}.csv", 1), table("/in/rates.csv", 1)]
        message, time = Entity(), MONDAY + at * HOUR
        writes = [table(f"/out/{city}/report.pdf", 1)]
        add_runs(db, {"name": "read", "time": time, "reads": reads, "writes": [message]})
        add_runs(db, {"name": "draw", "time": time + 99, "reads": [message], "writes": writes})
    assert links(cli.json("map")) == {
        ("/in/*.csv", "read"),
        ("/in/rates.csv", "read"),
        ("read", "draw"),
        ("draw", "/out/*/report.pdf"),
    }
    assert len(cli.json("history", "/out/*/report.pdf")["entries"]) == 4
    assert "/out/pune/report.pdf" in cli("show", "out/*/report.pdf").stdout
    assert "only as `curator map` shows it" in cli("history", "*.xls", status=1).stderr


def test_one_services_part(db, cli):
    add_daily(db, USUAL)
    assert set(nodes(cli.json("map", "--service=bi"))) == {"orders", "report", "out/*/report.pdf"}
    assert "These did: bi, etl." in cli("map", "--service=ETL", status=1).stderr


@pytest.mark.slow
def test_services_that_call_each_other(db, cli):
    add_orders(db, "raises")
    answer = cli.json("map", "--since=2026-03-02T10:01:00Z")
    assert links(answer) == {("POST", "checkout"), ("pay", "POST"), ("GET", "pay"), ("book", "GET")}
    assert answer["alerts"][0]["nodes"] == ["step:ledger:book"]


@needs("dot")
def test_the_exports_open_and_names_stay_text(db, cli):
    name = 'a"b\\<i>\x1b[31m'
    add_runs(
        db, {"name": name, "time": MONDAY, "writes": [table("t", 1, rows=5)], "status": "failed"}
    )
    assert "\x1b" not in cli("map").output
    graph = nx.read_graphml(StringIO(cli("map", "--format=graphml").stdout))
    assert (graph.nodes["dataset:t"]["attribute:rows"], graph.number_of_edges()) == ("5", 1)
    dot = cli("map", "--format=dot").stdout
    drawn = subprocess.run(
        ["dot", "-Tplain"], input=dot, capture_output=True, text=True, check=True
    )
    assert (drawn.stdout.count("\nnode "), drawn.stdout.count(" red ")) == (2, 1)
    cli("map", "--format=dot", "--json", status=2)


def test_a_document_that_states_no_times_is_not_dated_by_its_import(tmp_path, cli):
    used = {"_:u": {"prov:activity": "ex:fit", "prov:entity": "ex:data"}}
    document = {"prefix": {"ex": "http://example.org/"}, "activity": {"ex:fit": {}}, "used": used}
    (tmp_path / "fit.json").write_text(json.dumps(document))
    cli("import", tmp_path / "fit.json")
    assert {node["time"] for node in cli.json("map")["nodes"]} == {None}


def test_real_airflow_runs_with_their_statements_folded_in(corpus, cli):
    cli("import", corpus / "airflow/events.jsonl")
    cli("ingest", corpus / "airflow/task-logs")
    answer = cli.json("map")
    tasks = {name for name, node in nodes(answer).items() if node["kind"] == "step"}
    assert tasks == {
        "shop",
        *(f"shop.{n}" for n in ("extract", "load", "revenue", "check", "export")),
    }
    assert {node["job"] for node in answer["nodes"]} == {"shop"}
    written = {effect.rpartition(".")[2] for cause, effect in links(answer) if cause == "shop.load"}
    assert written == {"raw_orders"}
    assert ["partial page" in alert["summary"] for alert in answer["alerts"]] == [True]

import json
import random

from curator import Agent, Entity
from curator.model.prov.values import JSON_TEXT, Literal
from curator.model.times import DAY, HOUR, SECOND, to_iso
from tests.analysis.systems import MONDAY, add_daily, add_runs, table
from tests.analysis.warehouse import run_days


def flags(answer, title):
    (plot,) = (plot for plot in answer["plots"] if plot["title"] == title)
    for point in plot["points"]:
        is_inside = point["high"] is None or point["low"] <= point["value"] <= point["high"]
        assert is_inside != point["unusual"]
    return "".join(".x"[point["unusual"]] for point in plot["points"])


def changes(answer):
    entries = enumerate(answer["entries"])
    return [(at, each["kind"], each["summary"]) for at, e in entries for each in e["changes"]]


def noisy(counts):
    chance = random.Random(1)
    return [round(count * chance.uniform(0.97, 1.03)) for count in counts]


def test_a_fault_that_lasts_stays_outside_the_range_from_the_day_it_began(db, cli):
    add_daily(db, noisy([1000] * 20 + [500] * 25))
    assert flags(cli.json("history", "orders"), "Rows") == "." * 20 + "x" * 25
    assert flags(cli.json("history", "load"), "Rows written") == "." * 20 + "x" * 25
    last = cli.json("history", "report", "--limit=5")
    assert (flags(last, "Rows read"), last["truncated"]) == ("xxxxx", True)
    assert "(low)" in cli("history", "orders").stdout


def test_weekends_and_a_trend_are_usual_and_a_weekday_like_a_weekend_is_not(db, cli):
    rows = [(1000 + 10 * day) * (0.4 if day % 7 > 4 or day == 23 else 1) for day in range(35)]
    add_daily(db, noisy(rows))
    assert flags(cli.json("history", "orders"), "Rows") == "." * 23 + "x" + "." * 11


def test_a_slow_run_and_a_range_of_time(db, cli):
    add_daily(db, [5] * 10, took=50 * SECOND)
    assert flags(cli.json("history", "load"), "Duration") == "." * 9 + "x"
    some = cli.json("history", "load", "--since=2026-03-04", "--until=2026-03-06")
    assert [entry["time"][:10] for entry in some["entries"]] == ["2026-03-04", "2026-03-05"]
    assert cli.json("history", "load", "--until=2020-01-01")["entries"] == []


def test_a_history_that_has_stopped_says_so_unless_an_earlier_time_is_asked_for(db, cli):
    add_daily(db, [5] * 8)
    assert "Its step has not run for" in cli.json("history", "orders")["headline"]
    assert cli.json("history", "load", "--until=2026-03-06")["overdue"] is None


def test_files_with_a_date_in_their_name_have_one_history(db, cli):
    add_daily(db, [5] * 4)
    answer = cli.json("history", "2026-03-03/report.pdf")
    assert (answer["name"], len(answer["entries"])) == ("out/*/report.pdf", 4)


def test_marks_where_code_packages_or_settings_changed_and_not_for_what_always_does(db, cli):
    for day in range(12):
        runtime = {
            "curator:code": f"job.py@{'ab'[day >= 3]}",
            "curator:packages": f"pandas@{'23'[day >= 5]}.0",
            "curator:environment": [f"MARKUP@{'ab'[day >= 7]}", f"RUN_ID@{day}"],
            "curator:digested_with": "key",
        }
        reads = [table("job.toml", day >= 10), table("orders", day)]
        own = {"mode": "full" if day < 9 else "quick", "batch": f"b{day}", "reads": reads}
        add_runs(db, {"name": "job", "time": MONDAY + day * DAY} | runtime | own)
    assert changes(cli.json("history", "job")) == [
        (3, "code", "ran changed code: job.py"),
        (5, "packages", "used pandas 3.0, not 2.0"),
        (7, "settings", "ran with another value of MARKUP"),
        (9, "settings", "had mode = quick, not full"),
        (10, "settings", "used another version of job.toml"),
    ]


def test_a_step_that_fans_out_is_judged_within_each_lane(db, cli):
    for day in range(12):
        for at, (region, rows) in enumerate({"east": 100, "west": 9000}.items()):
            made = table(region, day, rows=100 if day == 10 else rows)
            time = MONDAY + day * DAY + at * HOUR
            add_runs(db, {"name": "load", "time": time, "region": region, "writes": [made]})
    answer = cli.json("history", "load")
    assert (flags(answer, "Rows written"), changes(answer)) == ("." * 21 + "x..", [])


def test_a_failed_write_and_content_that_comes_back(db, cli):
    for day, version in enumerate("aba-"):
        outcome = {"status": "failed"} if version == "-" else {"writes": [table("t", version)]}
        add_runs(db, {"name": "load", "time": MONDAY + day * DAY} | outcome)
    answer = cli.json("history", "t")
    assert answer["headline"].startswith("3 versions. 1 run failed.")
    ends = [to_iso(MONDAY + day * DAY + 10 * SECOND) for day in (0, 2)]
    assert [entry["at"] for entry in answer["entries"]] == [ends[0], None, ends[1], None]


def test_a_source_has_the_versions_that_were_read(db, cli):
    for day, version in enumerate("aabbc"):
        add_runs(db, {"name": "load", "time": MONDAY + day * DAY, "reads": [table("in", version)]})
    answer = cli.json("history", "in")
    assert [entry["vertex"]["id"] for entry in answer["entries"]] == ["in@a", "in@b", "in@c"]
    assert answer["source"]


def test_how_a_tables_schema_changed(db, cli):
    schemas = [{"id": "INT", "old": "TEXT"}] * 2 + [{"id": "BIGINT", "new": "DATE"}] * 2
    for day, schema in enumerate(schemas):
        fields = [{"name": name, "type": type_} for name, type_ in schema.items()]
        facet = {"openlineage:facet.schema": Literal(json.dumps({"fields": fields}), JSON_TEXT)}
        add_runs(
            db, {"name": "load", "time": MONDAY + day * DAY, "writes": [table("t", day, **facet)]}
        )
    answer = cli.json("history", "t")
    assert changes(answer) == [
        (2, "schema", "id changed from INT to BIGINT; old dropped; new added")
    ]
    columns = [(each["name"], each["type"], each["dropped"]) for each in answer["schema_columns"]]
    assert columns == [("id", "BIGINT", False), ("new", "DATE", False), ("old", "TEXT", True)]


def test_a_real_files_columns_and_rows(db, cli):
    run_days(db, ["", "", "", "column missing", "", "doubled"])
    answer = cli.json("history", "inbox/orders.csv")
    assert changes(answer) == [(3, "schema", "region dropped"), (4, "schema", "region added")]
    assert flags(answer, "Rows") == ".....x"


def test_an_entity_that_nothing_touched_has_one_version_and_an_agent_has_none(db, cli):
    db.graph.add([Entity("lone"), Agent("ann")])
    assert "is an agent" in cli("history", "ann", status=1).stderr
    assert len(cli.json("history", "lone")["entries"]) == 1


def test_real_dbt_runs(corpus, cli):
    cli("import", corpus / "dbt/events.jsonl")
    assert flags(cli.json("history", "stg_customers"), "Rows") == "..x..."
    orders = cli.json("history", "stg_orders")
    assert flags(orders, "Rows") == "...x.x"
    assert "amount" in [column["name"] for column in orders["schema_columns"]]

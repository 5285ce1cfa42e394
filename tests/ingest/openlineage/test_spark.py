"""What Spark's events and lines mean. tests/systems runs Spark itself."""

import random

import pytest

from curator.formats.openlineage.terms import WRAPPED_WRITE
from curator.model.prov.vertices import Activity
from curator.store import connect
from tests.ingest.openlineage.events import add, dataset
from tests.ingest.openlineage.spark_events import application, driver_log, query, spark_event, table
from tests.ingest.openlineage.test_meaning import runs_behind
from tests.stores import on_servers
from tests.support import whole

SAVE = "execute_create_data_source_table_as_select_command"
DYNAMIC = {"properties": {"spark.sql.sources.partitionOverwriteMode": "DYNAMIC"}}


def saved(minute, id, inner, outer=None, **more):
    """A wrapper, and the query inside it."""
    wrapper = query(minute, f"{id}-wrapper", outer or table("t", "CREATE"), node=SAVE, takes=3)
    return [wrapper[0], *query(minute + 1, id, inner, **more), wrapper[1]]


SEED = query(0, "seed", table("t", "OVERWRITE"))
OVERWRITE = table("t", "OVERWRITE")
# The writes to `t`, and the runs that a later reader of it depends on.
CASES = {
    "saveAsTable appends": (SEED + saved(5, "load", table("t")), "seed load"),
    "saveAsTable overwrites": (SEED + saved(5, "load", OVERWRITE), "load"),
    "a wrapper alone": (SEED + query(5, "load", table("t", "CREATE"), node=SAVE), "seed load"),
    "a wrapper beside another application's write": (
        saved(5, "other", OVERWRITE, parent="elsewhere"),
        "other other-wrapper elsewhere",
    ),
    "CREATE TABLE IF NOT EXISTS": (
        SEED + query(5, "make", table("t", "CREATE"), node="execute_create_table_command"),
        "seed",
    ),
    "a plain overwrite": (SEED + query(5, "load", OVERWRITE), "load"),
    "a partition in SQL": (
        SEED + query(5, "load", OVERWRITE, sql="INSERT OVERWRITE c.default.`t` PARTITION (d=1) ."),
        "seed load",
    ),
    "the SQL of another table's partition": (
        SEED + query(5, "load", OVERWRITE, sql="INSERT OVERWRITE at PARTITION (d=1) SELECT 1"),
        "load",
    ),
    "a partition's path": (
        SEED + query(5, "load", table("t", "OVERWRITE", subset={"outputCondition": {"type": "x"}})),
        "seed load",
    ),
    "a dynamic session": (
        SEED + query(5, "load", OVERWRITE, spark_properties=DYNAMIC),
        "seed load",
    ),
    "overwritePartitions": (
        SEED + query(5, "load", OVERWRITE, node="overwrite_partitions_dynamic"),
        "seed load",
    ),
}


def assert_same_in_any_order(db, cli, events):
    expected, chance = whole(db.graph.load()), random.Random(len(events))
    for number, order in enumerate((events, events[::-1], chance.sample(events, len(events)))):
        with connect(f"{number}.db") as other:
            for each in order:
                add(other, each)
            assert whole(other.graph.load()) == expected
    cli("rebuild")
    assert whole(db.graph.load()) == expected


@pytest.mark.parametrize("case", CASES)
def test_what_a_table_comes_from(db, cli, case):
    writes, expected = CASES[case]
    add(db, *(events := writes + query(20, "read", table("out"), [table("t")])))
    assert runs_behind(cli, "out") == {"app", "read", *expected.split()}
    if "wrapper" in case or "saveAsTable" in case:
        assert_same_in_any_order(db, cli, events)


def late_query(db):
    start, *inner, end = saved(5, "load", table("t"))
    later = query(20, "more", table("t")) + query(10, "read", table("out"), [table("t")])
    add(db, *SEED, start, end, *later)
    assert db.graph.find({"curator:version": "load-wrapper"})
    add(db, *inner)
    return [*SEED, start, *inner, end, *later]


def test_a_query_that_is_reported_late_takes_the_wrappers_place(db, cli):
    events = late_query(db)
    assert runs_behind(cli, "out") == {"app", "seed", "load", "read"}
    assert runs_behind(cli, "t") == {"app", "seed", "load", "more"}
    assert_same_in_any_order(db, cli, events)


@on_servers("valkey", "postgresql")
def test_a_late_query_on_other_stores(db, servers, backend):
    late_query(db)
    with connect(*servers.urls(backend, "other.db")) as other:
        late_query(other)
        assert whole(other.graph.load()) == whole(db.graph.load())


def test_a_replaced_table_does_not_take_the_number_of_the_one_before(db, cli):
    for day in (1, 2):
        rows = {"outputStatistics": {"rowCount": day}}
        inner, outer = (table(f"t@{n}", "OVERWRITE", **rows) for n in (day - 1, day))
        add(db, *saved(day * 10, f"load{day}", inner, outer, node="overwrite_by_expression"))
        add(db, *query(day * 10 + 5, f"read{day}", table(f"out{day}"), [table(f"t@{day}")]))
    for day in (1, 2):
        assert runs_behind(cli, f"out{day}") == {"app", f"load{day}", f"read{day}"}


@pytest.mark.parametrize("value", ["{", '{"dataset": 1}', "[]"])
def test_a_malformed_write_on_a_wrapper_is_ignored(db, cli, value):
    db.graph.add([Activity("load-wrapper", attributes={WRAPPED_WRITE: value})])
    add(db, *saved(5, "load", OVERWRITE))
    assert runs_behind(cli, "t") == {"app", "load"}


def test_a_table_is_named_as_its_catalog_names_it(db, cli):
    add(db, *SEED)
    assert {cli.json("show", name)["id"] for name in ("t", "default.t", "warehouse/t")} == {
        "file:///warehouse/t@seed"
    }


def test_a_step_keeps_its_name_when_its_plan_changes(db, cli):
    add(db, *SEED, *query(5, "load", OVERWRITE, node="adaptive_spark_plan"))
    assert [run["id"] for run in cli.lines("runs", "shop.write.t")] == ["load", "seed"]


def test_only_a_failure_makes_a_step_of_a_job_that_has_no_end(db, cli):
    def scan(kind, id):
        return spark_event(kind, 0, id, "shop.scan", "RDD_JOB", [table("in")], parent="app")

    echo = spark_event("START", 0, "echo", "shop.command_result", "SQL_JOB", parent="app")
    add(db, scan("START", "schema"), echo, *SEED)
    assert cli.json("why", "t")["findings"] == []
    add(db, scan("START", "broken"), scan("FAIL", "broken"))
    assert [f["step"]["id"] for f in cli.json("why", "t")["findings"]] == ["broken"]


LOST = (
    "Job aborted due to stage failure: Task 0 in stage 4.0 failed 1 times, most recent failure: "
    "Lost task 0.0 in stage 4.0 (TID 3) (10.0.0.7 executor 2): "
)
FRAME = "\n\tat org.example.Task.run(Task.scala:1)"


@pytest.mark.parametrize(
    ("message", "said"),
    [
        ("[DIVIDE_BY_ZERO] Division by zero.", "[DIVIDE_BY_ZERO] Division by zero."),
        (f"{LOST}java.lang.RuntimeException: no rate{FRAME}", "RuntimeException: no rate"),
        (f"{LOST}a.Wrapped: no write{FRAME}\nCaused by: b.Cause: no rate{FRAME}", "Cause: no rate"),
        (
            f"{LOST}org.apache.spark.api.python.PythonException: Traceback (most recent call last):"
            f"\n  File \"job.py\", line 3, in rate\nKeyError: 'EUR'\n{FRAME}",
            "KeyError: 'EUR'",
        ),
    ],
)
def test_a_failed_query_is_not_hidden_by_its_wrapper(db, cli, message, said):
    events = saved(5, "load", OVERWRITE)
    error = {"message": message, "stackTrace": f"org.apache.spark.SparkException: {message}"}
    failure = query(6, "load", OVERWRITE, **{"spark.exception": error})[1] | {"eventType": "FAIL"}
    add(db, *events, failure)
    [finding] = cli.json("why", "t")["findings"]
    assert finding["summary"] == f"failed: SparkException: {said}"


@pytest.mark.parametrize(
    ("name", "line", "is_linked"),
    [
        ("spark-{id}.log", "{spark} WARN Utils: low on disk", True),
        ("local-170000001_driver.log", "{spark}.250 task 1 (TID 2) WARN Utils: low on disk", True),
        ("any.log", '{{"message": "low on disk", "spark_application": "local-170000001"}}', True),
        ("local-170000002_driver.log", "{spark} WARN Utils: low on disk", False),
    ],
)
def test_a_drivers_lines_belong_to_its_application(db, cli, name, line, is_linked):
    id = application(db, 1)
    assert "applicationRunId" in cli.json("why", "out")["advice"][0]
    driver_log(cli, 1, name.format(id=id), line)
    [stored] = cli.lines("logs", "--grep", "low on disk")
    assert (stored["message"], stored.get("activity")) == ("low on disk", id if is_linked else None)


def test_why_and_diff_compare_the_jobs_own_lines_and_not_the_engines(db, cli):
    def day(number, *more, rows=1000):
        usual = "{spark} INFO SparkContext: Running", "{python} INFO shop: loading"
        driver_log(cli, number, f"spark-{application(db, number, rows)}.log", *usual, *more)
        answer = cli.json("why", "out")
        assert answer["coverage"]["without_lines"] == []
        return [each["summary"] for each in answer["findings"] if not each["usual"]]

    for number in range(5):
        assert day(number, "{spark} INFO CodeGenerator: Code generated", rows=990 + number) == []
    cleaned = "{spark} INFO ContextCleaner: Cleaned accumulator"
    assert day(5, cleaned, "{spark} ERROR ContextFactory: Query execution is null") == []
    assert "accumulator" not in cli("diff", "file:///warehouse/out@sum4", "out").output
    assert day(6, "{python} INFO ETL: using old rates") == [
        "logged a new kind of line: using old rates"
    ]
    lost = "{spark} ERROR Utils: Aborting task", "{spark} WARN TaskSetManager: Lost a task"
    assert day(7, *lost) == ["Lost a task"]
    assert "300" in day(8, rows=300)[0]


@pytest.mark.parametrize(
    ("file", "rows", "read", "said"),
    [
        (9000, 1000, 5000, []),
        (
            2700,
            300,
            1500,
            [
                "used orders-2026-03-08.csv, whose inputStatistics.size is 2,700",
                "made t, whose outputStatistics.rowCount is 300",
            ],
        ),
        (9000, 1000, 40, ["used t, whose inputStatistics.size is 40"]),
    ],
)
def test_a_drop_is_told_once_where_it_shows(db, cli, file, rows, read, said):
    def sized(named, size):
        return named | {"inputFacets": {"inputStatistics": {"size": size}}}

    days = [(9000 + 90 * n, 1000 + 10 * n, 5000 + 50 * n) for n in (0, 2, -1, 1, -2, 3, -3)]
    for day, (size, count, scanned) in enumerate([*days, (file, rows, read)], 1):
        source = sized(dataset(f"/in/orders-2026-03-0{day}.csv", "file"), size)
        made = table("t", "OVERWRITE", outputStatistics={"rowCount": count, "size": count * 5})
        at, out, app = day * 24 * 60, table("out", "OVERWRITE"), f"app{day}"
        add(
            db,
            *query(at, f"load{day}", made, [source], parent=app),
            *query(at + 2, f"sum{day}", out, [sized(table("t"), scanned)], parent=app),
        )
    findings = cli.json("why", "out")["findings"]
    assert sorted(each["summary"].partition(";")[0] for each in findings) == sorted(said)
    if not said:
        assert "They are alike" in cli("diff", "file:///warehouse/out@sum7", "out").output


def test_any_change_in_the_size_of_a_constant_input_is_a_finding(db, cli):
    for day, size in enumerate([840] * 5 + [841]):
        rates = dataset("/in/rates.csv", "file") | {
            "inputFacets": {"inputStatistics": {"size": size}}
        }
        add(db, *query(day * 24 * 60, f"load{day}", OVERWRITE, [rates], parent=f"app{day}"))
    [finding] = cli.json("why", "t")["findings"]
    assert finding["summary"] == "used rates.csv, whose inputStatistics.size is 841, not 840"


def test_the_queries_that_find_a_csv_files_header_are_no_steps(db, cli):
    def rates(*columns):
        return dataset("/in/rates.csv", "file", schema={"fields": [{"name": n} for n in columns]})

    for id, read in (("header", rates("value")), ("shown", rates("code", "rate"))):
        add(db, spark_event("COMPLETE", 0, id, "shop.collect_limit", "SQL_JOB", [read]))
    assert [run["id"] for run in cli.lines("runs")] == ["shown"]
    assert "value" not in cli("history", "rates.csv").output


def test_a_tables_lines_are_those_of_its_application_until_it_was_last_used(db, cli):
    name = f"spark-{application(db, 1)}.log"
    for second, text in ((30, "loading"), (150, "summing"), (270, "leaving")):
        driver_log(cli, 1, name, f"{{python}} INFO shop: {text}", second=second)
    assert cli.messages("t") == cli.messages("out") == ["loading", "summing"]
    assert cli.messages("load1") == ["loading"]
    assert "No driver log" not in cli("logs", "out", "--grep", "absent").output


def test_a_path_in_a_table_leads_to_the_table(db, cli):
    add(db, *SEED)
    assert cli.json("show", "warehouse/t/")["id"] == "file:///warehouse/t@seed"
    said = cli("impact", "warehouse/t/day=2026-03-01/part-0.parquet", status=1).output
    assert "It lies in the dataset 'warehouse/t'" in said
    assert "lies in" not in cli("impact", "warehouse/other/day=1", status=1).output


def test_diff_tells_of_an_input_that_has_no_versions(db, cli):
    for day in range(6):
        read = dataset("/in/trips", "file")
        read["inputFacets"] = {"inputStatistics": {"size": 9000 + day * 10}}
        counts = {"outputStatistics": {"rowCount": 1000 + day}} if day < 5 else {}
        details = {"spark_applicationDetails": {"applicationId": f"local-1700{day}"}}
        made = table("t", "OVERWRITE", **counts)
        add(db, *query(day * 24 * 60, f"load{day}", made, [read], parent=f"app{day}", **details))
    found = {each["summary"]: each["usual"] for each in cli.json("diff", "t")["differences"]}
    assert found == {
        "its input trips: inputStatistics.size is 9050, not 9040": True,
        "its output t: outputStatistics.rowCount is absent, not 1004": False,
    }


def test_a_lost_start_event_is_no_change_of_settings(db, cli):
    for day in range(5):
        details = {"spark_applicationDetails": {"appName": "Shop"}}
        start, _ = query(day * 24 * 60, f"load{day}", OVERWRITE, parent=f"app{day}", **details)
        _, end = query(day * 24 * 60, f"load{day}", OVERWRITE, parent=f"app{day}")
        add(db, *([start, end] if day < 4 else [end]))
    assert cli.json("why", "t")["findings"] == []

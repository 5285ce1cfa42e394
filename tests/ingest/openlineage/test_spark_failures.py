"""Spark applications that fail, though the listener reports them as complete."""

import uuid

import pytest

from tests.ingest.openlineage.events import add
from tests.ingest.openlineage.spark_events import application, driver_log, query, spark_event, table

DAY = 24 * 60
SCRIPT = 'Traceback (most recent call last):\n  File "job.py", line 7, in <module>\n    main()\n'
TASK = 'Traceback (most recent call last):\n  File "job.py", line 3, in rate\n    RATES[code]\n'
NO_PATH = SCRIPT + "pyspark.errors.AnalysisException: Path does not exist: orders"
SAID = "AnalysisException: Path does not exist: orders"
ROUTINE = "{spark} INFO SparkContext: Running"


def healthy(db, cli, *days):
    for day in days:
        driver_log(cli, day, f"spark-{application(db, day)}.log", ROUTINE)


def short_run(db, cli, day, *lines, writes=None, second=200, has_ended=True):
    """Add a run that writes at most one table, and logs these lines at this second."""
    id, minute = str(uuid.uuid4()), day * DAY
    add(db, spark_event("START", minute, id, "shop", "APPLICATION"))
    if writes:
        add(db, *query(minute + 1, f"load{day}", writes, parent=id))
    if has_ended:
        add(db, spark_event("COMPLETE", minute + 5, id, "shop", "APPLICATION"))
    driver_log(cli, day, f"spark-{id}.log", ROUTINE, *lines, second=second)
    return id


def counted(name):
    return table(name, "OVERWRITE", outputStatistics={"rowCount": 1000})


def unusual(cli, *arguments):
    return [f["summary"] for f in cli.json("why", *arguments)["findings"] if not f["usual"]]


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        ([NO_PATH], SAID),
        (["{spark} WARN NativeCodeLoader: Unable to load native-hadoop library", NO_PATH], SAID),
        (["{python} INFO shop: checking", SCRIPT + "AssertionError"], "AssertionError"),
        (
            [
                SCRIPT + "py4j.protocol.Py4JJavaError: An error occurred while calling o4.csv.",
                ": java.io.IOException: No space left\n\tat org.example.Task.run(Task.scala:1)",
            ],
            "IOException: No space left",
        ),
        (
            [SCRIPT + "pyspark.errors.PythonException: ", "  From a worker.", TASK + "KeyError: 7"],
            "KeyError: 7",
        ),
        (
            ['Exception in thread "main" java.lang.Error: no rate\n\tat Shop.main(Shop.scala:1)'],
            "Error: no rate",
        ),
    ],
)
def test_a_table_is_stale_because_a_later_run_failed(db, cli, lines, said):
    healthy(db, cli, 1, 2)
    short_run(db, cli, 3, *lines)
    assert unusual(cli, "out") == [f"failed before it wrote out: {said}"]


def test_the_failure_is_told_of_the_run_and_only_of_the_tables_that_it_left_stale(db, cli):
    healthy(db, cli, 1, 2, 3)
    id = short_run(db, cli, 4, NO_PATH, writes=counted("t"))
    assert unusual(cli, "t") == unusual(cli, "file:///warehouse/out@sum2") == []
    assert unusual(cli, "out") == [f"failed before it wrote out: {SAID}"]
    assert f"failed: {SAID}" in unusual(cli, id)
    assert f"failed: {SAID}" in unusual(cli, "--since", "2026-03-05T00:00:00Z")
    assert f"failed: {SAID}" in cli("diff", id).output
    healthy(db, cli, 5)
    assert unusual(cli, "out") == []


def test_runs_the_history_and_the_map_show_it_as_failed(db, cli):
    healthy(db, cli, 1, 2, 3)
    id = short_run(db, cli, 4, NO_PATH, writes=counted("t"))

    def listed(*options):
        return {run["id"]: (run["status"], run["failure"]) for run in cli.lines("runs", *options)}

    assert listed("--status=failed") == {id: listed()[id]} == {id: ("failed", SAID)}
    assert listed("--status=ok").keys() == listed().keys() - {id}
    entries = cli.json("history", id)["entries"]
    assert [entry["status"] for entry in entries] == ["ok", "ok", "ok", "failed"]
    answer = cli.json("map", "--until=2026-03-06T12:00:00Z")
    assert [node["name"] for node in answer["nodes"] if node["state"] == "failed"] == ["shop"]
    assert [SAID in each["summary"] for each in answer["alerts"]] == [True]


def test_a_failure_that_goes_on_is_dated(db, cli):
    healthy(db, cli, 1, 2, 3, 4)
    for day in (5, 6, 7):
        short_run(db, cli, day, NO_PATH)
    [finding] = cli.json("why", "out")["findings"]
    assert (finding["usual"], finding["alike_since"], finding["runs_alike"]) == (False, 2, 0)


@pytest.mark.parametrize(("days", "when"), [((1, 2), "while"), ((), "while or after")])
def test_a_write_that_failed_is_reported_as_complete(db, cli, days, when):
    healthy(db, cli, *days)
    short_run(db, cli, 3, NO_PATH, writes=table("t", "OVERWRITE"))
    assert unusual(cli, "t") == [f"failed {when} it wrote t: {SAID}"]


def test_an_exception_that_the_job_outlived_is_no_failure(db, cli):
    healthy(db, cli, 1, 2)
    handled = "{python} ERROR shop: using old rates", NO_PATH
    short_run(db, cli, 3, *handled, writes=table("t", "OVERWRITE"), second=30)
    assert unusual(cli, "t") == ["using old rates"]


def test_a_run_that_wrote_nothing_is_told_even_with_no_exception(db, cli):
    healthy(db, cli, 1, 2, 3, 4)
    id = short_run(db, cli, 5, has_ended=False)
    assert unusual(cli, "out") == []
    add(db, spark_event("COMPLETE", 5 * DAY + 5, id, "shop", "APPLICATION"))
    assert unusual(cli, "out") == ["ran again and did not write out, though it usually does"]


def test_other_programs_of_the_same_name_say_nothing_of_a_table(db, cli):
    for day, name in enumerate(("a", "b", "c", "d")):
        short_run(db, cli, day, writes=counted(name))
    short_run(db, cli, 4, NO_PATH)
    assert unusual(cli, "file:///warehouse/d") == []

"""A daily job whose steps update two databases in place, recorded as `curator run` records it."""

import random
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from benchmarks.daily.world import World
from curator import Entity
from curator.analysis.names import Asked
from curator.analysis.why.answer import why
from curator.model.times import DAY, SECOND
from tests.analysis.warehouse import read, write
from tests.support import ingest

pytestmark = pytest.mark.slow

# The first day is a Monday.
MONDAY = 4 * DAY + 2930 * 7 * DAY
CLEAN = [""] * 9


def files(paths):
    return [Entity.file(path, statistics=True) for path in paths if Path(path).exists()]


@contextmanager
def program(world, command, inputs, outputs):
    """A file that the step leaves as it was is only an input."""
    name, before = command.split()[0], {each.id for each in files(inputs)}
    with world.prov.activity(name, used=files(inputs), attributes={"command": command}) as run:
        world.time += SECOND
        yield
        run.generated([each for each in files(outputs) if each.id not in before])


def insert(path, table, values):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(f"CREATE TABLE IF NOT EXISTS {table} (id PRIMARY KEY)")
        database.executemany(f"INSERT OR IGNORE INTO {table} VALUES (?)", [[v] for v in values])


def deliver(world):
    fault, first = world.fault, 10_000 * (world.day + 10)
    count = (60 if world.is_weekend else 100) + world.day % 3
    if fault != "old orders":
        orders = [{"id": first + number} for number in range(0 if fault == "empty" else count)]
        write("orders.csv", orders, ["id"])
    if fault != "old rates":
        write("rates.csv", [{"rate": first}])
    if fault != "no export":
        write("customers.csv", [{"id": first}])


def daily(world):
    fault = world.fault
    with program(world, "clean.py", ["orders.csv"], ["clean.csv"]):
        write("clean.csv", read("orders.csv"), ["id"])
    # Make skips a step whose input is no newer.
    for table in ("rates",) if fault == "no export" else ("customers", "rates"):
        with program(world, f"copy.py {table}", [f"{table}.csv", "w.db"], ["w.db"]):
            insert("w.db", table, [world.day])
    with program(world, "load.py", ["clean.csv", "w.db"], ["w.db"]):
        if fault != "no commit":
            insert("w.db", "orders", [row["id"] for row in read("clean.csv")])
    with program(world, "report.py", ["w.db", "mart.db"], ["mart.db", "report.csv"]):
        insert("mart.db", "days", [world.day])
        write("report.csv", [{"day": world.day + 10}])


def answer(db, faults, pause=DAY, job=daily):
    """Run the job once for each fault, and ask about the last report."""
    world = World(Path.cwd(), random.Random(1), is_noisy=False)
    world.time = MONDAY
    with world.running():
        for world.day, world.fault in enumerate(faults):
            if world.fault != "rerun":
                world.time = max(world.time, MONDAY + world.day * pause)
            deliver(world)
            if world.fault == "unrecorded":
                insert("w.db", "orders", [row["id"] for row in read("orders.csv")])
                continue
            # A variable's value is recorded as a digest.
            with program(world, f"make daily DAY=[{world.chance.randbytes(5).hex()}]", [], []):
                job(world)
    ingest(db, "etl.log")
    return why(db, Asked([Entity.file("report.csv").id]))


def said(found):
    own = (each for each in found.findings if not (each.usual or each.runs_back))
    return [f"{each.step.label} {each.summary}" for each in own]


PAUSES = pytest.mark.parametrize("pause", [DAY, 0], ids=["daily", "back to back"])
STALE = "as the run before, though it is usually new each time"
CAUSES = {
    "old rates": f"copy.py used the same rates.csv {STALE}",
    "old orders": f"clean.py used the same orders.csv {STALE}",
    "empty": "clean.py used orders.csv, which is empty",
    "no commit": "load.py did not write w.db, though it usually does",
    "no export": "make did not run copy.py, which usually writes w.db from a new customers.csv",
}


@PAUSES
@pytest.mark.parametrize("fault", CAUSES)
def test_a_fault_is_first_on_its_day(db, fault, pause):
    found = answer(db, [*CLEAN, fault], pause)
    assert said(found)[0] == CAUSES[fault]
    assert found.findings[0].nearby == (fault != "old rates")
    assert found.findings[0].path[-1].label.endswith("report.csv")


@PAUSES
@pytest.mark.parametrize("fault", ["", *CAUSES])
def test_the_day_after_is_clean_and_has_only_its_own_steps(db, fault, pause):
    found = answer(db, [*CLEAN, fault, ""], pause)
    assert (said(found), found.steps) == ([], 6)


def test_a_skipped_step_is_told_once_and_also_when_it_has_lasted(db):
    assert said(answer(db, [*CLEAN[:7], *["no export"] * 3])) == [CAUSES["no export"]]


@pytest.mark.parametrize(("last", "expected"), [(12, []), (15, [CAUSES["no export"]])])
def test_a_step_that_is_skipped_each_weekend_is_news_only_on_a_weekday(db, last, expected):
    faults = ["no export" if day % 7 >= 5 or day == last else "" for day in range(last + 1)]
    assert said(answer(db, faults)) == expected


def test_an_immediate_rerun_is_meant_to_skip_steps(db):
    def job(world):
        if not world.fault:
            daily(world)
            return
        with program(world, "report.py", ["w.db"], ["report.csv"]):
            write("report.csv", [{"day": 99}])

    found = answer(db, [*CLEAN, "rerun"], job=job)
    assert not any("did not run" in each for each in said(found))


def test_a_step_that_writes_after_the_report_is_not_its_cause(db):
    def job(world):
        daily(world)
        with program(world, "tidy.py", ["w.db"], ["w.db"]):
            if world.fault != "idle":
                insert("w.db", "tidied", [world.day])

    assert said(answer(db, [*CLEAN, "idle"], job=job)) == []


def test_one_program_with_two_databases_has_a_history_too(db):
    def job(world):
        names = ["w.db", "mart.db"]
        with program(world, "etl.py", ["rates.csv", *names], [*names, "report.csv"]):
            for name in names:
                insert(name, "days", [world.day])
            write("report.csv", [{"day": world.day + 10}])

    found = answer(db, [*CLEAN, "old rates"], 0, job)
    assert (said(found), found.steps) == ([f"etl.py used the same rates.csv {STALE}"], 2)


def test_another_job_of_the_same_name_is_no_earlier_run(db):
    world = World(Path.cwd(), random.Random(1), is_noisy=False)
    with world.running():
        deliver(world)
        for source, target in ("orders.csv", "clean.csv"), ("clean.csv", "report.csv"):
            with program(world, "make", [], []), program(world, "sort", [source], [target]):
                write(target, read(source))
    ingest(db, "etl.log")
    found = why(db, Asked([Entity.file("report.csv").id]))
    assert (found.steps, found.earlier_runs) == (4, 0)


@pytest.mark.parametrize("friday", ["", "unrecorded"])
def test_a_saturday_is_not_given_fridays_rows(db, friday):
    assert said(answer(db, [""] * 11 + [friday, ""])) == []


def test_growth_is_counted_from_what_the_step_read(db):
    def job(world):
        if world.fault:
            write("orders.csv", read("orders.csv")[:20])
        daily(world)

    assert any(
        "orders in w.db, which gained 20 rows" in each
        for each in said(answer(db, [*CLEAN, "unrecorded", "short"], job=job))
    )


@pytest.mark.parametrize("faults", [["empty"], ["empty", "", "", "empty"]], ids=["new", "again"])
def test_an_empty_input_explains_that_the_outputs_are_as_before(db, faults):
    def job(world):
        for source, target in ("orders.csv", "count.csv"), ("count.csv", "report.csv"):
            with program(world, f"to_{target}", [source], [target]):
                rows = read(source)
                if rows:
                    write(target, rows[:1])
                elif len(faults) > 1:
                    write(target, [{"id": "absent"}])

    found = answer(db, [*CLEAN, *faults], 0, job)
    assert said(found)[0] == "to_count.csv used orders.csv, which is empty"
    assert not any("the same" in each for each in said(found))

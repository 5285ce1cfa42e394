"""What `why`, `diff` and `show` make of the statistics of tables."""

import random
import re
import shutil
from pathlib import Path

import numpy
import pytest

from curator.analysis.baseline.runs import Others
from curator.analysis.baseline.tables import Tables
from curator.model.prov.vertices import Activity, Entity
from curator.model.statistics.tables import Column, Table, table_attributes
from curator.model.times import DAY
from tests.analysis.warehouse import run_days, step, write

N = r"[\d,]+"
ROWS = rf"with {N} rows; it usually has about {N}"
GAINED = rf"made table orders in warehouse.db, which gained %s rows; it usually gains about {N}"
ALL_NULL = rf"whose column amount is null in ({N}) of \1 rows; usually in none"
FAULTS = {
    "join": ("join", f"made joined.csv {ROWS}"),
    "no bytes": ("clean", "used orders.csv, which is empty"),
    "only a header": ("clean", "used orders.csv, which is empty"),
    "no customers": ("join", "used customers.csv, which is empty"),
    "cut": ("clean", f"used orders.csv, which is cut off before its end, after {N} rows"),
    "cut at a line": ("clean", f"used orders.csv {ROWS}"),
    "cut in the last field": ("clean", "used orders.csv, which may be cut off: .*"),
    "doubled": ("clean", f"used orders.csv {ROWS}"),
    "copied": ("clean", r"used orders \(1\).csv and orders.csv, which have the same content"),
    "turns null": ("clean", f"made clean.parquet, {ALL_NULL}"),
    "null at the source": ("clean", f"used orders.csv, {ALL_NULL}"),
    "other type": ("clean", "used orders.csv, whose column amount has the type text, not number"),
    "column missing": ("clean", "used orders.csv, which has no column region"),
    "old rates": ("join", "used the same rates.csv as the run before, .*"),
    "half": ("load", GAINED % N),
    "twice": ("load", GAINED % N),
    "none": ("load", GAINED % "no"),
}


@pytest.mark.slow
@pytest.mark.parametrize("fault", FAULTS)
def test_the_cause_is_first_and_is_told_once(db, cli, fault):
    *_, good, bad = run_days(db, [""] * 14 + [fault])
    findings = [each for each in cli.json("why", bad)["findings"] if not each["usual"]]
    name, summary = FAULTS[fault]
    assert findings[0]["step"]["label"] == name
    assert re.fullmatch(summary, findings[0]["summary"])
    subjects = [re.search(r"\w+\.(csv|parquet|db)", each["summary"])[0] for each in findings]
    assert len(subjects) == len(set(subjects))
    differences = [each for each in cli.json("diff", good, bad)["differences"] if not each["usual"]]
    assert differences[0]["step"] == name
    assert any(re.fullmatch(summary, each["summary"]) for each in differences)
    assert not any("size" in each["summary"] for each in differences)


@pytest.mark.slow
@pytest.mark.parametrize("yesterday", ["", "half", "none", "only a header"])
def test_a_day_with_no_fault_is_clean_whatever_the_day_before_had(db, cli, yesterday):
    *_, before, _, last = run_days(db, [""] * 14 + [yesterday, ""])
    findings = cli.json("why", last)["findings"]
    assert [each["summary"] for each in findings if not (each["usual"] or each["runs_back"])] == []
    assert not cli.json("diff", before, last)["first"]


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["turns null", "column missing", "half", "join"])
def test_a_fault_that_has_lasted_is_still_found(db, cli, fault):
    first = cli.json("why", run_days(db, [""] * 14 + [fault] * 6, seed=3)[-1])["findings"][0]
    assert (first["step"]["label"], first["runs_since"]) == (FAULTS[fault][0], 5)


@pytest.mark.parametrize(
    ("fault", "summary"),
    [
        ("join", rf"made joined.csv with {N} rows, not {N}"),
        ("turns null", r"made clean.parquet, whose column amount is null .* good one, in none"),
        ("column missing", "used orders.csv, which has no column region"),
    ],
)
def test_two_runs_are_compared_with_no_baseline(db, cli, fault, summary):
    differences = cli.json("diff", *run_days(db, ["", fault], seed=1))["differences"]
    assert any(re.fullmatch(summary, each["summary"]) for each in differences if not each["usual"])


def _uploads(world):
    shutil.rmtree("uploads", ignore_errors=True)
    Path("uploads").mkdir()
    for _ in range(world.chance.randint(58, 62) // (2 if world.fault == "few files" else 1)):
        name = "".join(world.chance.choices("abcdefgh", k=7)) + world.chance.choice(
            [".csv", ".tsv"]
        )
        count = world.chance.randint(20, 30) // (4 if world.fault == "few rows" else 1)
        write(f"uploads/{name}", [{"id": world.chance.random()} for _ in range(count)])
    with step(world, "merge", sorted(Path("uploads").iterdir()), ["merged.txt"]):
        Path("merged.txt").write_text(world.date)
    return "merged.txt"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "summary"),
    [
        ("", ""),
        ("few files", r"used \d+ files in uploads; it is usually (about )?\d+"),
        ("few rows", rf"used \d+ files in uploads {ROWS}"),
    ],
)
def test_the_many_files_of_a_folder_are_one_role(db, cli, fault, summary):
    *_, good, bad = run_days(db, [""] * 10 + [fault], day=_uploads)
    said = [each["summary"] for each in cli.json("why", bad)["findings"]]
    assert re.fullmatch(summary, "\n".join(said))
    differences = cli.json("diff", good, bad)["differences"]
    assert len([each for each in differences if not each["usual"]]) == (1 if fault else 0)


def test_show_lists_the_columns(db, cli):
    run_days(db, [""])
    assert re.search(r"columns +order_id: number, no nulls\n", cli("show", "orders.csv").stdout)
    assert re.search(
        r"table loads +1 row\n +day: text, no nulls", cli("show", "warehouse.db").stdout
    )


def oddities_of(days, hours=None):
    """Return what is unusual in the last of these tables, each of which is one day's."""
    runs = [Activity(f"run{day}") for day in range(len(days))]
    starts = {run.id: (hours[at] if hours else 24 * at) * DAY // 24 for at, run in enumerate(runs)}
    entities = {
        run.id: [Entity(None, table_attributes(day))] for run, day in zip(runs, days, strict=True)
    }
    groups = Tables(entities, starts).oddities(runs[-1].id, Others(runs[:-1], []))
    return [each.sort for group in groups for each in group]


def wide_days(chance, rows):
    """Return 15 days of a table with 50 columns, whose nulls are rare, common or come in bursts."""
    shares = [chance.choice([0, 0, 0.0005, 0.003, 0.02, 0.1, 0.5, 0.97]) for _ in range(50)]
    bursts = [chance.choice([0, 0, 0.1, 0.3]) for _ in shares]
    days = []
    for _ in range(15):
        count = round(rows * chance.gauss(1, 0.03))
        odds = [
            p / (1 - p) * chance.lognormvariate(0, b) for p, b in zip(shares, bursts, strict=True)
        ]
        nulls = [_binomial(chance, count, each / (1 + each)) for each in odds]
        days.append(Table(count, [Column(f"c{at}", "number", n) for at, n in enumerate(nulls)]))
    return days


def _binomial(chance, count, share):
    return int(numpy.random.default_rng(chance.getrandbits(32)).binomial(count, share))


@pytest.mark.slow
def test_chance_nulls_in_fifty_columns_are_seldom_unusual():
    days = (wide_days(random.Random(seed), [30, 1000, 100_000][seed % 3]) for seed in range(150))
    assert sum(bool(oddities_of(each)) for each in days) <= 2


def test_a_share_of_nulls_is_judged_by_how_many_rows_show_it():
    def days(rows, nulls):
        return [Table(rows, [Column("a", "text", n)]) for n in [0] * 14 + [nulls]]

    assert (oddities_of(days(10, 1)), oddities_of(days(1000, 100))) == ([], ["nulls"])


def test_a_small_count_may_be_none_by_chance():
    assert oddities_of([Table(rows) for rows in (2, 1, 4, 1, 3, 1, 2, 5, 1, 2, 0)]) == []
    assert "empty" in oddities_of([Table(rows) for rows in [2] * 10 + [0]])


def test_growth_allows_for_reruns_and_missed_days():
    days, hours = [Table(1000 * day + day % 3 * 20) for day in range(1, 15)], range(0, 14 * 24, 24)
    last = days[-1].rows
    assert oddities_of([*days, Table(last)], [*hours, hours[-1] + 1]) == []
    assert oddities_of([*days, Table(last + 1000)], [*hours, hours[-1] + 1]) == ["growth"]
    assert oddities_of([*days, Table(last + 2000)], [*hours, hours[-1] + 48]) == []
    assert oddities_of([*days, Table(1000)]) == ["rows"]

"""`why` and `diff` on daily pipelines, where most faults log no warning."""

import re

import pytest

from benchmarks import accuracy
from benchmarks.daily.month import PIPELINES
from tests.analysis.days import run_days

SUMMARIES = {
    "short export": r"made orders-.*, whose size is 1,448; it is usually about 4,\d+",
    "cached rates": "made the same rates.csv as the run before, though it is usually new each time",
    "early return": 'did not log "removed the test orders", as its other runs do at that point',
    "nulls": r"made clean-.*, whose nulls is 212; it is usually 0",
    "new formula": "had commit = 9d41c7e, not 3fa9b02",
    "parity": "logged a new kind of line: no rate for EUR, falling back to parity",
    "no file": "used 5 inputs like count0.csv; it is usually 6",
    "lock wait": r"took 4 min 51 s; it usually takes 15\.\d s",
    "step left out": "did not call validate, as its other runs do at that point",
    "moved": "ran on spare, not batch1",
}


@pytest.mark.parametrize(
    ("pipeline", "fault"),
    [pytest.param(name, f, id=f.name) for name, each in PIPELINES.items() for f in each.faults],
)
@pytest.mark.slow
def test_the_cause_is_first_and_the_day_before_is_clean(db, cli, pipeline, fault):
    *_, before, wrong = run_days(db, pipeline, [""] * 15 + [fault.name])
    first = cli.json("why", wrong)["findings"][0]
    assert (first["step"]["label"], first["kind"] in fault.kinds) == (fault.step, True)
    assert re.fullmatch(SUMMARIES.get(fault.name, ".+"), first["summary"])
    assert (first["usual"], first["runs_alike"], len(first["compared"])) == (False, 0, 3)
    # A later run has replaced its inputs, and a weekend is near.
    assert cli.json("why", before, "--at", "2026-03-20 12:00")["clean"]


@pytest.mark.slow
def test_a_fault_that_has_lasted_is_told_with_its_beginning(db, cli):
    outputs = run_days(db, "sales", [""] * 15 + ["join drops rows"] * 14)
    text = cli("why", outputs[-1]).stdout
    assert re.search(r"1\. join in etl made joined-", text)
    assert "in every run since Saturday 2026-03-21 02:1" in text
    assert "in none of the 15 before" in text
    assert cli.json("diff", outputs[-1])["good"]["id"] == outputs[14]
    assert "They first part at join" in cli("diff", outputs[-1]).stdout


def test_two_usual_days_do_not_part_and_a_clean_answer_says_what_it_saw(db, cli):
    first, *_, before, last = run_days(db, "sales", [""] * 10)
    assert cli.json("diff", last)["good"]["id"] == before
    assert "They are alike" in cli("diff", last).stdout
    assert "No earlier run" in cli("diff", first, status=1).stderr
    # The runtime is pytest's, so its counts depend on the tests before.
    text = re.sub(r"[\d,]+ (source files|packages|settings)", r"N \1", cli("why", last).stdout)
    assert text.splitlines()[1:] == [
        "Nothing unusual was found in the 6 steps upstream.",
        "Compared with 54 other runs: 19 attributes, 12 inputs and outputs, 3 kinds of line, "
        "6 durations, N source files, N packages, N settings.",
        "No linked line: price, fetch rates, join.",
    ]


def test_a_first_run_is_not_called_usual(db, cli):
    [only] = run_days(db, "sales", [""])
    assert cli.json("why", only)["headline"].startswith("Only failures and warnings could be")


@pytest.mark.slow
def test_a_month_of_each_pipeline_meets_the_benchmarks_targets():
    faults, plain, *_ = accuracy.daily([0, 1])
    assert min(faults.right[0] / faults.cases, plain.right[0] / plain.cases) >= 0.9
    assert faults.right[0] > 2 * max(faults.right[1:])


def test_recorded_faults_of_other_peoples_systems(corpus):
    first, top_three = accuracy.incidents(corpus / "incidents", every=4)
    assert (first.right[0] >= first.cases - 1, top_three.right[0]) == (True, top_three.cases)
    assert accuracy.dbt(corpus / "dbt").right[0] == 3

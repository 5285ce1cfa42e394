"""A number is judged after a pause, however short the baseline before it."""

import random

import pytest

from curator.analysis.baseline.numbers import Series
from curator.analysis.baseline.runs import Others
from curator.model.prov.vertices import Activity
from curator.model.times import DAY, SECOND

MONDAY = 4 * DAY + 2930 * 7 * DAY
# The seconds at which 24 runs began, and then the one that is judged.
SPACINGS = {
    "no pause": range(25),
    "two bursts": [*range(12), *range(22, 34), 93],
    "two bursts, and a longer pause": [*range(12), *range(22, 34), 143],
    "a backfill, and the next night": [*range(0, 24 * 60, 60), 86_400],
    "hourly, and two days off": [*range(0, 24 * 3600, 3600), 3 * 86_400],
}
DAILY_THEN_MONTHS = [*range(0, 24 * 86_400, 86_400), 114 * 86_400]


def numbers(sort, seed):
    chance, level = random.Random(seed), 131
    for run in range(25):
        level += chance.gauss(0, 4)
        yield round({"noise": chance.gauss(131, 5), "growing": 108 + run, "walk": level}[sort])


def is_unusual(seconds, values):
    runs = [Activity(f"run{number}") for number in range(25)]
    starts = {run.id: MONDAY + second * SECOND for run, second in zip(runs, seconds, strict=True)}
    column = {run.id: float(value) for run, value in zip(runs, values, strict=True)}
    return bool(Series(column, starts, 1).judge(runs[-1].id, Others(runs[:-1], [])))


@pytest.mark.parametrize("sort", ["noise", "growing", "walk"])
@pytest.mark.parametrize("spacing", SPACINGS)
def test_a_halving_or_a_doubling_is_found_and_the_next_usual_number_is_not(spacing, sort):
    for seed in range(10):
        *earlier, last = numbers(sort, seed)
        found = [is_unusual(SPACINGS[spacing], [*earlier, last * by]) for by in (0.5, 1, 2, 9)]
        assert found == [True, False, True, True]


def test_a_daily_number_may_have_grown_with_the_calendar_or_stood_still():
    earlier = [1000 + 50 * day for day in range(24)]
    values = 1000, 2200, 6700, 14_000
    found = [is_unusual(DAILY_THEN_MONTHS, [*earlier, value]) for value in values]
    assert found == [True, False, False, True]

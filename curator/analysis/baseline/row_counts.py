"""Whether a table has the usual number of rows, or has grown by the usual number."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from math import sqrt
from statistics import fmean, median, variance

from curator.analysis.baseline.numbers import Departure, Series
from curator.analysis.baseline.oddity import Oddity
from curator.analysis.baseline.ranges import SATURDAY, weekday
from curator.analysis.baseline.runs import Others
from curator.analysis.descriptions import counted, number_text
from curator.model.statistics.tables import Table

# A table is a growing one if it has grown in most of at least so many runs, and hardly ever shrunk.
_FEWEST_GAINS, _MOST_LOSSES = 5, 0.1
# A count must be so many standard deviations from the usual one, whatever its fitted range.
_DEVIATIONS, _DEVIATIONS_OF_GROWTH = 4.2, 3
_DEVIATION_PER_MEDIAN_ERROR = 1.48
# With only one other run there is no range to learn, and a count must differ by this factor.
_LARGER_TIMES = 1.5
# A count is like one of chance events if its variance is at least this share of its mean.
_LIKE_CHANCE = 0.25


class UsualRows:
    def __init__(
        self,
        tables: Mapping[str, Table],
        others: Others,
        starts: Mapping[str, int],
        tries: int,
        rows_at: Callable[[str, float, str], int | None],
    ) -> None:
        """`rows_at` is `Tables.rows_at` for this table."""
        self._rows_at = rows_at
        self._tables, self._others, self._starts, self._tries = tables, others, starts, tries

    def oddities(self, id: str) -> Iterator[Oddity]:
        if id not in self._rows:
            return
        # An empty file is told of as a whole, and a table in a database is told of here.
        if not self._rows[id] and not self.may_be_none_by_chance():
            alike = {run for run, rows in self._rows.items() if not rows}
            yield Oddity("no rows", "", ", which is empty", alike, self._rows, ("0", "not empty"))
        elif (gain := self._gain(id)) is not None and gain >= 0:
            yield from self._growth(id, gain)
        else:
            yield from self._level(id)

    def may_be_none_by_chance(self) -> bool:
        """Return whether the table has so few rows, and they vary so much, that 0 is no news."""
        return bool(self._usual) and _is_chance(0, median(self._usual), self._usual)

    @cached_property
    def _rows(self) -> dict[str, float]:
        return {id: float(t.rows) for id, t in self._tables.items() if t.rows is not None}

    @cached_property
    def _usual(self) -> list[float]:
        return [self._rows[run.id] for run in self._others.all if run.id in self._rows]

    @cached_property
    def _series(self) -> Series:
        return Series(self._rows, self._starts, self._tries)

    def _level(self, id: str) -> Iterator[Oddity]:
        rows, about = self._rows[id], "about " if self._tables[id].estimated else ""
        said = f" with {about}{counted(int(rows), 'row')}"
        if len(self._others.all) == 1 == len(self._usual):
            [other] = self._usual
            if max(rows, other) > _LARGER_TIMES * min(rows, other):
                values = number_text(rows), number_text(other)
                yield Oddity("rows", "", f"{said}, not {values[1]}", (), self._rows, values)
        elif found := self._series.judge(id, self._others):
            others = (run.id for run in self._others.all if run.id not in found.alike)
            usual = [self._rows[run] for run in others if run in self._rows]
            if not _is_chance(rows, found.usual.expected, usual):
                yield _oddity("rows", f"{said}; it usually has", rows, found, self._rows)

    @cached_property
    def _earlier(self) -> list[str]:
        """Return the earlier runs whose rows were counted, and of quick reruns only the last."""
        ids = [run.id for run in self._others.earlier if run.id in self._rows]
        ids = [id for id in ids if not self._tables[id].estimated]
        if len(ids) <= _FEWEST_GAINS:
            return []
        least = self._usual_gap(ids) / 2
        return [a for a, b in pairwise(ids) if self._gap(a, b) > least] + ids[-1:]

    @cached_property
    def _gains(self) -> dict[str, float]:
        """Return how many rows each earlier run added, or nothing if the table does not grow."""
        gains = {b: self._gain_since(a, b) for a, b in pairwise(self._earlier)}
        grew, shrank = sum(g > 0 for g in gains.values()), sum(g < 0 for g in gains.values())
        is_growing = grew >= _FEWEST_GAINS and shrank <= _MOST_LOSSES * len(gains)
        return gains if is_growing and 2 * grew >= len(gains) else {}

    def _before(self, id: str) -> str:
        """Return the run that this one's growth is counted from. A rerun's is the day's growth."""
        is_rerun = self._gap(self._earlier[-1], id) <= self._period / 2
        return self._earlier[-2 if is_rerun else -1]

    def _gain(self, id: str) -> float | None:
        if not self._gains or self._tables[id].estimated:
            return None
        return self._gain_since(self._before(id), id)

    def _gain_since(self, before: str, id: str) -> float:
        """Return what the run and its quick reruns added, without what was added between runs.

        A run between the two may be missing from the baseline, or may not have been recorded.
        """
        since = max(self._starts[id] - self._period / 2, self._starts[before])
        found = self._rows_at(id, since, before)
        return self._rows[id] - (self._rows[before] if found is None else found)

    @cached_property
    def _period(self) -> float:
        return self._usual_gap(self._earlier)

    def _growth(self, id: str, gain: float) -> Iterator[Oddity]:
        before = self._before(id)
        gains = {run: g for run, g in self._gains.items() if g >= 0}
        gains = {run: g for run, g in gains.items() if self._starts[run] <= self._starts[before]}
        gains[id] = gain
        if not (found := Series(gains, self._starts, self._tries).judge(id, self._others)):
            return
        usual = {run: g for run, g in gains.items() if run != id and run not in found.alike}
        expected = found.usual.expected
        # The fitted range is a ratio, which is too narrow below a gain that varies widely.
        margin = _DEVIATIONS_OF_GROWTH * self._relative_spread(usual) * expected
        if (gain and abs(gain - expected) <= margin) or _is_chance(
            gain, expected, [*usual.values()]
        ):
            return
        # A run may catch up on runs that did not happen, or on what the one before left out.
        periods = round(self._gap(before, id) / max(self._period, 1))
        # The runs that it makes up for may have been on busier days than its own.
        owed = max(periods - 1, 0) * max(expected, median(usual.values() or [0]))
        owed += max(expected - self._gains.get(before, expected), 0)
        if gain > found.usual.high and owed > expected / 4 and gain - owed <= found.usual.high:
            return
        rows = counted(int(gain), "row") if gain else "no rows"
        yield _oddity("growth", f", which gained {rows}; it usually gains", gain, found, gains)

    def _relative_spread(self, gains: Mapping[str, float]) -> float:
        """Return the weekdays' standard deviation as a share of their median, ignoring outliers."""
        weekdays = [gain for id, gain in gains.items() if weekday(self._starts[id]) < SATURDAY]
        if not (weekdays and (middle := median(weekdays))):
            return 0
        return _DEVIATION_PER_MEDIAN_ERROR * median(abs(gain / middle - 1) for gain in weekdays)

    def _gap(self, one: str, other: str) -> int:
        return self._starts[other] - self._starts[one]

    def _usual_gap(self, ids: Sequence[str]) -> float:
        return median(self._gap(*pair) for pair in pairwise(ids))


def _is_chance(count: float, expected: float, usual: Sequence[float]) -> bool:
    """Return whether a small count varies as chance events do, and chance can explain this one."""
    if len(usual) < 2 or variance(usual) < _LIKE_CHANCE * fmean(usual):
        return False
    # The root of such a count has a standard deviation of a half.
    return 2 * abs(sqrt(count + 3 / 8) - sqrt(max(expected, 0) + 3 / 8)) < _DEVIATIONS


def _oddity(
    sort: str, said: str, value: float, found: Departure, column: Mapping[str, float]
) -> Oddity:
    expected = number_text(float(max(round(found.usual.expected), 0)))
    about = "" if found.usual.expected in column.values() else "about "
    said, side = f"{said} {about}{expected}{found.caveat}", str(found.usual.side_of(value))
    values = number_text(value), expected
    return Oddity(
        sort, side, said, found.alike, column, values, found.strength(value), found.chance
    )

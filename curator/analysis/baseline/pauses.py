"""The usual range of a job's number, for a run that may come after a pause.

Such a number moves mainly from run to run. A pause widens its range, but never so far that a
halving or a doubling fits in.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from curator.analysis.baseline.ranges import Point, Range, Ranges, pace_of, slope_of
from curator.model.times import DAY

# A fitted range is trusted for this many times the period that its baseline covers.
REACH = 3
# The factor by which a number may move in a pause, and may miss a trend that went on meanwhile.
_MOST_MOVE, _TREND_ERROR = 1.6, 1.25
# A shorter baseline, such as a backfill, does not show how the number moves with the calendar.
_SHOWS_A_TREND = 2 * DAY


class JobRanges:
    def __init__(self, points: Sequence[Point], tries: int, starts: Sequence[int]) -> None:
        """`starts` has the times of all the known runs, in order, also those not in `points`."""
        self._ranges, self._starts = Ranges(points, tries), starts
        self._first, self._last, self._pace = points[0][0], points[-1][0], pace_of(points)
        values = [value for _, value in points]
        self._is_positive, self._largest = min(values) > 0, max(map(abs, values))
        self._span = self._last - self._first
        self._slope = slope_of([points]) if self._span >= _SHOWS_A_TREND else 0

    def at(self, time: int) -> Range:
        due = self._without_pause(time)
        if abs(time - due) < self._pace:
            return self._ranges.at(time)
        by_run = self._ranges.at(time, moved_until=due)
        low, high = self._after_pause(by_run.expected, time - due)
        expected = by_run.expected
        if abs(time - due) <= REACH * self._span:
            by_time = self._ranges.at(time)
            low, high = max(low, by_time.low), min(high, by_time.high)
            expected = by_time.expected if low <= by_time.expected <= high else expected
        return Range(min(low, by_run.low), expected, max(high, by_run.high))

    def _without_pause(self, time: int) -> int:
        """Return when the run would have come, had all since the baseline come at its pace."""
        starts = self._starts
        if time > self._last:
            between = bisect_left(starts, time) - bisect_right(starts, self._last)
            return min(time, self._last + (between + 1) * self._pace)
        if time < self._first:
            between = bisect_left(starts, self._first) - bisect_right(starts, time)
            return max(time, self._first - (between + 1) * self._pace)
        return time

    def _after_pause(self, expected: float, pause: int) -> tuple[float, float]:
        """Return the lowest and the highest value that a pause can explain."""
        carried = expected + self._slope * pause
        if not self._is_positive:
            return min(expected, carried) - self._largest, max(expected, carried) + self._largest
        low = min(expected / _MOST_MOVE, carried / _TREND_ERROR)
        return low, max(expected * _MOST_MOVE, carried * _TREND_ERROR)

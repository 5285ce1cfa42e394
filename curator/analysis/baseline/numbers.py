"""Whether a run's number is outside its usual range, and which earlier runs' were too."""

import re
from collections.abc import Mapping
from functools import cached_property
from itertools import pairwise
from math import inf, log2
from statistics import median
from typing import NamedTuple

from curator.analysis.baseline.pauses import REACH, JobRanges
from curator.analysis.baseline.ranges import FIRST_WEEKEND, SATURDAY, Range, Ranges, weekday
from curator.analysis.baseline.runs import Others
from curator.model.span_ids import is_span_activity
from curator.model.times import DAY

# A number that has never varied has no spread to go by, so it must move by this share. With few
# runs the share is larger, since they may have been equal by chance.
_LEAST_MOVE, _LEAST_MOVE_OF_FEW, _FEW = 0.05, 0.25, 5
_JUMPS_TRIED = 2

# A number with such a name is an id or a time, and does not measure work.
is_no_measure = re.compile(
    r"(?:^|[^a-zA-Z]|(?<=[a-z])(?=[A-Z]))(?i:id|pid|uid|port|seq|offset|seed|attempt|try_number"
    r"|index|shard|part|partition|version|day|week|month|year|hour|epoch|thread|line|lineno"
    r"|time|timestamp|date|at|duration|elapsed|latency|ms|millis|seconds|secs?)$"
).search


class Departure(NamedTuple):
    usual: Range
    # The runs of the baseline whose number is out of range on the same side.
    alike: set[str]
    # Whether a weekend may explain it, and no earlier weekend shows if that is usual.
    may_be_weekend: bool = False

    @property
    def caveat(self) -> str:
        return ", but no earlier week shows how weekends differ" if self.may_be_weekend else ""

    @property
    def chance(self) -> float:
        return FIRST_WEEKEND if self.may_be_weekend else 0.0

    def strength(self, value: float) -> float:
        """Return the share of its full weight that a number has: all, at twice the usual."""
        expected = self.usual.expected
        distance = abs(log2(value / expected)) if value * expected > 0 else 1
        return 0.75 + 0.25 * min(distance, 1)


class Series:
    """One number, in each of a step's runs that have it."""

    def __init__(self, values: Mapping[str, float], starts: Mapping[str, int], tries: int) -> None:
        self._values, self._starts, self._tries = values, starts, tries
        self._fitted: dict[tuple[str, ...], Ranges | JobRanges | Range | None] = {}
        # A step's many runs mostly share one baseline.
        self._last: tuple[Others, tuple[list[str], list[str], tuple[str, ...]]] | None = None
        self._plain: dict[tuple[tuple[str, ...], int], tuple[float, float]] = {}
        self._alike: dict[tuple[tuple[str, ...], int], set[str]] = {}

    def judge(self, id: str, others: Others) -> Departure | None:
        """Return how this run's number departs from its usual range, or None if it is usual."""
        earlier, later, known = self._known(others)
        if self._tries <= _FEW:
            known = tuple(each for each in known if each != id)
        if len(known) < 2 or self._is_plainly_usual(id, known):
            return None
        # A minute of requests says nothing about an hour later.
        if is_span_activity(id) and self._is_far(id, known):
            return None
        value, found = self._values[id], None
        if self._tries <= _FEW and (found := self._since_a_jump(id, earlier)):
            return found
        if not (usual := self._range(known, id)) or not (side := usual.side_of(value)):
            return None
        if (known, side) not in self._alike:
            self._alike[known, side] = {
                e for e in (*earlier, *later) if self._side(known, e) == side
            }
        return Departure(usual, self._alike[known, side], self._may_be_weekend(id, known, usual))

    def usual_range(self, id: str, known: tuple[str, ...]) -> Range | None:
        """Return the range that these runs give for this one, or None if they cannot tell."""
        usual = self._range(known, id) if len(known) >= 2 else None
        is_outside = usual and usual.side_of(self._values[id])
        return None if usual and is_outside and self._may_be_weekend(id, known, usual) else usual

    def _known(self, others: Others) -> tuple[list[str], list[str], tuple[str, ...]]:
        """Return the earlier runs that have the number, the later ones, and those to learn from."""
        if self._last is None or self._last[0] is not others:
            earlier, later = ([r.id for r in side if r.id in self._values] for side in others)
            is_steady = len(earlier) >= 2 and len({self._values[each] for each in earlier}) == 1
            known = (*earlier, *(() if is_steady else later))
            self._last = others, (earlier, later, known)
        return self._last[1]

    def _is_plainly_usual(self, id: str, known: tuple[str, ...]) -> bool:
        """Return whether the value is clearly usual. Most are, and this is faster than a fit."""
        if (key := (known, weekday(self._starts[id]))) not in self._plain:
            self._plain[key] = self._plain_range(*key)
        low, high = self._plain[key]
        return low <= self._values[id] <= high

    def _plain_range(self, known: tuple[str, ...], day: int) -> tuple[float, float]:
        """Return what the oldest runs, the newest, and those of this weekday all cover."""
        third, starts, low, high = max(len(known) // 3, 2), self._starts, -inf, inf
        parts = [known[:third], known[-third:]]
        if starts[known[-1]] - starts[known[0]] > DAY:
            parts.append(tuple(each for each in known if weekday(starts[each]) == day))
        for part in parts:
            values = sorted(map(self._values.__getitem__, part)) or [inf]
            # The least and the greatest may be earlier faults.
            values = values[1:-1] if len(values) > 4 else values
            low, high = max(low, values[0]), min(high, values[-1])
        return low, high

    def _is_far(self, id: str, known: tuple[str, ...]) -> bool:
        """Return whether the run is much further from its baseline than the baseline is long."""
        first, last, time = (self._starts[each] for each in (known[0], known[-1], id))
        return max(first - time, time - last) > REACH * (last - first)

    def _since_a_jump(self, id: str, earlier: list[str]) -> Departure | None:
        """Judge the run against the runs before a jump, lest a lasting fault pass for usual."""
        for at in self._jumps([*earlier, id]):
            before = tuple(earlier[:at])
            side = self._side(before, id) if at < len(earlier) else 0
            if side and all(self._side(before, each) == side for each in earlier[at:]):
                usual = self._range(before, id)
                assert usual
                if not self._may_be_weekend(id, before, usual):
                    return Departure(usual, set(earlier[at:]))
        return None

    def _jumps(self, ids: list[str]) -> list[int]:
        """Return where the number moved far more than it usually does, earliest first."""
        values = [self._values[id] for id in ids]
        moves = [abs(b - a) for a, b in pairwise(values)]
        least = 3 * median(moves) if len(moves) > 4 else 0
        # A weekly cycle moves it too, so a jump is also measured against the week before.
        sizes = {
            at: min(moves[at - 1], abs(values[at] - values[at - (7 if at >= 7 else 1)]))
            for at in range(2, len(ids) - 1)
        }
        large = sorted((at for at in sizes if sizes[at] > least), key=sizes.__getitem__)
        return sorted({*large[-_JUMPS_TRIED:], *sorted(large)[-1:]})

    def _side(self, known: tuple[str, ...], id: str) -> int:
        usual = self._range(known, id)
        return usual.side_of(self._values[id]) if usual else 0

    def _range(self, known: tuple[str, ...], id: str) -> Range | None:
        if known not in self._fitted:
            self._fitted[known] = self._fit(known)
        fitted = self._fitted[known]
        return fitted.at(self._starts[id]) if isinstance(fitted, Ranges | JobRanges) else fitted

    @cached_property
    def _times(self) -> list[int]:
        return sorted(self._starts[id] for id in self._values if id in self._starts)

    def _fit(self, known: tuple[str, ...]) -> Ranges | JobRanges | Range | None:
        points = [(self._starts[id], self._values[id]) for id in known]
        if len({value for _, value in points}) > 1:
            if len(points) < 3:
                return None
            if is_span_activity(known[0]):
                return Ranges(points, self._tries)
            return JobRanges(points, self._tries, self._times)
        value, is_few = points[0][1], len(points) < _FEW
        margin = abs(value) * (_LEAST_MOVE_OF_FEW if is_few else _LEAST_MOVE)
        if value.is_integer() and abs(value) < 2 and len(points) < 2 * _FEW:
            margin = 2
        return Range(value - margin, value, value + margin)

    def _may_be_weekend(self, id: str, known: tuple[str, ...], usual: Range) -> bool:
        """Return whether a weekend may explain the value.

        That is so if the baseline has only weekdays and this run is on a weekend, or the reverse.
        """
        starts, value = self._starts, self._values[id]
        is_weekend = weekday(starts[id]) >= SATURDAY
        if any((weekday(starts[each]) >= SATURDAY) == is_weekend for each in known):
            return False
        ratio = value / usual.expected if usual.expected else 0
        apart = abs(starts[id] - starts[known[0]])
        is_daily = apart > DAY or (apart > DAY / 2 and self._is_far(id, known))
        return is_daily and (0.1 < ratio < 1 if is_weekend else 1 < ratio < 10)

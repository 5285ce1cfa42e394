"""The range in which a number usually lies, learned with its trend and its seasonality.

A few simple models are fitted. A number is unusual only if all that fit well say so.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from statistics import NormalDist, median
from typing import NamedTuple, TypeAlias

from curator.model.times import DAY, HOUR

# A time and a value.
Point: TypeAlias = tuple[int, float]
Grouping: TypeAlias = Callable[[int], int]

SATURDAY = 5
# Before any weekend has been seen, this is the chance that weekends differ.
FIRST_WEEKEND = 0.3

# How often a usual number may fall outside its range by chance.
_FALSE_ALARMS = 1 / 5000
# Until its runs show otherwise, a number is taken to vary by this share of itself, or a small count
# by 1. That guess has the weight of `_GUESS_RUNS` runs.
_GUESSED_SPREAD, _SMALL_COUNT, _GUESS_RUNS = 0.045, 20, 2
# A model's cost for each parameter and each outlier, and how much more than the best model it may
# cost and still count.
_PARAMETER, _OUTLIER, _PLAUSIBLE = 1.5, 4.0, 4.0
_OUTLYING_SPREADS = 4.0


class Range(NamedTuple):
    low: float
    expected: float
    high: float

    def side_of(self, value: float) -> int:
        """Return -1 below it, 1 above it, and 0 inside."""
        return (value > self.high) - (value < self.low)


class _Model(NamedTuple):
    cost: float
    # Takes a time for the season and one for the trend. Returns the expected value and its standard
    # error, or None if it cannot tell.
    predict: Callable[[int, int], tuple[float, float] | None]
    freedom: int


def weekday(time: int) -> int:
    """Return 0 for a Monday, in UTC."""
    return (time // DAY + 3) % 7


class Ranges:
    """The usual range at any time, fitted to at least three points in order of time.

    `tries` is how many runs will be judged.
    """

    def __init__(self, points: Sequence[Point], tries: int = 1) -> None:
        values = [value for _, value in points]
        is_small_count = all(v.is_integer() for v in values) and median(values) < _SMALL_COUNT
        self._is_ratio = min(values) > 0 and not is_small_count
        scale = 1 if self._is_ratio else max(map(abs, values)) or 1
        self._guess = 1 if is_small_count else _GUESSED_SPREAD * scale
        self._z = -NormalDist().inv_cdf(_FALSE_ALARMS / tries / 2)
        scaled = [(time, math.log(value)) for time, value in points] if self._is_ratio else points
        self._models = sorted(self._fitted(scaled), key=lambda model: model.cost)

    def at(self, time: int, moved_until: int | None = None) -> Range:
        """Return the range at a time. With `moved_until`, trend and drift stop at that time."""
        until = time if moved_until is None else moved_until
        found = [(model, guess) for model in self._models if (guess := model.predict(time, until))]
        bounds = [
            middle + way * error * student(self._z, model.freedom)
            for model, (middle, error) in found
            for way in (-1, 1)
            if model.cost <= found[0][0].cost + _PLAUSIBLE
        ]
        scaled = min(bounds), found[0][1][0], max(bounds)
        return Range(*(math.exp(min(y, 700)) if self._is_ratio else y for y in scaled))

    def _fitted(self, points: Sequence[Point]) -> Iterator[_Model]:
        first, span = points[0][0], points[-1][0] - points[0][0] + 1
        # The many shards of two days show no trend.
        is_spread_out = len({(time - first) * 12 // span for time, _ in points}) >= 5
        for grouping in _groupings(points):
            for has_trend in (False, True) if is_spread_out else (False,):
                if model := self._levels(points, grouping, has_trend):
                    yield model
        if len(points) >= 8 and is_spread_out:
            yield from self._drift(points)

    def _levels(self, points: Sequence[Point], group: Grouping, has_trend: bool) -> _Model | None:
        """Fit a model with a level for each group of days or hours, and one shared slope."""
        groups = defaultdict(list)
        for point in points:
            groups[group(point[0])].append(point)
        groups = self._without_outliers(groups, has_trend) if _can_show_outliers(points) else groups
        count, parameters = sum(map(len, groups.values())), len(groups) + has_trend
        if count - parameters < 2:
            return None
        centres = {
            key: (sum(t for t, _ in own) / len(own), sum(y for _, y in own) / len(own))
            for key, own in groups.items()
        }
        centred = [(t - centres[k][0], y - centres[k][1]) for k in groups for t, y in groups[k]]
        reach = sum(t * t for t, _ in centred) if has_trend else 0
        slope = sum(t * y for t, y in centred) / reach if reach else 0
        freedom = count - parameters + _GUESS_RUNS
        squares = sum((y - slope * t) ** 2 for t, y in centred) + _GUESS_RUNS * self._guess**2
        spread = math.sqrt(squares / freedom)

        def predict(time: int, until: int) -> tuple[float, float] | None:
            if (key := group(time)) not in centres:
                return None
            ahead = until - centres[key][0]
            inflation = 1 + 1 / len(groups[key]) + (ahead * ahead / reach if reach else 0)
            return centres[key][1] + slope * ahead, spread * math.sqrt(inflation)

        cost = len(points) * math.log(spread) + _PARAMETER * parameters
        return _Model(cost + _OUTLIER * (len(points) - count), predict, freedom)

    def _without_outliers(
        self, groups: dict[int, list[Point]], has_trend: bool
    ) -> defaultdict[int, list[Point]]:
        """Return the groups without their outliers, so that an old fault cannot widen the range."""
        slope, errors = slope_of(groups.values()) if has_trend else 0, {}
        for key, own in groups.items():
            level = [y - slope * (t - own[0][0]) for t, y in own]
            middle = median(level)
            errors[key] = [abs(y - middle) for y in level]
        usual = median([error for own in errors.values() if len(own) > 1 for error in own] or [0])
        limit = _OUTLYING_SPREADS * max(1.5 * usual, self._guess / 2)
        kept = defaultdict(list)
        for key, own in groups.items():
            for point, error in zip(own, errors[key], strict=True):
                if error <= limit or len(own) < 3:
                    kept[key].append(point)
        return kept

    def _drift(self, points: Sequence[Point]) -> Iterator[_Model]:
        """Fit a model in which each run is like the one before, as a price or a table's size is."""
        moves = [(b[0], b[1] - a[1]) for a, b in pairwise(points)]
        if not (model := self._levels(moves, _one_group, False)):
            return
        last, level = points[-1]
        pace = pace_of(points)

        def predict(time: int, until: int) -> tuple[float, float] | None:
            move, error = model.predict(time, until) or (0, 0)
            runs = max(abs(until - last) / pace, 1)
            return level + move * runs, error * math.sqrt(runs + runs * runs / len(moves))

        yield _Model(model.cost * len(points) / len(moves) + _PARAMETER, predict, model.freedom)


def _can_show_outliers(points: Sequence[Point]) -> bool:
    """Return whether an outlier can be recognised, which takes six points or four equal ones."""
    return len(points) >= 6 or max(Counter(value for _, value in points).values()) >= 4


def pace_of(points: Sequence[Point]) -> int:
    """Return the usual time from one run to the next."""
    return max(round(median(b[0] - a[0] for a, b in pairwise(points))), 1)


def slope_of(groups: Iterable[Sequence[Point]]) -> float:
    """Return the slope that the groups share, in a way that outliers do not sway."""
    slopes = [
        (y2 - y1) / (t2 - t1)
        for own in groups
        for (t1, y1), (t2, y2) in zip(own, own[(len(own) + 1) // 2 :], strict=False)
        if t2 > t1
    ]
    return median(slopes) if slopes else 0


def _one_group(_time: int) -> int:
    return 0


def _groupings(points: Sequence[Point]) -> Iterator[Grouping]:
    """Yield ways to group times, such as by weekend, weekday or hour, for models to try."""
    yield _one_group
    span = points[-1][0] - points[0][0]
    if span < 0.9 * DAY:
        return
    by_day = defaultdict(list)
    for time, value in points:
        by_day[weekday(time)].append(value)
    middle = median(value for _, value in points)
    apart = {day: median(values) - middle for day, values in by_day.items()}
    # A job that runs after midnight, or in another zone, has its weekend on other days.
    first = max(
        (4, 5, 6), key=lambda day: (abs(apart.get(day, 0) + apart.get((day + 1) % 7, 0)), day)
    )
    weekend = first, (first + 1) % 7
    yield lambda time: weekday(time) in weekend
    if first != SATURDAY:
        yield lambda time: weekday(time) >= SATURDAY
    odd = max((day for day in apart if day not in weekend), key=lambda d: abs(apart[d]), default=-1)
    yield lambda time: 2 if weekday(time) == odd else weekday(time) in weekend
    yield weekday
    if len({time // HOUR % 24 for time, _ in points}) > 3:
        yield lambda time: time // HOUR % 24


def student(z: float, freedom: int) -> float:
    """Return the quantile of Student's t that stands for a normal one, by Gaver and Kafadar."""
    freedom = max(freedom, 3)
    return math.sqrt(freedom * math.expm1(z * z * (freedom - 1.5) / (freedom - 1) ** 2))

"""A number over a step's runs, with the range that was usual at each of them."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Literal, TypeAlias

from curator.analysis.baseline.durations import FEWEST_RUNS, usual_duration
from curator.analysis.baseline.numbers import Series
from curator.analysis.baseline.ranges import SATURDAY, Range, weekday
from curator.analysis.descriptions import length_of_time, number_text
from curator.analysis.reply_fields import Time
from curator.analysis.runs.steps import NOTICEABLE
from curator.formats.sizes import size_text
from curator.model.times import SECOND

Unit: TypeAlias = Literal["seconds", "bytes", "number"]
# Takes a run and the runs to learn from. Returns the usual range, if they are enough to give one.
_Usual: TypeAlias = Callable[[str, tuple[str, ...]], Range | None]

# A range is learned from so many runs. With fewer than `_ENOUGH` earlier ones, later ones help.
LEARNED_FROM, _ENOUGH = 42, 5
# Fitting is slow, so a fit of so many runs serves until those since are this share of them.
_REUSED_FROM, _REFIT_AFTER = 12, 0.25
_RARE, _RECENT = 2, 8


@dataclass
class PlotPoint:
    run: str
    time: Time
    value: float
    # The usual range at that time, if there were enough other runs to learn it from.
    low: float | None
    high: float | None
    unusual: bool


@dataclass
class Plot:
    title: str
    unit: Unit
    points: list[PlotPoint]


def amount_text(value: float, unit: Unit) -> str:
    if unit == "seconds":
        return length_of_time(value * SECOND)
    return size_text(round(value)) if unit == "bytes" and value >= 0 else number_text(value)


def plot_of(
    title: str,
    unit: Unit,
    values: Mapping[str, float],
    starts: Mapping[str, int],
    lanes: Mapping[str, Hashable],
) -> Plot:
    """Plot each run's value. A run that has a lane is compared with those of its lane."""
    ids, by_lane = sorted(values, key=lambda id: (starts[id], id)), defaultdict(list)
    for id in ids:
        by_lane[lanes.get(id)].append(id)
    ranges: dict[str, Range] = {}
    for own in by_lane.values():
        series = Series({id: values[id] for id in own}, starts, tries=1)
        usual = _durations(values) if unit == "seconds" else series.usual_range
        ranges.update(_ranges(own, values, starts, usual))
    is_signed = min(values.values(), default=0) < 0

    def point(id: str) -> PlotPoint:
        time, value = Time(starts[id]), values[id]
        if not (usual := ranges.get(id)):
            return PlotPoint(id, time, value, None, None, False)
        low = usual.low if is_signed else max(usual.low, 0.0)
        return PlotPoint(id, time, value, low, usual.high, bool(usual.side_of(value)))

    return Plot(title, unit, list(map(point, ids)))


def _ranges(
    ids: list[str], values: Mapping[str, float], starts: Mapping[str, int], usual: _Usual
) -> dict[str, Range]:
    """Return each run's range. While runs stay outside it, it is still that of the runs before.

    A fault that lasts would otherwise soon pass for usual.
    """
    ranges, outside = dict[str, Range](), set[str]()
    known: tuple[str, ...] = ()
    fitted_at = before_fault = 0
    for at, id in enumerate(ids):
        earlier = _without_rare(ids[:before_fault][-LEARNED_FROM:], outside)
        is_steady = len(earlier) >= 2 and len({values[each] for each in earlier}) == 1
        is_fresh = len(known) >= _REUSED_FROM and at - fitted_at <= _REFIT_AFTER * len(known)
        found = usual(id, known) if is_fresh else None
        if (is_steady or len(earlier) >= _ENOUGH) and not _is_well_inside(values[id], found):
            known, fitted_at = earlier, at
            found = usual(id, known)
        if found:
            inside = [each for each in earlier if each not in outside]
            ranges[id] = found = _with_recent(found, id, inside, values, starts)
        if found and found.side_of(values[id]):
            outside.add(id)
        else:
            before_fault = at + 1
    # The first runs, and the first weekend, have too little before them.
    for at, id in enumerate(ids):
        if id not in ranges:
            around = ids[max(at - LEARNED_FROM // 2, 0) : at + LEARNED_FROM // 2]
            if found := usual(id, tuple(e for e in around if e != id and e not in outside)):
                ranges[id] = found
    return ranges


def _with_recent(
    usual: Range,
    id: str,
    earlier: Sequence[str],
    values: Mapping[str, float],
    starts: Mapping[str, int],
) -> Range:
    """Widen a range to what the last runs on such days had, since a fitted trend may be chance."""
    is_weekend = weekday(starts[id]) >= SATURDAY
    alike = (
        each for each in reversed(earlier) if (weekday(starts[each]) >= SATURDAY) == is_weekend
    )
    recent = [values[each] for each in islice(alike, _RECENT)]
    return Range(min([usual.low, *recent]), usual.expected, max([usual.high, *recent]))


def _is_well_inside(value: float, usual: Range | None) -> bool:
    """Return whether it is so near what is expected that a newer fit would not matter."""
    return bool(
        usual and (usual.low + usual.expected) <= 2 * value <= (usual.high + usual.expected)
    )


def _without_rare(ids: list[str], outside: set[str]) -> tuple[str, ...]:
    """Leave out a fault or two, which would widen the range. What recurs more is learned."""
    is_rare = len(outside.intersection(ids)) <= _RARE
    return tuple(id for id in ids if not (is_rare and id in outside))


def _durations(seconds: Mapping[str, float]) -> _Usual:
    def usual(_id: str, known: tuple[str, ...]) -> Range | None:
        if len(known) < FEWEST_RUNS:
            return None
        middle, longest = usual_duration([seconds[id] * SECOND for id in known], NOTICEABLE)
        # A quick run is no fault, so the range has no lower end.
        return Range(0.0, middle / SECOND, longest / SECOND)

    return usual

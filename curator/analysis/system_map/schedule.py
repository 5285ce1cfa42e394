"""Whether a step that runs on a schedule has missed its time."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from statistics import median

from curator.analysis.descriptions import length_of_time
from curator.model.times import DAY, HOUR, SECOND

_FEWEST_PAUSES = 4
# A step is scheduled if this share of its pauses is within `_PUNCTUAL` of their median.
_MOST, _PUNCTUAL = 0.6, 0.06
# Runs are one batch if the time between them is under this share of the longest pauses.
_ONE_BATCH = 0.02
_SHORTEST_PERIOD = 30 * SECOND
# A step is overdue once its longest pause is past, and this share of its period as well.
_GRACE = 0.5
# A step is not overdue if it had the same pause a day or a week earlier.
_CYCLES = DAY, 7 * DAY
# A period is rounded to the largest of these that it has ten of.
_UNITS = HOUR, 300 * SECOND, 60 * SECOND, 10 * SECOND, SECOND


def overdue_summary(
    starts: Sequence[int], time: int, last_start_by: Callable[[int], int | None]
) -> str | None:
    """Say how late the next run is at this time, or return None.

    `starts` has the latest runs, in order. `last_start_by` looks up an older one.
    """
    gaps = [later - earlier for earlier, later in pairwise(starts)]
    if len(gaps) < _FEWEST_PAUSES:
        return None
    # The longest gap may be an outage, so the next one gives the scale.
    least = _ONE_BATCH * sorted(gaps)[-2]
    pauses = [gap for gap in gaps if gap > least]
    if len(pauses) < _FEWEST_PAUSES or (period := median(pauses)) < _SHORTEST_PERIOD:
        return None
    if sum(abs(pause - period) <= _PUNCTUAL * period for pause in pauses) < _MOST * len(pauses):
        return None
    longest = max(pauses)
    # A daily step that has not yet seen a week may rest at weekends.
    if abs(period - DAY) <= _PUNCTUAL * DAY and starts[-1] - starts[0] < 6 * DAY:
        longest = max(longest, 3 * DAY)
    if (silence := time - starts[-1]) <= longest + (grace := round(_GRACE * period)):
        return None
    # The latest runs of a frequent step may not reach back to its last night or weekend.
    for cycle in (cycle for cycle in _CYCLES if silence < cycle):
        then = last_start_by(time - cycle - grace)
        if then is not None and abs(then + cycle - starts[-1]) <= grace:
            return None
    unit = next(unit for unit in _UNITS if period >= 10 * unit)
    every = length_of_time(round(period / unit) * unit)
    return f"has not run for {length_of_time(silence)}; it usually runs every {every}"

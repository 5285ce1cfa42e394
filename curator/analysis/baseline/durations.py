"""How long a step usually takes."""

from collections.abc import Sequence
from math import exp, log
from statistics import median

from curator.model.times import SECOND

MILLISECOND = SECOND // 1000
# Times vary by ratios. However steady a step seems, it may take about three times as long.
_SPREADS, _LEAST_SPREAD, _LEAST_SPREAD_OF_FEW = 4, 0.28, 0.4
FEWEST_RUNS, FEW_RUNS = 3, 8


def usual_duration(times: Sequence[float], least: int) -> tuple[float, float]:
    """Return the usual time, and the longest that is still usual, which is `least` more or over."""
    logs = [log(time + MILLISECOND) for time in times]
    middle, floor = median(logs), _LEAST_SPREAD if len(times) >= FEW_RUNS else _LEAST_SPREAD_OF_FEW
    spread = max(1.5 * median(abs(each - middle) for each in logs), floor)
    usual = max(exp(middle) - MILLISECOND, 0)
    return usual, max(exp(middle + _SPREADS * spread), usual + least)

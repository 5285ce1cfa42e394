"""A timing helper, and results that format themselves as rows of a table."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass

# Long measurements alternate for this many rounds, so that a slow minute affects each alike.
ROUNDS = 3


@dataclass(frozen=True)
class Result:
    work: str
    unit: str
    ours: float
    floor: float | None = None
    # The target. It applies to the ratio, or to the figure itself if there is no floor.
    at_most: float | None = None
    at_least: float | None = None
    # A harder ratio, which Curator does not always reach. It is shown, but fails no run.
    aim: float | None = None

    @property
    def is_missed(self) -> bool:
        figure = self.ours / (self.floor or 1)
        return figure > (self.at_most or figure) or figure < (self.at_least or figure)

    def row(self) -> str:
        unit = "x" if self.floor else f" {self.unit}"
        target = f"at most {self.at_most}{unit}" if self.at_most else ""
        if self.at_least:
            target = f"{'exactly' if target else 'at least'} {self.at_least}{unit}"
        if self.aim and self.floor:
            ratio = self.ours / self.floor
            is_reached = ratio <= self.aim if self.at_most else ratio >= self.aim
            target += f"; aim {self.aim}x{'' if is_reached else ', not reached'}"
        cells = (
            self.work,
            self._figure(self.ours),
            self._figure(self.floor) if self.floor else "",
            f"{self.ours / self.floor:.2f}x" if self.floor else "",
            f"{target} **MISSED**" if self.is_missed else target,
        )
        return f"| {' | '.join(cells)} |"

    def _figure(self, value: float) -> str:
        return f"{value:,.{0 if value >= 100 else 1}f} {self.unit}".strip()


@dataclass(frozen=True)
class Score:
    work: str
    cases: int
    # How many Curator, the nearest warning and the slowest step each got right.
    right: list[int]
    # The target, as a share of the cases.
    at_least: float | None = None

    @property
    def is_missed(self) -> bool:
        return self.right[0] / self.cases < (self.at_least or 0)

    def row(self) -> str:
        figures = (f"{count:,} ({count / self.cases:.0%})" for count in self.right)
        target = f"at least {self.at_least:.0%}" if self.at_least else ""
        cells = (
            self.work,
            f"{self.cases:,}",
            *figures,
            f"{target} **MISSED**" if self.is_missed else target,
        )
        return f"| {' | '.join(cells)} |"


def median_micros(*calls: Callable[[], object], repeats: int, rounds: int = 101) -> list[float]:
    """Return each call's median microseconds. The calls alternate, so load affects all alike."""
    times: list[list[float]] = [[] for _ in calls]
    for _ in range(rounds):
        for call, taken in zip(calls, times, strict=True):
            started = time.perf_counter()
            for _ in range(repeats):
                call()
            taken.append((time.perf_counter() - started) / repeats * 1e6)
    return [statistics.median(taken) for taken in times]

"""The events that a filter selects, as one long list that can be opened anywhere."""

from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, islice
from threading import Lock
from typing import Literal, TypeAlias

from curator.model.event import Event
from curator.model.times import DAY, SECOND
from curator.store import LogFilter, LogStore

Order: TypeAlias = Literal["oldest", "newest", "arrival"]

_MOST_BUCKETS = 120
# This many events are read from each end of the list, to choose the histogram's range.
_SAMPLED = 100
# An event is a stray if it lies this many times their span from most others, and at least so far.
_STRAY_SPANS, _STRAY_DISTANCE = 10, 30 * DAY
_ROUND_SECONDS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30)
_ROUND_MINUTES = (1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720)
_WIDTHS = [round(s * SECOND) for s in (*_ROUND_SECONDS, *(60 * m for m in _ROUND_MINUTES))]


@dataclass(frozen=True)
class Histogram:
    # Each bucket runs from one of these times to the next.
    edges: list[int]
    counts: list[Counter[str | None]]
    # The time range of the data. A bucket may reach past it, even past the last valid date.
    first_time: int = 0
    last_time: int = 0
    # The indexes of the end buckets that hold strays, such as a line that is dated 1970.
    strays: tuple[int, ...] = ()

    @cached_property
    def before(self) -> list[int]:
        """Return how many events come before each bucket, and then the total."""
        return [0, *accumulate(count.total() for count in self.counts)]

    @property
    def total(self) -> int:
        return self.before[-1]


class Listing:
    """A list of events to page through. `where` needs `as_of`, or new events would shift it."""

    def __init__(self, logs: LogStore, where: LogFilter, order: Order) -> None:
        self._logs, self.where, self._order = logs, where, order
        self._newest_first = order != "oldest"
        self._counting = Lock()
        self._histogram: Histogram | None = None

    def page(self, start: int, size: int) -> list[Event]:
        """Return `size` events from position `start`. Only later pages need the histogram."""
        if self._order == "arrival":
            return self._logs.latest_events(self.where, start, size)
        where, skip = self._from(start) if start else (self.where, 0)
        events = self._logs.events(where, skip=skip, newest_first=self._newest_first)
        return list(islice(events, size))

    def position(self, time: int, id: int = 0) -> int:
        """Return the position of this event, or of the first from this time on, or of the last.

        It counts by time, so it is only near the mark in a list that is in order of arrival.
        """
        histogram = self.histogram
        if not histogram.total:
            return 0
        earlier = 0
        if bucket := bisect_right(histogram.edges[:-1], time):
            start, end = histogram.edges[bucket - 1 : bucket + 1]
            rest = replace(self._until(end - 1), after=(time, id - 1))
            earlier = histogram.before[bucket] - self._logs.histogram(rest, [start])[0].total()
        earlier = min(earlier, histogram.total - 1)
        return histogram.total - 1 - earlier if self._newest_first else earlier

    @property
    def histogram(self) -> Histogram:
        with self._counting:
            self._histogram = self._histogram or self._count()
            return self._histogram

    def _count(self) -> Histogram:
        sample = list(islice(self._logs.events(self.where), _SAMPLED))
        if not sample:
            return Histogram([], [])
        is_whole = len(sample) < _SAMPLED
        if not is_whole:
            sample += islice(self._logs.events(self.where, newest_first=True), _SAMPLED)
        times = sorted(event.time or 0 for event in sample)
        edges, strays = _edges(times)
        if is_whole:
            # A rare filter has just cost one pass over the log, and needs no other.
            counts = [Counter[str | None]() for _ in edges[1:]]
            for event in sample:
                counts[bisect_right(edges, event.time or 0) - 1][event.level] += 1
        else:
            inside = replace(self.where, since=times[0], until=times[-1])
            counts = self._logs.histogram(inside, edges[:-1])
        return Histogram(edges, counts, times[0], times[-1], strays)

    def _from(self, position: int) -> tuple[LogFilter, int]:
        """Return a filter that begins at the position's bucket, and how many events to skip."""
        histogram = self.histogram
        earlier = histogram.total - 1 - position if self._newest_first else position
        if not 0 <= earlier < histogram.total:
            return replace(self.where, since=1, until=0), 0
        bucket = bisect_right(histogram.before, earlier) - 1
        start, end = histogram.edges[bucket : bucket + 2]
        if self._newest_first:
            return self._until(end - 1), histogram.before[bucket + 1] - 1 - earlier
        since = start if self.where.since is None else max(start, self.where.since)
        return replace(self.where, since=since), earlier - histogram.before[bucket]

    def _until(self, time: int) -> LogFilter:
        until = self.where.until
        return replace(self.where, until=time if until is None else min(time, until))


def _edges(times: list[int]) -> tuple[list[int], tuple[int, ...]]:
    """Return the edges of buckets that cover these sorted times, and which buckets hold strays.

    The strays at each end share one bucket, or they would squeeze all the rest into one.
    """
    third = len(times) // 3
    low, high = times[third], times[-1 - third]
    reach = max(_STRAY_DISTANCE, _STRAY_SPANS * (high - low))
    near = [time for time in times if low - reach <= time <= high + reach]
    first, last = near[0], near[-1]
    least = (last - first) // (_MOST_BUCKETS - 1) + 1
    width = next((width for width in _WIDTHS if width >= least), -(-least // DAY) * DAY)
    edges, strays = list(range(first - first % width, last + width + 1, width)), []
    if times[0] < edges[0]:
        edges.insert(0, times[0])
        strays.append(0)
    if times[-1] >= edges[-1]:
        edges.append(times[-1] + 1)
        strays.append(len(edges) - 2)
    return edges, tuple(strays)

"""Tells apart the requests that have one id, as when a counter starts again each day."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from curator.model.id_vertices import REQUEST_KEY, digest, request_of
from curator.model.prov.vertices import Vertex
from curator.model.times import DAY, HOUR
from curator.store import Query

# After a longer silence, an id means another request. A long id is unlikely to come again by
# chance, so it may wait longer, as in a queue.
_PAUSE, _PAUSE_OF_A_LONG_ID, _LONG_ID = HOUR, 12 * HOUR, 16
# An id that never stops, such as a constant, must not make one endless request.
_LONGEST_REQUEST = DAY


@dataclass(slots=True)
class _Period:
    request: str
    start: int
    end: int

    def distance(self, time: int) -> int:
        return max(self.start - time, time - self.end, 0)


class Requests:
    """The requests that have some keys: those in the graph, and those begun since."""

    def __init__(self, graph: Query, keys: Collection[str]) -> None:
        self.steps: dict[str, Vertex] = {}
        self._periods = defaultdict[str, list[_Period]](list)
        known: dict[str, _Period] = {}
        for step in graph.find_any(REQUEST_KEY, keys):
            start, end = step.first_seen, step.last_seen
            if (request := request_of(step.id)) and start is not None and end is not None:
                self.steps[step.id] = step
                if request not in known:
                    known[request] = _Period(request, start, end)
                    self._periods[step.text(REQUEST_KEY) or ""].append(known[request])
                period = known[request]
                period.start, period.end = min(period.start, start), max(period.end, end)

    def at(self, key: str, time: int, id_length: int) -> str:
        """Return the request that a line with this key and time belongs to, beginning it if new."""
        pause, nearest = _PAUSE_OF_A_LONG_ID if id_length >= _LONG_ID else _PAUSE, None
        for period in self._periods[key]:
            fits = max(period.end, time) - min(period.start, time) <= _LONGEST_REQUEST
            if fits and period.distance(time) <= (nearest.distance(time) if nearest else pause):
                nearest = period
        if not nearest:
            # Two writers that begin one request at once almost always give it the same name.
            nearest = _Period(digest(key, str(time // pause)), time, time)
            self._periods[key].append(nearest)
        nearest.start, nearest.end = min(nearest.start, time), max(nearest.end, time)
        return nearest.request

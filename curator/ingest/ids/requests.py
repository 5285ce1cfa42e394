"""Tells apart the requests that have one id, as when a counter starts again each day."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from curator.model.id_vertices import REQUEST_KEY, digest, key_of, request_of
from curator.model.prov.vertices import Vertex
from curator.model.times import DAY, HOUR
from curator.store import Query

# After a longer silence, an id means another request. A long id is unlikely to come again by
# chance, so it may wait longer, as in a queue.
_PAUSE, _PAUSE_OF_A_LONG_ID, _LONG_ID = HOUR, 12 * HOUR, 16
# An id that never stops, such as a constant, must not make one endless request.
_LONGEST_REQUEST = DAY


class Sighting(NamedTuple):
    """A line's request key and time, which together decide the request that it belongs to."""

    key: str
    time: int
    # The request's id, if the line has one.
    id: str | None

    @property
    def has_long_id(self) -> bool:
        return len(self.id or "") >= _LONG_ID

    def indexed_key(self, days_later: int = 0) -> str:
        """Return the key under which to find a request that began with this line.

        A short id's key has the day, so that a search need not read every earlier use of the id.
        """
        return self.key if self.has_long_id else f"{self.key}/{self.time // DAY + days_later}"


@dataclass(slots=True)
class Request:
    name: str
    indexed_key: str
    start: int
    end: int

    def distance(self, time: int) -> int:
        return max(self.start - time, time - self.end, 0)


class Requests:
    """The requests that some lines may belong to: those in the graph, and those begun since."""

    def __init__(self, graph: Query, sightings: Iterable[Sighting]) -> None:
        self.steps: dict[str, Vertex] = {}
        self._by_key = defaultdict[str, list[Request]](list)
        distinct = {(each.key, each.time // DAY): each for each in sightings}.values()
        keys = {each.indexed_key(days) for each in distinct for days in (-1, 0, 1)}
        known: dict[str, Request] = {}
        for step in graph.find_any(REQUEST_KEY, keys):
            start, end = step.first_seen, step.last_seen
            if (name := request_of(step.id)) and start is not None and end is not None:
                self.steps[step.id] = step
                if name not in known:
                    known[name] = Request(name, step.text(REQUEST_KEY) or "", start, end)
                    self._by_key[key_of(step.text(REQUEST_KEY) or "")].append(known[name])
                request = known[name]
                request.start, request.end = min(request.start, start), max(request.end, end)

    def of(self, line: Sighting) -> Request:
        """Return the request that a line belongs to, and begin it if it is new."""
        pause, time, nearest = _PAUSE_OF_A_LONG_ID if line.has_long_id else _PAUSE, line.time, None
        for each in self._by_key[line.key]:
            fits = max(each.end, time) - min(each.start, time) <= _LONGEST_REQUEST
            if fits and each.distance(time) <= (nearest.distance(time) if nearest else pause):
                nearest = each
        if not nearest:
            # Two writers that begin one request at once almost always give it the same name.
            nearest = Request(digest(line.key, str(time // pause)), line.indexed_key(), time, time)
            self._by_key[line.key].append(nearest)
        nearest.start, nearest.end = min(nearest.start, time), max(nearest.end, time)
        return nearest

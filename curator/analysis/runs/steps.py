"""Activities as steps: their names, times and last lines."""

import re
from collections import defaultdict, deque
from collections.abc import Collection
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from curator.model.event import Event
from curator.model.id_vertices import is_id_step, request_of
from curator.model.prov import vocabulary as term
from curator.model.prov.edges import Edge
from curator.model.prov.graph import Graph
from curator.model.prov.vertices import Vertex
from curator.model.span_ids import trace_of
from curator.model.times import SECOND, from_iso
from curator.store import LogFilter
from curator.store.log_store import EventReader

# A smaller difference in a duration is noise.
NOTICEABLE = SECOND // 10
# Activities with at most this many lines are read in full, together in one query.
_FEW_LINES = 100

# Each detector asks for the same runs' times again.
_read_time = lru_cache(maxsize=4096)(from_iso)
_names_a_shard = re.compile(
    r"(?i)(?<![a-z])(?:shard|part|partition|chunk|slice|index|rank|offset|page)(?![a-z])"
).search


class StepName(NamedTuple):
    """What the runs of one step have in common."""

    name: str
    service: str
    # Unsigned lines make such a step, so it is never a run of a step that provenance stated.
    is_from_ids: bool = False

    @classmethod
    def of(cls, activity: Vertex) -> "StepName":
        name = activity.text(term.LABEL) or activity.text(term.TYPE) or activity.id
        return cls(name, activity.text(term.SERVICE) or "", is_id_step(activity.id))


def request_or_trace(activity: str) -> str | None:
    """Return what the steps of one trace, or of one request id, have in common."""
    return trace_of(activity) or request_of(activity)


def activities_in(graph: Graph) -> dict[str, Vertex]:
    """Return the graph's activities, including those that only an edge shows to be such."""
    ids = {e.target for e in graph.edges.values() if e.relation == "wasGeneratedBy"}
    ids |= {e.source for e in graph.edges.values() if e.relation == "used"}
    return {id: v for id, v in graph.vertices.items() if id in ids or "activity" in v.kinds}


def inputs_in(graph: Graph) -> dict[str, set[str]]:
    """Return the ids of the entities that each activity used."""
    inputs = defaultdict(set)
    for edge in graph.edges.values():
        if edge.relation == "used" and edge.source and edge.target:
            inputs[edge.source].add(edge.target)
    return inputs


def shard_of(activity: Vertex) -> str:
    """Return what tells a shard from others that have the same inputs."""
    return repr(sorted(item for item in activity.attributes.items() if _names_a_shard(item[0])))


def start_of(activity: Vertex) -> int:
    """Return when it began, or else when it was first seen."""
    return stated_start(activity) or activity.first_seen or 0


def stated_start(activity: Vertex) -> int | None:
    return _latest(activity, term.START_TIME)


def time_of(edge: Edge) -> int | None:
    return _latest(edge, term.TIME)


def generation_time(generation: Edge, maker: Vertex | None) -> int | None:
    """Return its own time, or else its activity's end, or else that activity's start."""
    if (time := time_of(generation)) is not None or not maker:
        return time
    return end_of(maker) or stated_start(maker)


def end_of(activity: Vertex) -> int | None:
    return _latest(activity, term.END_TIME)


def duration_of(activity: Vertex) -> int | None:
    """Return the duration of the latest attempt, if the records state both its ends."""
    start, end = _latest(activity, term.START_TIME), end_of(activity)
    return end - start if start and end and end >= start else None


def _latest(record: Vertex | Edge, name: str) -> int | None:
    values = record.attributes.get(name, ())
    if len(values) == 1:
        return _read_time(values[0]) or None
    return max(filter(None, map(from_iso, values)), default=None)


def last_lines(
    logs: EventReader, activities: Collection[str], count: int, where: LogFilter | None = None
) -> dict[str, list[Event]]:
    """Return the last `count` lines of each activity that has any, oldest first."""
    if not activities:
        return {}
    where = replace(where or LogFilter(), activities=activities)
    sizes = {id: levels.total() for id, levels in logs.count_by_activity(where).items()}
    found = defaultdict[str, deque[Event]](lambda: deque(maxlen=count))
    if short := {id for id, size in sizes.items() if size <= _FEW_LINES}:
        for event in logs.events(replace(where, activities=short)):
            found[event.activity or ""].append(event)
    for id in sizes.keys() - short:
        newest = logs.events(replace(where, activities=[id]), newest_first=True)
        found[id].extendleft(islice(newest, count))
    return {id: list(events) for id, events in found.items()}

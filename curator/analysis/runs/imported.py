"""The times of what came in PROV documents, which have no time of their own but that of import."""

from collections.abc import Collection
from contextlib import suppress
from heapq import nlargest

from curator.analysis.runs.steps import time_of
from curator.formats.documents import ID_STEP, OPENLINEAGE, SPAN
from curator.formats.statements import format_of_kept
from curator.model.prov import vocabulary as term
from curator.model.prov.vertices import Vertex
from curator.model.times import to_iso
from curator.store import LogFilter, Query
from curator.store.errors import ArchiveError
from curator.store.log_store import EventReader

# PROV gives these relations the same time as their activity's attribute.
_ATTRIBUTE_OF = {"wasStartedBy": term.START_TIME, "wasEndedBy": term.END_TIME}
# A stored event of any other format is dated by its import.
_DATED_FORMATS = (None, OPENLINEAGE, SPAN, ID_STEP)
_MOST_TIMES = 100


def with_stated_times(graph: Query, vertices: Collection[Vertex]) -> list[Vertex]:
    """Return the vertices, with any start or end that only `wasStartedBy` or `wasEndedBy` gives."""
    lacking = {
        vertex.id: vertex.stated_at(None)
        for vertex in vertices
        if "activity" in vertex.kinds and not _is_dated(vertex)
    }
    times: dict[tuple[str, str], list[int]] = {}
    for edge in graph.edges_of(lacking.keys(), upstream=True) if lacking else ():
        if edge.relation in _ATTRIBUTE_OF and edge.source and (time := time_of(edge)):
            times.setdefault((edge.source, _ATTRIBUTE_OF[edge.relation]), []).append(time)
    for (id, attribute), stated in times.items():
        if attribute not in lacking[id].attributes:
            lacking[id].set_attribute(attribute, to_iso(max(stated)))
    return [lacking.get(vertex.id, vertex) for vertex in vertices]


def imported(logs: EventReader, vertices: Collection[Vertex]) -> set[str]:
    """Return the ids of those whose `first_seen` is only when their document was imported."""
    by_time: dict[int, list[str]] = {}
    for vertex in vertices:
        # A list does not pay a query for each of Curator's own records, which seldom come so.
        is_own = len(vertices) > 1 and vertex.attributes.keys() & {term.SERVICE, term.VERSION}
        if vertex.first_seen is not None and not is_own:
            by_time.setdefault(vertex.first_seen, []).append(vertex.id)
    found = set()
    # A list of vertices must not fail because the archive is out of reach.
    with suppress(ArchiveError):
        # Each time costs a query. A document gives its time to many vertices, so those come first.
        for time, ids in nlargest(_MOST_TIMES, by_time.items(), key=lambda item: len(item[1])):
            where = LogFilter(stating=ids, since=time, until=time, only_provenance=True)
            first = next(logs.events(where), None)
            if first and format_of_kept(first) not in _DATED_FORMATS:
                found.update(ids)
    return found


def _is_dated(activity: Vertex) -> bool:
    """Return whether it has both times, or is from a source that gives them as attributes."""
    stated = activity.attributes.keys()
    return term.SERVICE in stated or stated >= {term.START_TIME, term.END_TIME}

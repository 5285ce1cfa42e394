"""`show` and `find`, and the details of one edge."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Annotated, Literal

from msgspec import Meta

from curator.analysis.baseline.runtimes import runtime_id
from curator.analysis.descriptions import WORDS
from curator.analysis.names import other_versions
from curator.analysis.reply import Reply
from curator.analysis.reply_fields import Internal
from curator.analysis.runs.imported import imported, with_stated_times
from curator.analysis.runs.steps import end_of, stated_start
from curator.analysis.runs.tracebacks import traceback_of
from curator.analysis.search import find_vertices, read_pair
from curator.formats.statements import statement_of
from curator.model.event import Event
from curator.model.prov.edges import Edge
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import PARENT
from curator.queries.context import Context
from curator.queries.request import At, Count, Names, Next, Paged, Request, blamed_on
from curator.store import LogFilter
from curator.store.log_store import EventReader

# An edge is found by reading again the lines that name its effect.
_LINES_READ_AGAIN = 2000


@dataclass
class Neighbours:
    """The first few of the vertices that stand in one relation to a vertex."""

    listed: list[Vertex]
    total: int
    # One of the edges names no vertex at its far end. `total` does not count that.
    has_unstated: bool = False
    # Counting stopped, so there may be more than `total`.
    uncounted: Internal[bool] = False


@dataclass
class VertexDetails:
    vertex: Vertex
    # The keys are a relation's words as they read from this vertex, such as "used by".
    relations: dict[str, Neighbours] = field(default_factory=dict)
    # The first lines that stated it. There is one more than was asked for, if more exist.
    stated_by: list[Event] = field(default_factory=list)
    parent: Vertex | None = None
    nested: Neighbours | None = None
    other_versions: Neighbours | None = None
    # The vertex that has the code, packages and environment of a service's activity.
    runtime: Vertex | None = None
    # An activity's start and end, whether its attributes or its edges state them.
    started: int | None = None
    ended: int | None = None
    # Its times seen are only when its document was imported.
    is_imported: bool = False
    traceback: str | None = None


@dataclass
class ShowReply(Reply):
    vertices: list[VertexDetails]


class ShowRequest(Request[ShowReply], At):
    """Show vertices, with their edges and the lines that stated them."""

    id: Names
    # How many neighbours and lines are listed. With 0, only the vertices are read.
    listed: Count = 0
    # Also read its parent, its nested steps and its other versions.
    with_family: bool = False
    # `id` lists ids and no other names. One that the graph lacks is left out, and is no error.
    exactly: bool = False

    def answer(self, context: Context) -> ShowReply:
        ids = self.id if self.exactly else context.resolve(self.id).ids
        vertices = context.graph.subgraph(ids, frozenset()).vertices
        return ShowReply([self._details(context, vertices[id]) for id in ids if id in vertices])

    def _details(self, context: Context, vertex: Vertex) -> VertexDetails:
        store, details = context.graph, VertexDetails(vertex)
        if not self.listed:
            return details
        related: dict[str, list[str]] = {}
        for upstream in (True, False):
            for edge in store.edges_of([vertex.id], upstream):
                far = edge.target if upstream else edge.source
                related.setdefault(WORDS[edge.relation][not upstream], []).append(far or "")
        for words, ends in related.items():
            ids = list(filter(None, dict.fromkeys(ends)))
            listed = store.subgraph(ids[: self.listed], frozenset()).vertices.values()
            details.relations[words] = Neighbours(list(listed), len(ids), "" in ends)
        details.stated_by = list(islice(_lines_naming(context.logs, vertex.id), self.listed + 1))
        (timed,) = with_stated_times(store, [vertex])
        details.started, details.ended = stated_start(timed), end_of(timed)
        details.is_imported = bool(imported(context.logs, [vertex]))
        details.traceback = traceback_of(context.database, vertex)
        if runtime := runtime_id(vertex):
            details.runtime = store.vertex(runtime)
        if self.with_family:
            details.parent = store.vertex(vertex.text(PARENT) or "")
            details.nested = self._first_of(store.find({PARENT: vertex.id}))
            versions = other_versions(store, vertex, self.listed)
            details.other_versions = self._first_of(versions.others)
            if details.other_versions:
                details.other_versions.total += versions.unread.number
                details.other_versions.uncounted = versions.unread.is_uncounted
        return details

    def _first_of(self, vertices: list[Vertex]) -> Neighbours | None:
        return Neighbours(vertices[: self.listed], len(vertices)) if vertices else None


@dataclass
class EdgeReply(Reply):
    # None if the store has no such edge, as for one that a lineage has inferred.
    edge: Edge | None
    stated_by: list[Event]


class EdgeRequest(Request[EdgeReply]):
    """Show one of the edges that leave a vertex, with the first lines that stated it."""

    source: str
    edge: str
    listed: Count

    def answer(self, context: Context) -> EdgeReply:
        edges = context.graph.edges_of([self.source], upstream=True)
        lines = islice(_lines_naming(context.logs, self.source), _LINES_READ_AGAIN)
        return EdgeReply(
            next((edge for edge in edges if edge.id == self.edge), None),
            list(islice(filter(self._is_stated_by, lines), self.listed + 1)),
        )

    def _is_stated_by(self, event: Event) -> bool:
        records = statement_of(event).document.records
        return any(isinstance(record, Edge) and record.id == self.edge for record in records)


def _lines_naming(logs: EventReader, id: str) -> Iterator[Event]:
    return logs.events(LogFilter(stating=[id], provenance=True))


@dataclass
class FindReply(Reply):
    vertices: list[Vertex]
    next: Next
    # For display, the ids of those that are dated only by their import.
    imported: Internal[set[str]] = field(default_factory=set)


class FindRequest(Request[FindReply], Paged):
    """List the vertices that have all these attribute values, oldest first."""

    where: Annotated[Sequence[str], Meta(min_length=1, max_length=50, description="`KEY=VALUE`.")]
    kind: Literal["entity", "activity", "agent"] | None = None

    def answer(self, context: Context) -> FindReply:
        if len(self.where) == 1 and "#" in self.where[0] and "=" not in self.where[0]:
            named = context.resolve_one(self.where[0], size=None)
            found = [v for v in (named.vertex, *named.others) if self.kind in (None, *v.kinds)]
        else:
            with blamed_on("where"):
                conditions = list(map(read_pair, self.where))
            found = find_vertices(context.graph, conditions, self.kind)
        page, next = self.page(found, lambda v: (v.first_seen or 0, v.id), tuple[int, str])
        return FindReply(page, next, imported(context.logs, page) if self.for_display else set())

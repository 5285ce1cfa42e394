"""`ancestors`, `descendants`, `connected` and `paths`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated

from msgspec import Meta

from curator.analysis.descriptions import kinds_of, relation_words, short_label, status_of
from curator.analysis.lineage import traversals
from curator.analysis.lineage.traversals import Options, Traversal, read_relations
from curator.analysis.names import Asked
from curator.analysis.reply import Reply, Row, row_time
from curator.analysis.reply_fields import Internal
from curator.model.errors import BadRequest
from curator.model.prov.edges import Edge
from curator.model.prov.graph import Graph
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import SERVICE
from curator.queries.context import Context
from curator.queries.request import (
    AllEdges,
    At,
    Count,
    History,
    Names,
    Next,
    Paged,
    Request,
    blamed_on,
)


@dataclass
class NameChoice:
    """What a name was taken to mean, where it could mean several things."""

    name: str
    taken: str
    others: Annotated[list[str], Meta(description="Up to 100 more ids, newest first.")]
    more: Annotated[int, Meta(description="How many others are not listed.")]
    uncounted: Annotated[bool, Meta(description="Counting stopped, so `more` may be too low.")]


def name_choices(asked: Asked) -> list[NameChoice]:
    return [
        NameChoice(c.name, c.taken.id, [v.id for v in c.others], c.more, c.uncounted)
        for c in asked.choices
    ]


@dataclass
class LineageReply(Reply):
    columns = "name", "kind", "status", "service", "first_seen", "comes_from"

    start: Annotated[list[str], Meta(description="The ids that the names were taken to mean.")]
    names: list[NameChoice]
    vertices: list[Vertex]
    edges: Annotated[list[Edge], Meta(description="Those whose source is on this page.")]
    truncated: Annotated[bool, Meta(description="`depth` or `limit` left something out.")]
    next: Next = None
    # Where a tree of it begins, and which ways it goes from there. True is upstream.
    roots: Internal[list[str]] = field(default_factory=list)
    directions: Internal[tuple[bool, ...]] = ()
    # The older versions whose earlier runs were left out.
    folded: Internal[set[str]] = field(default_factory=set)
    caveats: Annotated[list[str], Meta(description="Where a column was not followed exactly.")] = (
        field(default_factory=list)
    )

    @cached_property
    def graph(self) -> Graph:
        graph = Graph()
        graph.vertices = {vertex.id: vertex for vertex in self.vertices}
        graph.edges = {edge.id: edge for edge in self.edges}
        graph.truncated, graph.namespaces = self.truncated, self.namespaces
        return graph

    def to_rows(self) -> list[Row]:
        """Return a row for each vertex, the one first seen first."""
        vertices = sorted(self.vertices, key=lambda vertex: (vertex.first_seen or 0, vertex.id))
        return [
            {
                "id": vertex.id,
                "name": vertex.label if "activity" in vertex.kinds else short_label(vertex),
                "label": vertex.label,
                "kind": kinds_of(vertex),
                "status": status_of(vertex) or None,
                "service": vertex.text(SERVICE),
                "first_seen": row_time(vertex.first_seen),
                "comes_from": "; ".join(sorted(self._causes(vertex))),
            }
            for vertex in vertices
        ]

    def remarks(self) -> list[str]:
        remarks = ["It is cut. Raise the limit or the depth."] if self.truncated else []
        remarks += ["Its earlier runs are folded."] if self.folded else []
        return [*remarks, *self.caveats]

    def _causes(self, vertex: Vertex) -> Iterator[str]:
        for edge in self.graph.edges_of([vertex.id], upstream=True):
            if cause := self.graph.vertex(edge.target or ""):
                yield f"{relation_words(edge, True)} {short_label(cause)}"


@dataclass(frozen=True, kw_only=True)
class TraversalOptions(At):
    """The parameters that every traversal takes."""

    id: Names
    depth: Annotated[Count, Meta(description="At most this many hops.")] | None = None
    relation: Annotated[Sequence[str], Meta(description="Follow only these.")] = ()
    limit: Annotated[Count, Meta(description="Keep the nearest vertices. 0 is no limit.")] = 0

    def options(self, all_edges: bool = False, history: int | None = None) -> Options:
        with blamed_on("relation"):
            relations = read_relations(self.relation)
        return Options(
            depth=self.depth,
            limit=self.limit,
            relations=relations,
            all_edges=all_edges,
            history=history,
        )


class TraversalRequest(Request[LineageReply], TraversalOptions, Paged):
    def _traverse(self, context: Context, traverse: Traversal, options: Options) -> LineageReply:
        asked = context.resolve(self.id)
        found = traverse(context.graph, asked, options)
        ids, next = self.page(found.graph.vertices, str, str)
        return LineageReply(
            asked.ids,
            name_choices(asked),
            [found.graph.vertices[id] for id in ids],
            sorted(found.graph.edges_of(ids, upstream=True), key=lambda edge: edge.id),
            found.graph.truncated,
            next,
            found.roots,
            found.directions,
            set(found.folded),
            found.caveats,
        )


class AncestorsRequest(TraversalRequest):
    """Show what something came from."""

    all_edges: AllEdges = False
    history: History | None = None

    def answer(self, context: Context) -> LineageReply:
        options = self.options(self.all_edges, self.history)
        return self._traverse(context, traversals.ancestors, options)


class DescendantsRequest(TraversalRequest):
    """Show what came from something."""

    all_edges: AllEdges = False

    def answer(self, context: Context) -> LineageReply:
        return self._traverse(context, traversals.descendants, self.options(self.all_edges))


class ConnectedRequest(TraversalRequest):
    """Show all that is joined to something, either way."""

    def answer(self, context: Context) -> LineageReply:
        return self._traverse(context, traversals.connected, self.options())


class PathsRequest(TraversalRequest):
    """Show every route by which one of two things came from the other. Give `id` twice."""

    all_edges: AllEdges = False

    def validate(self) -> None:
        if len(self.id) != 2:
            raise BadRequest(f"A path has two ends, so give two names and not {len(self.id)}.")

    def answer(self, context: Context) -> LineageReply:
        return self._traverse(context, traversals.paths, self.options(self.all_edges))

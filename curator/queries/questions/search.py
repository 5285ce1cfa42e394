"""The explorer's search box: what a text finds, and the suggestions while it is typed."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Annotated, Literal

from msgspec import Meta

from curator.analysis.column_names import UnknownColumn
from curator.analysis.lineage.traversals import whole_tables
from curator.analysis.names import UnknownName, named_in_part, resolve_whole, shown_as, suggestions
from curator.analysis.namesakes import Namesakes
from curator.analysis.reply import Reply
from curator.analysis.runs.imported import imported
from curator.analysis.search import find_vertices, is_pair, read_pair
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import LABEL
from curator.model.text.jsontext import storable_text
from curator.queries.context import Context
from curator.queries.request import Request
from curator.store import LogFilter, Query
from curator.store.errors import ArchiveError
from curator.store.search_terms import FILE_NAME


@dataclass
class SearchReply(Reply):
    # The newest comes first.
    vertices: list[Vertex] = field(default_factory=list)
    is_cut: bool = False
    # The text is only a part of the names, and each name is listed once, by its newest vertex.
    is_by_part: bool = False
    # The one that is meant, if there is no doubt, and which way its lineage is worth following.
    only: Vertex | None = None
    direction: Literal["down", "both"] | None = None
    # If nothing was found, the names that are spelt most like it.
    close: list[str] = field(default_factory=list)
    # Why `TABLE#column` found nothing, if the table is known.
    problem: str | None = None
    # How many were asked for, and the ids of those of them that are dated only by their import.
    limit: int = 0
    imported: set[str] = field(default_factory=set)


class SearchRequest(Request[SearchReply]):
    """Find vertices by a name, a part of one, or `KEY=VALUE`."""

    text: str
    # Look only in the index, and give only a vertex that is surely the one meant.
    quick: bool = False
    # How many matches will be listed.
    limit: Annotated[int, Meta(ge=1)] = 100

    def answer(self, context: Context) -> SearchReply:
        graph = context.graph
        reply = self._quickly(graph) if self.quick else self._thoroughly(context)
        if reply.only:
            reply.direction = _direction(graph, reply.only)
        elif not (reply.vertices or self.quick):
            reply.close = suggestions(graph, self.text)
        else:
            reply.limit = self.limit
            reply.imported = imported(context.logs, reply.vertices[: self.limit])
        return reply

    def _quickly(self, graph: Query) -> SearchReply:
        return SearchReply(
            only=None if is_pair(self.text) else _named(graph, self.text, self.limit).only
        )

    def _thoroughly(self, context: Context) -> SearchReply:
        graph, text = context.graph, storable_text(self.text)
        if is_pair(text) and (vertices := find_vertices(graph, [read_pair(text)])):
            return SearchReply(vertices[::-1], only=vertices[0] if len(vertices) == 1 else None)
        if (named := _named(graph, text, self.limit)).vertices:
            return named
        if "#" in text and (reply := _column(context, text)):
            return reply
        if "*" in text:
            with suppress(UnknownName):
                member = context.resolve_one(text).vertex
                return SearchReply([member], only=member)
        found = named_in_part(graph, text, self.limit + 1)
        if len(found) == 1:
            is_in_label = text.lower() in found[0].label.lower()
            named = _named(graph, found[0].label, self.limit) if is_in_label else SearchReply()
            named = named if named.vertices else SearchReply(found, only=found[0])
            # Text from a log line may happen to be in a name too.
            only = None
            with suppress(ArchiveError):
                only = None if any(context.logs.events(LogFilter(text=text))) else named.only
            return replace(named, only=only)
        found.sort(key=lambda vertex: vertex.last_seen or 0, reverse=True)
        return SearchReply(found[: self.limit], len(found) > self.limit, is_by_part=True)


def _named(graph: Query, text: str, limit: int) -> SearchReply:
    """Find what a command would take the name to mean, and then all else that is shown by it."""
    name, meant, unread = storable_text(text), list[Vertex](), 0
    with suppress(UnknownName):
        if found := resolve_whole(graph, name, size=limit + 1):
            meant, unread = [found.vertex, *found.others], found.unread.number
    labels, namesakes = {vertex.label for vertex in meant}, Namesakes(graph, limit + 1)
    terms = [(FILE_NAME, name)] if name in labels else [(FILE_NAME, name), (LABEL, name)]
    shown = {*namesakes.find(terms), *shown_as(namesakes, name)}
    others = (vertex for vertex in shown if vertex.label not in labels)
    named = [*meant, *sorted(others, key=lambda v: (v.last_seen or 0, v.id), reverse=True)]
    is_cut = bool(unread or namesakes.is_cut)
    return SearchReply(named[:limit] if is_cut else named, is_cut, only=_only(named))


def _column(context: Context, text: str) -> SearchReply | None:
    """Return the column that `TABLE#column` means, or else why a known table lacks it."""
    try:
        found = context.resolve_one(text)
    except UnknownName as error:
        return SearchReply(problem=str(error)) if isinstance(error, UnknownColumn) else None
    return None if found.is_by_part else SearchReply([found.vertex], only=found.vertex)


def _only(named: list[Vertex]) -> Vertex | None:
    """Return the first if all are one thing. Versions of a file are, and runs of a step are not."""
    is_one = all(v.label == named[0].label and "activity" not in v.kinds for v in named[1:])
    return named[0] if named and is_one else None


def _direction(graph: Query, vertex: Vertex) -> Literal["down", "both"] | None:
    """A raw input has nothing upstream, so its question is what came of it."""
    if "activity" in vertex.kinds:
        return "both"
    ids = whole_tables(graph, [vertex.id])[0]
    if len(graph.ancestors(ids, limit=2).vertices) != 1:
        return None
    # A traversal would read all the users of a shared input.
    is_used = (
        graph.some_arriving(ids, "used", 1) or len(graph.descendants(ids, limit=2).vertices) > 1
    )
    return "down" if is_used else None


@dataclass
class SuggestReply(Reply):
    labels: list[str]
    vertices: list[Vertex]


class SuggestRequest(Request[SuggestReply]):
    """List the labels that begin with a text, and the vertices whose names hold it."""

    text: str
    listed: Annotated[int, Meta(ge=1, le=100)]

    def answer(self, context: Context) -> SuggestReply:
        graph, text = context.graph, self.text
        labels = [] if is_pair(text) else graph.labels_from(text, self.listed // 2 + 1)
        found = named_in_part(graph, text, self.listed) if len(text) > 1 else []
        vertices = [vertex for vertex in found if vertex.label not in labels]
        return SuggestReply(labels, vertices[: self.listed - len(labels)])

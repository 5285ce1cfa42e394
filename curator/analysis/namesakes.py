"""Reads the vertices that share a name, as far as a question needs them, and counts the rest."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from curator.analysis.runs.steps import generation_time, time_of
from curator.model.datasets.records import NAMESPACE
from curator.model.id_vertices import is_from_ids
from curator.model.prov.values import value_text
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import LABEL, START_TIME
from curator.model.times import EARLIEST, END_OF_TIME, from_iso
from curator.store import Query
from curator.store.graph_store import Term
from curator.store.search_terms import search_terms, term, without_version

_MOST_COUNTED = 10_000
# Once it has the nearest match, a search gives up on more after passing over this many vertices.
_MOST_PASSED = 1000

Test = Callable[[Vertex], bool]


class Found(NamedTuple):
    """The vertices that were asked for, and perhaps some further ones, in no order."""

    vertices: list[Vertex]
    # Those made at this time or beyond may be missing. It is None if the search ran out.
    horizon: int | None


class Unread(NamedTuple):
    """How many more vertices have a name than were read."""

    number: int = 0
    # There may be more than that.
    is_uncounted: bool = False


def times_made(graph: Query, vertices: list[Vertex]) -> dict[str, list[int]]:
    """Return every time at which each vertex was generated, since content can come back.

    A vertex with no such time gets the time when it began or was first seen.
    """
    leaving = graph.edges_of([vertex.id for vertex in vertices], upstream=True)
    generations = [edge for edge in leaving if edge.relation == "wasGeneratedBy"]
    untimed = {edge.target for edge in generations if edge.target and time_of(edge) is None}
    makers = graph.subgraph(untimed, frozenset()).vertices if untimed else {}
    generated: dict[str | None, list[int]] = {}
    for edge in generations:
        if (time := generation_time(edge, makers.get(edge.target or ""))) is not None:
            generated.setdefault(edge.source, []).append(time)
    return {
        v.id: generated.get(v.id) or [from_iso(v.text(START_TIME)) or v.first_seen or 0]
        for v in vertices
    }


def last_by(times: list[int], at: int | None) -> int | None:
    return max((time for time in times if at is None or time <= at), default=None)


def made_last(
    graph: Query, terms: Collection[Term], size: int, at: int | None, keep: Test | None = None
) -> Found:
    """Return the `size` vertices with any of these terms that were made last, or last by `at`."""
    time = END_OF_TIME if at is None else at
    return _nearest(graph, terms, size, time, True, lambda own: last_by(own, at), keep)


def made_next(
    graph: Query,
    terms: Collection[Term],
    size: int,
    after: int,
    date: Callable[[list[int]], int | None] = min,
    keep: Test | None = None,
) -> Found:
    """Return those made at this time, and the next `size`. `date` picks one of a vertex's times."""
    return _nearest(graph, terms, size, after, False, date, keep)


def _nearest(
    graph: Query,
    terms: Collection[Term],
    size: int,
    time: int,
    earlier: bool,
    date: Callable[[list[int]], int | None],
    keep: Test | None,
) -> Found:
    found, dates, passed = list[Vertex](), list[int | None](), 0
    for batch, horizon in graph.nearest_made(terms, time, earlier, size):
        kept = list(filter(keep, batch))
        found += kept
        if horizon is None:
            break
        # Unsigned lines must not hide what provenance has stated, nor a dataset its versions.
        stated = [v for v in kept if not (is_from_ids(v.id) or NAMESPACE in v.attributes)]
        dates += map(date, times_made(graph, stated).values())
        low, high = (horizon, END_OF_TIME) if earlier else (time, horizon)
        sure = sum(each is not None and low < each < high for each in dates)
        passed += len(batch) - len(kept)
        if sure >= size or (sure and passed >= _MOST_PASSED):
            return Found(found, horizon)
    return Found(found, None)


def paths_of(vertex: Vertex) -> set[str]:
    return {without_version(vertex.id), *map(value_text, vertex.attributes.get(LABEL, ()))}


class Namesakes:
    """Reads the newest `size` vertices of one name, and the one that was newest `at` a time."""

    def __init__(self, graph: Query, size: int | None, at: int | None = None) -> None:
        """With no `size`, it reads them all."""
        self.graph, self.at, self._size = graph, at, size
        self.forget()

    def forget(self) -> None:
        """Leave the searches so far out of the count, as the name turned out to mean another."""
        # Of the searches that were cut short: their terms, those of the terms whose every vertex
        # has the name, and the vertices that they read.
        self._searched, self._sure, self._read = set[Term](), set[Term](), set[Vertex]()

    @property
    def is_cut(self) -> bool:
        return bool(self._searched)

    def find(
        self, terms: Collection[Term], is_path: Callable[[str], bool] | None = None
    ) -> list[Vertex]:
        """Return vertices that have any of these terms and, with `is_path`, a path that passes."""

        def keep(vertex: Vertex) -> bool:
            return not is_path or any(map(is_path, paths_of(vertex)))

        graph = self.graph
        if not terms:
            return []
        if self._size is None:
            return list(filter(keep, graph.find_listed(terms)))
        found, horizon = made_last(graph, terms, self._size, None, keep)
        if horizon is None:
            return found
        if self.at is not None:
            found += made_last(graph, terms, 1, self.at, keep).vertices
            # If none had been made by then, the user is told when the first was.
            found += made_next(graph, terms, 1, EARLIEST, keep=keep).vertices
        self._searched.update(terms)
        self._sure.update(
            {(LABEL, v.label) for v in found if is_path(v.label)} if is_path else terms
        )
        self._read.update(found)
        return list(dict.fromkeys(found))

    def datasets(self, ids: Collection[str]) -> list[Vertex]:
        """Return these datasets if a search may have missed them, as older than their versions."""
        known = self.graph.subgraph(ids, frozenset()).vertices.values() if self.is_cut else ()
        found = [vertex for vertex in known if NAMESPACE in vertex.attributes]
        self._read.update(found)
        return found

    def unread(self, besides: Collection[Vertex] = ()) -> Unread:
        if not self.is_cut:
            return Unread()
        least = most = self.graph.count_listed(self._sure, _MOST_COUNTED)
        if least < _MOST_COUNTED and self._searched != self._sure:
            most = self.graph.count_listed(self._searched | self._sure, _MOST_COUNTED)
        sure = {(name, term(text)) for name, text in self._sure}
        read = sum(not sure.isdisjoint(search_terms(vertex)) for vertex in {*self._read, *besides})
        return Unread(max(least - read, 0), not 0 < least == most < _MOST_COUNTED)

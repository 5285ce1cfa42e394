"""The interfaces of a graph store. tests/conformance checks what they promise."""

import sys
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice, takewhile
from typing import NamedTuple, TypeVar

from curator.model.prov.edges import Edge, Record
from curator.model.prov.graph import Graph
from curator.model.prov.traversal import Traversable
from curator.model.prov.values import has_values, to_attributes
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import LABEL, RELATIONS_TO_AGENTS, SERVICE
from curator.store.packed import PackedGraph, Packer
from curator.store.run_index import is_unfinished, run_place
from curator.store.search_terms import FILE_NAME, has_in_name, stated_title

T = TypeVar("T")
# An attribute's name and one of its values. `FILE_NAME` stands for what `find_files` looks up.
Term = tuple[str, str]
_GROWTH = 16


def spread(items: Sequence[T], size: int) -> list[T]:
    """Return at most `size` of the items, evenly spaced."""
    count = min(size, len(items))
    return [items[at * len(items) // count] for at in range(count)]


def thinned(distance: int, count: int) -> list[int]:
    """Return at most `count` whole numbers from 1 to `distance`, ever further apart."""
    if distance <= count:
        return list(range(1, distance + 1))
    start = distance ** (1 / 4)
    return sorted({round(start * (distance / start) ** (n / count)) for n in range(1, count + 1)})


def by_step(runs: Iterable[Vertex]) -> dict[tuple[str, str | None], list[Vertex]]:
    """Group runs by their label and service."""
    grouped: dict[tuple[str, str | None], list[Vertex]] = {}
    for run in runs:
        grouped.setdefault((run.label, run.text(SERVICE)), []).append(run)
    return grouped


def beside(times: Mapping[T, float], own: Collection[T], earlier: bool, sizes: "Sizes") -> list[T]:
    """Return the items nearest in time before (or after) all of `own`, and a sample beyond them."""
    from_far = sorted(times, key=lambda each: (times[each], repr(each)), reverse=not earlier)
    items = list(takewhile(lambda each: each not in own, from_far))[::-1]
    rest = items[sizes.near :]
    return [*items[: sizes.near], *(rest[at - 1] for at in thinned(len(rest), sizes.far))]


def _start_and_id(run: Vertex) -> tuple[int, str]:
    return run_place(run).start, run.id


def one_of_each_label(vertices: Iterable[Vertex], text: str) -> Iterator[Vertex]:
    """Yield each vertex once, and only the first that has each label with the text in it."""
    seen = set()
    for vertex in vertices:
        name = vertex.label if text.lower() in vertex.label.lower() else vertex.id
        if name not in seen:
            seen.add(name)
            yield vertex


class Sizes(NamedTuple):
    """How many runs to read: the nearest, and a sample of those beyond them."""

    near: int
    far: int


class Batch(NamedTuple):
    """Some results of a search that works outwards in time. Each vertex is in only one batch."""

    vertices: list[Vertex]
    # No later batch has a vertex with a time nearer than this. The last batch has None.
    horizon: int | None


class Store(ABC):
    """The writing half of a graph store."""

    def add(self, records: Iterable[Record]) -> None:
        """Merge in records, or a `Graph`. Writes commute and can be repeated."""
        packer = Packer()
        packer.add(records)
        if isinstance(records, Graph):
            packer.namespaces = records.namespaces
        self.add_packed(packer.pack())

    @abstractmethod
    def add_packed(self, graph: PackedGraph) -> None:
        """Merge in a packed graph. `graph.records()` gives its vertices and edges."""

    @abstractmethod
    def remove_edges(self, edges: Collection[Edge]) -> None:
        """Remove these edges, but not their vertices. Ignore any that is not there."""

    @abstractmethod
    def remove_vertices(self, ids: Collection[str]) -> None:
        """Remove these vertices and their edges. If interrupted, the same call finishes the job."""

    @abstractmethod
    def clear(self) -> None:
        """Remove the whole graph."""

    def check(self) -> list[str]:
        """Return warnings of what could lose data. Raise StoreError if the store is unreachable."""
        return []


class Query(Traversable):
    """The reading half of a graph store."""

    def vertex(self, id: str) -> Vertex | None:
        return self.subgraph([id], frozenset()).vertex(id)

    @abstractmethod
    def edge(self, id: str) -> Edge | None: ...

    @abstractmethod
    def edges_of(self, ids: Collection[str], upstream: bool) -> list[Edge]:
        """Return the edges that leave these vertices if `upstream`, or else arrive at them."""

    @abstractmethod
    def find(self, attributes: Mapping[str, object]) -> list[Vertex]:
        """Return the vertices that have all these values, compared as text."""

    @abstractmethod
    def find_edges(self, attributes: Mapping[str, object]) -> list[Edge]: ...

    @abstractmethod
    def find_files(self, file_name: str) -> list[Vertex]:
        """Return the vertices whose id or label is a path that ends in this file name."""

    @abstractmethod
    def recent_activities(self, limit: int, status: str | None = None) -> list[Vertex]:
        """Return the activities that were seen most recently, newest first.

        With a status, return only those that have ever had it.
        """

    @abstractmethod
    def ids_containing(self, text: str, limit: int) -> list[str]:
        """Return up to `limit` vertex ids that contain the text."""

    @abstractmethod
    def labels_from(self, prefix: str, limit: int) -> list[str]:
        """Return up to `limit` labels and file names that begin with `prefix`, for suggestions."""

    @abstractmethod
    def namespaces(self) -> set[tuple[str, str]]:
        """Return every (prefix, IRI) that a document has declared."""

    @abstractmethod
    def counts(self) -> dict[str, int]:
        """Return the numbers of `vertices`, of `edges`, and of vertices of each kind."""

    @abstractmethod
    def pages(self, after: str | None = None) -> Iterator[tuple[str, Graph]]:
        """Yield the whole graph in pages, each with a token that resumes the scan as `after`."""

    def find_any(self, name: str, texts: Collection[str]) -> list[Vertex]:
        """Return the vertices that have any of these values for one attribute."""
        return list({v.id: v for text in texts for v in self.find({name: text})}.values())

    def find_listed(self, terms: Collection[Term]) -> list[Vertex]:
        """Return the vertices that have any of these terms."""
        found = (
            self.find_files(text) if name == FILE_NAME else self.find({name: text})
            for name, text in terms
        )
        return list({vertex.id: vertex for own in found for vertex in own}.values())

    def count_listed(self, terms: Collection[Term], most: int) -> int:
        """Return how many vertices have any of these terms, up to `most`."""
        return min(len(self.find_listed(terms)), most)

    def nearest_made(
        self, terms: Collection[Term], time: int, earlier: bool, size: int
    ) -> Iterator[Batch]:
        """Yield the vertices that have any of these terms, those made nearest to `time` first.

        A vertex is made at each of its generations, or else when it began or was first seen. Only
        the times on one side of `time` count, and a store may leave out a vertex that has none.
        `size` is how many the caller expects to need.
        """
        yield Batch(self.find_listed(terms), None)

    def last_active(
        self, any_of: Collection[Term], all_of: Collection[Term], since: int, until: int, size: int
    ) -> Iterator[Batch]:
        """Yield the activities that have these terms, the last seen first. Either may be empty.

        A store may leave out those that were last seen and had ended before `since`, and those that
        were first seen and began after `until`. `size` is how many the caller expects to need.
        """
        if any_of or all_of:
            found = self.find_listed(any_of) if any_of else self.find(dict(all_of))
            own = to_attributes(dict(all_of))
            runs = (v for v in found if "activity" in v.kinds and has_values(v.attributes, own))
            yield Batch(list(runs), None)
            return
        seen, size = set[str](), min(2 * size + 1, sys.maxsize)
        while len(recent := self.recent_activities(size)) == size:
            yield Batch([run for run in recent if run.id not in seen], recent[-1].last_seen or 0)
            seen.update(run.id for run in recent)
            size *= _GROWTH
        yield Batch([run for run in recent if run.id not in seen], None)

    def first_seen_between(
        self, since: int, until: int, any_of: Collection[Term] = ()
    ) -> list[Vertex]:
        """Return the vertices first seen between these times that have any of the terms given."""
        every = (vertex for _, page in self.pages() for vertex in page.vertices.values())
        found = self.find_listed(any_of) if any_of else every
        return list({v.id: v for v in found if since <= (v.first_seen or 0) <= until}.values())

    def unfinished_activities(self) -> list[Vertex]:
        """Return the activities whose exit is due, and has not come."""
        return list(filter(is_unfinished, self.recent_activities(sys.maxsize)))

    def arriving_between(self, id: str, since: int, until: int) -> list[Edge] | None:
        """Return some of a hub's incoming edges, with all whose source began between these times.

        Return None if that is no quicker than `edges_of`.
        """
        return None

    def some_arriving(self, ids: Collection[str], relation: str, limit: int) -> list[Edge]:
        """Return, for each of these vertices, up to `limit` incoming edges of this relation."""
        by_target = defaultdict(list)
        for edge in self.edges_of(ids, upstream=False):
            if edge.relation == relation:
                by_target[edge.target].append(edge)
        return [edge for own in by_target.values() for edge in spread(own, limit)]

    def find_titled(self, text: str) -> list[Vertex]:
        """Return the vertices that have no label, and this text as their file name or value."""
        found = {v.id: v for name in self._title_attributes() for v in self.find({name: text})}
        return [vertex for vertex in found.values() if stated_title(vertex) == text]

    def find_by_part(self, text: str, limit: int) -> list[Vertex]:
        """Return up to `limit` vertices whose id, label or title holds the text, in any case.

        Where a label holds it, the newest vertex may stand for all that have that label.
        """
        vertices = (vertex for _, page in self.pages() for vertex in page.vertices.values())
        newest_first = sorted(
            (vertex for vertex in vertices if has_in_name(vertex, text)),
            key=lambda vertex: -(vertex.last_seen or 0),
        )
        return list(islice(one_of_each_label(newest_first, text), limit))

    def samples(self, name: str, texts: Collection[str], size: int) -> dict[str, list[Vertex]]:
        """Return, for each text, the vertices that have it as a value of the attribute `name`.

        If there are more than `size`, return that many, spread from old to new.
        """
        return {text: spread(self.find({name: text}), size) for text in texts}

    def runs_beside(self, runs: Collection[Vertex], earlier: bool, sizes: Sizes) -> list[Vertex]:
        """Return other runs with the same label and service, from before these or else after.

        A store may order runs by when they arrived.
        """
        found = []
        for (label, service), own in by_step(runs).items():
            same = {*own, *self.find({LABEL: label, SERVICE: service})}
            times = {each: each.first_seen or 0 for each in same}
            found += beside(times, set(own), earlier, sizes)
        return found

    def latest_runs(self, until: int, limit: int) -> list[Vertex]:
        """Return the latest run of each step that began by `until`, newest first.

        `run_place` says which activities are one step. A store may take a run to begin when it was
        first seen.
        """
        latest = [runs[-1] for runs in self._runs_by_step(until).values()]
        return sorted(latest, key=_start_and_id, reverse=True)[:limit]

    def recent_runs(self, runs: Sequence[Vertex], until: int, size: int) -> list[list[Vertex]]:
        """Return, for each run, its step's last `size` runs that began by `until`, oldest first."""
        by_step = self._runs_by_step(until)
        return [by_step.get(run_place(run).step, [])[-size:] for run in runs]

    def count_runs(self, runs: Sequence[Vertex], since: int, until: int, most: int) -> list[int]:
        """Return, for each run, how many of its step's began between these times, up to `most`."""
        recent = self.recent_runs(runs, until, most)
        return [sum(run_place(run).start >= since for run in own) for own in recent]

    def activities_between(self, since: int, until: int, limit: int) -> list[Vertex]:
        """Return up to `limit` activities first seen by `until` and last seen from `since` on."""
        vertices = (vertex for _, page in self.pages() for vertex in page.vertices.values())
        found = {
            v.id: v
            for v in vertices
            if "activity" in v.kinds
            and since <= (v.last_seen or 0)
            and (v.first_seen or 0) <= until
        }
        return sorted(found.values(), key=lambda v: v.last_seen or 0)[-limit:]

    def hubs(self, ids: Collection[str], size: int) -> set[str]:
        """Return those of these vertices that have more than `size` incoming edges."""
        arriving = Counter(edge.target for edge in self.edges_of(ids, upstream=False))
        return {id for id in ids if arriving[id] > size}

    def seen_before(self, time: int) -> dict[str, int]:
        """Return each vertex that was last seen before `time`, and when, oldest first."""
        vertices = (vertex for _, page in self.pages() for vertex in page.vertices.values())
        old = {
            v.id: v.last_seen for v in vertices if v.last_seen is not None and v.last_seen < time
        }
        return dict(sorted(old.items(), key=lambda item: item[1]))

    def load(self) -> Graph:
        """Read the whole graph into memory."""
        graph = Graph(record for _, page in self.pages() for record in page)
        graph.namespaces = self.namespaces()
        return graph

    def _runs_by_step(self, until: int) -> dict[int, list[Vertex]]:
        found: dict[int, list[Vertex]] = {}
        for run in sorted(self.recent_activities(sys.maxsize), key=_start_and_id):
            if (place := run_place(run)).start <= until:
                found.setdefault(place.step, []).append(run)
        return found

    def _title_attributes(self) -> list[str]:
        """Return the names that a title attribute may have, in the declared namespaces."""
        starts = {"", *(iri for _, iri in self.namespaces())}
        return ["prov:value", *(s + end for s in starts for end in ("filename", "basename"))]

    def _neighbours(
        self, ids: Collection[str], relations: frozenset[str], upstream: bool
    ) -> Iterable[str]:
        followed = (edge for edge in self.edges_of(ids, upstream) if edge.relation in relations)
        return filter(None, (edge.target if upstream else edge.source for edge in followed))

    def _agents(self, ids: Collection[str]) -> set[str]:
        vertices = self.subgraph(ids, frozenset()).vertices
        declared = {id for id, vertex in vertices.items() if "agent" in vertex.kinds}
        arriving = self.edges_of(vertices.keys() - declared, upstream=False)
        return declared | {
            edge.target for edge in arriving if edge.target and edge.relation in RELATIONS_TO_AGENTS
        }


class GraphStore(Store, Query):
    """The interface that a graph backend implements. `str()` names it, without any password."""

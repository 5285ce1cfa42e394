"""Walks from some vertices to all that they came from, or to all that came from them."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from operator import itemgetter

from curator.analysis.lineage.cache import GraphCache
from curator.analysis.lineage.history import History, Route
from curator.analysis.lineage.lineage import Lineage
from curator.analysis.lineage.links import Links, Node, NodeLink
from curator.model.prov.traversal import Relations, followed_relations
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import PARENT
from curator.store import Query

# A walk that keeps needing the store reads ahead again, and further each time.
_FIRST_READ_AHEAD, _MOST_READ_AHEAD = 500, 32_000
_LEVELS_BETWEEN_READS = 16


@dataclass(frozen=True, kw_only=True)
class Bounds:
    """The limits of a walk. None means no limit."""

    # The most hops.
    depth: int | None = None
    # The most vertices. The nearest are kept.
    limit: int | None = None
    # The most earlier runs.
    history: int | None = None
    # The walk does not go past a vertex for which this holds, unless it began there.
    is_end: Callable[[Vertex], bool] | None = None
    # The first hop goes only to a vertex for which this holds.
    is_first: Callable[[Vertex], bool] | None = None
    # The walk also goes from each of these vertices to these steps, though no edge leads there.
    detours: Mapping[str, Collection[str]] | None = None


_UNBOUNDED = Bounds()


def links_of(store: Query, relations: Relations = None) -> Links:
    followed = followed_relations(relations)
    return Links(GraphCache(store, followed), None if relations is None else followed)


def ancestors(
    links: Links, ids: Collection[str], at: int | None = None, bounds: Bounds = _UNBOUNDED
) -> Lineage:
    """Return what these came from. An entity means its latest generation, or the one `at`."""
    return _Walk(links, True, bounds).run(ids, lambda id: links.current(id, at))


def ancestors_of_all(links: Links, ids: Collection[str], bounds: Bounds = _UNBOUNDED) -> Lineage:
    """Return what any generation of these came from."""

    def generations(id: str) -> list[Node]:
        table, column = links.columns.table_of(id), links.columns.with_id(id)
        makers: list[str | None] = [*links.generations.of(table).makers]
        return [Node(table, maker=maker, column=column) for maker in makers or [None]]

    return _Walk(links, True, bounds).run(ids, generations)


def descendants(links: Links, ids: Collection[str], bounds: Bounds = _UNBOUNDED) -> Lineage:
    """Return what came from these, by every use of an entity."""
    return _Walk(links, False, bounds).run(ids, links.every)


class _Walk:
    """A breadth-first walk that finishes one run before it enters the run that it built on."""

    def __init__(self, links: Links, upstream: bool, bounds: Bounds) -> None:
        self._links, self._cache = links, links.cache
        self._upstream, self._bounds = upstream, bounds
        self._history = History(links)
        self._found = Lineage(links, upstream)
        # By age, the nodes that are to be opened next, each with its route and its hops.
        self._waiting = defaultdict[int, dict[Node, tuple[Route, int]]](dict)
        self._read_size, self._levels_read = _FIRST_READ_AHEAD, 0
        self._prepared: set[str] = set()
        # The vertices that are known to come from nothing, and so need no opening.
        self._sources: set[str] = set()
        self._widest: dict[Node, int] = {}

    def run(self, ids: Collection[str], nodes_of: Callable[[str], Iterable[Node]]) -> Lineage:
        found = self._found
        stored = {id: id for id in ids} | {c.id: c.table for c in self._links.columns.with_ids(ids)}
        self._read(list(stored.values()))
        for node in (node for id in ids if self._cache.find(stored[id]) for node in nodes_of(id)):
            found.add(node, None, 0)
            self._wait(Route(0, {}, {}), None, NodeLink(node, None), 0)
        while self._waiting:
            age = min(self._waiting)
            level = self._waiting.pop(age)
            level = {node: way for node, way in level.items() if node not in found.onward}
            if self._bounds.history is not None and age > self._bounds.history:
                found.folded.update(level)
            elif level:
                self._open(level, age)
        found.close()
        return found

    def _open(self, level: dict[Node, tuple[Route, int]], age: int) -> None:
        """Follow the links from one level of nodes, and queue the nodes that they reach."""
        found, bounds = self._found, self._bounds
        if unprepared := {node.id for node in level} - self._prepared:
            self._read(unprepared)
        hops_out: list[tuple[tuple[str, int, str], Node, NodeLink]] = []
        for node in sorted(level, key=self._narrowness):
            if age > found.ages[node]:
                found.borders.add(node)
            found.onward[node] = links = self._onward(node)
            for link in links:
                # A depth counts edges, and a derivation is one edge.
                if not link.is_implied or bounds.depth is not None:
                    far = link.far
                    hops_out.append(((far.id, far.role, far.maker or ""), node, link))
        # Sorting makes a limit keep the same vertices on every backend.
        hops_out.sort(key=itemgetter(0))
        is_bounded = bounds.limit or bounds.depth is not None
        for _, node, link in hops_out:
            if (far := link.far) not in found.reached:
                if is_bounded and self._is_beyond_bounds(far, level[node][1]):
                    found.truncated |= far.id not in found.vertices
                    continue
                found.add(far, node, age)
                if far.id in self._sources:
                    found.onward[far] = []
                    continue
            if far not in found.onward:
                route, hops = level[node]
                self._wait(route, node, link, hops + 1)

    def _is_beyond_bounds(self, far: Node, hops: int) -> bool:
        bounds, vertices = self._bounds, self._found.vertices
        is_full = bounds.limit and len(vertices) >= bounds.limit and far.id not in vertices
        return bool(is_full) or (bounds.depth is not None and hops >= bounds.depth)

    def _onward(self, node: Node) -> list[NodeLink]:
        is_end, is_first = self._bounds.is_end, self._bounds.is_first
        is_start = self._found.reached[node] is None
        if is_end and not is_start and is_end(self._cache.vertex(node.id)):
            return []
        if node.time:
            # Without this, each output of a long loop would go through all the inputs before it.
            same, narrowness = node._replace(time=None), self._narrowness(node)
            if narrowness > self._widest.setdefault(same, narrowness):
                return []
            self._widest[same] = narrowness
        links = self._links.onward(node, self._upstream)
        if self._bounds.detours and (steps := self._bounds.detours.get(node.id)):
            self._cache.load_vertices(steps)
            links = [*links, *(NodeLink(Node(step), None) for step in steps)]
        if is_first and is_start:
            return [link for link in links if is_first(self._cache.vertex(link.far.id))]
        return links

    def _narrowness(self, node: Node) -> int:
        """Return a sort key that is higher for a node whose cut-off time admits less."""
        return (node.time or 0) * (-1 if self._upstream else 1)

    def _wait(self, route: Route, near: Node | None, link: NodeLink, hops: int) -> None:
        if self._upstream and self._bounds.history is not None:
            route = self._history.beyond(route, near, link)
        self._waiting[route.age].setdefault(link.far, (route, hops))

    def _read(self, ids: Collection[str]) -> None:
        bounds = self._bounds
        if not self._cache.has_edges(ids, self._upstream) or self._is_at_edge_of_cache(ids):
            is_due = self._levels_read % _LEVELS_BETWEEN_READS == 0
            self._levels_read += 1
            # A traversal from a hub would read all its edges.
            is_due = is_due and self._cache.narrowed.isdisjoint(ids)
            if is_due and bounds.depth is None and not bounds.is_end:
                size = min(self._read_size, bounds.limit or _MOST_READ_AHEAD)
                self._read_size = min(4 * self._read_size, _MOST_READ_AHEAD)
                ahead = self._cache.read_ahead(ids, self._upstream, size + len(ids))
                # Downstream, each hop also needs edges that point the other way.
                ids = ids if self._upstream else list(ahead.vertices)
                if self._upstream and not ahead.truncated:
                    # It has read all but the steps around its steps.
                    self._prepared.update(self._note_sources(ahead.vertices.values()))
        if unprepared := [id for id in ids if id not in self._prepared]:
            self._links.prepare(unprepared, self._upstream)
            self._prepared.update(unprepared)
            if self._upstream:
                edges = (edge for id in unprepared for edge in self._cache.edges(id, True))
                self._note_sources(self._cache.vertex(edge.target or "") for edge in edges)

    def _note_sources(self, vertices: Iterable[Vertex]) -> list[str]:
        """Note which of these cached vertices are sources. Return the ids of those not nested."""
        ids = [vertex.id for vertex in vertices if PARENT not in vertex.attributes]
        # With a bound on history, even a source may be an older version, where history begins.
        if self._bounds.history is None and not self._bounds.detours:
            self._sources.update(self._cache.without_edges(ids))
        return ids

    def _is_at_edge_of_cache(self, ids: Collection[str]) -> bool:
        edges = (edge for id in ids for edge in self._cache.edges(id, self._upstream))
        far = ((edge.target if self._upstream else edge.source) or "" for edge in edges)
        return not self._cache.has_edges(far, self._upstream)

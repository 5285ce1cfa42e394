"""The part of the graph that one question has read so far."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Self

from curator.model.prov.edges import Edge
from curator.model.prov.graph import Graph
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import LINEAGE_RELATIONS, PARENT
from curator.store import Query


class GraphCache:
    """Reads each vertex and edge once. The `load_` methods fetch many with one query.

    It holds only the edges that have both ends, and whose relation is a lineage relation or one
    of `relations`.
    """

    def __init__(self, store: Query, relations: frozenset[str] = LINEAGE_RELATIONS) -> None:
        self.store = store
        self._relations = relations | LINEAGE_RELATIONS
        self._vertices: dict[str, Vertex | None] = {}
        # The outer key is the direction: True for the edges that leave a vertex.
        self._edges: dict[bool, dict[str, list[Edge]]] = {True: {}, False: {}}
        self._by_far_end: dict[tuple[str, bool], dict[str | None, list[Edge]]] = {}
        self._children: dict[str, list[Vertex]] = {}
        # The hubs of which it holds only some incoming edges.
        self.narrowed: set[str] = set()

    @classmethod
    def of_whole(cls, store: Query, graph: Graph) -> Self:
        """Begin with the store's whole graph, for a question that visits all of it."""
        cache = cls(store)
        cache._vertices.update(graph.vertices)
        for upstream in (True, False):
            cache._keep_edges(graph.vertices, graph.edges.values(), upstream)
        cache._keep_children(graph.vertices, graph.vertices.values())
        return cache

    def narrow(self, hub: str, arriving: Iterable[Edge]) -> None:
        """Take these as the hub's incoming edges, for a walk that would follow no others."""
        self.narrowed.add(hub)
        self._keep_edges([hub], arriving, upstream=False)

    def find(self, id: str) -> Vertex | None:
        if id not in self._vertices:
            self.load_vertices([id])
        return self._vertices[id]

    def vertex(self, id: str) -> Vertex:
        """Return the vertex at an edge's end, or an empty one if retention has removed it."""
        return self._vertices.get(id) or self.find(id) or Vertex(id, frozenset(), {})

    def edges(self, id: str, upstream: bool) -> list[Edge]:
        if id not in self._edges[upstream]:
            self.load_edges([id], upstream)
        return self._edges[upstream][id]

    def inputs(self, step: str) -> set[str]:
        """Return the ids of the entities that the step used."""
        return {e.target or "" for e in self.edges(step, True) if e.relation == "used"}

    def outputs(self, step: str) -> list[str]:
        """Return the id of the entity of each of the step's generations."""
        return [e.source or "" for e in self.edges(step, False) if e.relation == "wasGeneratedBy"]

    def between(self, source: str, relation: str, target: str) -> list[Edge]:
        """Return the edges of this relation from one vertex to the other."""
        has_arrivals = target in self._edges[False] and target not in self.narrowed
        upstream = source in self._edges[True] or not has_arrivals
        near, far = (source, target) if upstream else (target, source)
        if (near, upstream) not in self._by_far_end:
            index = self._by_far_end[near, upstream] = defaultdict(list)
            for edge in self.edges(near, upstream):
                index[edge.target if upstream else edge.source].append(edge)
        return [e for e in self._by_far_end[near, upstream].get(far, ()) if e.relation == relation]

    def children(self, id: str) -> list[Vertex]:
        """Return the activities that name this one as their parent."""
        if id not in self._children:
            self.load_children([id])
        return self._children[id]

    def has_edges(self, ids: Iterable[str], upstream: bool) -> bool:
        """Return whether the edges of all these vertices are already cached."""
        return all(map(self._edges[upstream].__contains__, ids))

    def without_edges(self, ids: Iterable[str]) -> list[str]:
        """Return those of these vertices that are known to have no edge leaving them."""
        edges = self._edges[True]
        return [id for id in ids if edges.get(id) == []]

    def load_vertices(self, ids: Iterable[str]) -> None:
        if missing := {id for id in ids if id not in self._vertices}:
            self._vertices.update(dict.fromkeys(missing))
            self._vertices.update(self.store.subgraph(missing, frozenset()).vertices)

    def load_edges(self, ids: Iterable[str], upstream: bool) -> None:
        if missing := {id for id in ids if id not in self._edges[upstream]}:
            self._keep_edges(missing, self.store.edges_of(missing, upstream), upstream)

    def load_children(self, ids: Iterable[str]) -> None:
        if missing := {id for id in ids if id not in self._children}:
            self._keep_children(missing, self.store.find_any(PARENT, missing))

    def load_outputs(self, steps: Collection[str]) -> None:
        self.load_edges(steps, upstream=False)
        self.load_vertices(id for step in steps for id in self.outputs(step))

    def cached_runs(self, step: Vertex) -> list[str]:
        """Return the ids of the vertices read so far that have this step's label."""
        label = step.label
        return [id for id, each in self._vertices.items() if each and each.label == label]

    def read_ahead(self, ids: Collection[str], upstream: bool, limit: int) -> Graph:
        """Read and return the plain traversal, which is one query where a walk needs many."""
        traverse = self.store.ancestors if upstream else self.store.descendants
        graph = traverse(ids, relations=self._relations, limit=limit)
        self._vertices = graph.vertices | self._vertices
        if graph.truncated:
            self.load_edges(graph.vertices, upstream)
        else:
            new = graph.vertices.keys() - self._edges[upstream].keys()
            self._keep_edges(new, graph.edges.values(), upstream)
        return graph

    def _keep_edges(self, ids: Iterable[str], edges: Iterable[Edge], upstream: bool) -> None:
        found: dict[str, list[Edge]] = {id: [] for id in ids}
        for edge in edges:
            source, target = edge.source, edge.target
            if source and target and edge.relation in self._relations:
                own = found.get(source if upstream else target)
                if own is not None:
                    own.append(edge)
        self._edges[upstream] |= found

    def _keep_children(self, ids: Iterable[str], children: Iterable[Vertex]) -> None:
        found: dict[str, list[Vertex]] = {id: [] for id in ids}
        for child in children:
            if (parent := child.text(PARENT)) in found:
                found[parent].append(child)
                self._vertices.setdefault(child.id, child)
        self._children |= found

"""A graph of any size, sorted on disk so that the same graph always gives the same document."""

import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import groupby
from operator import itemgetter
from typing import Any

from curator.model.errors import CuratorError
from curator.model.prov.edges import Edge
from curator.model.prov.graph import Graph
from curator.model.prov.vertices import Vertex


class SortedGraph:
    def __init__(self, scratch: sqlite3.Connection, namespaces: set[tuple[str, str]]) -> None:
        # A writer may keep tables of its own here.
        self.scratch, self.namespaces = scratch, namespaces
        self.vertex_attributes, self.edge_attributes = set[str](), set[str]()
        self.relations, self.has_bundles = set[str](), False
        scratch.execute("CREATE TABLE records (is_edge, id, is_described, record)")

    def add(self, page: Graph) -> None:
        """Add a part of the graph. It may only name a vertex that another part describes."""
        rows = []
        for id, vertex in page.vertices.items():
            self.vertex_attributes.update(vertex.attributes)
            self.has_bundles |= any(bundle for _, bundle in vertex.declarations)
            rows.append((False, as_key(id), bool(vertex.declarations), pickle.dumps(vertex)))
        for id, edge in page.edges.items():
            self.edge_attributes.update(edge.attributes)
            self.relations.add(edge.relation)
            rows.append((True, as_key(id), True, pickle.dumps(edge)))
        self.scratch.executemany("INSERT INTO records VALUES (?, ?, ?, ?)", rows)

    def vertices(self) -> Iterator[Vertex]:
        return self._in_order(is_edge=False)

    def edges(self) -> Iterator[Edge]:
        return self._in_order(is_edge=True)

    def _in_order(self, is_edge: bool) -> Iterator[Any]:
        query = "SELECT id, record FROM records WHERE is_edge = ? ORDER BY id, is_described DESC"
        for _, same in groupby(self.scratch.execute(query, [is_edge]), itemgetter(0)):
            yield pickle.loads(next(same)[1])


def as_key(id: str) -> bytes:
    """Return bytes that sort as the id does. SQLite's text cannot hold every id."""
    return id.encode(errors="surrogatepass")


@contextmanager
def sorted_graph(pages: Iterable[Graph], namespaces: set[tuple[str, str]]) -> Iterator[SortedGraph]:
    # With no name, SQLite makes a private file once its cache is full, and deletes it at the end.
    with closing(sqlite3.connect("")) as scratch:
        try:
            graph = SortedGraph(scratch, namespaces)
            for page in pages:
                graph.add(page)
            yield graph
        except sqlite3.OperationalError as error:
            raise no_room(error) from error


def no_room(error: Exception) -> CuratorError:
    return CuratorError(
        f"The export's temporary files cannot be written: {error}. "
        "Set TMPDIR to a folder with more room."
    )

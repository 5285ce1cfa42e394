"""Reads rows of the graph's tables as vertices and edges."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any

from sqlalchemy import ColumnElement, Select

from curator.model.prov.edges import Edge
from curator.model.prov.graph import Graph
from curator.model.prov.vertices import Vertex
from curator.store.collector import collector_paused
from curator.store.packed import read_edges, read_vertices
from curator.store.sql.graph.queries import ALL_VERTICES, GraphQueries, relation_mask
from curator.store.sql.names import keys_of
from curator.store.sql.schema import MAX_ROWS
from curator.store.sql.session import Session


def key_list_of(session: Session, ids: Iterable[str]) -> object:
    return session.dialect.key_list(keys_of(session, ids).values())


def vertices_by_key(
    session: Session, queries: GraphQueries, wanted: Collection[int]
) -> dict[int, Vertex]:
    """Return the vertices that have these keys, by key."""
    listed = session.dialect.key_list(wanted)
    keys, *columns, ids = session.fetch_columns(queries.vertices, keys=listed)
    with collector_paused():
        return dict(zip(keys, read_vertices(ids, *columns), strict=True))


def vertices_where(session: Session, *conditions: ColumnElement[bool]) -> list[Vertex]:
    if not (rows := session.execute(ALL_VERTICES.where(*conditions)).all()):
        return []
    _, *columns, ids = zip(*sorted(rows, key=lambda row: row[0]), strict=True)
    return read_vertices(ids, *columns)


def selected_vertices(
    session: Session, queries: GraphQueries, keys: Select[Any], size: int
) -> Iterator[Vertex]:
    """Yield the vertices of these keys, in ever larger reads for as long as more are taken."""
    read = set[int]()
    while True:
        some = session.scalars(keys.limit(min(size, MAX_ROWS))).all()
        yield from vertices_by_key(session, queries, set(some) - read).values()
        if len(some) < size:
            return
        read, size = set(some), size * 16


def named_edges(session: Session, queries: GraphQueries, rows: Collection[Any]) -> list[Edge]:
    if not rows:
        return []
    columns = list(zip(*rows, strict=True))
    ends = session.dialect.key_list({*columns[0], *columns[2]})
    return read_edges(dict(session.fetch(queries.names, keys=ends)), *columns)


def with_edges(
    session: Session, queries: GraphQueries, vertex_columns: list[Any], relations: frozenset[str]
) -> Graph:
    columns = []
    if relations:
        keys, mask = session.dialect.key_list(vertex_columns[0]), relation_mask(relations)
        columns = session.fetch_columns(queries.edges_of[True], keys=keys, relations=mask)
    return assemble(vertex_columns, columns, keep_loose=False)


@collector_paused()
def assemble(vertex_columns: list[Any], edge_columns: list[Any], keep_loose: bool) -> Graph:
    """Build a graph from columns. `keep_loose` keeps edges that point at none of the vertices."""
    graph, (keys, *columns, ids) = Graph(), vertex_columns
    graph.vertices = dict(zip(ids, read_vertices(ids, *columns), strict=True))
    if edge_columns:
        found = read_edges(dict(zip(keys, ids, strict=True)), *edge_columns)
        graph.edges = {
            id: edge
            for id, edge in zip(edge_columns[3], found, strict=True)
            if edge.target or keep_loose
        }
    return graph

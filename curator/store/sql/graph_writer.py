"""Merges a graph into the tables, inside a transaction that holds the write lock."""

from sqlalchemy import Connection

from curator.model.graph import Graph
from curator.model.names import check_id
from curator.store.search_terms import search_terms
from curator.store.sql import graph_queries as queries
from curator.store.sql import schema
from curator.store.sql.engine import SqlDatabase
from curator.store.sql.graph_rows import edge_row, read_edge, read_vertex, vertex_row
from curator.store.sql.names import NONE
from curator.store.sql.sqlite import insert_rows, key_list


def write_graph(database: SqlDatabase, connection: Connection, graph: Graph) -> None:
    for id in graph.vertices:
        check_id(id)
    keys, new_keys = database.names.intern(connection, graph.vertices)
    _write_vertices(database, connection, graph, keys, new_keys)
    _write_edges(database, connection, graph, keys)
    insert_rows(connection, schema.namespaces, sorted(graph.namespaces), "IGNORE")


def _write_vertices(
    database: SqlDatabase,
    connection: Connection,
    graph: Graph,
    keys: dict[str, int],
    new_keys: range,
) -> None:
    old_keys = key_list([key for key in keys.values() if key not in new_keys])
    stored = {row[0]: row for row in database.fetch(connection, queries.VERTICES, keys=old_keys)}
    rows, terms = [], []
    for id, vertex in graph.vertices.items():
        key = keys[id]
        terms += [(name, term, key) for name, term in search_terms(vertex)]
        if key in stored:
            merged = read_vertex(stored[key])
            merged.merge(vertex)
            rows.append(vertex_row(key, merged))
        else:
            rows.append(vertex_row(key, vertex))
    insert_rows(connection, schema.vertices, rows, "REPLACE")
    attributes, _ = database.names.intern(connection, {name for name, _, _ in terms})
    term_rows = [(attributes[name], term, key) for name, term, key in terms]
    insert_rows(connection, schema.terms, term_rows, "IGNORE")


def _write_edges(
    database: SqlDatabase, connection: Connection, graph: Graph, keys: dict[str, int]
) -> None:
    rows = [
        edge_row(keys.get(edge.source or "", NONE), keys.get(edge.target or "", NONE), edge)
        for edge in graph.edges.values()
    ]
    if insert_rows(connection, schema.edges, rows, "IGNORE") == len(rows):
        return
    # Some were there already. All that can differ is which bundles stated them.
    sources = key_list({row[0] for row in rows})
    stored = database.fetch(connection, queries.EDGES_OF[True], keys=sources, relations=-1)
    changed = []
    for source, relation, target, id, detail in stored:
        if edge := graph.edges.get(id.hex()):
            bundles = read_edge(None, relation, None, id, detail).bundles
            if not bundles >= edge.bundles:
                changed.append(edge_row(source, target, edge.stated_in(bundles | edge.bundles)))
    insert_rows(connection, schema.edges, changed, "REPLACE")

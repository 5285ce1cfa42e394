"""Merges a graph into the tables, inside a transaction that holds the write lock."""

from sqlalchemy import Connection

from curator.store.packed import PackedGraph, edge_row, read_edge, read_vertex, vertex_row
from curator.store.sql import graph_queries as queries
from curator.store.sql import schema
from curator.store.sql.engine import SqlDatabase
from curator.store.sql.names import NONE
from curator.store.sql.sqlite import insert_columns, insert_rows, key_list


def write_graph(database: SqlDatabase, connection: Connection, graph: PackedGraph) -> None:
    key_of, new_keys = database.names.intern(connection, graph.ids)
    # By position, with the key of a missing end at -1.
    keys = [*map(key_of.__getitem__, graph.ids), NONE]
    _write_vertices(database, connection, graph, keys[:-1], new_keys)
    _write_terms(database, connection, graph, keys)
    if graph.edges:
        _write_edges(database, connection, graph, keys)
    insert_rows(connection, schema.namespaces, graph.namespaces, "IGNORE")


def _write_vertices(
    database: SqlDatabase,
    connection: Connection,
    graph: PackedGraph,
    keys: list[int],
    new_keys: range,
) -> None:
    rows = dict(zip(keys, zip(keys, *graph.vertices, strict=True), strict=True))
    old_keys = key_list(rows.keys() - new_keys)
    for stored in database.fetch(connection, queries.VERTICES, keys=old_keys):
        key, merged = stored[0], read_vertex(stored)
        merged.merge(read_vertex((*rows[key], merged.id)))
        rows[key] = (key, *vertex_row(merged))
    insert_rows(connection, schema.vertices, rows.values(), "REPLACE")


def _write_terms(
    database: SqlDatabase, connection: Connection, graph: PackedGraph, keys: list[int]
) -> None:
    attributes, _ = database.names.intern(connection, graph.terms)
    names, terms, vertices = [], [], []
    for name, (its_terms, positions) in graph.terms.items():
        names += [attributes[name]] * len(positions)
        terms += its_terms
        vertices += [keys[at] for at in positions]
    insert_columns(connection, schema.terms, (names, terms, vertices), "IGNORE")


def _write_edges(
    database: SqlDatabase, connection: Connection, graph: PackedGraph, keys: list[int]
) -> None:
    sources, relations, targets, variants, ids, details = graph.edges
    source_keys, target_keys = [keys[at] for at in sources], [keys[at] for at in targets]
    # The driver binds a bytearray directly, but looks for an adapter for bytes.
    columns = source_keys, relations, target_keys, variants, [*map(bytearray, ids)], details
    if insert_columns(connection, schema.edges, columns, "IGNORE") == len(ids):
        return
    # Some were there already. All that can differ is which bundles stated them.
    new_details = dict(zip(ids, details, strict=True))
    leaving = key_list(set(source_keys))
    changed = []
    for source, relation, target, id, detail in database.fetch(
        connection, queries.EDGES_OF[True], keys=leaving, relations=-1
    ):
        if new_details.get(id, detail) != detail:
            edge = read_edge(None, relation, None, id, detail)
            edge.bundles |= read_edge(None, relation, None, id, new_details[id]).bundles
            changed.append(edge_row(source, target, edge))
    insert_rows(connection, schema.edges, changed, "REPLACE")

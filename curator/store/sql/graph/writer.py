"""Merges a graph into the tables, inside a transaction that holds the write lock.

Rows that are certain to be new are inserted separately, by the database's fastest method.
"""

from collections.abc import Collection, Sequence
from itertools import chain, compress
from operator import not_

from sqlalchemy import bindparam, delete

from curator.model.id_vertices import is_id_step
from curator.model.prov.edges import Edge
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import LABEL
from curator.store.packed import (
    KIND_BITS,
    PackedGraph,
    merged_detail,
    merged_rows,
    read_vertices,
    run_rows,
)
from curator.store.search_terms import search_terms, term
from curator.store.sql import schema
from curator.store.sql.graph.queries import GraphQueries
from curator.store.sql.names import NONE, intern, keys_of, pin, release
from curator.store.sql.session import Session


def write_graph(session: Session, queries: GraphQueries, graph: PackedGraph) -> None:
    key_of, new_keys = intern(session, graph.ids)
    # The keys are in the order of `graph.ids`, with the key for a missing end at position -1.
    keys = [*map(key_of.__getitem__, graph.ids), NONE]
    old = {NONE}
    if graph.ids:
        older = {key: at for at, key in enumerate(keys[:-1]) if key not in new_keys}
        found, lost_labels = _merge_vertices(session, queries, graph, older)
        old.update(found)
        is_old = [key in old for key in keys[:-1]]
        session.insert_columns(schema.vertices, _split((keys[:-1], *graph.vertices), is_old)[0])
        _write_terms(session, graph, keys, old)
        runs = ((step, start, keys[at]) for step, start, at in graph.runs if not is_old[at])
        session.insert_rows(schema.runs, runs)
        if lost_labels:
            label = keys_of(session, [LABEL])[LABEL]
            session.delete_rows(schema.terms, [(label, *each) for each in lost_labels])
    if graph.edges:
        _write_edges(session, queries, graph, keys, old)
    if graph.namespaces:
        key_of, _ = intern(session, set(chain(*graph.namespaces)))
        rows = [(key_of[prefix], key_of[iri]) for prefix, iri in graph.namespaces]
        if session.insert_rows(schema.namespaces, rows, "IGNORE"):
            pin(session, set(chain(*rows)))


def remove_edges(session: Session, edges: Collection[Edge]) -> None:
    keys, table = keys_of(session, {edge.source for edge in edges if edge.source}), schema.edges
    is_it = table.c.source == bindparam("key"), table.c.id == bindparam("edge")
    if rows := [{"key": keys.get(edge.source or "", NONE), "edge": edge.id} for edge in edges]:
        session.execute(delete(table).where(*is_it), rows)


def remove_vertices(session: Session, queries: GraphQueries, ids: Collection[str]) -> None:
    dialect = session.dialect
    listed = dialect.key_list(keys_of(session, ids).values())
    keys, *columns, found = session.fetch_columns(queries.vertices, keys=listed)
    vertices = read_vertices(found, *columns)
    session.delete_rows(schema.runs, run_rows(zip(keys, vertices, strict=True)))
    listings = list(map(search_terms, vertices))
    attributes = keys_of(session, {name for pairs in listings for name, _ in pairs})
    listed_under = zip(keys, listings, strict=True)
    rows = [(attributes[name], text, key) for key, pairs in listed_under for name, text in pairs]
    session.delete_rows(schema.terms, rows)
    for column in (schema.edges.c.source, schema.edges.c.target, schema.vertices.c.key):
        session.execute(delete(column.table).where(dialect.among(column, "keys", keys)))
    release(session, {*keys, *attributes.values()})


def _merge_vertices(
    session: Session, queries: GraphQueries, graph: PackedGraph, positions: dict[int, int]
) -> tuple[Collection[int], list[tuple[str, int]]]:
    """Merge into the vertices that are already stored. Return their keys, and their lost labels."""
    listed = session.dialect.key_list(positions)
    found, *stored, ids = session.fetch_columns(queries.vertices, keys=listed)
    stated = [[column[positions[key]] for key in found] for column in graph.vertices]
    changed = dict(merged_rows(ids, stored, stated))
    rows = [(found[at], *row) for at, row in changed.items()]
    session.insert_rows(schema.vertices, rows, "REPLACE")
    if moved := [at for at, row in changed.items() if row[0] & KIND_BITS["activity"]]:
        keys, names, *before = ([column[at] for at in moved] for column in (found, ids, *stored))
        after = zip(*map(changed.__getitem__, moved), strict=True)
        _move_runs(session, keys, read_vertices(names, *before), read_vertices(names, *after))
    return list(found), _lost_labels(found, ids, stored, stated)


def _move_runs(session: Session, keys: list[int], old: list[Vertex], new: list[Vertex]) -> None:
    """Follow a merge that has told an activity's name, its service or its start."""
    before, after = (set(run_rows(zip(keys, side, strict=True))) for side in (old, new))
    session.delete_rows(schema.runs, list(before - after))
    session.insert_rows(schema.runs, after - before)


def _lost_labels(
    keys: Sequence[int], ids: Sequence[str], stored: schema.Columns, stated: schema.Columns
) -> list[tuple[str, int]]:
    """Return the term and key of each label that a step from ids gives up for another."""
    if not any(is_step := list(map(is_id_step, ids))):
        return []
    olds, news = (read_vertices(*_split((ids, *side), is_step)[1]) for side in (stored, stated))
    lost = []
    for key, old, new in zip(compress(keys, is_step), olds, news, strict=True):
        labels = {old.text(LABEL), new.text(LABEL)}
        old.merge(new)
        lost += [(term(label), key) for label in labels if label and label != old.label]
    return lost


def _write_terms(session: Session, graph: PackedGraph, keys: list[int], old: set[int]) -> None:
    attributes, _ = intern(session, graph.terms)
    names, terms, vertices = list[int](), list[str](), list[int]()
    for name, (its_terms, positions) in graph.terms.items():
        names += [attributes[name]] * len(positions)
        terms += its_terms
        vertices += map(keys.__getitem__, positions)
    new, unsure = _split((names, terms, vertices), list(map(old.__contains__, vertices)))
    session.insert_columns(schema.terms, new)
    session.insert_columns(schema.terms, unsure, "IGNORE")


def _write_edges(
    session: Session, queries: GraphQueries, graph: PackedGraph, keys: list[int], old: set[int]
) -> None:
    sources, relations, targets, variants, ids, details = graph.edges
    source_keys, target_keys = [keys[at] for at in sources], [keys[at] for at in targets]
    new, unsure = _split(
        (source_keys, relations, target_keys, variants, ids, details),
        list(map(old.issuperset, zip(source_keys, target_keys, strict=True))),
    )
    session.insert_columns(schema.edges, new)
    if not unsure or session.insert_columns(schema.edges, unsure, "IGNORE") == len(unsure[0]):
        return
    # Some were there already, perhaps from other bundles.
    rows = {row[4]: row for row in zip(*unsure, strict=True)}
    leaving = session.dialect.key_list(set(unsure[0]))
    changed = []
    for *_, id, detail in session.fetch(queries.edges_of[True], keys=leaving, relations=-1):
        if id in rows and (merged := merged_detail(detail, rows[id][-1])) != detail:
            changed.append((*rows[id][:-1], merged))
    session.insert_rows(schema.edges, changed, "REPLACE")


def _split(columns: schema.Columns, is_second: list[bool]) -> tuple[schema.Columns, schema.Columns]:
    """Split the rows in two by `is_second`, and return the columns of each part."""
    if not any(is_second):
        return columns, []
    is_first = list(map(not_, is_second))
    return (
        [list(compress(column, is_first)) for column in columns],
        [list(compress(column, is_second)) for column in columns],
    )

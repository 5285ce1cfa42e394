"""Merges a graph into the tables, inside a transaction that holds the write lock.

Rows that are certain to be new are inserted separately, by the database's fastest method.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import chain, compress
from operator import not_
from typing import Any, NamedTuple

from sqlalchemy import Column, bindparam, delete, select

from curator.model.id_vertices import is_id_step
from curator.model.prov.edges import Edge
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import LABEL
from curator.store.packed import (
    KIND_BITS,
    RELATION_NUMBERS,
    PackedGraph,
    merged_detail,
    merged_rows,
    read_edges,
    read_vertices,
    run_rows,
)
from curator.store.run_index import is_unfinished
from curator.store.search_terms import search_terms, term
from curator.store.sql import schema
from curator.store.sql.graph.periods import Period, drop_empty, widen, write_periods
from curator.store.sql.graph.queries import ALL_EDGES, GraphQueries
from curator.store.sql.names import NONE, intern, keys_of, pin, release
from curator.store.sql.session import Session
from curator.store.time_index import StatedTimes

_SIZES = select(schema.graph_sizes)
_BETWEEN = ALL_EDGES.where(
    *(schema.edges.c[name] == bindparam(name, 0) for name in ("source", "relation", "target"))
)
# So few edges are looked up one by one.
_FEW_EDGES = 64
_ACTIVITY = KIND_BITS["activity"]


class _Merged(NamedTuple):
    """What a write found of its vertices in the store."""

    # By key, each one's id and the columns of `vertex_row`, as they were.
    stored: dict[int, tuple[Any, ...]]
    # The new rows of the table `vertices`, for those that changed.
    changed: list[tuple[Any, ...]]
    lost_labels: list[tuple[str, int]]


def read_sizes(session: Session) -> dict[int, int]:
    return dict(session.fetch(_SIZES))


def write_graph(session: Session, queries: GraphQueries, graph: PackedGraph) -> None:
    key_of, new_keys = intern(session, graph.ids)
    # The keys are in the order of `graph.ids`, with the key for a missing end at position -1.
    keys = [*map(key_of.__getitem__, graph.ids), NONE]
    old, added = {NONE}, Counter[int]()
    if graph.ids:
        older = {key: at for at, key in enumerate(keys[:-1]) if key not in new_keys}
        merged = _merge_vertices(session, queries, graph, older)
        old.update(merged.stored)
        is_old = [key in old for key in keys[:-1]]
        new = _split((keys[:-1], *graph.vertices), is_old)[0]
        session.insert_columns(schema.vertices, new)
        added.update(chain(new[1], (row[1] for row in merged.changed)))
        added.subtract(merged.stored[row[0]][1] for row in merged.changed)
        _write_terms(session, graph, keys, old)
        runs = ((step, start, keys[at]) for step, start, at in graph.runs if not is_old[at])
        session.insert_rows(schema.runs, runs)
        unfinished = [keys[at] for at in graph.unfinished if not is_old[at]]
        session.insert_columns(schema.unfinished, [unfinished])
        _write_times(session, queries, graph.times, keys, new, merged)
        if merged.lost_labels:
            label = keys_of(session, [LABEL])[LABEL]
            session.delete_rows(schema.terms, [(label, *each) for each in merged.lost_labels])
    if graph.edges:
        added[schema.EDGES_ROW] = _write_edges(session, queries, graph, keys, old)
    _add_to_sizes(session, added)
    if graph.namespaces:
        key_of, _ = intern(session, set(chain(*graph.namespaces)))
        rows = [(key_of[prefix], key_of[iri]) for prefix, iri in graph.namespaces]
        if session.insert_rows(schema.namespaces, rows, "IGNORE"):
            pin(session, set(chain(*rows)))


def remove_edges(session: Session, edges: Collection[Edge]) -> None:
    keys = keys_of(session, {end for edge in edges for end in (edge.source, edge.target) if end})
    rows = [
        {
            "source": keys.get(edge.source or "", NONE),
            "relation": RELATION_NUMBERS[edge.relation],
            "target": keys.get(edge.target or "", NONE),
            "id": edge.id,
        }
        for edge in edges
    ]
    if rows:
        # The id has no index, so both ends are given to find the row.
        is_it = (schema.edges.c[name] == bindparam(name) for name in rows[0])
        removed = session.execute(delete(schema.edges).where(*is_it), rows).rowcount
        _add_to_sizes(session, Counter({schema.EDGES_ROW: -removed}))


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

    def remove(column: Column[Any]) -> int:
        theirs = dialect.among(column, "keys", keys)
        return session.execute(delete(column.table).where(theirs)).rowcount

    added = Counter[int]()
    added.subtract(columns[0])
    added[schema.EDGES_ROW] = -remove(schema.edges.c.source) - remove(schema.edges.c.target)
    remove(schema.unfinished.c.vertex)
    remove(schema.vertices.c.key)
    _add_to_sizes(session, added)
    drop_empty(session, keys)
    release(session, {*keys, *attributes.values()})


def _merge_vertices(
    session: Session, queries: GraphQueries, graph: PackedGraph, positions: dict[int, int]
) -> _Merged:
    """Merge into the vertices that are already stored."""
    listed = session.dialect.key_list(positions)
    found, *stored, ids = session.fetch_columns(queries.vertices, keys=listed)
    stated = [[column[positions[key]] for key in found] for column in graph.vertices]
    changed = dict(merged_rows(ids, stored, stated))
    rows = [(found[at], *row) for at, row in changed.items()]
    session.insert_rows(schema.vertices, rows, "REPLACE")
    if moved := [at for at, row in changed.items() if row[0] & _ACTIVITY]:
        keys, names, *before = ([column[at] for at in moved] for column in (found, ids, *stored))
        after = zip(*map(changed.__getitem__, moved), strict=True)
        _move_runs(session, keys, read_vertices(names, *before), read_vertices(names, *after))
    as_stored = dict(zip(found, zip(ids, *stored, strict=True), strict=True))
    return _Merged(as_stored, rows, _lost_labels(found, ids, stored, stated))


def _move_runs(session: Session, keys: list[int], old: list[Vertex], new: list[Vertex]) -> None:
    """Follow a merge that has told an activity's name, its service, its start or its end."""
    before, after = (set(run_rows(zip(keys, side, strict=True))) for side in (old, new))
    session.delete_rows(schema.runs, list(before - after))
    session.insert_rows(schema.runs, after - before)
    was_open, is_open = (
        {(key,) for key, each in zip(keys, side, strict=True) if is_unfinished(each)}
        for side in (old, new)
    )
    session.delete_rows(schema.unfinished, list(was_open - is_open))
    session.insert_rows(schema.unfinished, is_open - was_open)


def _write_times(
    session: Session,
    queries: GraphQueries,
    times: StatedTimes,
    keys: list[int],
    new: schema.Columns,
    merged: _Merged,
) -> None:
    """Widen the periods to cover the written vertices, and the times that the records state."""
    periods: dict[int, Period] = {}
    for columns in filter(None, (new, list(zip(*merged.changed, strict=True)))):
        written, kinds, _, firsts, lasts, _ = columns
        is_run = [bits & _ACTIVITY for bits in kinds]
        begins = zip(written, [time or 0 for time in firsts], strict=True)
        ends = [time or 0 for time in compress(lasts, is_run)]
        widen(periods, begins, zip(compress(written, is_run), ends, strict=True))
    stated = chain(times.begins, times.from_makers())
    widen(periods, ((keys[at], t) for at, t in stated), ((keys[at], t) for at, t in times.ends))
    widen(periods, _across_writes(session, queries, times, keys, merged), ())
    write_periods(session, queries, periods)


def _across_writes(
    session: Session, queries: GraphQueries, times: StatedTimes, keys: list[int], merged: _Merged
) -> list[tuple[int, int]]:
    """Return the (key, time) of each untimed generation that came apart from its maker's time."""
    stored, earlier, later = merged.stored, StatedTimes(), StatedTimes()
    earlier.untimed = [(keys[at], keys[by]) for at, by in times.untimed if keys[by] in stored]
    if makers := list({maker for _, maker in earlier.untimed}):
        found = read_vertices(*zip(*map(stored.__getitem__, makers), strict=True))
        for key, maker in zip(makers, found, strict=True):
            earlier.add_vertex(key, maker)
    # The third column of both rows holds the attributes.
    changed = {row[0] for row in merged.changed if row[2] != stored[row[0]][2]}
    later.as_maker = {keys[at]: time for at, time in times.as_maker.items() if keys[at] in changed}
    if later.as_maker:
        listed = session.dialect.key_list(later.as_maker)
        relation = RELATION_NUMBERS["wasGeneratedBy"]
        made = session.fetch_columns(queries.arriving, keys=listed, relation=relation)
        for source, target, edge in zip(made[0], made[2], read_edges({}, *made), strict=True):
            if source != NONE:
                later.add_edge(source, target, edge)
    return earlier.from_makers() + later.from_makers()


def _add_to_sizes(session: Session, added: Counter[int]) -> None:
    if changes := {kinds: count for kinds, count in added.items() if count}:
        sizes = read_sizes(session)
        rows = [(kinds, sizes.get(kinds, 0) + count) for kinds, count in changes.items()]
        session.insert_rows(schema.graph_sizes, rows, "REPLACE")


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
) -> int:
    """Merge in the edges, and return how many were new."""
    sources, relations, targets, variants, ids, details = graph.edges
    source_keys, target_keys = [keys[at] for at in sources], [keys[at] for at in targets]
    new, unsure = _split(
        (source_keys, relations, target_keys, variants, ids, details),
        list(map(old.issuperset, zip(source_keys, target_keys, strict=True))),
    )
    count = session.insert_columns(schema.edges, new)
    count += session.insert_columns(schema.edges, unsure, "IGNORE")
    if count == len(ids):
        return count
    # Some were there already, perhaps from other bundles.
    rows = {row[4]: row for row in zip(*unsure, strict=True)}
    changed = []
    for *_, id, detail in _stored_edges(session, queries, unsure):
        if id in rows and (merged := merged_detail(detail, rows[id][-1])) != detail:
            changed.append((*rows[id][:-1], merged))
    session.insert_rows(schema.edges, changed, "REPLACE")
    return count


def _stored_edges(session: Session, queries: GraphQueries, columns: schema.Columns) -> list[Any]:
    """Return the stored rows of these edges, and perhaps of others that have the same sources."""
    if len(columns[0]) > _FEW_EDGES:
        leaving = session.dialect.key_list(set(columns[0]))
        return session.fetch(queries.edges_of[True], keys=leaving, relations=-1)
    # One source may have very many, as a stream does that has read for months.
    return [
        row
        for source, relation, target in set(zip(*columns[:3], strict=True))
        for row in session.fetch(_BETWEEN, source=source, relation=relation, target=target)
    ]


def _split(columns: schema.Columns, is_second: list[bool]) -> tuple[schema.Columns, schema.Columns]:
    """Split the rows in two by `is_second`, and return the columns of each part."""
    if not any(is_second):
        return columns, []
    is_first = list(map(not_, is_second))
    return (
        [list(compress(column, is_first)) for column in columns],
        [list(compress(column, is_second)) for column in columns],
    )

"""Makes `TABLE#column` a name, and a column a vertex that can be looked up like any other."""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any, cast

from curator.analysis.descriptions import short_label
from curator.analysis.lineage.columns import Column, Columns, spelling_in, splits
from curator.analysis.lineage.walk import links_of
from curator.analysis.names import Resolved, UnknownName
from curator.analysis.namesakes import Unread
from curator.model.prov.edges import Edge
from curator.model.prov.graph import Graph
from curator.model.prov.relations import HadMember
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import ALL_RELATIONS, LABEL
from curator.store import Query
from curator.store.graph_store import Batch, Term

_MOST_LISTED = 100


class UnknownColumn(UnknownName):
    """The table is known, and it has no such column."""


def resolve_with_columns(store: Query, name: str, resolve: Callable[[str], Resolved]) -> Resolved:
    """Resolve a name that has a #, and is not the whole name of anything stored.

    `resolve` finds the table, so its name can be written in all the usual ways.
    """
    errors: list[UnknownName] = []
    for column in splits(name):
        try:
            return _column_in(links_of(store).columns, resolve(column.table), column.name)
        except UnknownName as error:
            errors.append(error)
    # It may be part of an id that has a # of its own, as many IRIs do.
    try:
        return resolve(name)
    except UnknownName as error:
        for each in errors:
            if isinstance(each, UnknownColumn):
                raise each from None
        as_column = f"\nAs TABLE#column: {errors[-1]}" if errors else ""
        raise UnknownName(f"{error}{as_column}") from None


def _column_in(columns: Columns, found: Resolved, name: str) -> Resolved:
    table = found.vertex
    known = list(columns.of(table.id))
    if not spelling_in(known, name):
        # A source table often has no schema, or only its documented columns.
        known += [each for each in columns.read_of(table.id) if not spelling_in(known, each)]
    others = columns.among(found.others, name)
    if spelt := spelling_in(known, name):
        # The versions that were not read may lack the column.
        unread = Unread(0, found.unread != Unread())
        column = columns.vertex(Column(table.id, spelt))
        return found._replace(vertex=column, others=others, unread=unread)
    if not (known or others):
        raise UnknownName(f"No column of {short_label(table)} is known.")
    # A table that matched only by part of its id may have nothing to do with what was meant.
    error = UnknownName if found.is_by_part else UnknownColumn
    more = f" and {len(known) - _MOST_LISTED:,} more" if len(known) > _MOST_LISTED else ""
    listed = f" Its columns are: {', '.join(known[:_MOST_LISTED])}{more}." if known else ""
    elsewhere = f" Another version has it: {others[0].id}" if others else ""
    raise error(f"{short_label(table)} has no column {name!r}.{listed}{elsewhere}")


def with_columns(store: Query) -> Query:
    """Return a view of the graph in which a column can be looked up by its id or its label."""
    return cast(Query, _WithColumns(store))


class _WithColumns:
    """Answers for the columns itself, and passes all else on to the store."""

    def __init__(self, store: Query) -> None:
        self._store = store

    def __getattr__(self, name: str) -> Any:
        return getattr(self._store, name)

    def vertex(self, id: str) -> Vertex | None:
        return self.subgraph([id], frozenset()).vertex(id)

    def subgraph(self, ids: Collection[str], relations: frozenset[str] = ALL_RELATIONS) -> Graph:
        graph = self._store.subgraph(ids, relations)
        if missing := [id for id in ids if "#" in id and id not in graph]:
            columns = links_of(self._store).columns
            graph.add(map(columns.vertex, columns.with_ids(missing)))
        return graph

    def edges_of(self, ids: Collection[str], upstream: bool) -> list[Edge]:
        """A column is a member of its table, and is generated with it."""
        edges = self._store.edges_of(ids, upstream)
        joined = {edge.source if upstream else edge.target for edge in edges}
        if not (rest := [id for id in ids if "#" in id and id not in joined]):
            return edges
        links = links_of(self._store)
        found = links.columns.with_ids(rest)
        if not upstream:
            return [*edges, *(HadMember(column.table, column.id) for column in found)]
        links.cache.load_edges((column.table for column in found), upstream=True)
        return edges + [
            Edge(edge.relation, column.id, edge.target, edge.attributes)
            for column in found
            for edge in links.cache.edges(column.table, upstream=True)
            if edge.relation == "wasGeneratedBy"
        ]

    def find(self, attributes: Mapping[str, object]) -> list[Vertex]:
        found = self._store.find(attributes)
        for column in splits(str(attributes[LABEL])) if attributes.keys() == {LABEL} else ():
            if not found:
                tables = self._store.find({LABEL: column.table})
                found = links_of(self._store).columns.among(tables, column.name)
        return found

    def nearest_made(
        self, terms: Collection[Term], time: int, earlier: bool, size: int
    ) -> Iterator[Batch]:
        store = self._store
        for column in (each for name, text in terms if name == LABEL for each in splits(text)):
            table = [(LABEL, column.table)]
            if store.count_listed(table, 1) and not store.count_listed(terms, 1):
                for tables, horizon in store.nearest_made(table, time, earlier, size):
                    yield Batch(links_of(store).columns.among(tables, column.name), horizon)
                return
        yield from store.nearest_made(terms, time, earlier, size)

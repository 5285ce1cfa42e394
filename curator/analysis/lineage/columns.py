"""A table's columns, and which columns of a step's inputs feed which columns of its outputs.

Columns are not stored as vertices. They are read from the attributes of their tables.
"""

from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import NamedTuple

from curator.analysis.lineage.cache import GraphCache
from curator.analysis.lineage.generations import Generations
from curator.formats.openlineage.columns import (
    ColumnLineage,
    Source,
    column_lineage_of,
    schema_of,
)
from curator.model.datasets.identities import identity_of
from curator.model.datasets.records import IDENTITY
from curator.model.prov import vocabulary as term
from curator.model.prov.edges import Edge
from curator.model.prov.relations import WasDerivedFrom
from curator.model.prov.values import to_attributes
from curator.model.prov.vertices import Vertex
from curator.model.statistics.tables import tables_in
from curator.store.aliases import alias_groups

# On a column's vertex: its name, its type, and the sources that were stated for it.
COLUMN, _DATA_TYPE, _SOURCE = "curator:column", "curator:data_type", "curator:source"
# On an edge to a column that only decides which rows there are: how it does, such as "join".
INDIRECT = "curator:indirect"
_MOST_SPLITS = 8


class Column(NamedTuple):
    # The id of a version of a table.
    table: str
    name: str

    @property
    def id(self) -> str:
        return f"{self.table}#{self.name}"


def splits(name: str) -> list[Column]:
    """Return each way to read `TABLE#column`, the longest table first. Both parts may hold a #."""
    places = [at for at, letter in enumerate(name) if letter == "#" and at]
    return [Column(name[:at], name[at + 1 :]) for at in places[::-1][:_MOST_SPLITS]]


def spelling_in(names: Collection[str], name: str) -> str | None:
    """Return the one of `names` that this means. Case and quotes matter only to break a tie."""
    if name in names:
        return name
    return next((each for each in names if _folded(each) == _folded(name)), None)


@lru_cache(maxsize=4096)
def overlaps(one: str, other: str) -> bool:
    """Return whether two names are of one column, or one is a field nested in the other."""
    shorter, longer = sorted((_folded(one), _folded(other)), key=len)
    return f"{longer}.".startswith(f"{shorter}.")


def _folded(name: str) -> str:
    return name.strip('"`').casefold()


class Columns:
    def __init__(self, cache: GraphCache, generations: Generations) -> None:
        self._cache, self._generations = cache, generations
        self._types: dict[str, dict[str, str | None]] = {}
        self._stated: dict[str, ColumnLineage] = {}
        self._followed: dict[str, dict[str, list[Source]]] = {}
        self._fed: dict[tuple[Column, str], list[Column | None]] = {}
        self._identities: dict[str, set[str]] = {}
        self._mentioned: dict[str, set[str]] = {}

    def with_id(self, id: str) -> Column | None:
        """Return the column that has this id, or None if it is the id of anything else."""
        if "#" not in id or self._is_stored(id):
            return None
        return next((each for each in splits(id) if self._is_stored(each.table)), None)

    def with_ids(self, ids: Collection[str]) -> list[Column]:
        """Return the columns among these ids, with one query for all of them."""
        possible = [id for id in ids if "#" in id]
        self._cache.load_vertices([*possible, *(c.table for id in possible for c in splits(id))])
        return list(filter(None, map(self.with_id, possible)))

    def table_of(self, id: str) -> str:
        """Return the id of a column's table. Any other id is returned as it is."""
        return column.table if (column := self.with_id(id)) else id

    def vertex(self, column: Column) -> Vertex:
        table = self._cache.vertex(column.table)
        stated = self.stated(column.table).sources
        attributes = {
            term.LABEL: f"{table.label}#{column.name}",
            term.VERSION: table.text(term.VERSION),
            COLUMN: column.name,
            _DATA_TYPE: self.of(column.table).get(column.name),
            _SOURCE: list(map(_described, stated.get(spelling_in(stated, column.name) or "", ()))),
        }
        seen = table.first_seen, table.last_seen
        return Vertex(column.id, table.declarations, to_attributes(attributes), *seen)

    def of(self, table: str) -> dict[str, str | None]:
        """Return the columns that a table is said to have, each with its type if that is known."""
        if table not in self._types:
            entity = self._cache.vertex(table)
            types = schema_of(entity) or {
                ".".join(filter(None, (name, column.name))): column.type
                for name, measured in tables_in(entity.attributes).items()
                for column in measured.columns
            }
            # Often only the readers of a table report its schema, which is kept on the dataset.
            types = types or schema_of(self._cache.vertex(entity.label))
            unlisted = (name for name in self.stated(table).sources if not spelling_in(types, name))
            self._types[table] = types | dict.fromkeys(unlisted)
        return self._types[table]

    def among(self, tables: Collection[Vertex], name: str) -> list[Vertex]:
        """Return the column of this name in each of these tables that has it."""
        self._cache.load_vertices(table.id for table in tables)
        having = (table.id for table in tables if spelling_in(self.of(table.id), name))
        return [self.vertex(self.named(id, name)) for id in having]

    def read_of(self, table: str) -> list[str]:
        """Return the columns of a table that its readers name as sources."""
        cache, own = self._cache, self._identities_of(table)
        readers = [e.source or "" for e in cache.edges(table, False) if e.relation == "used"]
        cache.load_outputs(readers)
        outputs = (id for reader in readers for id in cache.outputs(reader))
        sources = {each for id in outputs for each in self._sources_in(id)}
        return sorted({s.column for s in sources if s.column and _identity(s.dataset) in own})

    def named(self, table: str, name: str) -> Column:
        """Return the column, spelt as its table's schema spells it."""
        return Column(table, spelling_in(self.of(table), name) or name)

    def stated(self, table: str) -> ColumnLineage:
        if table not in self._stated:
            self._stated[table] = column_lineage_of(self._cache.vertex(table))
        return self._stated[table]

    def sources(self, column: Column) -> list[Source]:
        """Return the column's sources, or none if they are not all known."""
        followed = self._followed_in(column.table)
        spelt = spelling_in(followed, column.name)
        return [
            source
            for name in (name for name in followed if overlaps(name, column.name))
            # Two columns of one table may differ only in their case.
            if name == spelt or _folded(name) != _folded(column.name)
            for source in followed[name]
        ]

    def feeding(self, column: Column, input: str) -> list[Column | None]:
        """Return the columns of an input that feed this one. None is the whole input."""
        if not (self.sources(column) and self.covers(column.table, input)):
            return [None]
        names = dict.fromkeys(each.column for each in self._from(input, self.sources(column)))
        return [None] if None in names else [self.named(input, name) for name in names if name]

    def fed_by(self, column: Column, output: str) -> list[Column | None]:
        """Return the columns of an output that this one feeds. None is the whole output."""
        if not self.covers(output, column.table):
            return [None]
        if (column, output) not in self._fed:
            own = self._identities_of(column.table)
            names = [
                name
                for name, sources in self._followed_in(output).items()
                for each in sources
                if _identity(each.dataset) in own and self._is_read(each.column, column)
            ]
            # `SELECT *, a + b AS c` passes on columns for which a producer states nothing.
            names += (name for name in self.unsourced(output) if overlaps(name, column.name))
            self._fed[column, output] = [self.named(output, name) for name in dict.fromkeys(names)]
        return self._fed[column, output]

    def covers(self, output: str, input: str) -> bool:
        """Return whether the step that made the output says what it took from this input."""
        if not self._followed_in(output):
            return False
        own = self._identities_of(input)
        if output not in self._mentioned:
            makers = self._generations.of(output).makers
            self._cache.load_outputs(makers)
            made = {id for maker in makers for id in self._cache.outputs(maker)}
            sources = {each for id in made for each in self._sources_in(id)}
            self._mentioned[output] = {_identity(each.dataset) for each in sources}
        return not own.isdisjoint(self._mentioned[output])

    def unsourced(self, table: str) -> list[str]:
        """Return the table's columns whose sources are not known."""
        followed = self._followed_in(table)
        return [
            name
            for name in self.of(table)
            if name not in followed and not any(overlaps(name, each) for each in followed)
        ]

    def derivations(self, column: Column) -> Iterator[Edge]:
        """Yield an edge to each column that this one is stated to come from."""
        for maker in self._generations.of(column.table).makers:
            for input in sorted(self._cache.inputs(maker)):
                for source in self._from(input, self.sources(column)):
                    if source.column:
                        ends = column.id, self.named(input, source.column).id, maker
                        yield WasDerivedFrom(*ends, attributes={INDIRECT: list(source.indirect)})

    def _is_stored(self, id: str) -> bool:
        vertex = self._cache.find(id)
        return vertex is not None and COLUMN not in vertex.attributes

    def _is_read(self, name: str | None, column: Column) -> bool:
        """Return whether a source of this name is the column, a part of it, or holds it."""
        if name is None or not overlaps(name, column.name):
            return name is None
        is_other_case = name != column.name and _folded(name) == _folded(column.name)
        return not (is_other_case and {name, column.name} <= self.of(column.table).keys())

    def _from(self, input: str, sources: list[Source]) -> list[Source]:
        own = self._identities_of(input)
        return [each for each in sources if _identity(each.dataset) in own]

    def _sources_in(self, table: str) -> Iterator[Source]:
        return (each for own in self.stated(table).sources.values() for each in own)

    def _followed_in(self, table: str) -> dict[str, list[Source]]:
        """Return the sources of the columns that come only from what the step is known to read.

        A SQL parser may give an alias or a temporary view as a source, which leads nowhere.
        """
        if table not in self._followed:
            cache, stated = self._cache, self.stated(table).sources
            makers = self._generations.of(table).makers if stated else []
            cache.load_vertices(inputs := {id for maker in makers for id in cache.inputs(maker)})
            read = {each for id in inputs for each in self._identities_of(id)}
            self._followed[table] = {
                name: own
                for name, own in stated.items()
                if all(_identity(each.dataset) in read for each in own)
            }
        return self._followed[table]

    def _identities_of(self, table: str) -> set[str]:
        """Return all the names of a version's dataset, as `_identity` spells them."""
        label = self._cache.vertex(table).label
        if label not in self._identities:
            ids = {label}.union(*alias_groups(self._cache.store, [label], IDENTITY))
            datasets = map(self._cache.vertex, ids)
            linked = (each for dataset in datasets for each in dataset.attributes.get(IDENTITY, ()))
            self._identities[label] = {_identity(str(each)) for each in (*ids, *linked)}
        return self._identities[label]


@lru_cache(maxsize=4096)
def _identity(dataset: str) -> str:
    """Return one spelling of a dataset's id. A SQL parser keeps the case that the query has."""
    return identity_of(dataset).casefold()


def _described(source: Source) -> str:
    ways = f" ({', '.join(source.indirect)})" if source.indirect else ""
    return f"{source.dataset}#{source.column or '*'}{ways}"

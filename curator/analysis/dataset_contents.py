"""What a dataset's version holds: its rows, its bytes and its columns, whoever reported them."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from curator.analysis.baseline.values import size_of
from curator.formats.openlineage.columns import json_values, stated_schemas
from curator.formats.openlineage.events import dig
from curator.formats.openlineage.terms import FACET, READ_FACETS
from curator.model.prov.vertices import Vertex
from curator.model.statistics.tables import tables_in

# A program may count the rows itself, in an attribute with one of these names.
_ROWS = "rows", "row_count", "rowCount"
_STATISTICS = "outputStatistics", "inputStatistics", "dataQualityMetrics"


class Volume(NamedTuple):
    rows: int | None
    size: int | None


def volume_of(entities: Iterable[Vertex], run: Vertex | None = None) -> Volume:
    """Add up the rows and the bytes of those entities that state them.

    OpenLineage states what a run read on the run, so give the run if these are its inputs.
    """
    volumes = [_volume(each, run) for each in entities]
    return Volume(_total(each.rows for each in volumes), _total(each.size for each in volumes))


def schemas_of(entity: Vertex) -> list[dict[str, str | None]]:
    """Return each schema that is stated of the entity, as its columns' names with their types.

    A table that no known step writes has no versions, and so has all its schemas on one entity.
    """
    if tables := tables_in(entity.attributes):
        named = ((f"{name}." if name else "", table) for name, table in tables.items())
        columns = {at + each.name: each.type for at, table in named for each in table.columns}
        return [columns] if columns else []
    return list(filter(None, stated_schemas(entity)))


def _volume(entity: Vertex, run: Vertex | None) -> Volume:
    facets = [each for name in _STATISTICS for each in json_values(entity, FACET + name)]
    for read in json_values(run, READ_FACETS) if run else ():
        if dig(read, "dataset") == entity.label:
            facets += [dig(read, "facets", name) for name in _STATISTICS]
    rows: list[Any] = [_total(table.rows for table in tables_in(entity.attributes).values())]
    rows += [value for name in _ROWS for value in entity.attributes.get(name, ())]
    rows += [dig(facet, "rowCount") for facet in facets]
    sizes = [size_of(entity), *(dig(facet, key) for facet in facets for key in ("size", "bytes"))]
    return Volume(*(next((n for n in own if type(n) is int), None) for own in (rows, sizes)))


def _total(numbers: Iterable[int | None]) -> int | None:
    known = [number for number in numbers if number is not None]
    return sum(known) if known else None

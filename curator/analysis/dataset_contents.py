"""What a dataset's version holds: its rows, its bytes and its columns, whoever reported them."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from curator.analysis.baseline.values import size_of
from curator.formats.openlineage.events import dig, items_at
from curator.model.prov.values import value_text
from curator.model.prov.vertices import Vertex
from curator.model.statistics.tables import tables_in

_FACET = "openlineage:facet."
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
    stated = (dict(_fields(facet)) for facet in _json_values(entity, f"{_FACET}schema"))
    return list(filter(None, stated))


def _fields(parent: Any, path: str = "") -> Iterator[tuple[str, str | None]]:
    for field in items_at(parent, "fields"):
        if isinstance(name := dig(field, "name"), str):
            yield path + name, None if (type_ := field.get("type")) is None else str(type_)
            yield from _fields(field, f"{path}{name}.")


def _volume(entity: Vertex, run: Vertex | None) -> Volume:
    facets = [each for name in _STATISTICS for each in _json_values(entity, _FACET + name)]
    for read in _json_values(run, "openlineage:input") if run else ():
        if dig(read, "dataset") == entity.label:
            facets += [dig(read, "facets", name) for name in _STATISTICS]
    rows: list[Any] = [_total(table.rows for table in tables_in(entity.attributes).values())]
    rows += [value for name in _ROWS for value in entity.attributes.get(name, ())]
    rows += [dig(facet, "rowCount") for facet in facets]
    sizes = [size_of(entity), *(dig(facet, key) for facet in facets for key in ("size", "bytes"))]
    return Volume(*(next((n for n in own if type(n) is int), None) for own in (rows, sizes)))


def _json_values(vertex: Vertex, attribute: str) -> Iterator[Any]:
    for value in vertex.attributes.get(attribute, ()):
        # The logger cuts a very long value, which is then no longer JSON.
        with suppress(ValueError, RecursionError):
            yield json.loads(value_text(value))


def _total(numbers: Iterable[int | None]) -> int | None:
    known = [number for number in numbers if number is not None]
    return sum(known) if known else None

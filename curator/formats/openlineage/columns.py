"""Reads a dataset's columns, and where each came from, out of the facets that its entity keeps."""

import json
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from curator.formats.openlineage.events import dig, items_at
from curator.formats.openlineage.terms import FACET
from curator.model.datasets.identities import dataset_id
from curator.model.prov.values import value_text
from curator.model.prov.vertices import Vertex


class Source(NamedTuple):
    """An input that a column is stated to come from."""

    dataset: str
    # None stands for all its columns, as in `SELECT *`.
    column: str | None
    # If it only decides which rows there are, the ways in which it does, such as "join".
    indirect: tuple[str, ...]


class ColumnLineage(NamedTuple):
    # The sources of each column that has any.
    sources: dict[str, list[Source]]
    # Whether joins, filters and the like are reported. Many producers leave them out.
    has_indirect: bool


def schema_of(entity: Vertex) -> dict[str, str | None]:
    """Return the type of each column. A nested field is named as `address.city`."""
    return {name: kind for schema in stated_schemas(entity) for name, kind in schema.items()}


def stated_schemas(entity: Vertex) -> list[dict[str, str | None]]:
    """Return each schema by itself. A table with no versions has all that it ever had."""
    return [dict(_fields(facet, "")) for facet in json_values(entity, f"{FACET}schema")]


def json_values(vertex: Vertex, attribute: str) -> Iterator[Any]:
    return _parsed(tuple(map(value_text, vertex.attributes.get(attribute, ()))))


def column_lineage_of(entity: Vertex) -> ColumnLineage:
    return _column_lineage(_texts(entity, "columnLineage"), _texts(entity, "lineage"))


# Most versions of a table repeat the same facets, which can be large.
@lru_cache(maxsize=64)
def _column_lineage(of_columns: tuple[str, ...], general: tuple[str, ...]) -> ColumnLineage:
    stated: dict[str, list[Any]] = {}
    of_all_columns: list[Any] = []
    for texts, key in ((of_columns, "inputFields"), (general, "inputs")):
        for facet in _parsed(texts):
            of_all_columns += items_at(facet, "dataset")
            fields = dig(facet, "fields")
            for column, field in fields.items() if isinstance(fields, dict) else ():
                stated.setdefault(column, []).extend(items_at(field, key))
    shared = [_source(each, is_indirect=True) for each in of_all_columns]
    sources = {
        column: list(dict.fromkeys([*map(_source, own), *shared]))
        for column, own in stated.items()
        if own and column != "*"
    }
    has_indirect = any(_indirect_uses(each) for own in stated.values() for each in own)
    return ColumnLineage(sources, has_indirect or bool(shared))


def _texts(entity: Vertex, facet: str) -> tuple[str, ...]:
    return tuple(map(value_text, entity.attributes.get(FACET + facet, ())))


def _parsed(texts: tuple[str, ...]) -> Iterator[Any]:
    for text in texts:
        # Any provenance line can state this attribute, with any value.
        with suppress(ValueError, RecursionError):
            yield json.loads(text)


def _fields(holder: Any, prefix: str) -> Iterator[tuple[str, str | None]]:
    for field in items_at(holder, "fields"):
        if isinstance(name := dig(field, "name"), str) and name:
            kind = dig(field, "type")
            yield prefix + name, kind if isinstance(kind, str) else None
            yield from _fields(field, f"{prefix}{name}.")


def _source(field: Any, is_indirect: bool = False) -> Source:
    dataset = dataset_id(str(dig(field, "namespace")), str(dig(field, "name")))
    column = dig(field, "field")
    uses = _indirect_uses(field)
    if len(uses) < len(items_at(field, "transformations")):
        uses = []
    ways = tuple(sorted(set(uses))) or (("indirect",) if is_indirect else ())
    return Source(dataset, None if column in (None, "", "*") else str(column), ways)


def _indirect_uses(field: Any) -> list[str]:
    return [
        str(dig(each, "subtype") or "indirect").lower().replace("_", " ")
        for each in items_at(field, "transformations")
        if dig(each, "type") == "INDIRECT"
    ]

"""A dataset's columns, and how they changed from version to version."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from curator.analysis.dataset_contents import schemas_of
from curator.analysis.descriptions import first_line
from curator.analysis.history.changes import Change
from curator.analysis.reply_fields import Time
from curator.model.prov.vertices import Vertex

_NAMED = 8


@dataclass
class SchemaColumn:
    name: str
    type: str | None
    # When it was last added, dropped or given another type, among the versions that were read.
    changed: Time | None
    # What happened then. Of a table with no versions, what its schemas disagree on.
    change: str | None
    dropped: bool


def schema_history(
    versions: Sequence[tuple[str, Time, Vertex]],
) -> tuple[list[SchemaColumn], dict[str, Change]]:
    """Return the latest columns followed by those that were dropped, and each change by its key.

    `versions` has the key, the time and the entity of each version, oldest first.
    """
    stated = [(key, time, own) for key, time, entity in versions if (own := schemas_of(entity))]
    # dbt lists only the documented columns, with no types, until it has a catalog of the table.
    stated = [each for each in stated if any(any(s.values()) for s in each[2])] or stated
    if not stated:
        return [], {}
    if len(stated[-1][2]) > 1:
        return list(_undated(stated[-1][2])), {}
    columns = {n: SchemaColumn(n, t, None, None, False) for n, t in stated[0][2][0].items()}
    changes = {}
    for (_, _, (old, *_)), (key, time, (new, *_)) in pairwise(stated):
        said = []
        for name in dict.fromkeys([*old, *new]):
            before = columns[name].type if name in old else None
            # A column of nulls shows no type, and keeps the one that it had.
            type_ = new.get(name) or before
            if name not in old or name not in new:
                change = "added" if name in new else "dropped"
            elif before and type_ != before:
                change = f"changed from {before} to {type_}"
            else:
                columns[name].type = type_
                continue
            columns[name] = SchemaColumn(name, type_, time, change, name not in new)
            said.append(f"{first_line(name, 80)} {change}")
        if said:
            more = [f"and {len(said) - _NAMED:,} more"] if len(said) > _NAMED else []
            changes[key] = Change("schema", "; ".join([*said[:_NAMED], *more]))
    latest = stated[-1][2][0]
    return [columns[name] for name in dict.fromkeys([*latest, *columns])], changes


def _undated(schemas: Sequence[Mapping[str, str | None]]) -> Iterator[SchemaColumn]:
    """Merge the several schemas of one entity. Which of them came last is not known."""
    for name in dict.fromkeys(name for schema in schemas for name in schema):
        having = [schema[name] for schema in schemas if name in schema]
        types = " or ".join(sorted(set(filter(None, having)))) or None
        is_partial = len(having) < len(schemas)
        note = f"in {len(having)} of the {len(schemas)} schemas stated" if is_partial else None
        yield SchemaColumn(name, types, None, note, False)

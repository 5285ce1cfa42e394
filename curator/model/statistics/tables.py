"""The statistics of a table, and the attributes that record them on an entity."""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from curator.model.prov import vocabulary as term
from curator.model.prov.values import JSON_TEXT, Literal, value_text
from curator.model.text.credentials import masked

# These attributes qualify ROWS and COLUMNS. Each stands for a field of `Table`.
ESTIMATED = "curator:rows_estimated"
SAMPLED = "curator:rows_sampled"
OMITTED = "curator:columns_omitted"
ENDING = "curator:ending"
ATTRIBUTES = frozenset({term.ROWS, term.COLUMNS, term.TABLES, ESTIMATED, SAMPLED, OMITTED, ENDING})

# The types are broad, so that a column keeps its type when 3 is written as 3.0.
NUMBER, TEXT, BOOLEAN, TIME = "number", "text", "boolean", "datetime"
BINARY, NESTED, OTHER = "binary", "nested", "other"
# A file ends in the middle of a record, or with a record that seems whole but has no line break.
TRUNCATED, NO_LINE_BREAK = "truncated", "no line break"

MAX_COLUMNS, MAX_TABLES = 200, 100
MAX_NAME_LENGTH = 100
# The logger cuts a value at 60,000 characters, which would leave invalid JSON.
_MAX_JSON_LENGTH = 40_000
# A column has the type that this share of its values have, so that a stray value changes nothing.
_MOST_VALUES = 0.9

# An address, a long number or a hash is somebody's data, even where a name should stand.
looks_like_a_value = re.compile(
    r"\w@\w|://|\d{5}|\d[-./]\d+[-./]\d|(?i:(?=[a-f]*\d[\da-f]*\d[\da-f]*\d)[\da-f]{8})"
).search


class Column(NamedTuple):
    # A column with no name goes by its position, counted from 1.
    name: str
    # The type is None if every value is null. The nulls are None if the format does not say.
    type: str | None
    nulls: int | None
    # Whether many JSON records lack the key, so that it may not be listed on another day.
    optional: bool = False


class Table(NamedTuple):
    rows: int | None
    columns: Sequence[Column] = ()
    # Whether the number of rows is an estimate.
    estimated: bool = False
    # How many rows the types and nulls were estimated from, or 0 if they are exact.
    sampled: int = 0
    # How many more columns there are than are listed.
    omitted: int = 0
    ending: str = ""


def common_type(counts: Mapping[str, int]) -> str | None:
    """Return a column's type, given how many of its values have each type."""
    if not (total := sum(counts.values())):
        return None
    most = max(counts, key=counts.__getitem__)
    return most if counts[most] >= _MOST_VALUES * total else TEXT


def scaled(sample: Table, rows: int | None, estimated: bool = False) -> Table:
    """Return the statistics of a table with so many rows, given those of a sample of it."""
    if not (size := sample.rows) or size == rows:
        return sample._replace(rows=rows, estimated=estimated)
    columns = [
        each._replace(
            nulls=None if rows is None or each.nulls is None else round(each.nulls * rows / size)
        )
        for each in sample.columns
    ]
    return sample._replace(rows=rows, columns=columns, estimated=estimated, sampled=size)


def table_attributes(table: Table) -> dict[str, object]:
    """Return the attributes of an entity that is one table."""
    columns = _listed(table.columns, _MAX_JSON_LENGTH)
    optional = {
        term.COLUMNS: columns and _literal(columns),
        ESTIMATED: table.estimated,
        SAMPLED: table.sampled,
        OMITTED: table.omitted + len(table.columns) - len(columns),
        ENDING: table.ending,
    }
    attributes: dict[str, object] = {} if table.rows is None else {term.ROWS: table.rows}
    return attributes | {name: value for name, value in optional.items() if value}


def database_attributes(tables: Mapping[str, Table]) -> dict[str, object]:
    """Return the attributes of an entity that holds several tables."""
    names = [name for name in tables if len(name) <= MAX_NAME_LENGTH and _survives_masking(name)]
    # Every table is listed with its rows before any gets room for its columns.
    entries: list[dict[str, Any]] = []
    room = _MAX_JSON_LENGTH
    for name in names[:MAX_TABLES]:
        if (room := room - len(_json(name)) - 130) < 0:
            break
        entries.append({"name": name, "rows": tables[name].rows})
    for entry in entries:
        table = tables[entry["name"]]
        entry["columns"] = columns = _listed(table.columns, room)
        room -= len(_json(columns))
        omitted = table.omitted + len(table.columns) - len(columns)
        notes = {"estimated": table.estimated, "sampled": table.sampled, "omitted": omitted}
        entry.update({key: value for key, value in notes.items() if value})
    literal = _literal(entries)
    return {term.TABLES: literal} if masked(literal.text) == literal.text else {}


def tables_in(attributes: Mapping[str, Sequence[Any]]) -> dict[str, Table]:
    """Return an entity's tables by name. A file that is one table has the name "".

    Any producer may have written the attributes, so malformed or conflicting ones give no tables.
    """
    stated = {name: attributes[name] for name in ATTRIBUTES.intersection(attributes)}
    if not stated or any(len(values) != 1 for values in stated.values()):
        return {}
    own = {name: values[0] for name, values in stated.items()}
    try:
        if term.TABLES in own:
            entries = json.loads(value_text(own[term.TABLES]))
            return {str(entry["name"]): _table(entry) for entry in entries}
        entry = {
            "rows": own.get(term.ROWS),
            "columns": json.loads(value_text(own.get(term.COLUMNS, "[]"))),
            "estimated": own.get(ESTIMATED),
            "sampled": own.get(SAMPLED),
            "omitted": own.get(OMITTED),
        }
        return {"": _table(entry)._replace(ending=value_text(own.get(ENDING, "")))}
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        return {}


def _table(entry: Mapping[str, Any]) -> Table:
    columns = [
        Column(
            str(each["name"]),
            None if each.get("type") is None else str(each["type"]),
            _count(each.get("nulls")),
            bool(each.get("optional")),
        )
        for each in entry.get("columns", ())
    ]
    sampled, omitted = (_count(entry.get(key)) or 0 for key in ("sampled", "omitted"))
    return Table(_count(entry.get("rows")), columns, bool(entry.get("estimated")), sampled, omitted)


def _count(value: object) -> int | None:
    if value is None or (type(value) is int and 0 <= value < 2**63):
        return value
    raise ValueError("Not a count")


def _listed(columns: Sequence[Column], room: int) -> list[dict[str, object]]:
    """Return as many of the columns as fit in `room` characters, each with a name of its own."""
    entries: list[dict[str, object]] = []
    seen = Counter[str]()
    for position, column in enumerate(columns[:MAX_COLUMNS], 1):
        name = column.name if _may_be_recorded(column.name) else str(position)
        seen[name] += 1
        name = name if seen[name] == 1 else f"{name} ({seen[name]})"
        entry: dict[str, object] = {"name": name, "type": column.type, "nulls": column.nulls}
        if column.optional:
            entry["optional"] = True
        if (room := room - len(_json(entry)) - 1) < 0:
            break
        entries.append(entry)
    # Several harmless names in a row can still look like a credential.
    if masked(text := _json(entries)) != text:
        return [entry | {"name": str(at)} for at, entry in enumerate(entries, 1)]
    return entries


def _may_be_recorded(name: str) -> bool:
    is_name = 0 < len(name) <= MAX_NAME_LENGTH and not looks_like_a_value(name)
    return is_name and _survives_masking(name)


def _survives_masking(name: str) -> bool:
    """Return whether the logger's masking of credentials leaves JSON with this name as it is."""
    if name.isidentifier() and len(name) < 20:
        return True
    text = _json({"name": name, "type": TEXT})
    return masked(text) == text


def _literal(value: object) -> Literal:
    return Literal(_json(value), JSON_TEXT)


def _json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))

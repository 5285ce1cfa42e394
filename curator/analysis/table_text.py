"""A table's statistics as lines for people to read, on a terminal or a page."""

from collections.abc import Iterator

from curator.analysis.descriptions import counted
from curator.model.prov.values import Attributes
from curator.model.statistics.tables import (
    ATTRIBUTES,
    NO_LINE_BREAK,
    TRUNCATED,
    Table,
    tables_in,
)

_ENDINGS = {TRUNCATED: "cut off before its end", NO_LINE_BREAK: "no line break at its end"}


def split_statistics(attributes: Attributes) -> tuple[list[tuple[str, list[str]]], Attributes]:
    """Return headings with lines for the statistics, and the attributes that those do not tell."""
    if not (tables := tables_in(attributes)):
        return [], attributes
    said = []
    for name, table in tables.items():
        if name:
            said.append((f"table {name}", [_rows(table), *_columns(table)]))
        else:
            said += [("rows", [_rows(table)]), ("columns", list(_columns(table)))]
    rest = {name: values for name, values in attributes.items() if name not in ATTRIBUTES}
    return [(heading, lines) for heading, lines in said if lines], rest


def _rows(table: Table) -> str:
    rows = "not counted" if table.rows is None else counted(table.rows, "row")
    ending = f", {_ENDINGS.get(table.ending, table.ending)}" if table.ending else ""
    return f"{'about ' if table.estimated else ''}{rows}{ending}"


def _columns(table: Table) -> Iterator[str]:
    for column in table.columns:
        facts = [column.type] if column.type else []
        if column.nulls is not None:
            about = "about " if table.sampled and column.nulls else ""
            facts.append(about + counted(column.nulls, "null") if column.nulls else "no nulls")
        yield f"{column.name}: {', '.join(facts)}" if facts else column.name
    if table.omitted:
        yield f"and {counted(table.omitted, 'more column')}"
    if table.sampled and table.columns:
        yield f"(estimated from {counted(table.sampled, 'row')})"

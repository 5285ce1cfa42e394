"""The statistics of a Parquet file, which its footer holds."""

import io
from typing import Any, BinaryIO

from curator.model.statistics.arrow_types import broad_type
from curator.model.statistics.tables import MAX_COLUMNS, NESTED, TRUNCATED, Column, Table, scaled

PARQUET_MAGIC = b"PAR1"
_MAX_FOOTER_BYTES = 16 << 20
# The nulls of so many column chunks are read. With more, the row groups are sampled.
_MOST_CHUNKS = 4000


def parquet_table(file: BinaryIO) -> Table:
    file.seek(max(file.seek(0, io.SEEK_END) - 8, 0))
    footer_bytes, magic = int.from_bytes(file.read(4), "little"), file.read(4)
    if magic != PARQUET_MAGIC:
        return Table(None, ending=TRUNCATED)
    if footer_bytes > _MAX_FOOTER_BYTES:
        return Table(None)
    # The import takes a while, and the logger's package does not depend on pyarrow.
    from pyarrow.parquet import read_metadata  # type: ignore[import-untyped]

    footer = read_metadata(file)
    # pandas stores its index only on the days when that is not a plain range.
    fields = [f for f in footer.schema.to_arrow_schema() if not f.name.startswith("__index_level_")]
    places = {footer.schema.column(at).path: at for at in range(footer.num_columns)}
    count = footer.num_row_groups
    wanted = min(count, _MOST_CHUNKS // min(len(fields) or 1, MAX_COLUMNS))
    groups = [footer.row_group(at * (count - 1) // max(wanted - 1, 1)) for at in range(wanted)]
    rows, columns = sum(group.num_rows for group in groups), []
    for field in fields[:MAX_COLUMNS]:
        if (kind := broad_type(field.type)) is None:
            nulls = rows
        elif kind == NESTED or field.name not in places:
            # The footer counts the nulls inside a nested value, and not those of the column.
            nulls = None
        else:
            nulls = _nulls(groups, places[field.name])
        columns.append(Column(field.name, kind, nulls))
    return scaled(Table(rows, columns, omitted=len(fields) - len(columns)), footer.num_rows)


def _nulls(groups: list[Any], place: int) -> int | None:
    total = 0
    for group in (group for group in groups if group.num_rows):
        statistics = group.column(place).statistics
        if statistics is None or not statistics.has_null_count:
            return None
        total += statistics.null_count
    return total

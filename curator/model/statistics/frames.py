"""The statistics of a pandas or Polars frame, or an Arrow table. No library is imported here."""

import sys
from typing import Any

from curator.model.statistics.arrow_types import broad_type
from curator.model.statistics.tables import (
    BINARY,
    BOOLEAN,
    MAX_COLUMNS,
    NESTED,
    NUMBER,
    OTHER,
    TEXT,
    TIME,
    Column,
    Table,
)

# The type of a column of Python objects is judged by about so many of them.
_TYPED_VALUES = 1000
# By the `kind` of a NumPy or pandas type, and by what pandas infers for Python objects.
_KINDS = {**dict.fromkeys("iufc", NUMBER), "b": BOOLEAN, "M": TIME, "m": TIME}
_INFERRED = {
    **dict.fromkeys(("integer", "floating", "mixed-integer-float", "decimal"), NUMBER),
    **dict.fromkeys(("datetime", "datetime64", "date", "time", "timedelta", "period"), TIME),
    "string": TEXT,
    "boolean": BOOLEAN,
    "bytes": BINARY,
}
_POLARS_TYPES = {
    **dict.fromkeys(("String", "Categorical", "Enum"), TEXT),
    "Boolean": BOOLEAN,
    "Binary": BINARY,
}


def frame_table(frame: Any) -> Table:
    """Return a frame's statistics. Raise TypeError if it is lazy, or is no frame."""
    if _is_a(frame, "pandas", "DataFrame"):
        rows, width = frame.shape
        columns = [_of_pandas(frame.iloc[:, at]) for at in range(min(width, MAX_COLUMNS))]
    elif _is_a(frame, "polars", "DataFrame"):
        rows, width = frame.shape
        columns = list(map(_of_polars, frame.get_columns()[:MAX_COLUMNS]))
    elif _is_a(frame, "pyarrow", "Table") or _is_a(frame, "pyarrow", "RecordBatch"):
        rows, width = frame.num_rows, frame.num_columns
        columns = [
            Column(name, broad_type(column.type), column.null_count)
            for name, column in zip(frame.schema.names[:MAX_COLUMNS], frame.columns, strict=False)
        ]
    else:
        raise TypeError(f"A {type(frame).__name__} is not a frame that holds its rows")
    # A column of nulls gets whatever type the library falls back on.
    columns = [each._replace(type=None) if each.nulls == rows else each for each in columns]
    return Table(rows, columns, omitted=width - len(columns))


def _is_a(frame: object, module: str, name: str) -> bool:
    # If the application has not loaded a library, it cannot have one of its frames.
    return isinstance(frame, getattr(sys.modules.get(module), name, ()))


def _of_pandas(series: Any) -> Column:
    is_null = series.isna().to_numpy()
    if not (kind := _KINDS.get(series.dtype.kind)):
        present = (~is_null).nonzero()[0]
        some = series.iloc[present[:: len(present) // _TYPED_VALUES + 1]].tolist()
        kind = _INFERRED.get(sys.modules["pandas"].api.types.infer_dtype(some), OTHER)
        if some and all(isinstance(value, list | tuple | dict) for value in some):
            kind = NESTED
    parts = series.name if isinstance(series.name, tuple) else (series.name,)
    # A frame that was read with no header has numbers for names.
    name = ".".join(filter(None, parts)) if all(isinstance(part, str) for part in parts) else ""
    return Column(name, kind, int(is_null.sum()))


def _of_polars(series: Any) -> Column:
    dtype, nulls = series.dtype, series.null_count()
    # NaN counts as null, as it does in pandas and in a CSV file.
    if dtype.is_float():
        nulls += int(series.is_nan().sum())
    if dtype.is_numeric():
        return Column(series.name, NUMBER, nulls)
    if dtype.is_temporal():
        return Column(series.name, TIME, nulls)
    other = NESTED if dtype.is_nested() else OTHER
    return Column(series.name, _POLARS_TYPES.get(type(dtype).__name__, other), nulls)

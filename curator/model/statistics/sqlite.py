"""The statistics of the tables in a SQLite file.

The file is opened as immutable. SQLite then takes no lock, and makes no -wal or -shm file.
"""

import os
import shutil
import sqlite3
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from curator.model.file_versions import Stamp
from curator.model.statistics.tables import (
    BINARY,
    MAX_COLUMNS,
    MAX_TABLES,
    NUMBER,
    TEXT,
    Column,
    Table,
    common_type,
    scaled,
)

_JOURNAL_MAGIC = bytes.fromhex("d9d505f920a163d7")
# Counting reads every page, so in a larger file only small tables are counted.
_COUNTED_BYTES, _SMALL_TABLE = 256 << 20, 10_000
_COPIED_BYTES = 64 << 20
# The tables share a budget of values to look at. A large table is sampled in so many windows.
_VALUES, _WINDOWS, _FEWEST_ROWS = 60_000, 32, 64
_TYPES = {"integer": NUMBER, "real": NUMBER, "text": TEXT, "blob": BINARY}
# The full-text and R-tree modules keep a virtual table's data in tables with these suffixes.
_SHADOWS = ("data", "idx", "content", "docsize", "config", "segments", "segdir", "stat")
_SHADOWS_OF_TREES = ("node", "parent", "rowid")


def sqlite_tables(path: str) -> dict[str, Table] | None:
    """Return the tables by name, or None if a writer is in the middle of changing the file."""
    real = os.path.realpath(path)
    with suppress(FileNotFoundError), open(f"{real}-journal", "rb") as journal:
        if journal.read(len(_JOURNAL_MAGIC)) == _JOURNAL_MAGIC:
            return None
    log = f"{real}-wal"
    parts = [path, log] if os.path.isfile(log) and os.path.getsize(log) else [path]
    before = [Stamp.of(os.stat(part)) for part in parts]
    size = sum(stamp.size for stamp in before)
    # SQLite follows links itself, so it cannot open a deleted file through its descriptor.
    if parts == [path] and os.path.exists(real):
        tables = _read(real, "immutable=1", size)
    elif size <= _COPIED_BYTES:
        # The latest commits are in the write-ahead log, and reading that in place would write.
        with TemporaryDirectory() as folder:
            for part, name in zip(parts, ("copy", "copy-wal"), strict=False):
                shutil.copyfile(part, os.path.join(folder, name))
            tables = _read(os.path.join(folder, "copy"), "mode=ro", size)
    else:
        return None
    return tables if before == [Stamp.of(os.stat(part)) for part in parts] else None


def _read(path: str, mode: str, size: int) -> dict[str, Table]:
    with closing(sqlite3.connect(f"{Path(path).as_uri()}?{mode}", uri=True)) as database:
        database.text_factory = lambda data: data.decode("utf-8", "replace")
        names, tables = _table_names(database)[:MAX_TABLES], {}
        for name in names:
            try:
                tables[name] = _table(database, name, _VALUES // len(names), size)
            except sqlite3.OperationalError:
                # The table needs a collation or a function that only its application has.
                tables[name] = Table(None)
        return tables


def _table_names(database: sqlite3.Connection) -> list[str]:
    """Return the ordinary tables. Reading a view or a virtual table could take any time."""
    pages = dict(database.execute("SELECT name, rootpage FROM sqlite_master WHERE type = 'table'"))
    virtual = [name for name, page in pages.items() if not page]
    shadows = {f"{name}_{suffix}" for name in virtual for suffix in _SHADOWS + _SHADOWS_OF_TREES}
    return sorted(n for n in pages.keys() - shadows - set(virtual) if not n.startswith("sqlite_"))


def _table(database: sqlite3.Connection, name: str, values: int, size: int) -> Table:
    table = _quoted(name)
    names = [row[1] for row in database.execute(f"PRAGMA table_info({table})")]
    listed = names[:MAX_COLUMNS]
    # Only the types are selected, so no value is ever loaded.
    select = f"SELECT {', '.join(f'typeof({_quoted(each)})' for each in listed)} FROM {table}"
    wanted = max(values // len(listed), _FEWEST_ROWS)
    rows, is_estimated = _count(database, table, size), False
    if rows is not None and rows <= wanted:
        sample = database.execute(select).fetchall()
    elif ids := _row_ids(database, table, names):
        key, span = ids
        sample = _sample(database, select, key, span, wanted)
        if rows is None:
            rows, is_estimated = _estimate(database, table, key, span), True
    else:
        # With no row ids to skip by, the first rows must stand for all.
        sample = database.execute(f"{select} LIMIT {wanted}").fetchall()
    columns = []
    for at, column in enumerate(listed):
        types = Counter[str]()
        for kind, count in Counter(row[at] for row in sample).items():
            if kind in _TYPES:
                types[_TYPES[kind]] += count
        columns.append(Column(column, common_type(types), len(sample) - types.total()))
    found = Table(len(sample), columns, omitted=len(names) - len(listed))
    return scaled(found, rows, is_estimated and rows is not None)


def _count(database: sqlite3.Connection, table: str, size: int) -> int | None:
    """Return the number of rows, or None if counting them would take too long."""
    is_bounded = size > _COUNTED_BYTES
    source = f"{table} NOT INDEXED"
    source = f"(SELECT 1 FROM {source} LIMIT {_SMALL_TABLE})" if is_bounded else source
    rows: int = database.execute(f"SELECT count(*) FROM {source}").fetchone()[0]
    return None if is_bounded and rows == _SMALL_TABLE else rows


def _row_ids(
    database: sqlite3.Connection, table: str, columns: list[str]
) -> tuple[str, tuple[int, int]] | None:
    """Return a name for the table's row id, and the least and the greatest, if it has row ids."""
    # A column may have taken any of the row id's names.
    for key in sorted({"rowid", "_rowid_", "oid"} - set(map(str.lower, columns))):
        with suppress(sqlite3.OperationalError):
            ends = f"SELECT (SELECT min({key}) FROM {table}), (SELECT max({key}) FROM {table})"
            return key, database.execute(ends).fetchone()
    return None


def _sample(
    database: sqlite3.Connection, select: str, key: str, span: tuple[int, int], rows: int
) -> list[tuple[str, ...]]:
    """Return the last rows of each of some equal ranges of ids, and so the table's newest too."""
    query = f"{select} WHERE {key} BETWEEN ? AND ? ORDER BY {key} DESC LIMIT {rows // _WINDOWS}"
    return [row for ends in _ranges(*span) for row in database.execute(query, ends)]


def _estimate(
    database: sqlite3.Connection, table: str, key: str, span: tuple[int, int]
) -> int | None:
    """Estimate the rows from how densely their ids lie. Return None if that is too sparse."""
    query, width = f"SELECT count(*) FROM {table} WHERE {key} BETWEEN ? AND ?", 256
    ranges = [(high - width + 1, high) for _, high in _ranges(*span)]
    found = sum(database.execute(query, ends).fetchone()[0] for ends in ranges)
    density: float = found / (width * _WINDOWS)
    return round(density * (span[1] - span[0] + 1)) if density > 0.1 else None


def _ranges(low: int, high: int) -> list[tuple[int, int]]:
    edges = [low + (high + 1 - low) * at // _WINDOWS for at in range(_WINDOWS + 1)]
    return [(edges[at], edges[at + 1] - 1) for at in range(_WINDOWS)]


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'

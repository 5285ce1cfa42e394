"""The statistics of a CSV, JSON lines, Parquet or SQLite file.

The work is bounded by bytes and never by the clock, so the same bytes give the same statistics.
"""

import os
import stat

from curator.model.file_reading import SQLITE_MAGIC, is_open_elsewhere, reading
from curator.model.statistics.csv_files import csv_table
from curator.model.statistics.json_lines import json_lines_table
from curator.model.statistics.parquet import PARQUET_MAGIC, parquet_table
from curator.model.statistics.sqlite import sqlite_tables
from curator.model.statistics.tables import database_attributes, table_attributes
from curator.model.statistics.text_files import TextFile

_TEXT_FORMATS = {
    ".csv": csv_table,
    ".tsv": csv_table,
    ".jsonl": json_lines_table,
    ".ndjson": json_lines_table,
}


def statistics_of(path: str, name: str | None = None) -> dict[str, object]:
    """Return a file's statistics as an entity's attributes, or {} if it has none. Never raise.

    `name` is the file's final name, if `path` is a temporary one. Its suffix tells the format.
    """
    try:
        return _statistics(path, name or path)
    except Exception:  # Each format's library has its own errors for a damaged file.
        return {}


def _statistics(path: str, name: str) -> dict[str, object]:
    # Reading a pipe or a device would block, or take the application's data.
    if not stat.S_ISREG(os.stat(path).st_mode):
        return {}
    read_text = _TEXT_FORMATS.get(os.path.splitext(name.lower().removesuffix(".gz"))[1])
    with reading(path) as file:
        magic = file.read(len(SQLITE_MAGIC))
        if magic == SQLITE_MAGIC:
            # Another connection would release the locks of the application's own as it closed.
            tables = None if is_open_elsewhere(file) else sqlite_tables(path)
            return {} if tables is None else database_attributes(tables)
        # A CSV file may begin with these letters too, but a Parquet file goes on in binary.
        if magic.startswith(PARQUET_MAGIC) and not magic[4:5].decode("latin-1").isprintable():
            return table_attributes(parquet_table(file))
        return table_attributes(read_text(TextFile(file))) if read_text else {}

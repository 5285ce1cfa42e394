"""All that is particular to SQLite."""

import os
import shutil
import sqlite3
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec
import sqlalchemy as sa
from sqlalchemy.exc import ArgumentError

from curator.store.backends import Backend
from curator.store.errors import IF_DAMAGED, StoreError
from curator.store.sql.dialects.dialect import Dialect, OnConflict, ViewParts
from curator.store.sql.schema import Columns
from curator.store.sql.stores import open_sql

# With fewer bytes free than this, there is no room for the files that SQLite keeps beside a store.
_LOW = 1 << 16
# A checkpoint is due after one or two thousand pages. That is estimated in changed rows, and each
# commit counts as `_COMMIT_ROWS` more, since a small one changes many pages for its rows.
_CHECKPOINT_ROWS, _COMMIT_ROWS = 200_000, 2000
_WAL_BYTES = 64 << 20


def open_store(url: str, *, create: bool, lock_wait: float) -> Backend:
    return open_sql(Sqlite(url, create, lock_wait), create)


class Sqlite(Dialect):
    errors = (sqlite3.Error,)
    is_remote = False
    max_parameters = 999 if sqlite3.sqlite_version_info < (3, 32) else 4000

    def __init__(self, location: str, create: bool, lock_wait: float) -> None:
        url = _parse(location)
        self.shown = url.render_as_string() if "://" in location else location
        self._lock_wait, self._unchecked = lock_wait, 0
        self._in_one_row: dict[sa.Select[Any], sa.Select[Any]] = {}
        options: dict[str, Any] = {"max_overflow": -1}
        if url.database in (None, "", ":memory:"):
            options = {"poolclass": sa.StaticPool}
        elif "uri" not in url.query:
            _check_path(Path(str(url.database)), create)
        # Transactions are begun by hand, so that a writer takes its lock at the start.
        arguments = {"timeout": lock_wait, "isolation_level": None, "check_same_thread": False}
        self.engine = sa.create_engine(url, connect_args=arguments, **options)
        sa.event.listen(self.engine, "connect", _configure)

    def cause(self, error: BaseException) -> str:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        path = Path(self.engine.url.database or "").resolve()
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            return f"{error}. It is damaged, or is no store. {IF_DAMAGED}"
        if code == sqlite3.SQLITE_BUSY:
            return f"{error}. Another program has held it for {self._lock_wait:g} s"
        if code in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY) and path.parent.is_dir():
            if path.exists() and not os.access(path, os.R_OK):
                return "this user may not read it"
            if not os.access(path.parent, os.W_OK):
                url = f"sqlite:///file:{path}?immutable=1&uri=true"
                hint = f". To read a store that nothing writes to, give --db '{url}'"
                return "its folder is read-only" + (hint if path.exists() else "")
        if code == sqlite3.SQLITE_IOERR and path.exists() and shutil.disk_usage(path).free < _LOW:
            return "the disk is full"
        return str(error)

    def view_parts(self) -> ViewParts:
        return ViewParts(
            create="CREATE VIEW IF NOT EXISTS",
            timestamp="strftime('%Y-%m-%d %H:%M:%f', {} / 1e6, 'unixepoch')",
            json="{}",
            attribute_rows="JOIN json_each(v.attributes) a JOIN json_each(a.value) x",
            attribute_name="a.key",
            attribute_value="CASE WHEN x.type = 'object' THEN json_extract(x.value, '$.text') "
            "WHEN x.type IN ('true', 'false') THEN x.type ELSE CAST(x.value AS TEXT) END",
            edge_attributes="coalesce(json_extract(nullif(e.detail, ''), '$[0]'), '{}')",
        )

    def drop_cached_pages(self, connection: sa.Connection) -> None:
        connection.exec_driver_sql("PRAGMA shrink_memory")

    def begin_writing(self, connection: sa.Connection) -> None:
        if self._is_checkpoint_due(connection):
            self._checkpoint(connection)
        connection.exec_driver_sql("BEGIN IMMEDIATE")

    @contextmanager
    def migrating(self, connection: sa.Connection) -> Iterator[None]:
        self._use_write_ahead_log(connection.connection.driver_connection)
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        yield
        connection.commit()

    def insert(
        self, cursor: Any, table: sa.Table, columns: Columns, on_conflict: OnConflict
    ) -> int:
        width, inserted, done = len(columns), 0, 0
        values: list[Any] = [None] * (width * len(columns[0]))
        for position, column in enumerate(columns):
            values[position::width] = column
        # Inserting many rows per statement is about twice as fast as inserting one.
        for count in (min(self.max_parameters // width, 200), 1):
            size = count * width
            groups = [values[at : at + size] for at in range(done, len(values) - size + 1, size)]
            if groups:
                cursor.executemany(_insert(table, width, count, on_conflict), groups)
                inserted += cursor.rowcount
                done += len(groups) * size
        return inserted

    def space(self, connection: sa.Connection) -> tuple[int, int | None]:
        pages, free, size, path = connection.exec_driver_sql(
            "SELECT page_count, freelist_count, page_size, file FROM pragma_page_count, "
            "pragma_freelist_count, pragma_page_size, pragma_database_list WHERE name = 'main'"
        ).one()
        return (pages - free) * size, free * size + shutil.disk_usage(path).free if path else None

    def scrub(self, connection: sa.Connection) -> bool:
        # The write-ahead log holds the pages as they were. This mode takes the write lock itself.
        return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()

    def read_columns(self, statement: sa.Select[Any], fetch: Any) -> list[Any]:
        """Fetch each column as one JSON array, since the driver is slower per row than SQLite."""
        if statement not in self._in_one_row:
            arrays = map(sa.func.json_group_array, statement.selected_columns)
            self._in_one_row[statement] = statement.with_only_columns(*arrays)
        try:
            (row,) = fetch(self._in_one_row[statement])
        except sqlite3.DataError:  # A column has more than a gigabyte.
            return super().read_columns(statement, fetch)
        return list(map(msgspec.json.decode, row))

    def key_list(self, keys: Collection[int]) -> str:
        return msgspec.json.encode(list(keys)).decode()

    def listed(self, name: str, keys: Collection[int] = ()) -> sa.FromClause:
        return sa.func.json_each(sa.bindparam(name, self.key_list(keys))).table_valued("value")

    def keyed(
        self, found: sa.Select[Any], column: sa.ColumnElement[Any], name: str
    ) -> sa.Select[Any]:
        # IN would first make an index of the keys.
        keys = self.listed(name)
        return found.join_from(keys, column.table, column == keys.c.value)

    def byte_at(
        self, column: sa.ColumnElement[Any], offset: sa.ColumnElement[int]
    ) -> sa.ColumnElement[int]:
        # SQLite has no function for this. A byte's value is its place among the bytes 1 to 255.
        byte = sa.func.substr(column, offset + 1, 1)
        return sa.func.instr(sa.literal(bytes(range(1, 256))), byte)

    def _is_checkpoint_due(self, connection: sa.Connection) -> bool:
        if not (path := connection.info.get("file")):
            return False
        driver: Any = connection.connection.driver_connection
        # Count the rows changed since this connection last began, and a commit's own pages.
        self._unchecked += driver.total_changes - connection.info.get("changes", 0) + _COMMIT_ROWS
        connection.info["changes"] = driver.total_changes
        with suppress(OSError):
            return (
                self._unchecked >= _CHECKPOINT_ROWS or os.stat(f"{path}-wal").st_size > _WAL_BYTES
            )
        return False

    def _checkpoint(self, connection: sa.Connection) -> None:
        """Copy the write-ahead log into the file, while no other connection can write.

        SQLite's own checkpoint follows a commit, once the lock is free. Up to 3.51.2, a write that
        starts the log afresh at that moment can corrupt the file: the "WAL-reset" bug.
        """
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        with self.engine.connect() as other:
            other.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)").all()
        connection.exec_driver_sql("ROLLBACK")
        self._unchecked = 0

    def _use_write_ahead_log(self, driver: Any) -> None:
        """Turn on WAL mode, which lets readers work during a write. The file keeps the setting."""
        # This affects only a new file. Larger pages mean fewer writes, and waste less space around
        # long lines.
        driver.execute("PRAGMA page_size=8192")
        deadline = time.monotonic() + self._lock_wait
        while True:
            try:
                driver.execute("PRAGMA journal_mode=WAL").fetchall()
                return
            except sqlite3.OperationalError as error:
                # This statement does not wait for a lock as the others do.
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)


@lru_cache
def _insert(table: sa.Table, width: int, rows: int, on_conflict: str) -> str:
    columns = ",".join(f'"{name}"' for name in table.columns.keys()[:width])
    values = ",".join([f"({','.join('?' * width)})"] * rows)
    return f"INSERT OR {on_conflict} INTO {table.name} ({columns}) VALUES {values}"


def _parse(location: str) -> sa.URL:
    if not location:
        raise StoreError("The store's path is empty.")
    if "://" not in location:
        return sa.URL.create("sqlite", database=location)
    try:
        url = sa.make_url(location).set(drivername="sqlite")
    except (ArgumentError, ValueError):
        # The text may hold a password, so it is not repeated.
        raise StoreError("The store's URL is not of the form sqlite:///path.") from None
    if url.host or url.username or url.password:
        raise StoreError("An SQLite URL has three slashes before the path: sqlite:///path.")
    return url


def _check_path(path: Path, create: bool) -> None:
    if path.is_dir():
        raise StoreError(f"{path} is a folder, not a database file.")
    if not create and not path.exists():
        raise StoreError(
            f"There is no store at {path}. Make one with `curator ingest`, or name one with --db."
        )
    if not path.parent.is_dir():
        raise StoreError(f"Cannot make {path}: the folder {path.parent} does not exist.")


def _configure(connection: sqlite3.Connection, record: Any) -> None:
    record.info["file"] = connection.execute("PRAGMA database_list").fetchone()[2]
    connection.execute("PRAGMA wal_autocheckpoint=0")
    connection.execute("PRAGMA synchronous=FULL")
    connection.execute("PRAGMA cache_size=-65536")
    connection.execute("PRAGMA secure_delete=ON")
    connection.execute(f"PRAGMA journal_size_limit={_WAL_BYTES}")

"""All that is particular to the SQL of MySQL and MariaDB."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

import pymysql
import sqlalchemy as sa
from pymysql.constants import ER
from sqlalchemy.dialects.mysql.base import MySQLDDLCompiler
from sqlalchemy.types import NullType

from curator.store.backends import Backend
from curator.store.errors import StoreError
from curator.store.locations import Location, read_location
from curator.store.sql.dialects.dialect import Dialect, OnConflict, ViewParts
from curator.store.sql.dialects.mysql_connections import Connector, exact_collation
from curator.store.sql.schema import Columns, names
from curator.store.sql.stores import open_sql

# Named locks are shared by the whole server, and their names have at most 64 characters.
_MIGRATION_LOCK = "concat('curator', sha2(database(), 224))"


def open_store(url: str, *, create: bool, lock_wait: float) -> Backend:
    return open_sql(Mysql(read_location(url), lock_wait), create)


class Mysql(Dialect):
    errors = (pymysql.MySQLError,)
    max_parameters = 900
    limit_ends_recursion = False
    has_loose_scan = True

    def __init__(self, location: Location, lock_wait: float) -> None:
        self.shown, self._lock_wait = location.shown, lock_wait
        self.engine = sa.create_engine(
            "mysql+pymysql://",
            creator=Connector(location, lock_wait).connect,
            paramstyle="format",
            max_overflow=-1,
            pool_pre_ping=True,
        )
        self.engine.dialect.ddl_compiler = _Definitions

    def view_parts(self) -> ViewParts:
        return ViewParts(
            # Otherwise the views break once the account that made them is gone, as after a restore.
            create="CREATE OR REPLACE SQL SECURITY INVOKER VIEW",
            timestamp="(TIMESTAMP '1970-01-01 00:00:00' + INTERVAL {} MICROSECOND)",
            json="{}",
            attribute_rows="JOIN json_table(v.attributes, '$.*' COLUMNS (number FOR ORDINALITY, "
            "NESTED PATH '$[*]' COLUMNS (whole JSON PATH '$'))) a",
            attribute_name="json_unquote(json_extract("
            "json_keys(v.attributes), concat('$[', a.number - 1, ']')))",
            attribute_value="json_unquote(coalesce(json_extract(a.whole, '$.text'), a.whole))",
            edge_attributes="json_extract(coalesce(nullif(e.detail, ''), '[{}]'), '$[0]')",
            constant=f"{{}} COLLATE {exact_collation(self.engine.dialect.is_mariadb)}",  # type: ignore[attr-defined]
        )

    def begin_writing(self, connection: sa.Connection) -> None:
        connection.exec_driver_sql("BEGIN")
        connection.exec_driver_sql(
            "SELECT 1 FROM curator_counters WHERE name = 'events' FOR UPDATE"
        )

    @contextmanager
    def migrating(self, connection: sa.Connection) -> Iterator[None]:
        lock = f"SELECT get_lock({_MIGRATION_LOCK}, %s)"
        if not connection.exec_driver_sql(lock, (self._lock_wait,)).scalar():
            raise StoreError(f"Another process is still making the tables of {self.shown}.")
        try:
            yield
        finally:
            connection.invalidate()  # Closing the connection releases the lock.

    def insert(
        self, cursor: Any, table: sa.Table, columns: Columns, on_conflict: OnConflict
    ) -> int:
        filled = [f"`{name}`" for name in table.columns.keys()[: len(columns)]]
        statement = (
            f"{'REPLACE' if on_conflict == 'REPLACE' else 'INSERT'} INTO {table.name} "
            f"({','.join(filled)}) VALUES ({','.join(['%s'] * len(filled))})"
        )
        if on_conflict == "IGNORE":
            # INSERT IGNORE would also pass over every other error.
            statement += f" ON DUPLICATE KEY UPDATE {filled[0]} = {filled[0]}"
        return int(cursor.executemany(statement, list(zip(*columns, strict=True))))

    def space(self, connection: sa.Connection) -> tuple[int, int | None]:
        used = connection.exec_driver_sql(
            "SELECT sum(data_length + index_length) FROM information_schema.tables "
            "WHERE table_schema = database() AND left(table_name, 8) = 'curator_'"
        )
        return int(used.scalar() or 0), None

    def key_list(self, keys: Collection[int]) -> tuple[int, ...]:
        return tuple(keys) or (-1,)

    def listed(self, name: str, keys: Collection[int] = ()) -> sa.FromClause:
        listed = names.alias()
        return (
            sa.select(listed.c.key.label("value"))
            .where(self.among(listed.c.key, name, keys))
            .subquery()
        )

    def among(
        self, column: sa.ColumnElement[Any], name: str, keys: Collection[int] = ()
    ) -> sa.ColumnElement[bool]:
        # The driver writes a tuple as a list in brackets.
        return column.bool_op("IN")(sa.bindparam(name, self.key_list(keys), NullType()))

    def lower(self, column: sa.ColumnElement[Any]) -> sa.ColumnElement[Any]:
        return sa.func.lower(sa.func.replace(column, "İ", "İ".lower()))

    def count_where(self, condition: sa.ColumnElement[bool]) -> sa.ColumnElement[int]:
        return sa.func.count(sa.case((condition, 1)))

    def is_deadlock(self, error: BaseException) -> bool:
        return error.args[:1] == (ER.LOCK_DEADLOCK,)

    def cause(self, error: BaseException) -> str:
        return str(error.args[-1] if error.args else "") or "the connection is closed"


class _Definitions(MySQLDDLCompiler):
    def post_create_table(self, table: sa.Table) -> str:
        collation = exact_collation(self.dialect.is_mariadb)
        return f" ENGINE=InnoDB ROW_FORMAT=DYNAMIC CHARSET=utf8mb4 COLLATE={collation}"

    def visit_create_index(self, create: Any, *more: Any, **options: Any) -> str:
        # MySQL has no partial indexes. Indexing the reason's first letter serves instead.
        if create.element.name == "curator_events_rejected":
            return "CREATE INDEX curator_events_rejected ON curator_events (rejected(1))"
        return super().visit_create_index(create, **options)

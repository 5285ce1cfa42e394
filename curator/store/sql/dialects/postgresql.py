"""All that is particular to PostgreSQL."""

import math
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import msgspec
import psycopg
import sqlalchemy as sa
from psycopg.abc import Buffer
from psycopg.adapt import Loader
from psycopg.types.json import Json
from psycopg.types.string import StrDumperUnknown
from sqlalchemy.dialects.postgresql.base import PGDDLCompiler
from sqlalchemy.engine import BindTyping

from curator.store.backends import Backend
from curator.store.errors import StoreError
from curator.store.locations import Location, read_location
from curator.store.sql.dialects.dialect import SILENT_WRITER_SECONDS, Dialect, OnConflict, ViewParts
from curator.store.sql.schema import Columns, metadata
from curator.store.sql.stores import open_sql

# With these, a host that has gone silent is given up in half a minute.
_DEFAULTS = {
    "connect_timeout": "10",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "keepalives_count": "4",
    "tcp_user_timeout": "30000",
    "fallback_application_name": "curator",
}
# With no statistics, or old ones, the planner would scan a table to find a few keys. The settings
# last for one transaction, so a pooler may share the connection.
_BY_INDEX = (
    "SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off; "
    "SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off; "
    "SET LOCAL jit = off; SET LOCAL max_parallel_workers_per_gather = 0"
)
_MIGRATION_LOCK = int.from_bytes(b"curator")
_JSON = r"""CAST(regexp_replace({}, '(?<!\\)((\\\\)*)\\u0000', '\1␀', 'g') AS jsonb)"""


def open_store(url: str, *, create: bool, lock_wait: float) -> Backend:
    return open_sql(Postgresql(read_location(url), lock_wait), create)


class Postgresql(Dialect):
    errors = (psycopg.Error,)

    def __init__(self, location: Location, lock_wait: float) -> None:
        self.shown, self._location = location.shown, location
        self._begin = (
            f"BEGIN ISOLATION LEVEL READ COMMITTED; "
            f"SET LOCAL lock_timeout = {math.ceil(lock_wait * 1000) or 1}; "
            f"SET LOCAL idle_in_transaction_session_timeout = '{SILENT_WRITER_SECONDS}s'"
        )
        self.engine = sa.create_engine(
            "postgresql+psycopg://",
            creator=self._connect,
            paramstyle="format",
            use_native_hstore=False,
            max_overflow=-1,
            pool_pre_ping=True,
        )
        # A cast would carry the column's COLLATE to places where it may not stand.
        self.engine.dialect.bind_typing = BindTyping.NONE
        self.engine.dialect.ddl_compiler = _Definitions

    def view_parts(self) -> ViewParts:
        return ViewParts(
            create="CREATE OR REPLACE VIEW",
            timestamp="(timestamptz 'epoch' + {} * interval '1 microsecond')",
            json=_JSON,
            attribute_rows=f"CROSS JOIN jsonb_each({_JSON.format('v.attributes')}) a "
            "CROSS JOIN jsonb_array_elements(a.value) x",
            attribute_name="a.key",
            attribute_value="coalesce(x.value ->> 'text', x.value #>> '{}')",
            edge_attributes=_JSON.format("coalesce(nullif(e.detail, ''), '[{}]')") + " -> 0",
        )

    def own_schema(self, connection: sa.Connection) -> str | None:
        """Return the first schema on the search path. A store further along is someone else's."""
        first, current = connection.exec_driver_sql(
            "SELECT (parse_ident(split_part(current_setting('search_path'), ',', 1), false))[1], "
            "current_schema()"
        ).one()
        if first == "$user":
            return None
        if first != current:
            raise StoreError(
                f"{self.shown} has no schema {first!r} that this user may use, though the "
                "search_path begins with it. Make it with CREATE SCHEMA."
            )
        return str(current)

    def begin_lookups(self, connection: sa.Connection) -> None:
        connection.exec_driver_sql(f"BEGIN READ ONLY; {_BY_INDEX}")

    def begin_writing(self, connection: sa.Connection) -> None:
        lock = "SELECT FROM curator_counters WHERE name = 'events' FOR UPDATE"
        connection.exec_driver_sql(f"{self._begin}; {_BY_INDEX}; {lock}")

    @contextmanager
    def migrating(self, connection: sa.Connection) -> Iterator[None]:
        encoding = connection.exec_driver_sql("SHOW server_encoding").scalar()
        if encoding != "UTF8":
            raise StoreError(
                f"{self.shown} has the encoding {encoding}, which cannot keep all text. "
                "Use a database made with ENCODING 'UTF8'."
            )
        connection.exec_driver_sql(
            f"{self._begin}; SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})"
        )
        yield
        connection.commit()

    def insert(
        self, cursor: Any, table: sa.Table, columns: Columns, on_conflict: OnConflict
    ) -> int:
        filled = list(table.columns)[: len(columns)]
        target = f"""{table.name} ({", ".join(f'"{column.name}"' for column in filled)})"""
        is_text = [isinstance(column.type, sa.Text) for column in filled]
        columns = [_escape_all(c) if text else c for c, text in zip(columns, is_text, strict=True)]
        if on_conflict == "FAIL":
            with cursor.copy(f"COPY {target} FROM STDIN (FORMAT BINARY)") as copy:
                copy.set_types([_binary_type(column.type) for column in filled])
                for row in zip(*columns, strict=True):
                    copy.write_row(row)
            return len(columns[0])
        action = "DO NOTHING"
        if on_conflict == "REPLACE":
            changes = (f'"{c.name}" = excluded."{c.name}"' for c in filled if not c.primary_key)
            action = f"ON CONSTRAINT {table.name}_pkey DO UPDATE SET {', '.join(changes)}"
        arrays = ", ".join(["json_array_elements_text(%s)"] * len(filled))
        aliases = [f"c{n}" for n in range(len(filled))]
        values = (
            name if text else f"{name}::bigint" for name, text in zip(aliases, is_text, strict=True)
        )
        cursor.execute(
            f"INSERT INTO {target} SELECT {', '.join(values)} "
            f"FROM ROWS FROM ({arrays}) AS given ({', '.join(aliases)}) ON CONFLICT {action}",
            list(map(_json, columns)),
        )
        return int(cursor.rowcount)

    def space(self, connection: sa.Connection) -> tuple[int, int | None]:
        sizes = (
            sa.func.pg_total_relation_size(sa.func.to_regclass(name)) for name in metadata.tables
        )
        return sum(connection.execute(sa.select(*sizes)).one()), None

    def key_list(self, keys: Collection[int]) -> str:
        return f"{{{','.join(map(str, keys))}}}"

    def listed(self, name: str, keys: Collection[int] = ()) -> sa.FromClause:
        return sa.func.unnest(self._array(name, keys)).table_valued("value").render_derived()

    def among(
        self, column: sa.ColumnElement[Any], name: str, keys: Collection[int] = ()
    ) -> sa.ColumnElement[bool]:
        return column == sa.any_(self._array(name, keys))

    def among_texts(self, texts: list[str]) -> tuple[str, Sequence[object]]:
        return "= ANY(ARRAY(SELECT json_array_elements_text(%s)))", [_json(_escape_all(texts))]

    def is_in(self, column: sa.ColumnElement[Any], found: sa.Select[Any]) -> sa.ColumnElement[bool]:
        # Under an OR, IN reads its list again for each row if the planner takes it to be long.
        return found.where(found.selected_columns[0] == column).exists()

    def contains(self, column: sa.ColumnElement[Any], text: str) -> sa.ColumnElement[bool]:
        return sa.func.strpos(column, text) > 0

    def byte_at(
        self, column: sa.ColumnElement[Any], offset: sa.ColumnElement[int]
    ) -> sa.ColumnElement[int]:
        return sa.func.get_byte(column, offset)

    def is_deadlock(self, error: BaseException) -> bool:
        return isinstance(
            error, psycopg.errors.DeadlockDetected | psycopg.errors.SerializationFailure
        )

    def cause(self, error: BaseException) -> str:
        return str(error).removeprefix("connection failed: ")

    def _array(self, name: str, keys: Collection[int]) -> sa.ColumnElement[Any]:
        return sa.cast(sa.bindparam(name, self.key_list(keys), sa.Text), sa.ARRAY(sa.BigInteger))

    def _connect(self) -> psycopg.Connection[Any]:
        location = self._location
        given = {
            "host": ",".join(host for host, _ in location.hosts),
            "port": ",".join(str(port or "") for _, port in location.hosts),
            "user": location.user,
            "password": location.password,
            "dbname": location.database,
            # After a failover, the first that answers may be a standby.
            "target_session_attrs": "primary" if len(location.hosts) > 1 else "",
        }
        # libpq takes whatever is left out from PGHOST, PGPASSWORD, ~/.pgpass and the like.
        options: dict[str, Any] = {k: v for k, v in given.items() if v and v.strip(",")}
        options = _DEFAULTS | options | location.options | {"client_encoding": "UTF8"}
        connection = psycopg.connect(
            psycopg.conninfo.make_conninfo(**options), autocommit=True, prepare_threshold=None
        )
        connection.adapters.register_dumper(str, _Escaping)
        connection.adapters.register_loader("text", _Unescaping)
        return connection


def _binary_type(type_: object) -> str:
    kinds = {
        sa.SmallInteger: "int2",
        sa.BigInteger: "int8",
        sa.LargeBinary: "bytea",
        sa.Text: "text",
    }
    return next(name for kind, name in kinds.items() if isinstance(type_, kind))


def _json(values: Sequence[Any]) -> Json:
    """Pass the values as JSON, which is much quicker to write than an array."""
    return Json(values, msgspec.json.encode)


class _Definitions(PGDDLCompiler):
    """Makes partial indexes from the conditions that the schema gives as `sqlite_where`."""

    def visit_create_index(self, create: Any, *more: Any, **options: Any) -> str:
        statement: str = super().visit_create_index(create, **options)  # type: ignore[no-untyped-call]
        where = create.element.dialect_options["sqlite"]["where"]
        return statement if where is None else f"{statement} WHERE {where}"


# Text cannot hold NUL, so ␀ stands for it, and ␛ goes before a real ␀ or ␛.
_escaped = re.compile("␀|␛(.)")


def _escape(text: str) -> str:
    return text.replace("␛", "␛␛").replace("␀", "␛␀").replace("\0", "␀")


def _escape_all(texts: Sequence[str | None]) -> Sequence[str | None]:
    joined = "".join(filter(None, texts))
    if "\0" in joined or "␀" in joined or "␛" in joined:
        return [text and _escape(text) for text in texts]
    return texts


class _Escaping(StrDumperUnknown):
    def dump(self, obj: str) -> Buffer:
        return _escape(obj).encode()


class _Unescaping(Loader):
    def load(self, data: Buffer) -> str:
        text = str(data, "utf-8")
        return text if text.isascii() else _escaped.sub(lambda found: found[1] or "\0", text)

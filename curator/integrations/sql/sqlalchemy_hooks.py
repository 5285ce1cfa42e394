"""Follows the statements and transactions of every SQLAlchemy engine, sync or async."""

import sqlite3
from collections.abc import Callable, Iterable
from contextlib import closing
from functools import cache
from typing import Any

from sqlalchemy import Connection, Dialect, Engine, event

from curator.emit.faults import exception_describers
from curator.integrations.sql.catalogs import Catalog, MysqlCatalog, PostgresCatalog, SqliteCatalog
from curator.integrations.sql.errors import describe
from curator.integrations.sql.session import Execution, Session, never_raising
from curator.integrations.sql.statements import Name

# The key of a connection's state in `Connection.info`, which lasts as long as the driver's does.
_KEY = "curator.sql"
_MYSQL_DEADLOCK = 1213
# PyMySQL gives this as the count of a result that it streams.
_UNKNOWN_COUNT = 2**64 - 1


class _State:
    def __init__(self, catalog: Catalog) -> None:
        self.session = Session(catalog)
        self.execution: Execution | None = None
        # After an error, PostgreSQL answers a commit with a rollback.
        self.has_failed = False


@cache
def install() -> None:
    exception_describers.add(describe)
    event.listen(Engine, "before_cursor_execute", _before)
    event.listen(Engine, "after_cursor_execute", _after)
    event.listen(Engine, "handle_error", _failed)


def _before(connection: Connection, _cursor: Any, text: str, *_: Any) -> None:
    with never_raising():
        if not (state := _state_of(connection)):
            return
        session = state.session
        state.execution = execution = session.start(text)
        if not execution:
            return
        if _commits_implicitly(session, execution):
            session.commit()
        _look_up(connection, session.catalog, execution.removed)
        session.note_former(execution)


def _after(connection: Connection, cursor: Any, *_: Any) -> None:
    with never_raising():
        if not (state := connection.info.get(_KEY)):
            return
        session, execution, state.execution = state.session, state.execution, None
        if state.has_failed and execution:
            # Only a rollback to a savepoint can save a failed transaction.
            if not execution.statements[0].argument:
                session.rollback()
            state.has_failed = False
        if not execution:
            return
        session.note_changes(execution)
        _look_up(connection, session.catalog, execution.names)
        session.record(execution)
        is_over = _commits_implicitly(session, execution) or not _is_open(connection, session)
        _count(execution, cursor, is_over)
        if is_over:
            session.commit()


def _failed(context: Any) -> None:
    with never_raising():
        connection, error = context.connection, context.original_exception
        if not connection or connection.closed or connection.invalidated:
            return
        if not (state := connection.info.get(_KEY)):
            return
        session, dialect = state.session, state.session.catalog.dialect
        if (
            context.is_disconnect
            or error.args[:1] == (_MYSQL_DEADLOCK,)
            or (dialect == "sqlite" and not _is_open(connection, session))
        ):
            session.rollback()
        elif dialect == "postgres" and _is_open(connection, session):
            state.has_failed |= any(getattr(error, name, None) for name in ("pgcode", "sqlstate"))


def _state_of(connection: Connection) -> _State | None:
    if _KEY not in connection.info:
        catalog = _catalog_of(connection)
        connection.info[_KEY] = catalog and _State(catalog)
        if catalog and _KEY not in vars(connection.dialect):
            _follow_transactions(connection.dialect)
    state: _State | None = connection.info[_KEY]
    return state


def _catalog_of(connection: Connection) -> Catalog | None:
    """Return None for a system whose names are not known here, and where psycopg's hooks serve."""
    dialect, url = connection.dialect, connection.engine.url
    driver: Any = connection.connection.driver_connection
    if dialect.name == "sqlite":
        return SqliteCatalog()
    if dialect.name in ("mysql", "mariadb"):
        host, port = getattr(driver, "host", url.host), getattr(driver, "port", url.port)
        return MysqlCatalog(host or "", port or 3306, dialect.default_schema_name or url.database)
    if dialect.name != "postgresql" or dialect.driver == "psycopg":
        return None
    if info := getattr(driver, "info", None):
        return PostgresCatalog(info.host, info.port, info.dbname)
    return PostgresCatalog(url.host or "", url.port or 5432, url.database or url.username or "")


def _follow_transactions(dialect: Dialect) -> None:
    """Wrap the dialect's methods. SQLAlchemy's `commit` event comes before a commit can fail."""

    def wrap(name: str, commits: bool) -> None:
        inner: Callable[..., None] = getattr(dialect, name)

        def end(*arguments: Any, **options: Any) -> None:
            state = None
            with never_raising():
                state = getattr(arguments[0], "info", {}).get(_KEY)
            is_committed = False
            try:
                inner(*arguments, **options)
                is_committed = commits
            finally:
                if state:
                    _end(state, is_committed)

        setattr(dialect, name, end)

    setattr(dialect, _KEY, True)
    for suffix in ("", "_twophase"):
        wrap(f"do_commit{suffix}", commits=True)
        wrap(f"do_rollback{suffix}", commits=False)


def _end(state: _State, is_committed: bool) -> None:
    with never_raising():
        has_failed, state.has_failed = state.has_failed, False
        if is_committed and not has_failed:
            state.session.commit()
        else:
            state.session.rollback()


def _is_open(connection: Connection, session: Session) -> bool:
    """Return whether the last statement still awaits a commit."""
    pooled: Any = connection.connection
    if session.catalog.dialect == "sqlite":
        return bool(pooled.driver_connection.in_transaction)
    is_automatic = connection.dialect.detect_autocommit_setting(pooled.dbapi_connection)
    return session.has_begun or not is_automatic


def _commits_implicitly(session: Session, execution: Execution) -> bool:
    """Return whether MySQL commits before and after this, as it does for a change of a table."""
    changes = (each.is_ddl and not each.is_temporary for each in execution.statements)
    return session.catalog.dialect == "mysql" and any(changes)


def _look_up(connection: Connection, catalog: Catalog, names: Iterable[Name]) -> None:
    if query := catalog.query_for(names):
        with closing(connection.connection.cursor()) as cursor:
            cursor.execute(query)
            rows: Any = cursor.fetchall()
            catalog.learn(list(row.values()) if isinstance(row, dict) else row for row in rows)


def _count(execution: Execution, cursor: Any, is_committed: bool) -> None:
    if not (isinstance(cursor, sqlite3.Cursor) and cursor.description):
        execution.add_rows(cursor.rowcount if 0 <= cursor.rowcount < _UNKNOWN_COUNT else None)
    elif is_committed and execution.statements[0].writes:
        execution.add_rows(None)
    elif execution.counts:
        cursor.row_factory = _RowCounter(execution, cursor.row_factory)


class _RowCounter:
    """Counts SQLite's rows as they are fetched, which is when it finds them, for RETURNING too."""

    def __init__(self, execution: Execution, factory: Any) -> None:
        self._execution = execution
        # One cursor runs all the batches of an INSERT.
        self._factory: Any = factory._factory if isinstance(factory, _RowCounter) else factory

    def __call__(self, cursor: sqlite3.Cursor, row: Any) -> Any:
        self._execution.add_rows(1)
        return self._factory(cursor, row) if self._factory else row

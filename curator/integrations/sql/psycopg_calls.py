"""What each call to psycopg means for a connection's session.

The methods are generators, so that they serve both sync and async code. Each yields the catalog
queries that must run before it goes on.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, TypeAlias

from psycopg import sql
from psycopg.pq import TransactionStatus

from curator.integrations.sql.catalogs import PostgresCatalog
from curator.integrations.sql.session import Execution, Session
from curator.integrations.sql.statements import Action, Name

Queries: TypeAlias = Iterator[str]


class _State:
    def __init__(self, info: Any) -> None:
        self.session = Session(PostgresCatalog(info.host, info.port, info.dbname))
        # What is yet to be recorded: executions with their rows, and other actions.
        self.queue: list[tuple[Execution, int | None] | Callable[[], None]] = []
        # How much of the queue is past the end of a transaction, and so cannot be undone.
        self.settled = 0


class Call:
    """One call to psycopg. `before` precedes it, and `after` or `failed` follows."""

    def __init__(self, connection: Any, *_: Any, **__: Any) -> None:
        self.connection = connection
        if "_curator_state" not in vars(connection) and not connection.closed:
            connection._curator_state = _State(connection.info)

    @property
    def _state(self) -> _State:
        state: _State = self.connection._curator_state
        return state

    @property
    def _status(self) -> int:
        return int(self.connection.pgconn.transaction_status)

    @property
    def _is_in_pipeline(self) -> bool:
        return not self.connection.closed and bool(self.connection.pgconn.pipeline_status)

    def before(self) -> Queries:
        yield from ()

    def after(self) -> Queries:
        yield from self._catch_up()

    def failed(self, error: BaseException) -> Queries:
        """Drop what the failure undid. A failed transaction stays open until it is rolled back."""
        state = self._state
        if state.queue:
            # It is not known which of a pipeline's statements failed.
            del state.queue[state.settled :]
            self._settle(state.session.rollback)
        elif self._status in (TransactionStatus.IDLE, TransactionStatus.UNKNOWN):
            state.session.rollback()
        # A cancelled task must not wait for a query.
        if isinstance(error, Exception):
            yield from self._catch_up()

    def learn(self, result: Any) -> None:
        """Give the catalog the result of its query."""
        encoding, columns = self.connection.info.encoding, range(result.nfields)
        self._state.session.catalog.learn(
            [result.get_value(row, column).decode(encoding) for column in columns]
            for row in range(result.ntuples)
        )

    def _settle(self, end: Callable[[], None]) -> None:
        self._state.queue.append(end)
        self._state.settled = len(self._state.queue)

    def _catch_up(self) -> Queries:
        """Record what is queued, unless a pipeline or a failed transaction bars a catalog query."""
        state, session = self._state, self._state.session
        if not state.queue or self._is_in_pipeline or self._status == TransactionStatus.INERROR:
            return
        queue, state.queue, state.settled = state.queue, [], 0
        for each in queue:
            if isinstance(each, tuple):
                execution, rows = each
                session.note_changes(execution)
                yield from self._look_up(execution.names)
                session.record(execution)
                execution.add_rows(rows)
            else:
                each()
        if self._status == TransactionStatus.IDLE:
            session.commit()

    def _look_up(self, names: Iterable[Name]) -> Queries:
        is_usable = self._status not in (TransactionStatus.INERROR, TransactionStatus.UNKNOWN)
        if is_usable and (query := self._state.session.catalog.query_for(names)):
            yield query


class Execute(Call):
    def __init__(
        self, cursor: Any, query: Any = "", *_: Any, is_counted: bool = True, **options: Any
    ) -> None:
        super().__init__(cursor.connection)
        self._cursor, self._is_counted = cursor, is_counted
        self._query = options.get("statement", query)
        self._execution: Execution | None = None

    def before(self) -> Queries:
        session = self._state.session
        self._execution = execution = session.start(self._text())
        if not execution or self._is_in_pipeline:
            return
        # After an error, the server answers a commit with a rollback.
        is_commit = execution.statements[0].action is Action.COMMIT
        if is_commit and self._status == TransactionStatus.INERROR:
            session.rollback()
        yield from self._look_up(execution.removed)
        session.note_former(execution)

    def after(self) -> Queries:
        if self._execution:
            self._state.queue.append((self._execution, self._rows()))
            yield from self._catch_up()

    def _rows(self) -> int | None:
        if self._is_in_pipeline or not self._is_counted:
            return None
        # `executemany(returning=True)` has a result for each set of parameters.
        if len(results := self._cursor._results) > 1:
            return sum(result.command_tuples or 0 for result in results)
        return self._cursor.rowcount if self._cursor.rowcount >= 0 else None

    def _text(self) -> str:
        query = self._query
        if isinstance(query, bytes):
            return query.decode(self.connection.info.encoding, "replace")
        if isinstance(query, sql.Composable):
            return query.as_string(self.connection)
        return query if isinstance(query, str) else sql.as_string(query, self.connection)


class Stream(Execute):
    fetched = 0

    def failed(self, error: BaseException) -> Queries:
        """A reader that stops early has still read. psycopg cancels a write that is not done."""
        execution = self._execution
        writes = execution and any(each.writes for each in execution.statements)
        if isinstance(error, GeneratorExit) and not writes:
            yield from self.after()
        else:
            yield from super().failed(error)

    def _rows(self) -> int:
        return self.fetched


class Commit(Call):
    def before(self) -> Queries:
        self._has_failed = self._status == TransactionStatus.INERROR
        yield from ()

    def after(self) -> Queries:
        session = self._state.session
        self._settle(session.rollback if self._has_failed else session.commit)
        yield from self._catch_up()


class Rollback(Call):
    def after(self) -> Queries:
        self._settle(self._state.session.rollback)
        yield from self._catch_up()


class EnterBlock(Call):
    """The start of `with connection.transaction()`, which is a transaction or a savepoint."""

    def __init__(self, block: Any) -> None:
        super().__init__(block.connection)
        self._name = id(block)

    def after(self) -> Queries:
        self._state.queue.append(partial(self._state.session.savepoint, self._name))
        yield from self._catch_up()


class ExitBlock(Commit):
    def __init__(self, block: Any, _kind: object, error: object, _traceback: object) -> None:
        super().__init__(block.connection)
        self._name, self._is_undone = id(block), error is not None or block.force_rollback

    def after(self) -> Queries:
        state = self._state
        if self._is_undone or self._has_failed:
            state.queue.append(partial(state.session.rollback_to, self._name))
        state.queue.append(partial(state.session.release, self._name))
        yield from self._catch_up()


class Sync(Call):
    """A point at which a pipeline's statements are known to have succeeded."""

    def after(self) -> Queries:
        if self._state.queue and self._status == TransactionStatus.IDLE:
            self._settle(self._state.session.commit)
        yield from self._catch_up()

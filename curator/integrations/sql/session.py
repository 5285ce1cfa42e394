"""Follows one connection's statements and transactions. It does no I/O of its own."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from curator.emit.faults import warn
from curator.emit.steps.context import current_activity
from curator.integrations.sql.catalogs import Catalog, Table
from curator.integrations.sql.statements import (
    Action,
    Name,
    Statement,
    only_touches_rows,
    statements_of,
)
from curator.integrations.sql.step_tables import Count, StepTables
from curator.model.times import now

# A table that only one connection sees remembers this many of the steps that last wrote it.
_MOST_WRITERS = 100
_MOST_PRIVATE_TABLES = 1000


@contextmanager
def never_raising() -> Iterator[None]:
    """Turn a fault in recording into a warning. It omits the error's text, which may quote SQL."""
    try:
        yield
    except Exception as error:
        warn(f"a SQL statement was not recorded: {type(error).__name__}")


@dataclass(slots=True)
class Execution:
    """One call that sends SQL to the database."""

    statements: tuple[Statement, ...]
    step: StepTables | None
    started: int
    # The tables that are to be dropped or renamed, which can be looked up only beforehand.
    former: dict[Name, Table | None] = field(default_factory=dict)
    # The counts that its rows belong to.
    counts: list[Count] = field(default_factory=list)

    @property
    def removed(self) -> tuple[Name, ...]:
        """Return the names to look up first. A query before a script might break its first SET."""
        first = self.statements[0]
        if not self.step or first.action not in (Action.DROP, Action.RENAME):
            return ()
        alike = (each for each in self.statements if each.action is first.action)
        return tuple(name for each in alike for name in each.reads or each.writes)

    @property
    def names(self) -> list[Name]:
        statements = self.statements if self.step else ()
        return [name for each in statements for name in (*each.reads, *each.writes)]

    def add_rows(self, rows: int | None) -> None:
        for count in self.counts:
            count.add(rows)


@dataclass(slots=True)
class _Write:
    count: Count = field(default_factory=Count)
    replaces: bool = False


@dataclass(slots=True)
class _Level:
    """What was written since the transaction began, or since a savepoint."""

    savepoint: object
    writes: dict[tuple[StepTables, Table], _Write] = field(default_factory=dict)


class Session:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        # Whether a BEGIN statement opened the transaction, which autocommit then does not end.
        self.has_begun = False
        self._levels = [_Level(None)]
        self._private_writers: dict[Table, dict[StepTables, None]] = {}
        # Whether the transaction changed what names mean, which its end may undo.
        self._has_changed_names = False

    def start(self, text: str) -> Execution | None:
        """Return the execution of some SQL that is about to run, or None if it does not matter."""
        step = current_activity()
        if not step and only_touches_rows(text):
            return None
        if not (statements := statements_of(text, self.catalog.dialect)):
            return None
        return Execution(statements, StepTables.of(step) if step else None, now())

    def note_former(self, execution: Execution) -> None:
        """Resolve the names that will be gone, once the catalog has looked them up."""
        execution.former = {name: self.catalog.table(name) for name in execution.removed}

    def note_changes(self, execution: Execution) -> None:
        """Tell the catalog what an execution changed, before it looks up the execution's names."""
        for statement in execution.statements:
            if statement.is_ddl or statement.is_temporary or statement.action is Action.SETTING:
                self.catalog.reset(statement)
                self._has_changed_names = True

    def record(self, execution: Execution) -> None:
        """Record an execution that succeeded. Its rows are given to `Execution.add_rows`."""
        for statement in execution.statements:
            match statement.action:
                case Action.BEGIN:
                    self.has_begun = True
                case Action.COMMIT:
                    self.commit()
                case Action.ROLLBACK:
                    self.rollback()
                case Action.SAVEPOINT:
                    self.savepoint(statement.argument)
                case Action.RELEASE:
                    self.release(statement.argument)
                case Action.ROLLBACK_TO:
                    self.rollback_to(statement.argument)
                case Action.UNPARSED if execution.step:
                    execution.step.note_unparsed()
                case _:
                    self._record_tables(execution, statement)

    def savepoint(self, name: object) -> None:
        self._levels.append(_Level(name))

    def release(self, name: object) -> None:
        """Merge a savepoint's writes, and those of the savepoints after it, into the one before."""
        if at := self._place_of(name):
            released, self._levels = self._levels[at:], self._levels[:at]
            for key, write in (each for level in released for each in level.writes.items()):
                if earlier := self._levels[-1].writes.get(key):
                    key[0].close_write(key[1])
                if earlier and not write.replaces:
                    earlier.count.add(write.count.rows)
                else:
                    self._levels[-1].writes[key] = write

    def rollback_to(self, name: object) -> None:
        if at := self._place_of(name):
            undone, self._levels = self._levels[at:], [*self._levels[:at], _Level(name)]
            self._close(undone)

    def commit(self) -> None:
        levels = self._end_transaction()
        writes = [each for level in levels for each in level.writes.items()]
        # The steps of one transaction get times a microsecond apart, which keeps their order.
        for time, ((step, table), write) in enumerate(writes, now() - len(writes)):
            step.commit(table, write.count.rows, write.replaces, time)
        self._close(levels)

    def rollback(self) -> None:
        self._close(self._end_transaction())

    def _end_transaction(self) -> list[_Level]:
        levels, self._levels, self.has_begun = self._levels, [_Level(None)], False
        return levels

    def _close(self, levels: list[_Level]) -> None:
        for step, table in (key for level in levels for key in level.writes):
            step.close_write(table)
        if self._has_changed_names:
            self.catalog.reset()
            self._has_changed_names = len(self._levels) > 1

    def _place_of(self, savepoint: object) -> int | None:
        places = reversed(range(1, len(self._levels)))
        return next((at for at in places if self._levels[at].savepoint == savepoint), None)

    def _record_tables(self, execution: Execution, statement: Statement) -> None:
        is_drop = statement.action is Action.DROP
        for name in statement.writes if statement.is_temporary and not is_drop else ():
            self.catalog.note_temporary(name, exists=True)
        if execution.step:
            self._record_for(execution.step, execution, statement)
        for name in statement.writes if is_drop else ():
            self.catalog.note_temporary(name, exists=False)

    def _record_for(self, step: StepTables, execution: Execution, statement: Statement) -> None:
        # A driver gives one count for a whole script.
        is_alone = len(execution.statements) == 1
        reads, writes = (
            [execution.former.get(name) or self.catalog.table(name) for name in names]
            for names in (statement.reads, statement.writes)
        )
        if statement.action is Action.RENAME and not statement.writes[0].schema:
            schema = statement.reads[0].schema
            writes = [self.catalog.table(Name(schema, name.table)) for name in statement.writes]
        for table in filter(None, reads):
            count = self._read(step, table, execution.started)
            if count and is_alone and not statement.writes:
                execution.counts.append(count)
            elif count:
                count.add(None)
        for table in filter(None, writes):
            replaces = statement.action is not Action.DATA
            if not table.namespace:
                self._write_private(step, table, replaces)
                continue
            count = self._write(step, table, replaces)
            if statement.counts_writes and is_alone and not statement.empties:
                execution.counts.append(count)
            elif not statement.empties and (statement.reads or not statement.is_ddl or replaces):
                count.add(None)

    def _read(self, step: StepTables, table: Table, time: int) -> Count | None:
        """Note a read, which also sees the writes that this connection has not committed."""
        for writer in self._private_writers.get(table, ()):
            step.read_from(writer)
        if not table.namespace:
            return None
        for level in reversed(self._levels):
            for (writer, written), write in reversed(level.writes.items()):
                if written == table:
                    step.read_from(writer)
                    if write.replaces:
                        return None
        return step.read(table, time)

    def _write(self, step: StepTables, table: Table, replaces: bool) -> Count:
        writes = self._levels[-1].writes
        if (step, table) not in writes:
            step.open_write(table)
        elif not replaces:
            return writes[step, table].count
        writes.pop((step, table), None)
        writes[step, table] = write = _Write(replaces=replaces)
        return write.count

    def _write_private(self, step: StepTables, table: Table, replaces: bool) -> None:
        earlier = self._private_writers.pop(table, {})
        self._private_writers[table] = writers = {} if replaces else earlier
        writers[step] = None
        if len(writers) > _MOST_WRITERS:
            del writers[next(iter(writers))]
        if len(self._private_writers) > _MOST_PRIVATE_TABLES:
            del self._private_writers[next(iter(self._private_writers))]

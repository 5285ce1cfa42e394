"""Logs the tables of one step: one version of each that it writes, however many statements run."""

import threading
from dataclasses import dataclass, field
from functools import lru_cache

from curator.emit.steps.observers import Observer
from curator.emit.steps.step import Step
from curator.integrations.sql.catalogs import Table
from curator.model.datasets.identities import dataset_id
from curator.model.datasets.records import (
    OBSERVED,
    REPLACES,
    dataset_attributes,
    generation,
    inferred_read,
    version_of,
)
from curator.model.prov.edges import Record
from curator.model.prov.relations import WasInformedBy
from curator.model.prov.vertices import Activity, Entity
from curator.model.prov.vocabulary import ROWS
from curator.model.times import SECOND

# On a step: for each table, how many rows the queries that read it returned.
ROWS_READ = "sql.read"
# On a step: some of its SQL could not be parsed, so its tables may be incomplete.
UNPARSED = "sql.unparsed"
# A step's last read of a table is logged as well as its first, if it came this much later.
_READ_AGAIN = SECOND


@dataclass(slots=True)
class Count:
    """A number of rows, which is None if the driver does not give it."""

    rows: int | None = 0

    def add(self, rows: int | None) -> None:
        self.rows = None if rows is None or self.rows is None else self.rows + rows


@dataclass(slots=True)
class _Read:
    first: int
    last: int
    count: Count = field(default_factory=Count)


@dataclass(slots=True)
class _Version:
    count: Count = field(default_factory=Count)
    is_replacement: bool = False
    # The times of its first commit and its last.
    first: int | None = None
    last: int = 0
    # How many of its writes await a commit or a rollback.
    open_writes: int = 0


class StepTables(Observer):
    """A table's first read and first commit are logged at once, so that a crash loses neither."""

    def __init__(self, step: Step) -> None:
        super().__init__(step)
        # A step that is started again gets another id.
        self.id = step.id
        self._lock = threading.Lock()
        self._reads: dict[Table, _Read] = {}
        self._versions: dict[Table, _Version] = {}
        self._informants = {self.id}
        self._has_unparsed = False
        self._has_ended = step._has_ended

    def read(self, table: Table, time: int) -> Count | None:
        """Note a read, and return the count that its rows are to be added to."""
        with self._lock:
            # What a step reads back after it has replaced a table is its own work.
            if table in self._versions and self._versions[table].is_replacement:
                return None
            is_first = table not in self._reads
            read = self._reads.setdefault(table, _Read(time, time))
            read.last = time
        if is_first:
            self._log_with(table, inferred_read(self.id, _dataset(table).id, time))
        return read.count

    def read_from(self, writer: "StepTables") -> None:
        """Note a read of rows that only this connection can see, and so have no version."""
        enclosing = self.step._outer
        while enclosing and enclosing is not writer.step:
            enclosing = enclosing._outer
        # A step already inherits from the steps that it runs inside.
        if not enclosing and writer.id not in self._informants:
            self._informants.add(writer.id)
            self.step._log(WasInformedBy(self.id, writer.id))

    def note_unparsed(self) -> None:
        if not self._has_unparsed:
            self._has_unparsed = True
            self.step._log(Activity(self.id, attributes={UNPARSED: True}))

    def open_write(self, table: Table) -> None:
        with self._lock:
            self._versions.setdefault(table, _Version()).open_writes += 1

    def commit(self, table: Table, rows: int | None, replaces: bool, time: int) -> None:
        """Add an open write to the step's version of the table. `close_write` must follow."""
        with self._lock:
            version = self._versions[table]
            is_news = version.first is None or (replaces and not version.is_replacement)
            if replaces:
                version.count, version.is_replacement = Count(), True
            version.count.add(rows)
            version.first, version.last = version.first or time, time
        if is_news:
            entity, link = version_of(_dataset(table).id, self.id)
            made = generation(entity, self.id, version.first)
            self._log_with(table, entity, link, made, replaces=replaces)

    def close_write(self, table: Table) -> None:
        """Note that an open write was committed or rolled back, perhaps after the step's end."""
        with self._lock:
            self._versions[table].open_writes -= 1
            records = self._totals([table]) if self._has_ended else []
        self.step._log(*records)

    def finish(self) -> None:
        with self._lock:
            self._has_ended = True
            records, reads = self._totals(list(self._versions)), dict(self._reads)
        for table, read in reads.items():
            if read.last - read.first >= _READ_AGAIN:
                self._log_with(table, inferred_read(self.id, _dataset(table).id, read.last))
        counts = {table.name: read.count.rows for table, read in reads.items()}
        if known := {name: {"rows": rows} for name, rows in counts.items() if rows is not None}:
            records.append(Activity(self.id, attributes={ROWS_READ: known}))
        if records:
            self.step._log(*records)

    def _totals(self, tables: list[Table]) -> list[Record]:
        """Return the rows and the last commit of each of these versions that is complete."""
        records: list[Record] = []
        for table in tables:
            version = self._versions[table]
            if version.first is not None and not version.open_writes:
                entity = Entity.version(_dataset(table).id, self.id)
                records.append(Entity(entity.id, {ROWS: version.count.rows}))
                if version.last != version.first:
                    records.append(generation(entity, self.id, version.last))
        return records

    def _log_with(self, table: Table, *records: Record, replaces: bool = False) -> None:
        """Log records in one line with all that joining them needs, as lines come in any order."""
        dataset = _dataset(table)
        marks = {OBSERVED: True, REPLACES: dataset.id if replaces else None}
        self.step._log(Activity(self.id, attributes=marks), dataset, *records)


@lru_cache(maxsize=2000)
def _dataset(table: Table) -> Entity:
    namespace = table.namespace or ""
    attributes = dataset_attributes(namespace, table.name) | {OBSERVED: True}
    return Entity(dataset_id(namespace, table.name), attributes)

"""The log store on SQL."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any, TypeVar

from sqlalchemy import Select, exists, select

from curator.model.event import Event
from curator.model.patterns.counting import Patterns
from curator.model.producers import Producer
from curator.store.archive.blocks import copy_row, join_lines
from curator.store.graph_store import Store
from curator.store.log_filter import LogFilter
from curator.store.log_store import (
    LineStart,
    LogStore,
    LogSummary,
    LogTransaction,
    Receipt,
    SeqRange,
    State,
)
from curator.store.packed import PackedGraph
from curator.store.sql import schema
from curator.store.sql.counters import read_counter
from curator.store.sql.graph.store import SqlGraphStore
from curator.store.sql.graph.writer import write_graph
from curator.store.sql.logs.conditions import IS_CONTINUATION, is_named
from curator.store.sql.logs.line_starts import line_starts
from curator.store.sql.logs.links import Joiner
from curator.store.sql.logs.producers import (
    count_producers,
    read_producers,
    read_repeaters,
    recent_producers,
)
from curator.store.sql.logs.reader import whole_events
from curator.store.sql.logs.selection import Selection, counted, read_consistently, selected
from curator.store.sql.logs.sequences import read_gaps, read_spans, repeated_ids
from curator.store.sql.logs.states import read_all, read_receipts, read_states
from curator.store.sql.logs.summary import count_unnumbered, summarise
from curator.store.sql.logs.windows import SqlEventFeed
from curator.store.sql.logs.writer import SqlLogTransaction
from curator.store.sql.names import WHOLE_NAME, names_of
from curator.store.sql.retention.archive_reader import find_blocks, has_ids
from curator.store.sql.retention.reader import SqlUpkeep
from curator.store.sql.schema import events, statements
from curator.store.sql.session import Session

T = TypeVar("T")

_WINDOW = 2000


class SqlLogStore(SqlEventFeed, SqlUpkeep, LogStore):
    @contextmanager
    def transaction(self) -> Iterator[LogTransaction]:
        with self._database.writing() as session:
            yield SqlLogTransaction(session)

    def transaction_after(
        self, store: Store, graph: PackedGraph
    ) -> AbstractContextManager[LogTransaction]:
        if isinstance(store, SqlGraphStore) and store.database is self._database:
            return self._transaction_with(graph)
        return super().transaction_after(store, graph)

    @contextmanager
    def _transaction_with(self, graph: PackedGraph) -> Iterator[LogTransaction]:
        with self._database.writing() as session:
            write_graph(session, self._database.queries, graph)
            yield SqlLogTransaction(session)

    def events(
        self, where: LogFilter | None = None, *, skip: int = 0, newest_first: bool = False
    ) -> Iterator[Event]:
        joiner = Joiner(self._database)
        where = joiner.with_keys(where or LogFilter())
        yield from map(joiner.join, selected(self._database, where, skip, newest_first))

    def latest_events(self, where: LogFilter, skip: int, count: int) -> list[Event]:
        joiner = Joiner(self._database)
        found = counted(self._database, joiner.with_keys(where), lambda s: s.latest(skip, count))
        return list(map(joiner.join, found))

    def histogram(self, where: LogFilter, starts: Sequence[int]) -> list[Counter[str | None]]:
        where = Joiner(self._database).with_keys(where)
        return counted(self._database, where, lambda selection: selection.histogram(starts))

    def count_by_activity(self, where: LogFilter) -> dict[str, Counter[str | None]]:
        joiner, counts = Joiner(self._database), dict[str, Counter[str | None]]()
        stored = counted(self._database, joiner.with_keys(where), Selection.count_by_activity)
        for link, levels in stored.items():
            if id := joiner.activity(link):
                counts[id] = counts[id] + levels if id in counts else levels
        return counts

    def patterns(self, where: LogFilter | None = None) -> Patterns:
        joiner = Joiner(self._database)
        where = joiner.with_keys(where or LogFilter())
        found = counted(self._database, where, Selection.patterns)
        for pattern in found:
            joiner.join(pattern.example)
        return found

    def line_starts(self, activities: Collection[str], level: str | None) -> list[LineStart]:
        return line_starts(self._database, activities, level)

    def event(self, id: int) -> Event | None:
        def read(moves: int) -> Event | None:
            with self._database.reading() as session:
                rows = session.execute(select(events).where(events.c.id == id, ~IS_CONTINUATION))
                if live := whole_events(session, rows.all()):
                    return live[0]
                held = find_blocks(session, has_ids(id - 1, id)) if moves else []
            old = (e for block in held for e in join_lines(self._database.blocks.rows(block)))
            return next((copy_row(event) for event in old if event.id == id), None)

        found = read_consistently(self._database, read)
        return found and Joiner(self._database).join(found)

    def identity(self) -> str:
        with self._database.scanning() as session:
            return f"{read_counter(session, schema.IDENTITY):016x}"

    def bookkeeping(self) -> Iterator[Receipt | State]:
        return read_all(self._database)

    def receipts(self, source: str, after: int = -1, limit: int | None = None) -> list[Receipt]:
        with self._database.reading() as session:
            return read_receipts(session, source, after, limit)

    def states(self, keys: Collection[str]) -> dict[str, Any]:
        with self._database.reading() as session:
            return read_states(session, keys)

    def state_keys(self, kind: str) -> list[str]:
        with self._database.reading() as session:
            return list(session.scalars(_keys_of_kind(kind)))

    def due_states(self, kind: str, time: int, limit: int) -> list[str]:
        due = _keys_of_kind(kind).where(schema.state.c.due <= time).order_by(schema.state.c.due)
        with self._database.reading() as session:
            return list(session.scalars(due.limit(limit)))

    def producers(self, srcs: Collection[str] | None = None) -> list[Producer]:
        with self._database.scanning() if srcs is None else self._database.reading() as session:
            return read_producers(session, srcs)

    def gaps(self) -> dict[str, list[tuple[int, int]]]:
        with self._database.reading() as session:
            return read_gaps(session)

    def repeats(self) -> Iterator[Event]:
        with self._database.scanning() as session:
            ids = repeated_ids(session, read_repeaters(session))
        for start in range(0, len(ids), _WINDOW):
            some = ids[start : start + _WINDOW]
            live = {event.id: event for event in self.rows(some)}
            yield from filter(None, (live.get(id) or self.event(id) for id in some))

    def count_unnumbered(self) -> int:
        return read_consistently(self._database, lambda _: self._counted(count_unnumbered))

    def recent_producers(
        self, service: str | None, is_closed: bool | None, after: tuple[int, str] | None
    ) -> Iterator[Producer]:
        return recent_producers(self._database, service, is_closed, after)

    def count_producers(self) -> tuple[int, int]:
        return self._counted(count_producers)

    def spans(self, ids: Collection[str]) -> list[SeqRange]:
        with self._database.reading() as session:
            return read_spans(session, ids, bool(read_counter(session, "moves")))

    def stated(self, ids: Collection[str]) -> set[str]:
        is_stated = exists().where(statements.c.name == schema.names.c.key)
        with self._database.reading() as session:
            is_one = is_named(session, schema.names.c.key, ids)
            return set(session.scalars(select(WHOLE_NAME).where(is_one, is_stated)))

    def first_stated(self, limit: int) -> set[str]:
        first = select(statements.c.name).order_by(statements.c.name).limit(limit)
        with self._database.reading() as session:
            return set(names_of(session, set(session.scalars(first))).values())

    def summary(self) -> LogSummary:
        return read_consistently(self._database, lambda _: self._counted(summarise))

    def _counted(self, count: Callable[[Session], T]) -> T:
        with self._database.reading() as session:
            return count(session)


def _keys_of_kind(kind: str) -> Select[Any]:
    key = schema.state.c.key
    return select(key).where(key >= f"{kind}:", key < f"{kind};")

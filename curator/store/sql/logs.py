"""The log store on SQL."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from operator import attrgetter
from typing import Any

from sqlalchemy import Connection, Row, func, select

from curator.model.event import LEVELS, Event, EventKind
from curator.store.log_store import LogFilter, LogStore, LogSummary, LogTransaction, Receipt
from curator.store.sql import schema
from curator.store.sql.bookkeeping import read_receipts, read_states
from curator.store.sql.counters import last_reserved
from curator.store.sql.engine import SqlDatabase
from curator.store.sql.event_rows import LEVEL_NUMBERS, keys_in, read_event
from curator.store.sql.log_conditions import IS_CONTINUATION, IS_REJECTED, conditions
from curator.store.sql.log_writer import SqlLogTransaction
from curator.store.sql.names import names_of
from curator.store.sql.schema import events
from curator.store.sql.sqlite import among

_PAGE = 500
_WINDOW = 2000


class SqlLogStore(LogStore):
    def __init__(self, database: SqlDatabase) -> None:
        self._database = database

    @contextmanager
    def transaction(self) -> Iterator[LogTransaction]:
        with self._database.writing() as connection:
            yield SqlLogTransaction(connection, self._database.names)

    def events(self, where: LogFilter | None = None) -> Iterator[Event]:
        where = where or LogFilter()
        with self._database.reading() as connection:
            found = select(events).where(*conditions(where, connection, self._database.names))
            with connection.execute(found.order_by(events.c.time, events.c.id)) as result:
                for rows in result.partitions(_PAGE):
                    whole = _whole_events(connection, rows, where.as_of)
                    yield from filter(where.matches_content, whole)

    def event(self, id: int) -> Event | None:
        with self._database.reading() as connection:
            rows = connection.execute(select(events).where(events.c.id == id, ~IS_CONTINUATION))
            return next(iter(_whole_events(connection, rows.all())), None)

    def last_id(self) -> int:
        with self._database.reading() as connection:
            return last_reserved(connection, "events")

    def events_since(self, id: int, where: LogFilter) -> Iterator[Event]:
        as_of = self.last_id() if where.as_of is None else where.as_of
        with self._database.reading() as connection:
            found = select(events).where(*conditions(where, connection, self._database.names))
            # A window of ids at a time, so that no filter leads the planner through the old rows.
            for start in range(id, as_of, _WINDOW):
                inside = events.c.id.between(start + 1, min(start + _WINDOW, as_of))
                rows = connection.execute(found.where(inside)).all()
                new = list(filter(where.matches_content, _whole_events(connection, rows, as_of)))
                later_lines = select(events).where(inside, events.c.continues.between(1, id))
                for row in connection.execute(later_lines).all():
                    rows = connection.execute(found.where(events.c.id == row.continues)).all()
                    new += [
                        replace(event, id=row.id, continues=event.id, message=row.message)
                        for event in _whole_events(connection, rows, as_of)
                        if where.matches_content(event)
                    ]
                yield from sorted(new, key=attrgetter("id"))

    def receipts(self, source: str) -> list[Receipt]:
        with self._database.reading() as connection:
            return read_receipts(connection, source)

    def states(self, keys: Collection[str]) -> dict[str, Any]:
        with self._database.reading() as connection:
            return read_states(connection, keys)

    def due_states(self, time: int, limit: int) -> list[str]:
        due = select(schema.state.c.key).where(schema.state.c.due <= time).limit(limit)
        with self._database.reading() as connection:
            return list(connection.scalars(due))

    def sequences(self, src: str) -> list[tuple[int, int]]:
        table = schema.sequences
        with self._database.reading() as connection:
            key = self._database.names.known(connection, [src]).get(src)
            found = select(table).where(table.c.src == key).order_by(table.c.first)
            return [(first, last) for _, first, last in connection.execute(found)]

    def summary(self) -> LogSummary:
        groups = events.c.kind, events.c.level, events.c.service
        totals = select(
            *groups,
            func.count().label("size"),
            func.min(events.c.time).label("earliest"),
            func.max(events.c.time).label("latest"),
        )
        with self._database.reading() as connection:
            rows = connection.execute(totals.where(~IS_CONTINUATION).group_by(*groups)).all()
            rejected = connection.execute(select(func.count()).where(IS_REJECTED)).scalar_one()
            service_names = names_of(connection, {row.service for row in rows})
        levels, services = Counter[int](), Counter[str]()
        for row in rows:
            if row.kind == EventKind.LOG:
                levels[row.level] += row.size
            if row.service in service_names:
                services[service_names[row.service]] += row.size
        return LogSummary(
            events=sum(row.size for row in rows),
            provenance=sum(row.size for row in rows if row.kind != EventKind.LOG),
            rejected=rejected,
            first_time=min((row.earliest for row in rows), default=None),
            last_time=max((row.latest for row in rows), default=None),
            levels={name: levels[n] for name, n in LEVEL_NUMBERS.items() if name and levels[n]},
            services=dict(services.most_common()),
        )


def _whole_events(
    connection: Connection, rows: Sequence[Row[Any]], as_of: int | None = None
) -> list[Event]:
    names = names_of(connection, keys_in(rows))
    whole = {row.id: read_event(row, names) for row in rows}
    later_lines = select(events.c.continues, events.c.level, events.c.message).where(
        IS_CONTINUATION, among(events.c.continues, "ids", whole)
    )
    if as_of is not None:
        later_lines = later_lines.where(events.c.id <= as_of)
    for id, level, text in connection.execute(later_lines.order_by(events.c.id)):
        whole[id].message += f"\n{text}"
        if level > LEVEL_NUMBERS[whole[id].level]:
            whole[id].level = LEVELS[level - 1]
    return list(whole.values())

"""The log store on SQL."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import msgspec
from sqlalchemy import Connection, Row, func, select

from curator.model.event import LEVELS, Event, EventKind
from curator.store.log_store import LogFilter, LogStore, LogSummary, LogTransaction, Receipt
from curator.store.sql import schema
from curator.store.sql.engine import SqlDatabase
from curator.store.sql.event_rows import LEVEL_NUMBERS, keys_in, read_event
from curator.store.sql.log_conditions import IS_CONTINUATION, IS_REJECTED, conditions
from curator.store.sql.log_writer import SqlLogTransaction
from curator.store.sql.names import names_of
from curator.store.sql.schema import events
from curator.store.sql.sqlite import among

_PAGE = 500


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
                    yield from filter(where.matches_content, _whole_events(connection, rows))

    def event(self, id: int) -> Event | None:
        with self._database.reading() as connection:
            rows = connection.execute(select(events).where(events.c.id == id, ~IS_CONTINUATION))
            return next(iter(_whole_events(connection, rows.all())), None)

    def receipts(self, source: str) -> list[Receipt]:
        table = schema.receipts
        found = select(table).where(table.c.source == source).order_by(table.c.serial)
        with self._database.reading() as connection:
            return [
                Receipt(source, row.serial, msgspec.json.decode(row.data), row.expires)
                for row in connection.execute(found)
            ]

    def state(self, key: str) -> Any:
        with self._database.reading() as connection:
            value = connection.scalar(select(schema.state.c.value).where(schema.state.c.key == key))
        return value and msgspec.json.decode(value)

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


def _whole_events(connection: Connection, rows: Sequence[Row[Any]]) -> list[Event]:
    names = names_of(connection, keys_in(rows))
    whole = {row.id: read_event(row, names) for row in rows}
    later_lines = select(events.c.continues, events.c.level, events.c.message).where(
        IS_CONTINUATION, among(events.c.continues, "ids", whole)
    )
    for id, level, text in connection.execute(later_lines.order_by(events.c.id)):
        whole[id].message += f"\n{text}"
        if level > LEVEL_NUMBERS[whole[id].level]:
            whole[id].level = LEVELS[level - 1]
    return list(whole.values())

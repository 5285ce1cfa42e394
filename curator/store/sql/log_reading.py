"""Reads and counts the events that a filter selects."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest
from typing import Any

from sqlalchemy import Connection, Row, Select, bindparam, func, select

from curator.model.event import Event
from curator.store.log_store import LogFilter
from curator.store.sql.event_rows import LEVEL_NAMES, LEVEL_NUMBERS, keys_in, read_event
from curator.store.sql.log_conditions import IS_CONTINUATION, conditions, doubts
from curator.store.sql.names import NONE, Names, names_of
from curator.store.sql.schema import events
from curator.store.sql.sqlite import among

_PAGE = 200
_END_OF_TIME = 2**63 - 1
_BY_LEVEL = [func.count().filter(events.c.level == number) for number in LEVEL_NUMBERS.values()]


class Selection:
    """The database counts the rows that it is sure of. The others are read whole, and judged."""

    def __init__(self, connection: Connection, names: Names, where: LogFilter) -> None:
        self._connection, self._where = connection, where
        self._candidates = select(events).where(*conditions(where, connection, names))

    def events(self, skip: int, newest_first: bool) -> Iterator[Event]:
        order = (key.desc() if newest_first else key for key in (events.c.time, events.c.id))
        found = self._candidates.order_by(*order)
        if self._where.text or self._where.fields:
            return islice(self._matching(found), skip, None)
        return self._matching(found.offset(skip))

    def histogram(self, starts: Sequence[int]) -> list[Counter[str | None]]:
        is_doubtful = doubts(self._where)
        sure = self._candidates.where(~is_doubtful)
        counts = [Counter[str | None]() for _ in starts]
        if self._where.activities is None and self._where.stating is None:
            # A range of the index at a time is several times faster than GROUP BY, which sorts.
            inside = events.c.time >= bindparam("start"), events.c.time < bindparam("end")
            one = sure.with_only_columns(*_BY_LEVEL).where(*inside)
            spans = zip_longest(starts, starts[1:], fillvalue=_END_OF_TIME)
            for count, (start, end) in zip(counts, spans, strict=True):
                count += _levels(self._connection.execute(one, {"start": start, "end": end}).one())
            singles = []
        else:
            rows = self._connection.execute(sure.with_only_columns(events.c.time, events.c.level))
            singles = [(time, LEVEL_NAMES[level]) for time, level in rows]
        singles += [(e.time, e.level) for e in self._matching(self._candidates.where(is_doubtful))]
        for time, level in singles:
            if position := bisect_right(starts, time):
                counts[position - 1][level] += 1
        return counts

    def count_by_activity(self) -> dict[str, Counter[str | None]]:
        is_doubtful = doubts(self._where)
        linked = self._candidates.where(events.c.activity != NONE)
        sure = linked.where(~is_doubtful).with_only_columns(events.c.activity, *_BY_LEVEL)
        rows = self._connection.execute(sure.group_by(events.c.activity)).all()
        names = names_of(self._connection, [row[0] for row in rows])
        counts = defaultdict(Counter, {names[row[0]]: _levels(row[1:]) for row in rows})
        for event in self._matching(linked.where(is_doubtful)):
            counts[event.activity or ""][event.level] += 1
        return dict(counts)

    def _matching(self, found: Select[Any]) -> Iterator[Event]:
        with self._connection.execute(found) as result:
            for rows in result.partitions(_PAGE):
                whole = whole_events(self._connection, rows, self._where.as_of)
                yield from filter(self._where.matches_content, whole)


def _levels(counts: Sequence[int]) -> Counter[str | None]:
    return +Counter(dict(zip(LEVEL_NUMBERS, counts, strict=True)))


def whole_events(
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
            whole[id].level = LEVEL_NAMES[level]
    return list(whole.values())

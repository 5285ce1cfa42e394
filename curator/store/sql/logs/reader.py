"""Reads and counts the live events that a filter selects."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, islice, zip_longest
from typing import Any

from sqlalchemy import ColumnElement, Row, Select, bindparam, select, true

from curator.model.event import LEVEL_NAMES, LEVEL_NUMBERS, Event, EventKind
from curator.model.patterns.counting import Tallies, Tally
from curator.model.patterns.matching import Form, is_about_requests, matches
from curator.model.patterns.wildcards import is_exact
from curator.model.times import END_OF_TIME
from curator.store.log_filter import LogFilter
from curator.store.sql.counters import check_archive_unchanged
from curator.store.sql.engine import SqlDatabase
from curator.store.sql.logs.conditions import (
    IS_CONTINUATION,
    conditions,
    is_past,
    needs_recheck,
    time_conditions,
)
from curator.store.sql.logs.event_rows import read_events
from curator.store.sql.logs.forms import count_forms, read_templates
from curator.store.sql.logs.text_search import live_places
from curator.store.sql.names import NONE, names_of
from curator.store.sql.schema import MAX_ROWS, events
from curator.store.sql.session import Session

_PAGE = 200
_MOST_IDS = 100_000
_MOST_TEMPLATES = 50_000


class LiveEvents:
    """The live events that match a filter.

    The database counts the rows that are certain to match. The others are read and checked in
    Python. No connection is held between pages, so a slow reader holds up nothing.
    """

    def __init__(
        self, database: SqlDatabase, session: Session, where: LogFilter, moves: int
    ) -> None:
        self._database, self._dialect = database, database.dialect
        if where.after and (where.since is None or where.since < where.after[0]):
            where = replace(where, since=where.after[0])
        self._where, self._moves = where, moves
        any_time = replace(where, since=None, until=None)
        self._at_any_time = select(events).where(*conditions(any_time, session))
        self._places = live_places(session, where, self._at_any_time)
        self._at_any_time = self._at_any_time.where(self._places.condition)
        # Whether the rows are few and listed, so that the index of times is of no use.
        self._is_listed = where.is_by_vertex or self._places.is_listed
        # Whether the database selects only rows that the pattern lists.
        self._is_pattern_decided = where.pattern is None or self._narrow(session, where.pattern)

    @property
    def _candidates(self) -> Select[Any]:
        return self._at_any_time.where(*time_conditions(self._where))

    def events(self, skip: int, newest_first: bool, by_id: bool = False) -> Iterator[Event]:
        where, found = self._where, self._at_any_time
        is_checked = where.text or where.fields or where.also or where.ends
        if is_checked or self._places.ids or not self._is_pattern_decided:
            return islice(self._matching(found, 0, newest_first, by_id), skip, None)
        return self._matching(found, skip, newest_first, by_id)

    def histogram(self, starts: Sequence[int]) -> list[Counter[str | None]]:
        is_uncertain = self._needs_recheck()
        counts = [Counter[str | None]() for _ in starts]
        singles: list[tuple[Any, str | None]] = []
        with self._reading() as session:
            if self._is_listed:
                sure = self._candidates.where(~is_uncertain)
                rows = session.execute(sure.with_only_columns(events.c.time, events.c.level))
                singles += [(time, LEVEL_NAMES[level]) for time, level in rows]
            else:
                # A range of the index at a time is several times faster than GROUP BY, which sorts.
                # It has one pair of bounds, because a planner given two may scan by the wider.
                inside = events.c.time >= bindparam("start"), events.c.time < bindparam("end")
                sure = self._at_any_time.where(~is_uncertain, *inside)
                one = sure.with_only_columns(*self._by_level())
                for count, (start, end) in zip(counts, self._spans(starts), strict=True):
                    for first, last in self._places.times_within(start, end - 1):
                        span = {"start": first, "end": last + 1}
                        count += _levels(session.execute(one, span).one())
        singles += [
            (e.time, e.level) for e in self._matching(self._at_any_time.where(is_uncertain))
        ]
        for time, level in singles:
            if position := bisect_right(starts, time):
                counts[position - 1][level] += 1
        return counts

    def count_by_activity(self) -> dict[str, Counter[str | None]]:
        is_uncertain = self._needs_recheck()
        linked = self._candidates.where(events.c.activity != NONE)
        sure = linked.where(~is_uncertain).with_only_columns(events.c.activity, *self._by_level())
        with self._reading() as session:
            rows = session.execute(sure.group_by(events.c.activity)).all()
            names = names_of(session, [row[0] for row in rows])
        counts = defaultdict(Counter, {names[row[0]]: _levels(row[1:]) for row in rows})
        for event in self._matching(
            self._at_any_time.where(events.c.activity != NONE, is_uncertain)
        ):
            counts[event.activity or ""][event.level] += 1
        return dict(counts)

    def tallies(self) -> Tallies:
        is_uncertain = self._needs_recheck()
        is_ordinary = events.c.kind == int(EventKind.LOG)
        with self._reading() as session:
            yield from count_forms(session, self._candidates.where(is_ordinary, ~is_uncertain))
        for event in self._matching(self._at_any_time.where(is_ordinary, is_uncertain)):
            yield Form.of(event), Tally.of(event)

    def by_id(self, ids: list[int]) -> dict[int, Event]:
        with self._reading() as session:
            return self._whole(session, ids)

    @contextmanager
    def _reading(self) -> Iterator[Session]:
        with self._database.reading() as session:
            yield session
            check_archive_unchanged(session, self._moves)

    def _spans(self, starts: Sequence[int]) -> Iterator[tuple[int, int]]:
        """Yield the part of each interval that is within the filter's times."""
        since, until = self._where.since, self._where.until
        for start, end in zip_longest(starts, starts[1:], fillvalue=END_OF_TIME):
            yield (
                start if since is None else max(start, since),
                end if until is None else min(end, until + 1),
            )

    def _needs_recheck(self) -> ColumnElement[bool]:
        if not self._is_pattern_decided:
            return true()
        with self._database.reading() as session:
            return needs_recheck(self._where, session)

    def _narrow(self, session: Session, pattern: str) -> bool:
        """Keep only the candidates that the pattern lists. Return False if Python must choose."""
        if is_about_requests(pattern):
            return False
        if is_exact(pattern):
            return True
        wanted: list[int] = []
        for hash, template in read_templates(session, self._candidates):
            if len(wanted) <= _MOST_TEMPLATES and matches(Form(template), pattern):
                wanted.append(hash)
        if len(wanted) > _MOST_TEMPLATES:
            return False
        is_one = self._dialect.among(events.c.template, "templates", wanted)
        self._at_any_time = self._at_any_time.where(is_one)
        return True

    def _whole(self, session: Session, ids: list[int]) -> dict[int, Event]:
        rows = session.execute(select(events).where(self._dialect.among(events.c.id, "ids", ids)))
        return {e.id or 0: e for e in whole_events(session, rows.all(), self._where.as_of)}

    def _by_level(self) -> list[ColumnElement[int]]:
        return [self._dialect.count_where(events.c.level == n) for n in LEVEL_NUMBERS.values()]

    def _matching(
        self, found: Select[Any], skip: int = 0, backwards: bool = False, by_id: bool = False
    ) -> Iterator[Event]:
        """Yield the matching events among rows that are not yet bounded in time."""
        parts = self._parts(found, by_id)[:: -1 if backwards else 1]
        ids = chain.from_iterable(self._ids(part, skip, backwards, by_id) for part in parts)
        while page := list(islice(ids, _PAGE)):
            with self._reading() as session:
                whole = self._whole(session, page)
            yield from filter(
                self._where.matches_content, (whole[id] for id in page if id in whole)
            )

    def _parts(self, found: Select[Any], by_id: bool) -> list[Select[Any]]:
        """Split a query into the spans in which the index of text allows a match, in order."""
        places, in_time = self._places, found.where(*time_conditions(self._where))
        if not places.ids:
            return [in_time]
        if by_id:
            return [in_time.where(events.c.id.between(*span)) for span in places.ids]
        ((start, end),) = self._spans([-END_OF_TIME])
        return [found.where(events.c.time.between(*s)) for s in places.times_within(start, end - 1)]

    def _ids(self, found: Select[Any], skip: int, backwards: bool, by_id: bool) -> Iterator[int]:
        """Yield ids in pages that start small, since a reader may want only one screenful."""
        # `+ 0` makes the planner sort the few listed events, not walk the index of times.
        time = events.c.time + 0 if self._is_listed else events.c.time
        keys = [events.c.id] if by_id else [time, events.c.id]
        order = (key.desc() if backwards else key for key in keys)
        found = found.with_only_columns(events.c.time, events.c.id).order_by(*order)
        rest, size = found.offset(min(skip, MAX_ROWS)), _PAGE
        while True:
            with self._reading() as session:
                rows: Sequence[Any] = session.execute(rest.limit(size)).all()
            yield from (id for _, id in rows)
            if len(rows) < size:
                return
            last = rows[-1]
            if by_id:
                rest = found.where(events.c.id < last.id if backwards else events.c.id > last.id)
            else:
                rest = found.where(is_past(last.time, last.id, backwards))
            size = min(size * 4, _MOST_IDS)


def _levels(counts: Sequence[int]) -> Counter[str | None]:
    return +Counter(dict(zip(LEVEL_NUMBERS, counts, strict=True)))


def whole_events(
    session: Session, rows: Sequence[Row[Any]], as_of: int | None = None
) -> list[Event]:
    """Build events from rows, each joined with its continuation lines up to the id `as_of`."""
    whole: dict[Any, Event] = {event.id: event for event in read_events(session, rows)}
    later_lines = select(events.c.id, events.c.continues, events.c.level, events.c.message).where(
        IS_CONTINUATION, session.dialect.among(events.c.continues, "ids", whole)
    )
    for own_id, id, level, text in sorted(map(tuple, session.execute(later_lines))):
        if as_of is None or own_id <= as_of:
            whole[id].message += f"\n{text}"
            if level > LEVEL_NUMBERS[whole[id].level]:
                whole[id].level = LEVEL_NAMES[level]
    return list(whole.values())

"""The events that a filter selects, live and archived, as one log.

Events may move to the archive during a read. That shows in a counter, and the read begins again.
"""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import Any, TypeVar

from curator.model.event import LEVEL_NAMES, Event
from curator.model.patterns.counting import Pattern, Patterns, Tallies, Tally, count_patterns
from curator.model.patterns.matching import Form
from curator.store.archive.blocks import ArchiveBlock, merged
from curator.store.errors import ArchiveError
from curator.store.log_filter import LogFilter
from curator.store.sql.counters import ArchiveChanged, check_archive_unchanged, read_counters
from curator.store.sql.engine import SqlDatabase
from curator.store.sql.logs.reader import LiveEvents
from curator.store.sql.retention.archive_reader import ArchivedEvents
from curator.store.sql.totals.reader import Totals, by_bucket, can_use_totals
from curator.store.sql.totals.views import Entry, Key, View

T = TypeVar("T")


def read_consistently(database: SqlDatabase, read: Callable[[int], T]) -> T:
    """Call `read` with the archive's change counter, and retry if the archive changed meanwhile."""
    while True:
        with database.scanning() as session:
            moves = read_counters(session)["moves"]
        with suppress(ArchiveChanged):
            try:
                result = read(moves)
            except ArchiveError:
                _check(database, moves)  # The segment may have been replaced.
                raise
            _check(database, moves)
            return result


def _check(database: SqlDatabase, moves: int) -> None:
    with database.scanning() as session:
        check_archive_unchanged(session, moves)


class Selection:
    """A filter's events in one state of the archive. Methods raise ArchiveChanged if it changes."""

    def __init__(self, database: SqlDatabase, where: LogFilter) -> None:
        self._database = database
        with database.reading() as session:
            counters = read_counters(session)
            self._moves = moves = counters["moves"]
            if where.as_of is None:
                where = replace(where, as_of=counters["events"])
            self.where = where
            self._live = LiveEvents(database, session, where, moves)
            self._archived = ArchivedEvents(session, database.blocks, where) if moves else None

    def events(self, skip: int, newest_first: bool) -> Iterator[Event]:
        if not (self._archived and self._archived.blocks):
            return self._live.events(skip, newest_first)
        live = self._live.events(0, newest_first)
        return islice(merged(live, self._archived.blocks, self._read, newest_first), skip, None)

    def latest(self, skip: int, count: int) -> list[Event]:
        if not (self._archived and self._archived.blocks):
            return list(islice(self._live.events(skip, newest_first=True, by_id=True), count))
        live = self._live.events(0, newest_first=True, by_id=True)
        old = merged(iter(()), self._archived.blocks, self._read, backwards=True)
        return list(islice(chain(live, old), skip, skip + count))

    def histogram(self, starts: Sequence[int]) -> list[Counter[str | None]]:
        live, old = self._totals(View.TIMES, starts)
        counts = self._live.histogram(starts) if live is None else by_bucket(live, starts)
        counts = [a + b for a, b in zip(counts, by_bucket(old, starts), strict=True)]
        if self._archived:
            with self._database.reading() as session:
                counted = self._archived.histogram(session, starts)
                check_archive_unchanged(session, self._moves)
            counts = [live + old for live, old in zip(counts, counted, strict=True)]
        for event in self._old_events():
            if position := bisect_right(starts, event.time or 0):
                counts[position - 1][event.level] += 1
        return counts

    def count_by_activity(self) -> dict[str, Counter[str | None]]:
        counts = defaultdict(Counter, self._live.count_by_activity())
        for event in self._old_events():
            if event.activity:
                counts[event.activity][event.level] += 1
        return dict(counts)

    def patterns(self) -> Patterns:
        blocks = self._archived.blocks if self._archived else []
        live, old = self._totals(View.FORMS)
        known = list(self._tallies_of([*(live or ()), *old], blocks))

        def tallies() -> Tallies:
            # Counting adds to the tallies that it is given, and may ask for them twice.
            yield from ((form, replace(tally)) for form, tally in known)
            yield from self._live.tallies() if live is None else ()
            yield from ((Form.of(e), Tally.of(e)) for e in self._old_events() if not e.kind)

        counted, unlisted = count_patterns(tallies, self.where.pattern)
        unread = self._live.by_id([each.first_id for each in counted.values() if not each.example])
        found = Patterns(
            Pattern(pattern, each.count, each.first_time, each.last_time, each.level, example)
            for pattern, each in counted.items()
            # Retention may have removed the example meanwhile.
            if (example := each.example or unread.get(each.first_id))
        )
        found.sort(key=lambda pattern: (-pattern.count, pattern.template))
        found.unlisted = unlisted
        return found

    def _totals(
        self, view: View, edges: Sequence[int] = ()
    ) -> tuple[list[Entry] | None, list[Entry]]:
        """Return the totals of the live events, if they can serve, and those of some segments.

        The blocks of those segments are taken out of what is still to be read.
        """
        if not can_use_totals(self.where):
            return None, []
        with self._database.reading() as session:
            totals, old = Totals(session, self.where, view, edges), list[Entry]()
            live = totals.of_live_events()
            if archived := self._archived:
                old, done = totals.of_segments({block.segment for block in archived.blocks})
                archived.blocks = [each for each in archived.blocks if each.segment not in done]
            check_archive_unchanged(session, self._moves)
        return live, old

    def _tallies_of(self, entries: list[Entry], blocks: list[ArchiveBlock]) -> Tallies:
        """Yield the form and the tally of each kind of line, the commonest first.

        Totals hold no text, so the form is read from the first of its events.
        """
        tallies: dict[Key, Tally] = {}
        for key, count, first, last, id in entries:
            tally = Tally(count, first, last, LEVEL_NAMES[key[3]], id)
            if tallies.setdefault(key[5:], tally) is not tally:
                tallies[key[5:]].add(tally)
        wanted = {tally.first_id for tally in tallies.values()}
        examples = self._live.by_id(sorted(wanted))
        missing = sorted(wanted - examples.keys())
        for block in blocks if missing else ():
            if bisect_right(missing, block.last_id) > bisect_left(missing, block.first_id):
                examples |= {e.id or 0: e for e in self._read(block) if e.id in wanted}
        for tally in sorted(tallies.values(), key=lambda each: (-each.count, each.first_id)):
            # Retention may have removed the example meanwhile.
            if example := examples.get(tally.first_id):
                yield Form.of(example), replace(tally, example=example)

    def _old_events(self) -> Iterator[Event]:
        return chain.from_iterable(map(self._read, self._archived.blocks if self._archived else ()))

    def _read(self, block: Any) -> list[Event]:
        assert self._archived
        try:
            return self._archived.events(block)
        except ArchiveError:
            _check(self._database, self._moves)
            raise


def counted(database: SqlDatabase, where: LogFilter, count: Callable[[Selection], T]) -> T:
    """Apply `count` to the filter's selection, and retry if the archive changed meanwhile."""
    while True:
        with suppress(ArchiveChanged):
            return count(Selection(database, where))


def selected(
    database: SqlDatabase, where: LogFilter, skip: int, newest_first: bool
) -> Iterator[Event]:
    """Yield the filter's events. If the archive changes, resume after the last one yielded."""
    last: Any = None
    while True:
        selection = Selection(database, where)
        events = selection.events(skip, newest_first)
        if last:
            events = filter(partial(_follows, last, newest_first), events)
        with suppress(ArchiveChanged):
            for event in events:
                last = event.time, event.id
                yield event
            return
        if last:
            bound = {"until" if newest_first else "since": last[0]}
            where, skip = replace(selection.where, **bound), 0


def _follows(place: tuple[int, int], backwards: bool, event: Any) -> bool:
    return (event.time, event.id) < place if backwards else (event.time, event.id) > place

"""Finds one page of a sequence's matches, by reading around the lines of its rarest term.

Those lines are the anchors, and every match has one. Whether some lines match depends only on the
lines between them, so the other terms are read only in the anchors' groups, and near their times.
"""

from bisect import insort
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from heapq import merge
from itertools import islice
from typing import NamedTuple, TypeAlias

from curator.analysis.sequences.groups import By, Group, group_of, narrowed
from curator.model.event import Event
from curator.model.times import EARLIEST, END_OF_TIME
from curator.store import LogFilter
from curator.store.log_store import EventReader

# A line's time and id, which order the log.
Place: TypeAlias = tuple[int, int]
Span: TypeAlias = tuple[int, int]

_FIRST_SAMPLE, _FIRST_BATCH, _GROWTH = 200, 200, 4
_MOST_GROUPS = _MOST_SPANS = 500
# Passing over this many lines costs about as much as a new query that starts beyond them.
_MOST_SKIPPED = 150
_PAGE_LETTERS = 8 << 20


class SequenceQuery(NamedTuple):
    # Every line of a match passes this filter, which must have an `as_of`.
    where: LogFilter
    terms: Sequence[str]
    by: By
    # The most microseconds from a match's first line to its last.
    within: int | None


class Resume(NamedTuple):
    """Where a page begins: after the match that ended at `after`, from the anchors at `since`."""

    anchor: int
    since: int
    after: Place


class Page(NamedTuple):
    # Each match's lines. The matches are in the order of their last lines.
    matches: list[list[Event]]
    next: Resume | None


def find_matches(
    logs: EventReader, query: SequenceQuery, size: int | None = None, resume: Resume | None = None
) -> Page:
    """Return up to `size` matches. A page of very long lines holds fewer."""
    if resume:
        search = _Search(logs, query, size, resume)
        search.run()
        return search.page()
    sample = _FIRST_SAMPLE
    # A term that is the rarest at first may be common later, so a long search chooses again.
    while True:
        start = Resume(_rarest(logs, query, sample), EARLIEST, (EARLIEST - 1, 0))
        search = _Search(logs, query, size, start)
        if search.run(most_anchors=sample * _GROWTH):
            return search.page()
        sample *= _GROWTH**2


def _rarest(logs: EventReader, query: SequenceQuery, sample: int) -> int:
    """Return the position of the term that runs out first, or whose sample reaches furthest."""
    streams = [logs.events(replace(query.where, text=term)) for term in query.terms]
    reached = [0] * len(streams)
    for _ in range(sample):
        for position, stream in enumerate(streams):
            if (event := next(stream, None)) is None:
                return position
            reached[position] = event.time or 0
    return reached.index(max(reached))


@dataclass
class _Batch:
    """Consecutive anchors, with their groups and the spans of time that their matches lie in."""

    first: Place
    last: Place
    groups: set[Group]
    spans: list[Span]
    count: int = 0

    def add(self, anchor: Event, term: int, query: SequenceQuery) -> None:
        self.last, self.count = _place(anchor), self.count + 1
        self.groups.add(group_of(anchor, query.by))
        start, end = EARLIEST, END_OF_TIME
        if query.within is not None:
            start, end = self.last[0] - query.within, self.last[0] + query.within
        if term == 0:
            start = self.last[0]
        elif term == len(query.terms) - 1:
            end = self.last[0]
        if self.spans and start <= self.spans[-1][1]:
            start = self.spans.pop()[0]
        self.spans.append((start, end))

    def has(self, anchor: Event) -> bool:
        return self.first <= _place(anchor) <= self.last


class _Found(NamedTuple):
    end: Place
    lines: list[Event]
    letters: int
    # The time of the first anchor in the batch that found it.
    since: int


class _Search:
    """Keeps the matches that end first, and notes where to look for those that it leaves out."""

    def __init__(
        self, logs: EventReader, query: SequenceQuery, size: int | None, start: Resume
    ) -> None:
        self._logs, self._query, self._size, self._start = logs, query, size, start
        self._found: list[_Found] = []
        self._letters = 0
        # The end of the first match that did not fit, and the anchors' time for the next page.
        self._cut: Place = (END_OF_TIME, 0)
        self._next_since: int | None = None

    def run(self, most_anchors: int | None = None) -> bool:
        """Fill the page. Return False instead if that would take more anchors than these."""
        query, start = self._query, self._start
        where = replace(query.where, text=query.terms[start.anchor])
        anchors = self._logs.events(_between(where, start.since, END_OF_TIME))
        size, count = _FIRST_BATCH, 0
        while (batch := self._next_batch(anchors, size)) and batch.first < self._cut:
            if most_anchors is not None and count > most_anchors:
                return False
            for narrow, groups in narrowed(query.where, batch.groups):
                self._scan(batch, narrow, groups)
            # Batches grow, so that dense anchors do not have the same span read many times.
            size, count = batch.count * 2 + _FIRST_BATCH, count + batch.count
            if batch.last >= self._cut:
                break
        return True

    def page(self) -> Page:
        matches = [each.lines for each in self._found]
        if self._next_since is None:
            return Page(matches, None)
        return Page(matches, Resume(self._start.anchor, self._next_since, self._found[-1].end))

    def _next_batch(self, anchors: Iterator[Event], size: int) -> _Batch | None:
        batch = None
        for anchor in islice(anchors, size):
            batch = batch or _Batch(_place(anchor), _place(anchor), set(), [])
            batch.add(anchor, self._start.anchor, self._query)
            if len(batch.groups) >= _MOST_GROUPS or len(batch.spans) >= _MOST_SPANS:
                break
        return batch

    def _scan(self, batch: _Batch, where: LogFilter, groups: set[Group]) -> None:
        """Keep the matches whose anchors are in the batch.

        For each group and term, one partial match waits for the next term. A later one replaces
        it, since from then on the two would take the same lines.
        """
        query, anchor, last_term = self._query, self._start.anchor, len(self._query.terms) - 1
        waiting: dict[tuple[Group, int], list[Event]] = {}
        # The partial matches that hold one of the batch's anchors.
        anchored: set[tuple[Group, int]] = set()
        for place, term, event in self._lines(where, batch.spans):
            if place >= self._cut or (place > batch.last and not anchored):
                return
            if (group := group_of(event, query.by)) not in groups:
                continue
            before = waiting.pop((group, term - 1), None) if term else []
            if before is None:
                continue
            anchored -= {(group, term - 1), (group, term)}
            lines = [*before, event]
            is_ours = term >= anchor and batch.has(lines[anchor])
            if term < last_term:
                waiting[group, term] = lines
                if is_ours:
                    anchored.add((group, term))
            elif is_ours and (query.within is None or duration_of(lines) <= query.within):
                self._keep(lines, batch)

    def _lines(self, where: LogFilter, spans: list[Span]) -> Iterable[tuple[Place, int, Event]]:
        """Return each term's lines in order. A line that has several comes with its last first.

        So one line never takes a partial match on by two terms.
        """

        def lines_of(term: int) -> Iterator[tuple[Place, int, Event]]:
            events = _in_spans(self._logs, replace(where, text=self._query.terms[term]), spans)
            return ((_place(event), term, event) for event in events)

        streams = map(lines_of, range(len(self._query.terms)))
        return merge(*streams, key=lambda line: (line[0], -line[1]))

    def _keep(self, lines: list[Event], batch: _Batch) -> None:
        if (end := _place(lines[-1])) <= self._start.after:
            return
        letters = sum(len(line.message) + len(str(line.fields)) for line in lines)
        insort(self._found, _Found(end, lines, letters, batch.first[0]), key=lambda each: each.end)
        self._letters += letters
        while len(self._found) > 1 and self._is_overfull():
            left_out = self._found.pop()
            self._cut, self._letters = left_out.end, self._letters - left_out.letters
            if self._next_since is None or left_out.since < self._next_since:
                self._next_since = left_out.since

    def _is_overfull(self) -> bool:
        is_too_many = self._size is not None and len(self._found) > self._size
        return is_too_many or self._letters > _PAGE_LETTERS


def duration_of(lines: Sequence[Event]) -> int:
    return (lines[-1].time or 0) - (lines[0].time or 0)


def _in_spans(logs: EventReader, where: LogFilter, spans: list[Span]) -> Iterator[Event]:
    """Yield the filter's events in these spans, and jump over a gap that holds many others."""
    until = spans[-1][1]
    events = logs.events(_between(where, spans[0][0], until))
    event = next(events, None)
    for start, end in spans:
        skipped = 0
        while event and (time := event.time or 0) <= end:
            if time >= start:
                yield event
            elif (skipped := skipped + 1) > _MOST_SKIPPED:
                events = logs.events(_between(where, start, until))
            event = next(events, None)


def _between(where: LogFilter, since: int, until: int) -> LogFilter:
    """Return the filter with its own times narrowed to these."""
    if since > EARLIEST and (where.since is None or since > where.since):
        where = replace(where, since=since)
    if until < END_OF_TIME and (where.until is None or until < where.until):
        where = replace(where, until=until)
    return where


def _place(event: Event) -> Place:
    return event.time or 0, event.id or 0

"""The one way in: events are gathered in a batch, which commits as a whole."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from curator.model.edges import Edge
from curator.model.event import Event, EventKind
from curator.model.graph import Graph
from curator.model.json_reader import Document
from curator.model.line import read_line
from curator.model.times import from_iso
from curator.model.vocabulary import END_TIME, START_TIME, TIME
from curator.store import Database
from curator.store.log_store import LogTransaction

_PROBLEMS_SHOWN = 3


@dataclass(slots=True)
class Counts:
    events: int = 0
    records: int = 0
    rejected: int = 0

    def add(self, other: "Counts") -> None:
        self.events += other.events
        self.records += other.records
        self.rejected += other.rejected


@dataclass(slots=True)
class Clock:
    """Gives a time to a source's events that have none."""

    # When the source was last written, for one that tells no time at all.
    fallback: int
    last: int | None = None


@dataclass(slots=True)
class Batch:
    counts: Counts = field(default_factory=Counts)
    _events: list[Event] = field(default_factory=list)
    _graph: Graph = field(default_factory=Graph)
    _stated: dict[int, set[str]] = field(default_factory=dict)

    def add(self, events: Iterable[Event], clock: Clock) -> None:
        """Add one source's events, in their order, and read the provenance lines among them."""
        # Until some line tells a time, the lines before it wait for that time.
        waiting: list[tuple[Event, Document | None]] = []
        for event in events:
            document = None
            if event.kind is EventKind.PROVENANCE and not event.rejected:
                event.src, event.seq, document = read_line(event.message)
                if event.time is None:
                    event.time = _stated_time(document)
            if event.time is not None:
                clock.last = event.time
            if clock.last is None:
                waiting.append((event, document))
                continue
            if waiting:
                self._add_at(clock.last, waiting)
            event.time = clock.last
            self.add_stating(event, document)
        self._add_at(clock.fallback, waiting)

    def add_stating(self, event: Event, document: Document | None) -> None:
        """Add an event together with the document that it holds."""
        if document:
            self._graph.add(document.records, event.time)
            self._graph.namespaces |= document.namespaces
            self._stated[len(self._events)] = _ids_in(document)
            self.counts.records += len(document.records)
            if document.problems:
                event.rejected = _verdict(document.problems)
        self._events.append(event)
        self.counts.events += event.continues is None
        self.counts.rejected += event.rejected is not None

    @contextmanager
    def commit(self, database: Database) -> Iterator[LogTransaction]:
        """Write the graph, then the events. The caller adds its receipt to their transaction.

        The graph write can be repeated, so a crash between the two costs nothing on a retry.
        """
        database.graph.add(self._graph)
        with database.logs.transaction() as transaction:
            transaction.append(self._events, self._stated)
            yield transaction

    def _add_at(self, time: int, waiting: list[tuple[Event, Document | None]]) -> None:
        for event, document in waiting:
            event.time = time
            self.add_stating(event, document)
        waiting.clear()


def _ids_in(document: Document) -> set[str]:
    ids: set[str | None] = set()
    for record in document.records:
        if isinstance(record, Edge):
            ids.add(record.source)
            ids.add(record.target)
        else:
            ids.add(record.id)
    return set(filter(None, ids))


def _stated_time(document: Document) -> int | None:
    times = (
        from_iso(value)
        for record in document.records
        for name in (START_TIME, TIME, END_TIME)
        for value in record.attributes.get(name, ())
    )
    return max(filter(None, times), default=None)


def _verdict(problems: list[str]) -> str:
    more = len(problems) - _PROBLEMS_SHOWN
    return "; ".join(problems[:_PROBLEMS_SHOWN]) + (f"; and {more} more" if more > 0 else "")

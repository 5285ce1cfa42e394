"""The interfaces of a log store. tests/conformance checks what they promise."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, NamedTuple

from curator.model.event import Event
from curator.model.patterns.counting import Patterns
from curator.model.producers import Producer
from curator.store.graph_store import Store
from curator.store.log_filter import LogFilter
from curator.store.packed import PackedGraph
from curator.store.upkeep import RetentionReader, UpkeepTransaction

MOST_LINE_STARTS = 200_000


class Receipt(NamedTuple):
    """Proof that some input was committed. Only one commit can have each (source, serial)."""

    # A source, like a state's key, has at most 200 characters.
    source: str
    serial: int
    data: Any = None
    # The time at which it expires, or None to keep it for ever.
    expires: int | None = None


class State(NamedTuple):
    """A small JSON value kept under a key, and the time at which it next needs attention."""

    key: str
    value: Any
    due: int | None = None


class SeqRange(NamedTuple):
    """The range of `seq` in which the lines of the producer `src` named the vertex `id`."""

    id: str
    src: str
    first_seq: int
    last_seq: int


class LineStart(NamedTuple):
    """The beginning of an event's message, with the little else that a comparison of runs needs."""

    time: int
    id: int
    activity: str
    # The level's number in `LEVEL_NUMBERS`.
    level: int
    text: str


class KeyedActivity(NamedTuple):
    """An activity, and one of the keys by which log lines name it."""

    key: str
    activity: str
    # When the activity was first seen.
    time: int


def state_key(kind: str, name: str) -> str:
    """Return a key that is short enough to store, however long the name is."""
    return f"{kind}:{sha256(name.encode()).hexdigest()[:32]}"


class StateTransaction(ABC):
    """Keeps receipts and states, for readers of files, cursors, checks and leases."""

    @abstractmethod
    def keep_receipt(self, receipt: Receipt) -> None:
        """Store the receipt. Raise DuplicateReceipt if it is there already."""

    @abstractmethod
    def receipts_after(self, source: str, serial: int) -> list[Receipt]:
        """Return the source's receipts after this serial, in order.

        No other writer adds one before this transaction ends.
        """

    @abstractmethod
    def drop_receipt(self, source: str, serial: int) -> None: ...

    @abstractmethod
    def drop_expired_receipts(self, time: int) -> None: ...

    @abstractmethod
    def drop_bookkeeping(self) -> None:
        """Remove every receipt and state."""

    @abstractmethod
    def states(self, keys: Collection[str]) -> dict[str, Any]:
        """Return the states that are set. No other writer changes them during this transaction."""

    @abstractmethod
    def set_states(self, states: Collection[State]) -> None:
        """Store these states. A value of None removes the state."""

    def set_state(self, key: str, value: Any, due: int | None = None) -> None:
        self.set_states([State(key, value, due)])


class LogTransaction(StateTransaction, UpkeepTransaction):
    """A write to the log store. All of it commits, or none does."""

    @abstractmethod
    def append(self, events: Sequence[Event], stated: Mapping[int, Collection[str]]) -> None:
        """Add events and set their ids.

        `stated` maps a position in `events` to the distinct vertex ids that the event names.
        Continuation lines of an event that is no longer live become an event of their own.
        """

    @abstractmethod
    def link(self, known: Collection[KeyedActivity]) -> None:
        """Join the lines that have these keys, and those yet to come, to their activities."""

    @abstractmethod
    def restore(
        self, events: Sequence[Event], stated: Mapping[int, Collection[str]], last_id: int
    ) -> None:
        """Add events that already have ids, as `append` does. Later ids follow `last_id`."""

    @abstractmethod
    def rewrite(self, events: Sequence[Event]) -> None:
        """Replace the text, fields and link of these live rows. Skip any that was removed."""

    @abstractmethod
    def last_id(self) -> int:
        """Return the last event id given out. No other writer changes it in this transaction."""


class EventReader(ABC):
    """Selects and counts events, for the answers and the log viewer."""

    @abstractmethod
    def events(
        self, where: LogFilter | None = None, *, skip: int = 0, newest_first: bool = False
    ) -> Iterator[Event]:
        """Yield the matching events in order of time and id.

        Each includes its continuation lines, and has the highest level of any of its lines.
        """

    @abstractmethod
    def latest_events(self, where: LogFilter, skip: int, count: int) -> list[Event]:
        """Return matching events by when they committed, the last first, whatever their times.

        Archived events follow the others, in order of time.
        """

    @abstractmethod
    def event(self, id: int) -> Event | None: ...

    @abstractmethod
    def histogram(self, where: LogFilter, starts: Sequence[int]) -> list[Counter[str | None]]:
        """Count the events of each level from each of these ascending times to the next.

        The last interval has no end.
        """

    @abstractmethod
    def count_by_activity(self, where: LogFilter) -> dict[str, Counter[str | None]]:
        """Count the events of each level that are linked to each activity."""

    @abstractmethod
    def patterns(self, where: LogFilter | None = None) -> Patterns:
        """Return the message patterns of the ordinary events, the commonest first.

        Each counts the events that `where` selects when it is also given that pattern.
        """

    @abstractmethod
    def line_starts(self, activities: Collection[str], level: str | None) -> list[LineStart]:
        """Return the start of each ordinary event of these activities, from `level` up, in order.

        This is much faster than `events`, and reads at most `MOST_LINE_STARTS`.
        """

    @abstractmethod
    def summary(self) -> "LogSummary": ...


class EventFeed(ABC):
    """Reads the log in commit order, for cursors, live checks, `copy` and `rebuild`."""

    @abstractmethod
    def last_id(self) -> int:
        """Return the last event id given out. Every event that commits later has a greater id."""

    @abstractmethod
    def next_id(self, after: int) -> int:
        """Return an id above `after` such that no event has an id between the two."""

    @abstractmethod
    def first_id_from(self, time: int) -> int | None:
        """Return the lowest id among the events at or after this time."""

    @abstractmethod
    def events_since(self, id: int, where: LogFilter) -> Iterator[Event]:
        """Yield the events committed since `last_id()` returned this id, in order of id.

        New lines of an older event come as a copy of it that holds only them, with `continues` set.
        """

    @abstractmethod
    def stored_events(self, after: int, until: int, only_provenance: bool = False) -> list[Event]:
        """Return the rows with ids above `after` and up to `until`, in order.

        Continuation lines come as separate events.
        """

    @abstractmethod
    def stored_ids(self, after: int, until: int) -> list[int]:
        """Return the ids of the rows that `stored_events` would return."""


class ProvenanceIndex(ABC):
    """Knows who wrote which provenance lines and what they named, for `verify` and liveness.

    Only accepted lines count.
    """

    @abstractmethod
    def producers(self, srcs: Collection[str] | None = None) -> list[Producer]:
        """Return the producers with these `src` values, or all of them."""

    @abstractmethod
    def gaps(self) -> dict[str, list[tuple[int, int]]]:
        """Return, for each `src`, the inclusive ranges of `seq` missing below its highest."""

    @abstractmethod
    def repeats(self) -> Iterator[Event]:
        """Yield the lines that share their `src` and `seq` with another, ordered by those two.

        A producer is left out if each of its repeats was an exact copy.
        """

    @abstractmethod
    def recent_producers(
        self, service: str | None, is_closed: bool | None, after: tuple[int, str] | None
    ) -> Iterator[Producer]:
        """Yield producers by `(-last_heard, src)`, beginning after that key. None matches any."""

    @abstractmethod
    def count_producers(self) -> tuple[int, int]:
        """Count the producers that number their lines, and those of them that have not closed."""

    @abstractmethod
    def count_unnumbered(self) -> int:
        """Count the stored provenance lines and documents that lack a `src` or a `seq`."""

    @abstractmethod
    def spans(self, ids: Collection[str]) -> list[SeqRange]:
        """Return a range for each of these vertices and each producer of it, earliest first."""

    @abstractmethod
    def stated(self, ids: Collection[str]) -> set[str]:
        """Return those of these ids that a stored line or document names."""

    @abstractmethod
    def first_stated(self, limit: int) -> set[str]:
        """Return up to `limit` of the ids that the oldest lines name."""


class StateStore(ABC):
    """Holds receipts and states, for whatever must resume where it stopped."""

    @abstractmethod
    def transaction(self) -> AbstractContextManager[LogTransaction]: ...

    @abstractmethod
    def receipts(self, source: str, after: int = -1, limit: int | None = None) -> list[Receipt]:
        """Return up to `limit` of the source's receipts after this serial, in order."""

    @abstractmethod
    def states(self, keys: Collection[str]) -> dict[str, Any]:
        """Return the values of those of these keys that are set."""

    @abstractmethod
    def state_keys(self, kind: str) -> list[str]:
        """Return the keys that begin with `kind` and a colon."""

    @abstractmethod
    def due_states(self, kind: str, time: int, limit: int) -> list[str]:
        """Return the keys of the states of this kind that have been due longest."""

    @abstractmethod
    def bookkeeping(self) -> Iterator[Receipt | State]:
        """Yield every receipt and state."""


class LogStore(EventReader, EventFeed, ProvenanceIndex, StateStore, RetentionReader):
    """All that a backend provides to keep logs. Code that needs one part takes only that."""

    @abstractmethod
    def identity(self) -> str:
        """Return a string that tells this log store from any other, whatever its URL."""

    def transaction_after(
        self, store: Store, graph: PackedGraph
    ) -> AbstractContextManager[LogTransaction]:
        """Write the graph, and return a transaction that commits no sooner than it does.

        A graph write can be repeated, so a crash between the two loses nothing. Stores that share a
        database override this to sync to disk only once.
        """
        store.add_packed(graph)
        return self.transaction()


@dataclass(frozen=True)
class LogSummary:
    events: int
    provenance: int
    rejected: int
    first_time: int | None
    last_time: int | None
    levels: dict[str, int]
    services: dict[str, int]
    hosts: dict[str, int]
    logs: dict[str, int]
    # Each log's first and last time.
    spans: dict[str, tuple[int, int]]

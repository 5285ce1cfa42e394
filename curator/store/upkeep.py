"""The part of a log store's interface that retention and the archive use."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from curator.model.event import Event
from curator.model.producers import Producer
from curator.store.archive.segments import Frame


class Partition(NamedTuple):
    """A log's ordinary events, or its provenance. They are kept for different lengths of time."""

    log: str
    is_provenance: bool

    @classmethod
    def of(cls, event: Event) -> "Partition":
        return cls(event.log, bool(event.kind))


@dataclass(slots=True)
class PartitionTally:
    """The running totals of one partition. The size and the oldest time leave out the archive."""

    size: int = 0
    # The number of events that the log's write filter has left out.
    filtered: int = 0
    # No event is older, so a search for the oldest begins here.
    oldest: int | None = None
    # Each removal's serial and highest id. A later one replaces any whose id is no higher.
    removals: list[tuple[int, int]] = field(default_factory=list)


class Head(NamedTuple):
    """What retention needs to know of a live event, without its text."""

    time: int
    id: int
    # The size of the event and its continuation lines.
    size: int
    is_linked: bool


class Segment(NamedTuple):
    """One file of the archive, which holds events of one partition."""

    id: int
    folder: str
    name: str
    partition: Partition
    events: int
    size: int
    first_time: int
    last_time: int
    last_id: int

    @property
    def url(self) -> str:
        return f"{self.folder}/{self.name}"


class Space(NamedTuple):
    """The bytes used and free. A database server does not report what is free."""

    used: int
    free: int | None


class IndexProgress(NamedTuple):
    """How many blocks of events the indexes have, and how many of them are not yet indexed."""

    blocks: int
    pending: int


class UpkeepTransaction(ABC):
    """The writes that retention and the archive make."""

    @abstractmethod
    def remove(self, ids: Collection[int]) -> set[int]:
        """Remove live events and their continuation lines. Return the ids of all removed rows."""

    @abstractmethod
    def unstate(self, stated: Mapping[int, Collection[str]]) -> None:
        """Forget that these removed events named these vertex ids."""

    @abstractmethod
    def release(self, ids: Collection[str], as_of: int) -> None:
        """Erase all trace of these vertices, whose lines up to the id `as_of` have been removed."""

    @abstractmethod
    def remove_producers(self, srcs: Collection[str]) -> None:
        """Remove those of these producers that have no line left, live or archived."""

    @abstractmethod
    def count_filtered(self, counts: Mapping[str, int]) -> None:
        """Add to each log's count of the events that its write filter left out."""

    @abstractmethod
    def note_removal(self, partition: Partition, last_id: int) -> None:
        """Record, for cursors, that retention has removed events up to this id."""

    @abstractmethod
    def note_oldest(self, partition: Partition, time: int, as_of: int) -> None:
        """Record that no live event with an id up to `as_of` is older than `time` any more."""

    @abstractmethod
    def add_segment(self, folder: str, name: str, frames: Sequence[Frame]) -> None:
        """Index a segment. Call this before removing its rows or the segment that it replaces."""

    @abstractmethod
    def drop_segment(self, id: int) -> None: ...

    @abstractmethod
    def move_segment(self, id: int, folder: str) -> None: ...

    @abstractmethod
    def restore_tallies(self, others: Mapping[Partition, PartitionTally]) -> None:
        """Copy another store's filtered counts and removals, which its events cannot show."""

    @abstractmethod
    def restore_producers(
        self, producers: Collection[Producer], gaps: Mapping[str, list[tuple[int, int]]]
    ) -> None:
        """Copy another store's producers and gaps, since it may have removed some lines."""


class RetentionReader(ABC):
    """The reads that retention and the archive make."""

    @abstractmethod
    def tallies(self) -> dict[Partition, PartitionTally]: ...

    @abstractmethod
    def heads(self, partition: Partition, since: int, before: int, as_of: int) -> Iterator[Head]:
        """Yield the heads of the partition's live events in this time range, oldest first."""

    @abstractmethod
    def rows(self, ids: Sequence[int]) -> list[Event]:
        """Return those of these events that are live, in this order, as rows.

        Each is followed by the rows of its continuation lines.
        """

    @abstractmethod
    def empty_lines(self, before: int) -> Iterator[Event]:
        """Yield the provenance from before this time that had no records, such as heartbeats."""

    @abstractmethod
    def segments(self) -> list[Segment]:
        """Return the archive's segments, oldest first."""

    @abstractmethod
    def segment_rows(self, id: int, folder: str | None = None) -> list[Event]:
        """Read a segment's rows afresh from its file, in its own folder or else in `folder`."""

    def index_progress(self) -> IndexProgress:
        """Return how far the index of text and the totals are. With neither, nothing is pending."""
        return IndexProgress(0, 0)

    def index_more(self, reads_archive: bool = True) -> bool:
        """Index a few of the pending blocks in one short commit. Return whether there were any."""
        return False

    @abstractmethod
    def space(self) -> Space: ...

    @abstractmethod
    def scrub(self) -> bool:
        """Overwrite removed data. Return False if the database may still hold its bytes."""

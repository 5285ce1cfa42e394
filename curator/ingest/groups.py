"""Combines parts of many deliveries into one batch for the pipeline."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import NamedTuple

from curator.formats.logs.parsed import Parsed
from curator.formats.logs.parser import LineParser
from curator.formats.logs.reading_rules import ReadingRules
from curator.formats.logs.times.timestamps import TimeReader
from curator.ingest.pipeline import BATCH_BYTES, BATCH_LINES, Batch, BatchSource, Counts
from curator.ingest.redaction import Redactor
from curator.ingest.sources.deliveries import Delivery, Entry
from curator.ingest.sources.table import SOURCES
from curator.ingest.streams import WINDOW, Sender, Stream, StreamCommit
from curator.model.event import Event
from curator.model.times import now
from curator.store import LogStore
from curator.store.log_store import LogTransaction, Receipt


@dataclass(slots=True)
class Part:
    """The bytes of a delivery from `start` to `end`."""

    receipt: str | None
    start: int
    end: int
    # When its receipt may be dropped.
    expires: int | None
    # The counts and rejections are set as the part commits.
    counts: Counts = field(default_factory=Counts)
    # The position in this part of each rejected document, and the reason.
    rejections: list[tuple[int, str]] = field(default_factory=list)
    # Which of each stream's new events are this part's.
    # Documents belong to no stream, and are under None.
    spans: dict[Stream | None, range] = field(default_factory=dict)


class _Run(NamedTuple):
    """Consecutive records from one sender and one of its outputs, such as its standard error."""

    stream: Stream
    records: list[Parsed]
    sizes: list[int]


@dataclass(slots=True)
class _GroupCommit(BatchSource):
    streams: list[StreamCommit]
    parts: list[Part]
    # This is where each stream's events begin in the batch.
    offsets: dict[Stream | None, int]
    on_stored: Callable[[], None]

    def before_commit(self) -> None:
        for stream in self.streams:
            stream.taken.link()

    def seal(self, batch: Batch, transaction: LogTransaction) -> None:
        for stream in self.streams:
            stream.seal(transaction)
        for part in self.parts:
            part.counts = Counts()
            for of, span in part.spans.items():
                at = self.offsets[of]
                part.counts += batch.counts(slice(at + span.start, at + span.stop))
            reasons = enumerate(batch.events[at].rejected for at in part.spans.get(None, ()))
            part.rejections = [(index, reason) for index, reason in reasons if reason]
            if part.receipt:
                data = {"end": part.end, "counts": asdict(part.counts)}
                data |= {"rejections": part.rejections} if part.rejections else {}
                transaction.keep_receipt(Receipt(part.receipt, part.start, data, part.expires))

    def after_commit(self) -> None:
        self.on_stored()


class Group:
    """The parts of deliveries that commit together.

    `before` is the previous group, if it has not yet committed. This one continues its streams.
    """

    def __init__(
        self, logs: LogStore, rules: ReadingRules, times: TimeReader, before: "Group | None"
    ) -> None:
        self._logs, self._rules, self._times = logs, rules, times
        self._parser = LineParser(rules, times)
        self._inherited: dict[str, Stream] = before._streams if before else {}
        self._streams: dict[str, Stream] = {}
        self._by_sender: dict[Sender, Stream] = {}
        self._parts: list[Part] = []
        self._documents: list[Event] = []
        self._bytes = self._entries = 0

    def has_room(self, size: int) -> bool:
        """Return whether a delivery of this size should join the group.

        The two processes work in step, so groups of uneven size leave one of them idle.
        """
        fits = self._bytes < BATCH_BYTES // 2 or self._bytes + size <= BATCH_BYTES
        return fits and self._entries < BATCH_LINES

    def add(self, delivery: Delivery, start: int) -> Part:
        """Take the rest of the delivery, or as much as fills a batch."""
        source = SOURCES[delivery.source]
        documents, entries, end, size = source.read(delivery, start, self._times)
        firsts = dict[Stream, int]()
        for stream, records, sizes in self._runs(delivery, entries):
            firsts.setdefault(stream, stream.assembler.count)
            stream.assembler.add_records(records, sizes)
        spans: dict[Stream | None, range] = {
            stream: range(first, stream.assembler.count) for stream, first in firsts.items()
        }
        spans[None] = range(len(self._documents), len(self._documents) + len(documents))
        self._documents += documents
        expires = None if source.keeps_receipts else now() + WINDOW
        self._parts.append(Part(delivery.receipt, start, end, expires, spans=spans))
        self._bytes += size
        self._entries += len(entries) + len(documents)
        return self._parts[-1]

    def time_out(self, key: str) -> None:
        self._stream(key).time_out()

    def batch(
        self, redactor: Redactor | None, on_stored: Callable[[], None] = lambda: None
    ) -> Batch:
        commits = {stream: stream.take(redactor) for stream in self._streams.values()}
        events = list(self._documents)
        offsets: dict[Stream | None, int] = {None: 0}
        for stream, commit in commits.items():
            offsets[stream] = len(events)
            events += commit.taken.events
        source = _GroupCommit(list(commits.values()), self._parts, offsets, on_stored)
        return Batch(events, source, links=self._rules.links)

    def _runs(self, delivery: Delivery, entries: list[Entry]) -> list[_Run]:
        runs: list[_Run] = []
        last_sender = None
        for entry in entries:
            parsed = self._parse(entry)
            event = parsed.event
            # Consecutive records mostly differ only in their text and time.
            if (sender := (entry.tag, parsed.stream, event.host, event.fields)) != last_sender:
                stream = self._stream_of(Sender.of(delivery, entry.tag, event))
                last = runs[-1] if runs else None
                if not (last and last.stream is stream and last.records[0].stream == parsed.stream):
                    runs.append(run := _Run(stream, [], []))
                last_sender = sender
            run.records.append(parsed)
            run.sizes.append(entry.size)
        return runs

    def _parse(self, entry: Entry) -> Parsed:
        if isinstance(entry.record, Parsed):
            return entry.record
        if entry.problem:
            parsed = Parsed.refused(entry.record["message"], entry.problem)
        else:
            parsed = self._parser.parse_record(entry.record)
        if parsed.event.time is None:
            parsed.event.time = entry.time
        return parsed

    def _stream_of(self, sender: Sender) -> Stream:
        if sender not in self._by_sender:
            self._by_sender[sender] = self._stream(sender.key, sender)
        return self._by_sender[sender]

    def _stream(self, key: str, sender: Sender | None = None) -> Stream:
        if key not in self._streams:
            self._streams[key] = self._inherited.get(key) or Stream(
                self._logs, key, LineParser(self._rules, self._times), sender
            )
        return self._streams[key]

"""Commits every source's events in batches, each with the source's receipt."""

import time
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import asdict, astuple, dataclass, field
from functools import partial
from operator import sub
from typing import Protocol, Self

from curator.formats.link_rules import LinkRule
from curator.ingest.batch_provenance import Reading, Unread, read_lines, unread
from curator.ingest.ids.linking import Line, Steps, add_fields, lines_with_ids, link, redacted
from curator.ingest.ids.rule_ages import note_use
from curator.ingest.named_logs import NamedLogs, Router, redactor_of
from curator.ingest.openlineage.version_joins import add_and_join, needs_joining
from curator.ingest.worker import Worker
from curator.model.event import Event
from curator.model.limits import MAX_ID_BYTES
from curator.model.line import MARKER
from curator.model.signatures import Keys
from curator.store import Database
from curator.store.deadlocks import retried
from curator.store.log_store import LogTransaction

BATCH_BYTES = 2 << 20
BATCH_LINES = 20_000


@dataclass(slots=True)
class Counts:
    events: int = 0
    records: int = 0
    rejected: int = 0
    # Events that a write filter left out. They are not among `events`.
    filtered: int = 0

    def __iadd__(self, other: "Counts") -> Self:
        self.events += other.events
        self.records += other.records
        self.rejected += other.rejected
        self.filtered += other.filtered
        return self

    def __sub__(self, before: "Counts") -> "Counts":
        return Counts(*map(sub, astuple(self), astuple(before)))

    def to_dict(self) -> dict[str, int]:
        return {name: n for name, n in asdict(self).items() if n or name != "filtered"}


class BatchSource(Protocol):
    """What a batch came from. The pipeline calls these methods in this order."""

    def before_commit(self) -> None:
        """Prepare the batch, now that every earlier one has committed and its events have ids."""
        return

    def seal(self, batch: "Batch", transaction: LogTransaction) -> None:
        """Add the receipt, now that the batch's events have ids. A deadlock repeats this call."""

    def after_commit(self) -> None:
        """React to the batch having been stored."""
        return


@dataclass(slots=True)
class Batch:
    events: Sequence[Event]
    source: BatchSource
    # The parsed provenance. The pipeline reads it from the events, unless the source already has.
    reading: Reading | None = None
    # The rules that make steps of its lines, and its text if it is a line that has not ended.
    links: Sequence[LinkRule] = ()
    last_line: str | None = None
    # How long the stores took.
    seconds: float = 0
    positions: list[int] = field(init=False)
    # The positions of the events that a write filter has left out. They get no id.
    left_out: list[int] = field(init=False, default_factory=list)
    # How many records the rules made of its lines.
    step_records: int = field(init=False, default=0)

    def __post_init__(self) -> None:
        self.positions = [at for at, e in enumerate(self.events) if e.kind and not e.rejected]

    def counts(self, span: slice = slice(None)) -> Counts:
        events = self.events[span]
        filtered = sum([event.id is None for event in events]) if self.left_out else 0
        return Counts(
            sum([event.continues is None and event.id is not None for event in events]),
            sum([event.records for event in events]),
            sum([event.rejected is not None for event in events]),
            filtered,
        )


class Pipeline:
    """Commits batches in order. A batch may stay in flight until the next `submit` or `flush`."""

    def __init__(
        self,
        database: Database,
        keys: Keys | None = None,
        logs: NamedLogs | None = None,
        on_commit: Callable[[Batch], None] = lambda _batch: None,
        worker: Worker | None = None,
    ) -> None:
        self._on_commit = on_commit
        self._router = Router(logs, keys) if logs else None
        self.redactor = redactor_of(logs)
        self.counts = Counts()
        self.database = database
        self.keys, self._worker = keys, worker or Worker(keys)
        self._in_flight: Batch | None = None

    def warm_up(self) -> None:
        """Start the second process now, so that no batch has to wait for it."""
        self._worker.exchange([(MARKER, None, None)])
        self._worker.exchange(None)

    def submit(self, batch: Batch) -> None:
        """Start reading this batch's provenance, and commit the batch before it.

        If this raises, the batch is dropped, and so is any before it that has not committed.
        """
        lines = []
        if self._router and self._router.before_reading(
            [batch.events[at] for at in batch.positions]
        ):
            batch.reading = None
        if batch.reading is None:
            lines = [unread(batch.events[at]) for at in batch.positions]
            if not self._worker.is_worth(len(lines)):
                batch.reading, lines = read_lines(lines, self.keys), []
        previous, self._in_flight = self._take_in_flight(lines), batch
        try:
            if previous:
                self._commit(previous)
        except Exception:
            self.drop()
            raise

    def as_stored(self, event: Event, links: Sequence[LinkRule] = ()) -> Event:
        """Return the event as redaction and the rules would leave its text and fields."""
        if not (self.redactor or links):
            return event
        copy = deepcopy(event)
        lines = lines_with_ids([copy], links)
        if self._router and self.redactor:
            self._router.before_reading([copy] if copy.kind and not copy.rejected else [])
            self._router.before_storing([copy])
        for line in self._redacted(lines, links):
            add_fields(line)
        return copy

    def flush(self) -> None:
        if batch := self._take_in_flight():
            self._commit(batch)

    def drop(self) -> None:
        """Give up the batch in flight."""
        self._take_in_flight()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._worker.close()

    def _take_in_flight(self, next_lines: list[Unread] | None = None) -> Batch | None:
        """Take the batch in flight, with its reading, and hand the worker its next lines."""
        batch, self._in_flight = self._in_flight, None
        reading = self._worker.exchange(next_lines)
        if batch and reading:
            batch.reading = reading
        return batch

    def _commit(self, batch: Batch) -> None:
        events, reading = batch.events, batch.reading
        assert reading
        batch.source.before_commit()
        for at, verdict in zip(batch.positions, reading.verdicts, strict=True):
            event = events[at]
            event.src, event.seq, rejected, reason, event.records, event.words = verdict
            if rejected:
                event.reject(rejected, reason)
            # A progress line names its activity in its words.
            if event.words and 0 < len(activity := event.words.get("activity", "")) <= MAX_ID_BYTES:
                event.activity = activity
        # Ids are read before redaction, so that a secret one still joins its lines by its digest.
        lines = lines_with_ids(events, batch.links, batch.last_line) if batch.links else []
        if self._router:
            batch.left_out = self._router.before_storing(events)
        started = time.perf_counter()
        steps = self._steps(batch, lines)
        retried(partial(self._write, batch, reading, steps))
        batch.seconds = time.perf_counter() - started
        self.counts += batch.counts()
        self.counts.records += batch.step_records
        self._on_commit(batch)
        batch.source.after_commit()

    def _steps(self, batch: Batch, lines: list[Line]) -> Steps | None:
        """Link the lines that will be stored to their steps, and return those steps."""
        if batch.left_out and lines:
            left_out = {id(batch.events[at]) for at in batch.left_out}
            lines = [line for line in lines if id(line.event) not in left_out]
        if not lines:
            return None
        steps = link(self._redacted(lines, batch.links), self.database.graph)
        batch.step_records = sum([document.records for document in steps.documents])
        return steps

    def _redacted(self, lines: list[Line], links: Sequence[LinkRule]) -> list[Line]:
        return [redacted(line, links, self.redactor) for line in lines] if self.redactor else lines

    def _write(self, batch: Batch, reading: Reading, steps: Steps | None) -> None:
        events, positions = batch.events, batch.positions
        if left_out := set(batch.left_out):
            events = [event for at, event in enumerate(events) if at not in left_out]
            positions = [at - bisect_left(batch.left_out, at) for at in positions]
        stated = dict(zip(positions, reading.stated, strict=True))
        graph, logs = self.database.graph, self.database.logs
        if steps or needs_joining(reading.graph):
            add_and_join(graph, reading.graph)
            committing = logs.transaction_after(graph, steps.graph) if steps else logs.transaction()
        else:
            committing = logs.transaction_after(graph, reading.graph)
        with committing as transaction:
            if batch.links:
                note_use(transaction, batch.links)
            transaction.link(reading.keyed)
            transaction.append(events, stated)
            if steps:
                transaction.append(steps.documents, dict(enumerate(steps.stated)))
            if left_out:
                transaction.count_filtered(Counter(batch.events[at].log for at in left_out))
            batch.source.seal(batch, transaction)

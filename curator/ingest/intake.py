"""Commits the deliveries of many senders in groups, each exactly once."""

import logging
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, field
from datetime import tzinfo
from functools import partial

from curator.formats.logs.reading_rules import ReadingRules
from curator.formats.logs.times.timestamps import TimeReader
from curator.ingest.groups import Group, Part
from curator.ingest.pipeline import Counts, Pipeline
from curator.ingest.sources.deliveries import Delivery
from curator.ingest.sources.table import SOURCES, Source
from curator.ingest.sources.upload_messages import UploadReply
from curator.ingest.streams import STREAM, StreamMoved
from curator.model.errors import BadInput, CuratorError
from curator.model.steady_clock import clock_warnings, steady_now
from curator.model.times import now
from curator.store.errors import DuplicateReceipt

_TIMED_OUT_AT_ONCE = 500

log = logging.getLogger(__name__)


@dataclass(slots=True)
class Outcome:
    """What became of one delivery."""

    # The number that the delivery was added under.
    number: int
    counts: Counts = field(default_factory=Counts)
    # The position of each rejected document, and the reason.
    rejections: list[tuple[int, str]] = field(default_factory=list)
    was_duplicate: bool = False
    failure: str | None = None
    is_temporary: bool = False
    # An upload has this in place of counts.
    reply: UploadReply | None = None


@dataclass(slots=True)
class _Job:
    delivery: Delivery
    outcome: Outcome
    # These are offsets in the delivery. `read` is None until the receipts have been looked up.
    committed: int = 0
    read: int | None = None
    # The job was in a group that failed for no known reason, so it is tried alone.
    is_suspect: bool = False

    @property
    def source(self) -> Source:
        return SOURCES[self.delivery.source]

    @property
    def left(self) -> int:
        return len(self.delivery.data) - (self.read or 0)


class Intake:
    """Commits deliveries. `add` them, and call `work` while it is busy.

    Each delivery ends in one call of `on_outcome`.
    """

    def __init__(
        self,
        pipeline: Pipeline,
        rules: ReadingRules,
        zone: tzinfo | None,
        on_outcome: Callable[[Outcome], None],
    ) -> None:
        self._pipeline, self._logs = pipeline, pipeline.database.logs
        self._rules, self._times = rules, TimeReader(zone)
        self._on_outcome = on_outcome
        self._jobs: dict[int, _Job] = {}
        self._unread: deque[_Job] = deque()
        self._in_flight: Group | None = None
        self._warnings: list[str] = []

    @property
    def is_busy(self) -> bool:
        return bool(self._jobs)

    def add(self, number: int, delivery: Delivery) -> None:
        """Queue a delivery. No two unfinished deliveries may have the same receipt."""
        self._jobs[number] = _Job(delivery, Outcome(number))
        self._unread.append(self._jobs[number])

    def work(self) -> None:
        """Take one step. If the store fails, this raises, and can be called again.

        HTTP senders are then told to try again. Other senders cannot be told, so their deliveries
        are kept.
        """
        with self._recovering():
            if self._unread and self._unread[0].source.is_upload:
                self._commit_upload()
            elif self._unread:
                self._submit_group()
            else:
                self._flush()

    def tidy(self) -> None:
        """Store the pieces that have waited too long, and forget expired streams and receipts.

        This raises if either store is down, even when there is nothing to do.
        """
        with self._recovering():
            self._flush()
            database = self._pipeline.database
            self.warn_of(database.warnings() + clock_warnings())
            database.graph.add([])  # Try a write, since a store that is full still answers reads.
            if keys := self._logs.due_states(STREAM, now(), _TIMED_OUT_AT_ONCE):
                group = Group(self._logs, self._rules, self._times, None)
                for key in keys:
                    group.time_out(key)
                self._pipeline.submit(group.batch(self._pipeline.redactor))
                self._flush()
            with self._logs.transaction() as transaction:
                transaction.drop_expired_receipts(steady_now())

    def warn_of(self, warnings: list[str]) -> None:
        """Log each warning once, and again only if it clears and returns."""
        for warning in warnings:
            if warning not in self._warnings:
                log.warning("%s", warning)
        self._warnings = warnings

    @contextmanager
    def _recovering(self) -> Iterator[None]:
        """Go back to what has committed if the block fails. Only a CuratorError is raised again."""
        try:
            yield
        except (DuplicateReceipt, StreamMoved):  # Another server got there first.
            self._start_again()
        except CuratorError as error:
            for job in list(self._jobs.values()):
                if job.source.can_retry:
                    self._end(job, str(error), is_temporary=True)
            self._start_again()
            raise
        except Exception as error:
            self._isolate(error)

    def _submit_group(self) -> None:
        is_alone = self._unread[0].is_suspect
        group = Group(self._logs, self._rules, self._times, self._in_flight)
        parts: list[tuple[_Job, Part]] = []
        while self._unread and group.has_room(self._unread[0].left) and not (is_alone and parts):
            if self._unread[0].source.is_upload:
                break
            job = self._unread.popleft()
            start = self._resume(job) if job.read is None else job.read
            if start >= len(job.delivery.data):
                self._end(job)
                continue
            part = group.add(job.delivery, start)
            parts.append((job, part))
            job.read = part.end
            if part.end < len(job.delivery.data):
                self._let_others_pass(job)
        if parts:
            self._pipeline.submit(
                group.batch(self._pipeline.redactor, partial(self._committed, parts))
            )
            self._in_flight = group
        if is_alone:
            self._flush()

    def _commit_upload(self) -> None:
        self._flush()
        job, before = self._unread.popleft(), copy(self._pipeline.counts)
        try:
            reply: UploadReply = job.source.read(self._pipeline, job.delivery.data, self._rules)
        except BadInput as error:
            self._pipeline.drop()
            reply = UploadReply(failure=str(error))
        reply.counts = self._pipeline.counts - before
        job.outcome.reply = reply
        self._end(job)

    def _flush(self) -> None:
        self._pipeline.flush()
        self._in_flight = None

    def _resume(self, job: _Job) -> int:
        """Restore a job's outcome from its receipts, and return the offset to resume from."""
        if job.delivery.receipt and (receipts := self._logs.receipts(job.delivery.receipt)):
            job.committed = receipts[-1].data["end"]
            job.outcome.counts, job.outcome.rejections = Counts(), []
            for receipt in receipts:
                job.outcome.counts += Counts(**receipt.data["counts"])
                job.outcome.rejections += receipt.data.get("rejections", [])
            job.outcome.was_duplicate = job.committed >= len(job.delivery.data)
        return job.committed

    def _let_others_pass(self, job: _Job) -> None:
        """Requeue a large delivery behind other connections, keeping its own connection's order."""
        connection = job.delivery.connection
        unread = [job, *self._unread]
        self._unread = deque(sorted(unread, key=lambda j: j.delivery.connection == connection))

    def _committed(self, parts: list[tuple[_Job, Part]]) -> None:
        for job, part in parts:
            job.committed = part.end
            job.outcome.counts += part.counts
            job.outcome.rejections += part.rejections
            if part.end >= len(job.delivery.data):
                self._end(job)

    def _end(self, job: _Job, failure: str | None = None, is_temporary: bool = False) -> None:
        job.outcome.failure, job.outcome.is_temporary = failure, is_temporary
        self._on_outcome(self._jobs.pop(job.outcome.number).outcome)

    def _start_again(self) -> None:
        """Drop the batch in flight, and requeue every job to resume from what has committed."""
        self._pipeline.drop()
        self._in_flight, self._unread = None, deque(self._jobs.values())
        for job in self._unread:
            job.read = None

    def _isolate(self, error: Exception) -> None:
        """Retry the begun jobs one by one after a bug, so that only the one that meets it fails."""
        waiting = {job.outcome.number for job in self._unread if job.read is None}
        begun = [job for number, job in self._jobs.items() if number not in waiting]
        log.exception("A fault in Curator stopped a commit.")
        if len(begun) == 1:
            self._end(begun[0], f"Curator failed on this input ({type(error).__name__}).")
        for job in begun:
            job.is_suspect = True
        self._start_again()

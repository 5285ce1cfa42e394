"""Reads one file or pipe into the pipeline, from where the last run stopped."""

import os
import re
import select
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import tzinfo
from io import BufferedReader
from pathlib import Path

import msgspec

from curator.formats.logs.layouts import Layout
from curator.formats.logs.leading_words import service_of_file
from curator.formats.logs.parser import LineParser
from curator.formats.logs.timestamps import TimeReader
from curator.ingest.assembler import Assembler, Progress
from curator.ingest.clock import Clock
from curator.ingest.lines import LineSplitter
from curator.ingest.paths import decompressed, shown_path, unrotated
from curator.ingest.pieces import Unfinished
from curator.ingest.pipeline import BATCH_BYTES, BATCH_LINES, Batch, Counts, Pipeline
from curator.ingest.positions import LastLine, Position, Positions
from curator.model.times import SECOND, now
from curator.store.log_store import LogTransaction

_READ_BYTES = 64 << 10
_IDLE_SECONDS = 0.2
_MAX_WAIT = SECOND

_kubernetes_path = re.compile(
    r"/pods/[^/]+_[^/]+_[^/]+/([^/]+)/\d+\.log|/containers/[^/_]+_[^/_]+_([^/]+)-[0-9a-f]{64}\.log"
)


@dataclass
class Report:
    counts: Counts = field(default_factory=Counts)
    files: int = 0
    # Files with nothing that was not read before, under this name or another.
    unchanged_files: int = 0
    lines_not_in_utf8: int = 0
    unread_times: int = 0
    failures: list[str] = field(default_factory=list)


class FileReader:
    def __init__(
        self,
        pipeline: Pipeline,
        raw: BufferedReader,
        path: Path | None,
        layouts: Sequence[Layout],
        zone: tzinfo | None,
    ) -> None:
        self._pipeline = pipeline
        logs = pipeline.database.logs
        self._raw = raw
        self._file = decompressed(raw)
        # A pipe cannot be read twice to check it against a receipt, so it gets none.
        is_file = raw.seekable() and raw.tell() == 0 if self._file is raw else raw.seekable()
        shown = shown_path(path) if path else None
        self._origin = shown or "stdin"
        self._positions = Positions(self._file, shown, logs) if is_file else None
        start = self._positions.start if self._positions else Position()
        written = os.fstat(raw.fileno()).st_mtime_ns // 1000 if is_file else now()
        self._service = _service_of(self._origin) if path and is_file else None
        self._parser = LineParser(layouts, TimeReader(zone, written))
        self._clock = Clock(written, start.last_time)
        self._splitter = LineSplitter(start.rest)
        self._last_line = start.last_line
        self._submitted = now()
        self._replaced: list[int] = []
        # A split line can span a rotation, so its pieces are also kept under the log's name.
        self._pieces_key = f"pieces:{unrotated(shown)}" if shown else None
        if self._pieces_key and not start.offset:
            inherited = logs.states([self._pieces_key]).get(self._pieces_key, {})
            start.progress.unfinished = msgspec.convert(inherited, dict[str, Unfinished])
        self._resume_from(start.progress)

    def read(self, report: Report, on_read: Callable[[int], None]) -> None:
        reported = size = lines = 0
        is_unchanged = bool(self._positions and self._positions.offset)
        try:
            while data := self._file.read1(_READ_BYTES):
                is_unchanged = False
                size += len(data)
                lines += self._add(data)
                if (is_idle := self._is_idle()) or size >= BATCH_BYTES or lines >= BATCH_LINES:
                    self._submit()
                    size = lines = 0
                if is_idle:
                    self._pipeline.flush()
                done = self._raw.tell() if self._positions else reported + len(data)
                on_read(done - reported)
                reported = done
            self._finish(has_new_lines=size > 0)
        except (OSError, EOFError, zlib.error):
            self._submit()  # what came before the damage is good
            self._pipeline.flush()
            raise
        self._pipeline.flush()
        report.files += 1
        report.unchanged_files += is_unchanged
        report.lines_not_in_utf8 += self._splitter.lines_not_in_utf8
        report.unread_times += self._parser.unread_times

    def _resume_from(self, progress: Progress) -> None:
        self._progress = progress
        self._assembler = Assembler(self._parser, self._origin, self._service, progress)

    def _add(self, data: bytes) -> int:
        if self._positions:
            self._positions.advance(data)
        if last_line := self._last_line:
            self._last_line = None
            if data.startswith((b"\n", b"\r\n")):
                data = data.partition(b"\n")[2]
            else:
                self._replaced = last_line.events
                self._splitter.rest = last_line.data
                self._resume_from(last_line.progress_before)
        lines = self._splitter.split(data)
        for line in lines:
            self._assembler.add_line(line)
        return len(lines)

    def _is_idle(self) -> bool:
        """Whether a pipe has paused or only trickles, and so should not wait for a full batch."""
        if self._positions:
            return False
        self._clock.fallback = now()
        if self._clock.fallback - self._submitted > _MAX_WAIT:
            return True
        return os.name == "posix" and not select.select([self._raw], [], [], _IDLE_SECONDS)[0]

    def _finish(self, has_new_lines: bool) -> None:
        unfinished = self._progress.unfinished.values()
        if has_new_lines or any(line.stand_in is None for line in unfinished):
            self._assembler.stand_in_for_unfinished()
            self._submit()
        if data := self._splitter.rest:
            self._splitter.rest = b""
            last_line = LastLine(data, [], self._assembler.snapshot())
            self._assembler.add_line(self._splitter.decode(data))
            self._assembler.stand_in_for_unfinished()
            self._submit(last_line)

    def _submit(self, last_line: LastLine | None = None) -> None:
        self._submitted = now()
        taken, progress = self._assembler.take(), self._assembler.snapshot()
        self._clock.stamp(taken.events)
        position = Position(
            last_time=self._clock.last,
            progress=progress,
            rest=self._splitter.rest,
            last_line=last_line,
        )
        receipt = self._positions and self._positions.receipt(position)
        replaced, self._replaced = self._replaced, []

        def seal(transaction: LogTransaction) -> None:
            taken.settle(transaction)
            transaction.withdraw(replaced)
            if last_line:
                last_line.events = [event.id for event in taken.events if event.id]
            if self._pieces_key:
                transaction.set_state(self._pieces_key, progress.unfinished or None)
            if receipt:
                transaction.keep_receipt(receipt)

        self._pipeline.submit(Batch(taken.events, seal, taken.link))


def _service_of(path: str) -> str | None:
    if container := _kubernetes_path.search(path):
        return container[1] or container[2]
    return service_of_file(path)

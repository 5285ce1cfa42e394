"""Reads one file or pipe from where the last run stopped, and cuts it into lines."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field

from curator.formats.logs.times.time_caveats import TimeCaveats
from curator.ingest.assembly.lines import LineSplitter
from curator.ingest.destination import Destination
from curator.ingest.files.content import Content
from curator.ingest.files.decoding import READ_BYTES
from curator.ingest.files.identity import FileState, was_rewritten
from curator.ingest.files.parts import FilePart
from curator.ingest.files.positions import Positions
from curator.ingest.pipeline import BATCH_BYTES, BATCH_LINES, Counts
from curator.model.times import SECOND, now

_TAIL_BYTES = 1024
_MAX_WAIT = SECOND


@dataclass
class Report:
    counts: Counts = field(default_factory=Counts)
    files: int = 0
    # How many files held only what had been read before, under this name or another.
    unchanged_files: int = 0
    lines_not_in_utf8: int = 0
    time_caveats: TimeCaveats = field(default_factory=TimeCaveats)
    failures: list[str] = field(default_factory=list)
    # What the user should know about files that were read, but not as they were meant to be.
    notes: list[str] = field(default_factory=list)


class FileReader:
    def __init__(
        self, destination: Destination, report: Report, content: Content, splitter: LineSplitter
    ) -> None:
        self._report, self._content = report, content
        self._raw, self._file = content.raw, content.file
        start = content.start()
        self._written = start.written
        self._positions = positions = (
            Positions(self._file, start, destination.receipts) if content.is_file else None
        )
        self._sink = destination.open_file(start)
        # Whether the file begins with something that has been read before.
        self.is_known = bool(positions and positions.offset)
        self._has_last_line = bool(positions and positions.has_last_line)
        self._splitter = splitter
        self._hold_again(positions.rest_size if positions else 0)
        self._part, self._submitted = FilePart(), now()
        # The first is a total, and the other two count from the last part.
        self._bytes_read = self._new_bytes = self._new_lines = 0
        self._is_stale = bool(positions and positions.is_stale_copy)
        # These are the last bytes read of a plain file. If they change, it has been truncated.
        is_plain = positions and content.is_plain and not self._is_stale
        self._tail = self._read_tail() if is_plain else None
        self.was_truncated = False
        self._state = FileState.of(self._raw.fileno())

    @property
    def can_be_followed(self) -> bool:
        return self._tail is not None and not self.lacks_first_line

    @property
    def lacks_first_line(self) -> bool:
        if not self._positions or self._content.is_damaged:
            return False
        # Only the whole of its first line tells a JSON log from an export or a document.
        return not self._positions.has_head or self._content.is_in_first_json_line

    def read(self, on_read: Callable[[int], None] = lambda _bytes: None) -> None:
        """Read all that is there, as if the file were complete."""
        self._read(on_read, None)
        self.finish()
        self._content.check()
        self._report.files += 1
        self._report.unchanged_files += self.is_known and not self._bytes_read

    def catch_up(self, max_bytes: int) -> int:
        """Commit the whole lines that have been added. Return how many bytes were read."""
        self._written, before = self._content.time_written(), self._bytes_read
        self.was_truncated |= self._was_rewritten()
        self._read(lambda _bytes: None, before + max_bytes)
        if self._new_bytes:
            self._part.is_passing = True
            self._submit()
        self._flush()
        return self._bytes_read - before

    def finish(self) -> None:
        """Commit what is left, with any unfinished line. The whole line replaces that later."""
        if not self._is_stale:
            self._part.is_end = True
            if self._splitter.rest and not self._has_last_line:
                self._part.last_lines = self._splitter.last_lines()
                self._has_last_line = True
            self._submit()
        self._flush()

    def _hold_again(self, size: int) -> None:
        """Give the splitter the last bytes read, in case the file goes on with them."""
        if size:
            self._file.seek(self._file.tell() - size)
        while size and (data := self._file.read(min(size, READ_BYTES))):
            self._splitter.hold(data)
            size -= len(data)

    def _read(self, on_read: Callable[[int], None], until: int | None) -> None:
        reported = 0
        try:
            while (until is None or self._bytes_read < until) and (data := self._next_block()):
                self._add(data)
                is_full = self._new_bytes >= BATCH_BYTES or self._new_lines >= BATCH_LINES
                if (is_idle := self._is_idle()) or is_full:
                    self._submit()
                if is_idle:
                    self._flush()
                done = self._raw.tell() if self._positions else self._bytes_read
                on_read(done - reported)
                reported = done
        except OSError:
            if self._new_bytes:
                self._submit()  # What came before the damage is good.
            self._flush()
            raise

    def _next_block(self) -> bytes:
        if self._is_stale or self.was_truncated:
            return b""
        data = self._file.read1(READ_BYTES)
        if self._tail is not None:
            # Check after the read, so that no block of the new content can slip through.
            self.was_truncated = self._tail != self._read_tail()
            self._tail = (self._tail + data[-_TAIL_BYTES:])[-_TAIL_BYTES:]
        return b"" if self.was_truncated else data

    def _read_tail(self) -> bytes:
        """Return the bytes that the file now holds just before the current position."""
        assert self._positions
        size = min(end := self._positions.offset, _TAIL_BYTES)
        # Bypass the buffer, which may hold the bytes as they were.
        descriptor = self._raw.fileno()
        place = os.lseek(descriptor, 0, os.SEEK_CUR)
        os.lseek(descriptor, end - size, os.SEEK_SET)
        try:
            return os.read(descriptor, size)
        finally:
            os.lseek(descriptor, place, os.SEEK_SET)

    def _was_rewritten(self) -> bool:
        """Return whether a file whose lines have no times was written again, at the same size.

        Such lines may be just as they were, so the content cannot show it.
        """
        assert self._positions
        descriptor, before = self._raw.fileno(), self._state
        self._state = FileState.of(descriptor)
        is_timed = (
            self._positions.head_tells_time or self._positions.was_timed or self._sink.is_timed
        )
        return not is_timed and before != self._state and was_rewritten(descriptor, before)

    def _add(self, data: bytes) -> None:
        self._bytes_read += len(data)
        self._new_bytes += len(data)
        if self._positions:
            self._positions.advance(data)
        stored = self._splitter.last_lines() if self._has_last_line else []
        lines = self._splitter.split(data)
        if stored:
            self._has_last_line = False
            self._part.last_line_goes_on = lines[: len(stored)] != stored
            if not self._part.last_line_goes_on:
                del lines[: len(stored)]
        self._part.blocks.append(lines)
        self._new_lines += len(lines)

    def _is_idle(self) -> bool:
        """Return whether a pipe has paused or only trickles, and so cannot fill a batch."""
        if self._positions:
            return False
        self._written = now()
        if not 0 <= self._written - self._submitted <= _MAX_WAIT:
            return True
        return self._content.is_paused()

    def _submit(self) -> None:
        part, self._part = self._part, FilePart()
        self._submitted, self._new_bytes, self._new_lines = now(), 0, 0
        part.written, part.rest_size = self._written, self._splitter.rest_size
        if self._positions:
            part.place, part.has_moved = self._positions.place()
        self._sink.write(part)

    def _flush(self) -> None:
        self._report.time_caveats += self._sink.flush()
        self._report.lines_not_in_utf8 += self._splitter.lines_not_in_utf8
        self._splitter.lines_not_in_utf8 = 0

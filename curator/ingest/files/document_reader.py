"""Reads a file of OpenLineage events or OTLP requests that was given to `ingest`.

Each event or request has a receipt of its own, so the file needs none.
"""

import os
from collections.abc import Callable
from io import BytesIO

from curator.ingest.destination import Destination
from curator.ingest.files.content import Content
from curator.ingest.files.decoding import stream_of
from curator.ingest.files.reader import Report
from curator.ingest.pipeline import BATCH_BYTES
from curator.model.errors import BadInput
from curator.model.limits import MAX_REQUEST_BYTES
from curator.model.times import SECOND, now

_MAX_WAIT = SECOND


class DocumentReader:
    is_known = False

    def __init__(
        self, destination: Destination, report: Report, content: Content, is_by_line: bool
    ) -> None:
        """`is_by_line` says that each line is a document, so the file can be read in pieces."""
        self._destination, self._report, self._content = destination, report, content
        self._origin, self._is_by_line = content.start().path or "stdin", is_by_line
        self.can_be_followed = is_by_line and content.is_file and content.is_plain
        self.was_truncated = False
        # What has been read but not imported, and the number of its first line.
        self._held, self._line = bytearray(), 1
        self._first_line = b""

    def read(self, on_read: Callable[[int], None] = lambda _bytes: None) -> None:
        before, blocks = self._destination.counts.events, self._content.blocks(on_read)
        if self._is_by_line:
            imported = now()
            for block in blocks:
                self._hold(block)
                is_due = now() - imported > _MAX_WAIT or self._content.is_paused()
                if is_due or len(self._held) >= BATCH_BYTES:
                    self._import_whole_lines()
                    imported = now()
            self.finish()
        else:
            try:
                file = stream_of(lambda: blocks, self._content.raw)
                self._note(self._destination.import_file(file, self._origin))
            finally:
                self._content.check()
        self._content.check()
        self._report.files += 1
        self._report.unchanged_files += self._destination.counts.events == before

    def catch_up(self, max_bytes: int) -> int:
        """Import the whole lines that have been added. Return how many bytes were read."""
        raw, start = self._content.raw, self._content.first_bytes
        offset, descriptor = raw.tell(), raw.fileno()
        os.lseek(descriptor, 0, os.SEEK_SET)
        has_same_start = os.read(descriptor, len(start)) == start
        self.was_truncated = not has_same_start or raw.seek(0, os.SEEK_END) < offset
        if self.was_truncated:
            return 0
        raw.seek(offset)
        self._hold(data := raw.read(max_bytes))
        self._import_whole_lines()
        return len(data)

    def finish(self) -> None:
        """Import what is left, with a last line that has no line break."""
        self._import_whole_lines()
        self._import(bytes(self._held))

    def _hold(self, data: bytes) -> None:
        if len(self._held) > MAX_REQUEST_BYTES:
            raise BadInput(f"line {self._line} is longer than {MAX_REQUEST_BYTES >> 20} MiB")
        self._held += data

    def _import_whole_lines(self) -> None:
        data = bytes(self._held[: self._held.rfind(b"\n") + 1])
        self._import(data)
        del self._held[: len(data)]
        self._line += data.count(b"\n")

    def _import(self, data: bytes) -> None:
        if not data.strip():
            return
        line = self._line
        if line > 1:
            # A file's first line tells its format, and a broken one would spoil the whole piece.
            # Its receipt keeps it from being stored again.
            data, line = self._first_line + data, line - 1
        else:
            self._first_line = data.lstrip().partition(b"\n")[0] + b"\n"
        self._note(self._destination.import_file(BytesIO(data), self._origin, line))

    def _note(self, notes: list[str]) -> None:
        for note in (f"{self._content.name}: {note}" for note in notes):
            if note not in self._report.notes:
                self._report.notes.append(note)

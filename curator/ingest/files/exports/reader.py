"""Reads one export from where the last run stopped, oldest record first."""

from collections.abc import Callable, Iterator
from io import BufferedReader

from curator.ingest.assembly.lines import LineSplitter
from curator.ingest.destination import Destination
from curator.ingest.files.content import Content
from curator.ingest.files.decoding import decoded, stream_of
from curator.ingest.files.exports.records import RecordReader
from curator.ingest.files.exports.spool import Spool, Spooled, open_spool
from curator.ingest.files.parts import FilePart, FileSink
from curator.ingest.files.positions import Positions
from curator.ingest.files.reader import Report
from curator.ingest.pipeline import BATCH_BYTES, BATCH_LINES
from curator.model.times import SECOND, now

# A pipe that never pauses is committed this often.
_MAX_WAIT = 5 * SECOND
_PROGRESS_RECORDS = 1000


class ExportReader:
    # This is known only when the whole file has been read, which is too late for a follower.
    is_known = False

    def __init__(
        self, destination: Destination, report: Report, content: Content, records: RecordReader
    ) -> None:
        self._destination, self._report, self._content = destination, report, content
        self._read_records, self._decoder = records, LineSplitter()
        self._positions: Positions | None = None
        self._part, self._part_bytes = FilePart(), 0

    def read(self, on_read: Callable[[int], None] = lambda _bytes: None) -> None:
        with open_spool() as spool:
            if self._content.is_file:
                self._read_file(spool, on_read)
            else:
                self._read_pipe(spool, on_read)
        self._report.lines_not_in_utf8 += self._decoder.lines_not_in_utf8
        self._content.check()
        self._report.files += 1

    def _read_file(self, spool: Spool, on_read: Callable[[int], None]) -> None:
        start, raw = self._content.start(), self._content.raw
        # Half of the progress is for sorting the records, and half for storing them.
        self._fill(spool, self._content.blocks(lambda size: on_read(size // 2)))
        sources = stream_of(lambda: (record.source for record in spool.records()), raw)
        positions = Positions(sources, start, self._destination.receipts, self._reread)
        self._positions, offset = positions, positions.offset
        sink = self._destination.open_file(start)
        if not positions.is_stale_copy:
            share = raw.tell() // 2 // max(spool.count, 1)
            for number, record in enumerate(self._unread(spool, positions), 1):
                self._add(sink, record)
                if number % _PROGRESS_RECORDS == 0:
                    on_read(share * _PROGRESS_RECORDS)
            self._finish(sink)
        self._report.unchanged_files += 0 < offset == positions.offset

    def _read_pipe(self, spool: Spool, on_read: Callable[[int], None]) -> None:
        sink = self._destination.open_file(self._content.start())

        def blocks() -> Iterator[bytes]:
            committed = now()
            for block in self._content.blocks(on_read):
                yield block
                # Records that come newest first must wait for the oldest, which is the last.
                is_due = now() - committed > _MAX_WAIT or self._content.is_paused()
                if is_due and spool.count and spool.is_in_order:
                    for record in spool.records():
                        self._add(sink, record)
                    spool.clear()
                    self._submit(sink)
                    self._flush(sink)
                    committed = now()

        self._fill(spool, blocks())
        for record in spool.records():
            self._add(sink, record)
        self._finish(sink)

    def _fill(self, spool: Spool, blocks: Iterator[bytes]) -> None:
        def note(text: str) -> None:
            self._report.notes.append(f"{self._content.name}: {text[0].upper()}{text[1:]}.")

        for record in self._read_records(stream_of(lambda: blocks, self._content.raw), note):
            spool.add(record)

    def _reread(self, raw: BufferedReader) -> Iterator[bytes]:
        with open_spool() as spool:
            for record in self._read_records(decoded(raw), lambda _note: None):
                spool.add(record)
            yield from (record.source for record in spool.records())

    def _unread(self, spool: Spool, positions: Positions) -> Iterator[Spooled]:
        """Yield the records after the position, and advance it past each."""
        skipped = positions.offset
        for record in spool.records():
            if not skipped:
                positions.advance(record.source)
                yield record
            elif skipped < len(record.source) or not record.source.endswith(b"\n"):
                # The last run stopped in this record, which was perhaps half written.
                rest, skipped = record.source[skipped:], 0
                positions.advance(rest)
                is_stored = positions.has_last_line and rest in (b"", b"\n")
                if positions.has_last_line and rest:
                    self._part.last_line_goes_on = not is_stored
                    self._part.blocks.append([])
                if not is_stored:
                    yield record
                elif not rest:
                    self._part.rest_size = len(record.source)
            else:
                skipped -= len(record.source)

    def _add(self, sink: FileSink, record: Spooled) -> None:
        part, text = self._part, self._decoder.decode(record.text)
        part.line_numbers.append(record.line)
        if not record.source.endswith(b"\n"):
            part.last_lines, part.rest_size = [text], len(record.source)
            return
        if not part.blocks:
            part.blocks.append([])
        part.blocks[0].append(text)
        self._part_bytes += len(record.text)
        if self._part_bytes >= BATCH_BYTES or len(part.line_numbers) >= BATCH_LINES:
            self._submit(sink)

    def _finish(self, sink: FileSink) -> None:
        self._part.is_end = True
        self._submit(sink)
        self._flush(sink)

    def _flush(self, sink: FileSink) -> None:
        self._report.time_caveats += sink.flush()

    def _submit(self, sink: FileSink) -> None:
        part, self._part, self._part_bytes = self._part, FilePart(), 0
        part.written = self._content.time_written()
        if self._positions:
            part.place, part.has_moved = self._positions.place()
        sink.write(part)

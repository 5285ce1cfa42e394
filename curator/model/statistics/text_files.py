"""Samples and counts the lines of a text file, with bounded work and memory."""

import codecs
import gzip
import io
import re
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

# A file up to this size is parsed whole. Of a larger one, as many bytes are parsed, in windows.
_SAMPLE_BYTES, _WINDOWS = 384 << 10, 48
_HEAD_BYTES, _LONGEST_LINE = 32 << 10, 1 << 20
# The lines in this many bytes are counted, and the rest are estimated. Bytes that have quotes take
# several times as long, and so count several times.
_COUNTED_BYTES, _QUOTED_COST, _CHUNK_BYTES = 256 << 20, 3, 256 << 10
# Only so much of a compressed or UTF-16 file is unpacked, since that cannot skip ahead.
_UNPACKED_BYTES = 16 << 20
# A quote that stays open for more lines than this is a stray one, as in `5" nails`.
_MOST_QUOTED_LINES = 200

_GZIP_MAGIC = b"\x1f\x8b"
_NOT_QUOTES_OR_BREAKS = bytes(set(range(256)) - set(b'"\n'))
_quoted_breaks = re.compile(rb'"\n{1,%d}"' % _MOST_QUOTED_LINES).sub


class Count(NamedTuple):
    lines: int
    estimated: bool


class TextFile:
    """A file of lines, which may be gzipped. Raises ValueError if it is not text."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._size = file, file.seek(0, io.SEEK_END)
        # The share of the file that can be read here, and whether its compressed stream broke off.
        self._share, self.is_broken_off = 1.0, False
        if self._read(0, 2) == _GZIP_MAGIC:
            self._decompress()
        if self._read(0, 2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
            data = self._read(0, _UNPACKED_BYTES)
            self._replace(data.decode("utf-16", "replace").encode(), len(data) / self._size)
        start = self._read(0, _HEAD_BYTES)
        if b"\0" in start[:1024]:
            raise ValueError("Not a text file")
        self._break = b"\r" if start.count(b"\r") > 2 * start.count(b"\n") + 1 else b"\n"
        self.is_small = self._size <= _SAMPLE_BYTES and self._share == 1
        self._head = self._lines_from(0, _SAMPLE_BYTES if self.is_small else _HEAD_BYTES)
        if self._size and not self._head:
            raise ValueError("The first line is too long")
        # The first lines, which are all the lines of a small file.
        self.head = _decoded(self._head.removeprefix(codecs.BOM_UTF8))

    def windows(self) -> Iterator[str]:
        """Yield runs of whole lines from all over a large file, the last of them at its end."""
        size, room = _SAMPLE_BYTES // _WINDOWS, 4 * _LONGEST_LINE
        stride, position = (self._size - size) / _WINDOWS, len(self._head)
        for number in range(1, _WINDOWS + 1):
            start = max(round(number * stride), position)
            skipped = self._rest_of_line(start - 1)
            lines = b"" if skipped is None else self._lines_from(start - 1 + len(skipped), size)
            cost = _LONGEST_LINE if skipped is None else len(skipped) + len(lines)
            position = start - 1 + cost
            yield _decoded(lines[: lines.rfind(self._break) + 1])
            if (room := room - cost) < 0:
                return

    def unended_line(self) -> str:
        """Return the last line if no line break follows it, and otherwise ""."""
        if self._share < 1 or self._read(max(self._size - 1, 0), 1) in b"\r\n":
            return ""
        tail = self._read(max(self._size - _LONGEST_LINE, 0), _LONGEST_LINE)
        return _decoded(tail.rpartition(self._break)[2]).strip(" \ufeff\x1a")

    def count(self, has_quotes: bool) -> Count:
        """Count the lines. With `has_quotes`, a line break inside quotes does not end a line."""
        counter, position, room = _LineCounter(self._break, has_quotes), 0, _COUNTED_BYTES
        while room > 0 and position < self._size:
            if not (chunk := self._read(position, min(_CHUNK_BYTES, self._size - position))):
                break
            room -= counter.add(chunk)
            position += len(chunk)
        if (share := self._share * position / self._size) < 1:
            return Count(round(counter.total / share), True)
        # The breaks at the end close the last line, however many there are.
        tail = self._read(max(self._size - 1024, 0), 1024)
        return Count(counter.total + 1 - tail[len(tail.rstrip()) :].count(self._break), False)

    def lines_in_head(self, has_quotes: bool) -> int:
        """Return what `count` makes of the head, which a parser can check."""
        counter = _LineCounter(self._break, has_quotes)
        counter.add(self._head)
        return counter.total

    def _read(self, position: int, size: int) -> bytes:
        self._file.seek(position)
        return self._file.read(size)

    def _lines_from(self, position: int, size: int) -> bytes:
        data = self._read(position, size)
        if (rest := self._rest_of_line(position + len(data))) is None:
            return data[: data.rfind(self._break) + 1]
        return data + rest

    def _rest_of_line(self, position: int) -> bytes | None:
        """Return the bytes up to and with the next line break, or None if they are too many."""
        for size in (1 << 10, 32 << 10, _LONGEST_LINE):
            line, found, _ = self._read(position, size).partition(self._break)
            if found or len(line) < size:
                return line + found
        return None

    def _decompress(self) -> None:
        self._file.seek(0)
        data, share = io.BytesIO(), 1.0
        with gzip.GzipFile(fileobj=self._file) as stream:
            try:
                while chunk := stream.read1(_CHUNK_BYTES):
                    data.write(chunk)
                    if data.tell() >= _UNPACKED_BYTES:
                        share = min(self._file.tell(), self._size - 1) / self._size
                        break
            except EOFError:
                self.is_broken_off = True
        self._replace(data.getvalue(), share)

    def _replace(self, data: bytes, share: float) -> None:
        self._file, self._size = io.BytesIO(data), len(data)
        self._share *= share


class _LineCounter:
    """Counts line breaks with the methods of `bytes`, many times faster than a parser can."""

    def __init__(self, line_break: bytes, has_quotes: bool) -> None:
        self._break, self._has_quotes = line_break, has_quotes and line_break == b"\n"
        # A quote that is still open, and the line breaks since.
        self._lines, self._open = 0, b""

    @property
    def total(self) -> int:
        return self._lines + self._open.count(b"\n")

    def add(self, chunk: bytes) -> int:
        """Count the next chunk, and return what that cost, in plain bytes."""
        if not (self._has_quotes and (self._open or b'"' in chunk)):
            # Unless the lines are very short, `replace` finds them twice as fast as `count`.
            if chunk.count(self._break, 0, 1024) < 32:
                self._lines += len(chunk) - len(chunk.replace(self._break, b""))
            else:
                self._lines += chunk.count(self._break)
            return len(chunk)
        marks = self._open + chunk.translate(None, _NOT_QUOTES_OR_BREAKS)
        marks = _quoted_breaks(b"", marks.replace(b'""', b""))
        at = marks.find(b'"', max(len(marks) - _MOST_QUOTED_LINES - 1, 0))
        self._open = marks[at:] if at >= 0 else b""
        self._lines += marks.count(b"\n", 0, len(marks) - len(self._open))
        return _QUOTED_COST * len(chunk)


def _decoded(data: bytes) -> str:
    # Only names are kept. In any other encoding than UTF-8, a name's odd letters stay the same.
    return data.decode("utf-8", "replace")

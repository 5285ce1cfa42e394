"""Splits a stream of bytes into lines of text, in bounded memory."""

from curator.ingest.assembly.carriage_returns import ends_lines_with_returns, split_at_returns
from curator.model.limits import MAX_EVENT_BYTES

# JSON escapes make a line up to six times the size of the event that it holds.
MAX_LINE_BYTES = 8 * MAX_EVENT_BYTES
# A progress bar is broken off at this size, so that it and the line after it fit in an event.
_MAX_BAR_BYTES = MAX_EVENT_BYTES // 4
# `copytruncate` leaves a run of NULs up to where the writer's position had been.
_HOLE = b"\0" * 8


class LineSplitter:
    def __init__(self, head: bytes = b"\n") -> None:
        """`head` is the start of the stream, which shows how its lines end."""
        # The start of a line whose end has not come.
        self.rest = b""
        # How many bytes of that line have come, which may be more than are held.
        self.rest_size = 0
        self.lines_not_in_utf8 = 0
        self._returns_end_lines = ends_lines_with_returns(head)

    def split(self, data: bytes) -> list[str]:
        """Return the lines that this data completes."""
        whole, has_end, rest = data.rpartition(b"\n")
        lines = self._decode_all(self.take_rest() + whole) if has_end else []
        self._returns_end_lines &= not has_end
        if len(self.rest) >= MAX_LINE_BYTES and b"\r" in rest:
            # The end of a line that was too long is dropped, but not the lines after it.
            self.rest += rest[rest.index(b"\r") :]
        else:
            self.hold(rest)
        if b"\r" in rest and (self._returns_end_lines or len(self.rest) > _MAX_BAR_BYTES):
            lines += self._take_returned()
        return lines

    def hold(self, data: bytes) -> None:
        """Add bytes that have no line feed to the line whose end has not come."""
        self.rest_size += len(data)
        if len(self.rest) < MAX_LINE_BYTES:
            self.rest += data
        if self.rest.startswith(_HOLE):
            self.rest = _HOLE + self.rest.lstrip(b"\0")

    def take_rest(self) -> bytes:
        rest, self.rest, self.rest_size = self.rest, b"", 0
        return rest

    def last_lines(self) -> list[str]:
        """Return the lines that are held, as if a line feed came next."""
        return self._decode_all(self.rest)

    def decode(self, line: bytes) -> str:
        if line.startswith(_HOLE):
            line = line.lstrip(b"\0")
        text = line.decode(errors="backslashreplace")
        if not line.isascii() and text.count("\\x") > line.count(b"\\x"):
            self.lines_not_in_utf8 += 1
        return text

    def _take_returned(self) -> list[str]:
        """Return the held lines that end in a carriage return.

        The last stays, since only what comes after it shows whether it has ended.
        """
        *lines, last = split_at_returns(self.rest.rpartition(b"\r")[0], self._returns_end_lines)
        # A final carriage return may be the first half of a Windows line end.
        may_go_on = self.rest.endswith(b"\r") and b"\r" not in last and len(last) < MAX_LINE_BYTES
        if len(last) > _MAX_BAR_BYTES and not may_go_on:
            lines.append(last)
        self.rest = self.rest[sum(map(len, lines)) + len(lines) :]
        self.rest_size = len(self.rest)
        return list(map(self.decode, lines))

    def _decode_all(self, data: bytes) -> list[str]:
        if data.isascii() and b"\0" not in data and b"\r" not in data:
            return data.decode().split("\n")
        data = data.replace(b"\r\n", b"\n").removesuffix(b"\r")
        lines = data.split(b"\n")
        if b"\r" in data:
            lines = [each for line in lines for each in self._split_line(line.rstrip(b"\r"))]
        return list(map(self.decode, lines))

    def _split_line(self, line: bytes) -> list[bytes]:
        return split_at_returns(line, self._returns_end_lines) if b"\r" in line else [line]

"""The pipe that a command's stderr goes to."""

import os
import re
import stat
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from curator.model.limits import MAX_EVENT_BYTES

_BLOCK_BYTES = 64 << 10
# This many blocks are more than a pipe can hold.
_BLOCKS_AT_ONCE = 32
# The hook in a Python program puts its step's id and the record's level before each line.
_TAG = re.compile(rb"\x1e([0-9a-f-]{36})([A-Z]{0,12})\x1f")
_START_OF_A_TAG = re.compile(rb"\x1e[0-9a-f-]{0,36}[A-Z]{0,12}\Z")


class OutputLine(NamedTuple):
    text: str
    # The id of the step that wrote it, if the line says.
    step: str | None


class StderrPipe:
    """Hands on the command's stderr twice: as the bytes that it wrote, and as lines."""

    def __init__(
        self, on_bytes: Callable[[bytes], None], on_line: Callable[[OutputLine], None]
    ) -> None:
        self.reader, self.writer = os.pipe()
        os.set_blocking(self.reader, False)
        self._on_bytes, self._on_line = on_bytes, on_line
        self._unshown = self._unfinished = b""

    def read(self) -> None:
        """Take what has been written so far. A program that never pauses cannot hold this up."""
        for _ in range(_BLOCKS_AT_ONCE):
            try:
                block = os.read(self.reader, _BLOCK_BYTES)
            except BlockingIOError:
                return
            self._show(block)
            *lines, self._unfinished = (self._unfinished + block).split(b"\n")
            if len(self._unfinished) > MAX_EVENT_BYTES // 2:
                lines, self._unfinished = [*lines, self._unfinished], b""
            for line in lines:
                self._on_line(_parsed(line))

    def close(self) -> None:
        self.read()
        self._on_bytes(self._unshown)
        self._on_line(_parsed(self._unfinished))
        os.close(self.writer)
        with suppress(OSError):
            self._hand_over()
        os.close(self.reader)

    def _hand_over(self) -> None:
        """Leave a reader for the processes that outlive the command, or a write would kill them."""
        # Whoever reads Curator's own stderr through a pipe must not be kept waiting for those.
        is_lasting = os.isatty(2) or stat.S_ISREG(os.fstat(2).st_mode)
        os.set_blocking(self.reader, True)
        with open(os.devnull, "wb") as nowhere:
            sources = self.reader, 2 if is_lasting else nowhere.fileno(), nowhere.fileno()
            copies = [(os.POSIX_SPAWN_DUP2, source, at) for at, source in enumerate(sources)]
            os.posix_spawn("/bin/cat", ["cat"], {}, file_actions=copies, setsid=True)

    def _show(self, block: bytes) -> None:
        data = _TAG.sub(b"", self._unshown + block)
        cut = _START_OF_A_TAG.search(data, max(len(data) - 64, 0))
        end = cut.start() if cut else len(data)
        self._on_bytes(data[:end])
        self._unshown = data[end:]


def text_of(line: bytes) -> str:
    """Decode what follows the last carriage return, since progress bars redraw after each one."""
    return line.rstrip(b"\r").rpartition(b"\r")[2].decode(errors="backslashreplace")


def _parsed(line: bytes) -> OutputLine:
    if not (tag := _TAG.search(line)):
        return OutputLine(text_of(line), None)
    text, level = text_of(line[tag.end() :]), tag[2].decode()
    return OutputLine(f"{level}:root:{text}" if level else text, tag[1].decode())

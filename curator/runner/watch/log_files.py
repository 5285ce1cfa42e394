"""The log files that the watched programs write to, and the lines that they add to them."""

import os
from collections.abc import Iterator
from contextlib import suppress

from curator.emit.observed_files import size_of
from curator.runner.log import is_linked
from curator.runner.stderr import text_of
from curator.runner.watch.programs import Program

# Only the last so many new bytes are copied, since a program says at the end why it stopped.
_MOST_BYTES = 1 << 20


class LogFiles:
    def __init__(self) -> None:
        # The files with lines that name their own steps, and that are not in the command's log.
        self.linked: set[str] = set()
        self._writers: dict[str, dict[Program, None]] = {}
        self._read_up_to: dict[str, int] = {}

    def before_opening(self, path: str) -> None:
        """Note where the file ends, before the program can add to it."""
        if path not in self._writers:
            self._read_up_to[path] = size_of(path) or 0

    def add(self, program: Program, path: str, flags: int) -> None:
        if flags & os.O_TRUNC:
            self._read_up_to[path] = 0
        self._read_up_to.setdefault(path, size_of(path) or 0)
        self._writers.setdefault(path, {})[program] = None

    def has(self, path: str) -> bool:
        return path in self._writers

    def remove(self, program: Program) -> None:
        for path, writers in list(self._writers.items()):
            writers.pop(program, None)
            if not writers:
                del self._writers[path]

    def new_lines(self) -> Iterator[tuple[list[Program], list[str]]]:
        """Yield each file's new lines, and who can have written them, unless they are linked."""
        for path, writers in self._writers.items():
            start, size = self._read_up_to[path], size_of(path) or 0
            self._read_up_to[path] = size
            if any(path in writer.log_files for writer in writers):
                continue
            # A file that has shrunk was rotated.
            lines = _lines_between(path, 0 if size < start else start, size)
            if any(map(is_linked, lines)):
                self.linked.add(path)
            elif lines:
                yield list(writers), lines


def _lines_between(path: str, start: int, end: int) -> list[str]:
    if start < end:
        with suppress(OSError), open(path, "rb") as file:
            is_cut = file.seek(max(start, end - _MOST_BYTES)) > start
            lines = file.read(end - file.tell()).split(b"\n")
            return list(map(text_of, lines[1:] if is_cut else lines))
    return []

"""Parses strace's text into the calls that matter to lineage."""

import os
import re
import signal
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias


class Opening(NamedTuple):
    """A file is about to be opened for writing, and still has its content."""

    thread: int
    path: str
    flags: int


class Opened(NamedTuple):
    thread: int
    # The real path, or a name such as `pipe:[7]`.
    path: str
    flags: int


class Moved(NamedTuple):
    thread: int
    old: str
    new: str
    # A hard link leaves the old name in place.
    is_link: bool


class Emptied(NamedTuple):
    thread: int
    path: str


class Executed(NamedTuple):
    thread: int


class Exited(NamedTuple):
    thread: int
    # The exit status, or minus the signal.
    status: int


Call: TypeAlias = Opening | Opened | Moved | Emptied | Executed | Exited

_FLAGS = {
    name: getattr(os, name) for name in ("O_WRONLY", "O_RDWR", "O_TRUNC", "O_APPEND", "O_EXCL")
}
_CREAT = os.O_WRONLY | os.O_TRUNC
_UNFINISHED = " <unfinished ...>"
_split = re.compile(r"(?:\[pid +(\d+)\] )?(<\.\.\. \w+ resumed>)?(.*)").match
_whole_call = re.compile(r"(\w+)\((.*)\) += \d+(?:<([^>]*)>(\(deleted\))?)?$").match
_exit = re.compile(r"\+\+\+ (?:exited with (\d+)|killed by (\w+))").match
# With -xx, a path is all escapes. It may follow the descriptor of the folder that it starts from.
_paths = re.compile(r'(?:<([^>]*)>, )?"([^"]*)"').findall
_descriptor_emptied = re.compile(r"\d+<([^>]*)>, 0$").match
_flag_names = re.compile(r"\bO_[A-Z]+").findall
_is_no_file = re.compile(r"O_DIRECTORY|O_PATH|O_TMPFILE").search


class CallParser:
    """Takes strace's output piece by piece. Paths are resolved while their thread is held."""

    def __init__(self, first_thread: int) -> None:
        # strace names no thread while it traces only one.
        self._first_thread = first_thread
        self._rest = ""
        self._unfinished: dict[int, str] = {}

    def feed(self, data: bytes) -> Iterator[Call]:
        *lines, self._rest = (self._rest + data.decode("latin-1")).split("\n")
        for line in lines:
            if call := self._ended(line):
                yield call
        if "O_WRONLY" in self._rest or "O_RDWR" in self._rest:
            thread, text = self._thread_and_text(self._rest)
            if "O_TRUNC" not in text:
                for path in _paths_in(thread, text):
                    yield Opening(thread, os.path.realpath(path), _flags_in(text))

    def _thread_and_text(self, line: str) -> tuple[int, str]:
        parts = _split(line)
        assert parts  # the pattern matches any line
        thread = int(parts[1]) if parts[1] else self._first_thread
        return thread, (self._unfinished.pop(thread, "execve(") if parts[2] else "") + parts[3]

    def _ended(self, line: str) -> Call | None:
        thread, text = self._thread_and_text(line)
        if text.endswith(_UNFINISHED):
            self._unfinished[thread] = text.removesuffix(_UNFINISHED)
        elif end := _exit(text):
            number = getattr(signal, end[2] or "", signal.SIGKILL)
            return Exited(thread, int(end[1]) if end[1] else -number)
        elif call := _whole_call(text):
            return _succeeded(thread, call[1], call[2], None if call[4] else call[3])
        return None


def _succeeded(thread: int, name: str, arguments: str, result: str | None) -> Call | None:
    if name.startswith("exec"):
        return Executed(thread)
    if result and not _is_no_file(arguments):
        return Opened(thread, _decoded(result), _CREAT if name == "creat" else _flags_in(arguments))
    if name.startswith(("rename", "link")) and len(paths := _paths_in(thread, arguments)) == 2:
        # Only the folders are resolved, since what moves may be a symbolic link.
        old, new = (os.path.split(path.rstrip("/")) for path in paths)
        old_path, new_path = (os.path.join(os.path.realpath(at), last) for at, last in (old, new))
        return Moved(thread, old_path, new_path, name.startswith("link"))
    if name == "ftruncate" and (emptied := _descriptor_emptied(arguments)):
        return Emptied(thread, _decoded(emptied[1]))
    return None


def _flags_in(arguments: str) -> int:
    return sum(_FLAGS.get(name, 0) for name in set(_flag_names(arguments)))


def _paths_in(thread: int, arguments: str) -> list[str]:
    return [
        os.path.join(_decoded(folder) or f"/proc/{thread}/cwd", _decoded(path))
        for folder, path in _paths(arguments)
    ]


def _decoded(escaped: str) -> str:
    if not escaped.startswith("\\x"):
        return escaped
    return os.fsdecode(bytes.fromhex(escaped.replace("\\x", "")))

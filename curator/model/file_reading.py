"""Reads a file of the application's without dropping the locks that SQLite holds on it.

Closing any descriptor of a file releases all of the process's POSIX locks on that file, which can
corrupt a database that is in use. So such a descriptor stays open until the others have closed.
"""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BufferedReader

SQLITE_MAGIC = b"SQLite format 3\0"

# The descriptors that could not be closed yet and are not being read, each with its file.
_kept: dict[BufferedReader, tuple[int, int]] = {}


@contextmanager
def reading(path: str) -> Iterator[BufferedReader]:
    """Open a regular file for reading."""
    file = _reused(_identity(os.stat(path))) if _kept else None
    file = file or open(path, "rb")  # noqa: SIM115
    is_database = False
    try:
        is_database = os.name == "posix" and file.peek(len(SQLITE_MAGIC)).startswith(SQLITE_MAGIC)
        yield file
    finally:
        if is_database:
            _kept[file] = _identity(os.fstat(file.fileno()))
            _close_unshared()
        else:
            file.close()


def is_open_elsewhere(file: BufferedReader) -> bool:
    """Return whether this process has another descriptor of the file."""
    return _open_files()[_identity(os.fstat(file.fileno()))] > 1


def _reused(identity: tuple[int, int]) -> BufferedReader | None:
    for file, own in list(_kept.items()):
        # Another thread may take it first.
        if own == identity and _kept.pop(file, None) is not None:
            # A seek to the start alone could be served from the buffer, which is stale.
            file.seek(0, os.SEEK_END)
            file.seek(0)
            return file
    return None


def _close_unshared() -> None:
    others = _open_files() - Counter(list(_kept.values()))
    for file, identity in list(_kept.items()):
        if not others[identity] and _kept.pop(file, None) is not None:
            file.close()


def _open_files() -> Counter[tuple[int, int]]:
    found = Counter[tuple[int, int]]()
    for descriptor in os.listdir("/dev/fd") if os.path.isdir("/dev/fd") else ():
        with suppress(OSError):
            found[_identity(os.fstat(int(descriptor)))] += 1
    return found


def _identity(status: os.stat_result) -> tuple[int, int]:
    return status.st_dev, status.st_ino


def _forget() -> None:
    """Start afresh in a fork, whose descriptors share their positions with its parent's."""
    while _kept:
        _kept.popitem()[0].close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget)

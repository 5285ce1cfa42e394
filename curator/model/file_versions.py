"""The version of a file or a folder, which is a hash of its content."""

import hashlib
import os
import stat
import time
from functools import lru_cache
from typing import NamedTuple

from curator.model.file_reading import reading

_LARGE_BYTES = 1 << 20
# The resolution of a file's timestamps, in nanoseconds. A second write within one tick can leave
# them unchanged. Some file systems keep only whole seconds.
_TICK, _COARSE_TICK = 20_000_000, 2_000_000_000


class Stamp(NamedTuple):
    """The file metadata that changes whenever the file does."""

    inode: int
    size: int
    modified: int
    changed: int

    @classmethod
    def of(cls, status: os.stat_result) -> "Stamp":
        return cls(status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


class Content(NamedTuple):
    digest: str
    size: int


def content_of(path: str) -> Content:
    """Return the SHA-256 digest and the size of a file or a folder."""
    return _folder_content(path) if os.path.isdir(path) else _file_content(path)


def _folder_content(folder: str) -> Content:
    """Return a hash of the names and contents of all files under a folder, and their size."""

    def fail(error: OSError) -> None:
        raise error

    paths = (os.path.join(at, name) for at, _, all in os.walk(folder, onerror=fail) for name in all)
    files = {os.path.relpath(p, folder).replace(os.sep, "/"): p for p in paths if os.path.isfile(p)}
    contents = {name: _file_content(files[name]) for name in sorted(files)}
    listing = "".join(f"{name}\0{content.digest}\n" for name, content in contents.items())
    size = sum(content.size for content in contents.values())
    return Content(hashlib.sha256(os.fsencode(listing)).hexdigest(), size)


def _file_content(path: str) -> Content:
    """Hash a file, using the cache only if a later write is sure to change its stamp."""
    status = os.stat(path)
    # Reading a pipe or a device would block, or take the application's data.
    if not stat.S_ISREG(status.st_mode):
        raise ValueError("Not a regular file")
    stamp = Stamp.of(status)
    tick = _TICK if stamp.changed % 1_000_000_000 else _COARSE_TICK
    unsettled = max(stamp.modified, stamp.changed) + tick - time.time_ns()
    if 0 < unsettled <= _TICK and stamp.size >= _LARGE_BYTES:
        time.sleep(unsettled / 1e9)
    elif unsettled > 0 or not stamp.size:
        # Files in /proc report no size, and change without a new stamp.
        return _read_content(path)
    return _cached_content(path, stamp)


@lru_cache(maxsize=10_000)
def _cached_content(path: str, _stamp: Stamp) -> Content:
    return _read_content(path)


def _read_content(path: str) -> Content:
    with reading(path) as file:
        return Content(hashlib.file_digest(file, "sha256").hexdigest(), file.tell())

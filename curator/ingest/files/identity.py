"""Decides whether a file that begins like one read before is that file, or another like it.

Losing a line is worse than doubling it, so a file counts as new unless something shows that it is
the same.
"""

import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from io import BufferedReader
from pathlib import Path

from xxhash import xxh3_128

from curator.ingest.files.decoding import without_compressed_ending
from curator.ingest.files.paths import is_rotation_of, unrotated
from curator.ingest.redaction import REDACTED_ID
from curator.model.errors import BadInput

# Linux's request for the number that tells a new file from a deleted one with the same inode.
_GET_GENERATION = 0x80087601
# A write changes a file's time just before its size.
_WRITE_SECONDS = 0.05

# This yields the bytes of a file that its receipts would hash.
Reread = Callable[[BufferedReader], Iterator[bytes]]

# This matches a date and time near the start of a line, even in a layout that Curator does not
# know.
tells_time = re.compile(
    rb".{0,40}?(?:\d[-/.]\d\d|\d{4}|[a-z] {1,2}\d\d?)[ T:_]\d\d:\d\d:\d\d"
).match


@dataclass(slots=True, frozen=True)
class FileState:
    """A file's identity, size and time of last write, which is in nanoseconds.

    The device number is left out, since a restart can change it.
    """

    inode: int
    birth: int
    size: int
    modified: int

    @classmethod
    def of(cls, descriptor: int) -> "FileState":
        status = os.fstat(descriptor)
        birth = int(getattr(status, "st_birthtime", 0) * 1e6)
        if sys.platform == "linux":
            with suppress(ImportError, OSError):
                import fcntl

                birth = int.from_bytes(fcntl.ioctl(descriptor, _GET_GENERATION, bytes(8)), "little")
        return cls(status.st_ino, birth, status.st_size, status.st_mtime_ns)

    def is_same_file(self, other: "FileState") -> bool:
        return (self.inode, self.birth) == (other.inode, other.birth)


@dataclass(slots=True, frozen=True)
class Earlier:
    """A file as it was last read."""

    path: str
    # Release 0.1.0 did not store this.
    state: FileState | None
    offset: int
    digest: str
    is_timed: bool
    reread: Reread


def was_rewritten(descriptor: int, before: FileState) -> bool:
    """Return whether the file has been written to, and yet has the same size."""
    now = FileState.of(descriptor)
    if now.size != before.size or now.modified == before.modified:
        return False
    time.sleep(_WRITE_SECONDS)
    return FileState.of(descriptor) == now


def is_same_log(earlier: Earlier, path: str, descriptor: int) -> bool:
    """Return whether an open file is the log read earlier, or a rotated or moved copy of it."""
    now, before = FileState.of(descriptor), earlier.state
    if before and before.is_same_file(now) and not _is_on_another_volume(earlier, descriptor):
        return earlier.is_timed or not was_rewritten(descriptor, before)
    if not before and path == earlier.path:
        return True
    is_related = unrotated(path) == unrotated(earlier.path)
    if found := _find_earlier(earlier, now):
        # Compressing keeps a file's time, and `copytruncate` leaves its copy beside the file.
        place, holder = found
        is_copy = is_related and (
            unrotated(path) in (path, place) or _differ_only_by_compression(path, place)
        )
        times = sorted([holder.modified, now.modified], reverse=True)
        return is_copy and (earlier.is_timed or _is_same_time(*times))
    if REDACTED_ID in earlier.path and not is_related:
        # That file cannot be looked for, so it may well be there.
        return False
    is_compressed = is_related and _is_compressed(path) and not _is_compressed(earlier.path)
    is_rotated = is_compressed or is_rotation_of(path, earlier.path)
    return (
        earlier.is_timed or not before or is_rotated or _is_same_time(before.modified, now.modified)
    )


def has_rotations(path: str) -> bool:
    """Return whether the file's folder holds other rotations of the same log."""
    return any(other != path for other in _relatives(path))


def _differ_only_by_compression(one: str, other: str) -> bool:
    """Return whether two paths are the same, apart from an ending such as `.gz`."""
    return without_compressed_ending(one) == without_compressed_ending(other)


def _is_compressed(path: str) -> bool:
    return without_compressed_ending(path) != path


def _is_same_time(one: int, other: int) -> bool:
    """Return whether two file times match, allowing for programs that keep only whole seconds."""
    return one == other or other == one - one % 10**9


def _is_on_another_volume(earlier: Earlier, descriptor: int) -> bool:
    """Return whether the earlier path holds a file with this inode number on another volume."""
    with suppress(OSError):
        there, here = os.stat(earlier.path), os.fstat(descriptor)
        return there.st_ino == here.st_ino and there.st_dev != here.st_dev
    return False


def _find_earlier(earlier: Earlier, now: FileState) -> tuple[str, FileState] | None:
    """Find the earlier file, under its name or a rotated one, if it is not the file now open."""
    for path in _relatives(earlier.path):
        with suppress(OSError, BadInput), Path(path).open("rb") as raw:
            state, before = FileState.of(raw.fileno()), earlier.state
            is_earlier = state.is_same_file(before) if before else path == earlier.path
            if (
                is_earlier
                and before
                and not earlier.is_timed
                and was_rewritten(raw.fileno(), before)
            ):
                continue
            is_compressed = (
                before and _is_compressed(path) and _is_same_time(before.modified, state.modified)
            )
            if (
                state != now
                and (is_earlier or is_compressed)
                and _begins_with(earlier.reread(raw), earlier)
            ):
                return path, state
    return None


def _relatives(path: str) -> Iterator[str]:
    """Yield the path, and then those of its log and of that log's rotations."""
    yield path
    folder, log = os.path.split(unrotated(path))
    with suppress(OSError):
        names = [name for name in os.listdir(folder) if name == log or is_rotation_of(name, log)]
        yield from (os.path.join(folder, name) for name in sorted(names))


def _begins_with(blocks: Iterator[bytes], earlier: Earlier) -> bool:
    """Return whether a file begins with the bytes that were read earlier."""
    digest, left = xxh3_128(), earlier.offset
    while left and (block := next(blocks, b"")[:left]):
        digest.update(block)
        left -= len(block)
    return digest.hexdigest() == earlier.digest

"""The decoded bytes of an open file or pipe, whose start can be looked at before it is read."""

import os
import select
import time
from collections.abc import Callable, Iterator
from io import BufferedReader
from itertools import chain
from pathlib import Path

from curator.ingest.files.decoding import READ_BYTES, DamagedData, blocks_of, decoded, stream_of
from curator.ingest.files.parts import Start
from curator.ingest.files.paths import shown_path
from curator.model.times import now

HEAD_BYTES = 1 << 20
_FIRST_BYTES = 4096
_IDLE_SECONDS = 0.2


class Content:
    def __init__(self, raw: BufferedReader, path: Path | None) -> None:
        self.raw, self.path = raw, path
        # A pipe cannot be read twice to check it against a receipt, so it gets none.
        self.is_file = raw.seekable() and raw.tell() == 0
        self._damage: list[DamagedData] = []
        self.file = decoded(raw, self._damage.append)
        # Whether the file is read just as it is on disk.
        self.is_plain = self.file is raw
        self._head = head = self._read_head()
        self.first_bytes = head[:_FIRST_BYTES]
        self.is_in_first_json_line = head.startswith(b"{") and b"\n" not in head
        if self.is_file:
            self.file.seek(0)
        else:
            rest = blocks_of(self.file)
            self.file = stream_of(lambda: chain([head], rest), raw)

    @property
    def name(self) -> str:
        return str(self.path or "standard input")

    @property
    def is_damaged(self) -> bool:
        return bool(self._damage)

    def take_head(self) -> bytes:
        """Return the head, and let go of it, since a follower keeps many files open."""
        head, self._head = self._head, b""
        return head

    def start(self) -> Start:
        path = shown_path(self.path) if self.path else None
        return Start(path, self.time_written(), is_pipe=not self.is_file)

    def time_written(self) -> int:
        return os.fstat(self.raw.fileno()).st_mtime_ns // 1000 if self.is_file else now()

    def is_paused(self) -> bool:
        """Return whether this is a pipe to which nothing is being written."""
        if self.is_file or os.name != "posix":
            return False
        return not select.select([self.raw], [], [], _IDLE_SECONDS)[0]

    def blocks(self, on_read: Callable[[int], None]) -> Iterator[bytes]:
        """Yield the rest of the bytes, and tell `on_read` how much of the file they came from."""
        reported = 0
        while block := self.file.read1(HEAD_BYTES):
            done = self.raw.tell() if self.is_file else reported + len(block)
            on_read(done - reported)
            reported = done
            yield block

    def check(self) -> None:
        """Raise DamagedData if the bytes that were read ended at damage."""
        if self._damage:
            raise self._damage[0]

    def _read_head(self) -> bytes:
        """Return the first bytes: as many as have come, up to HEAD_BYTES, and at least one line."""
        head, deadline = bytearray(), None
        while block := self.file.read1(min(READ_BYTES, HEAD_BYTES - len(head))):
            head += block
            if not self.is_file and (deadline or b"\n" in block or b"\r" in block):
                # A pipe that trickles never pauses, and its lines must not wait for a full head.
                deadline = deadline or time.monotonic() + _IDLE_SECONDS
                if time.monotonic() > deadline or self.is_paused():
                    break
        return bytes(head)

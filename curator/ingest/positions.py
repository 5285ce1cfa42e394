"""How much of a file has been read. A file is known by its content, not by its name.

Each commit leaves a receipt with a hash of all the bytes before its position. Receipts are filed
under the file's first line, which many files may share.
"""

import hashlib
from dataclasses import dataclass, field
from io import BufferedIOBase
from typing import Any

import msgspec

from curator.ingest.assembler import Progress
from curator.ingest.paths import is_another_file, unrotated
from curator.store import LogStore
from curator.store.log_store import Receipt

_HEAD_BYTES = 256
_BLOCK_BYTES = 1 << 20
# For a file whose first line is not yet complete, and so may change.
_NO_HEAD = "file:"


@dataclass(slots=True)
class LastLine:
    """A last line with no line break. It is stored, and replaced if the file goes on with it."""

    data: bytes
    events: list[int]
    progress_before: Progress


@dataclass(slots=True)
class Position:
    offset: int = 0
    digest: str = ""
    path: str | None = None
    last_time: int | None = None
    progress: Progress = field(default_factory=Progress)
    # Bytes before `offset` that are not yet in any event.
    rest: bytes = b""
    last_line: LastLine | None = None


class Positions:
    """Finds where to resume in a file and leaves it there, then makes the next receipts."""

    def __init__(self, file: BufferedIOBase, path: str | None, logs: LogStore) -> None:
        self._path = path
        head = file.readline(_HEAD_BYTES)
        is_complete = head.endswith(b"\n") or len(head) == _HEAD_BYTES
        self._source = f"file:{hashlib.sha256(head).hexdigest()[:32]}" if is_complete else _NO_HEAD
        receipts = logs.receipts(self._source)
        # The first to commit takes the next serial, so two readers cannot add the same lines.
        self._serial = len(receipts)
        if is_complete:
            receipts += logs.receipts(_NO_HEAD)
        self._hash = hashlib.sha256()
        self.start = self._furthest(file, [r.data for r in receipts if self._may_be(r.data)])
        self.offset = self.start.offset
        file.seek(self.offset)

    def advance(self, data: bytes) -> None:
        self._hash.update(data)
        self.offset += len(data)

    def receipt(self, position: Position) -> Receipt:
        """For all the bytes so far. It must commit before the next."""
        position.offset, position.digest = self.offset, self._hash.hexdigest()
        position.path = self._path
        self._serial += 1
        return Receipt(self._source, self._serial, position)

    def _may_be(self, earlier: dict[str, Any]) -> bool:
        """Lines with no time repeat from file to file, so for those the name must fit too."""
        path = earlier["path"]
        if earlier["last_time"] is not None or path is None or self._path is None:
            return True
        return unrotated(path) == unrotated(self._path) or not is_another_file(path, self._path)

    def _furthest(self, file: BufferedIOBase, known: list[dict[str, Any]]) -> Position:
        file.seek(0)
        running, offset, best = hashlib.sha256(), 0, None
        # The sort is stable, so of two receipts at one offset the later wins.
        for data in sorted(known, key=lambda data: data["offset"]):
            while block := _read_some(file, min(data["offset"] - offset, _BLOCK_BYTES)):
                running.update(block)
                offset += len(block)
            if offset < data["offset"]:
                break
            if running.hexdigest() == data["digest"]:
                best, self._hash = data, running.copy()
        return msgspec.convert(best, Position) if best else Position()


def _read_some(file: BufferedIOBase, size: int) -> bytes:
    try:
        return file.read1(size) if size else b""
    except EOFError:  # a compressed file that was cut short: the reader reports it
        return b""

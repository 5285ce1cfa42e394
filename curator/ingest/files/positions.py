"""Finds how much of a file has been read before. A file is known by its content and `identity`.

Each receipt holds a hash of all the bytes before its position, so the file is hashed up to them.
"""

from collections.abc import Callable, Iterator
from io import BufferedIOBase, BufferedReader
from typing import Any, NamedTuple

import msgspec
from xxhash import xxh3_128

from curator.ingest.files.decoding import blocks_of, decoded
from curator.ingest.files.identity import Earlier, FileState, Reread, is_same_log, tells_time
from curator.ingest.files.parts import Place, Start
from curator.ingest.files.paths import is_rotation_of
from curator.ingest.redaction import Redactor
from curator.store.log_store import Receipt, StateStore

_HEAD_BYTES = 256
_BLOCK_BYTES = 1 << 20
# This is the source of a file whose first line is not yet complete, and so may change.
_NO_HEAD = "file:"


class KnownPositions(NamedTuple):
    receipts: list[Receipt]
    # The file's path as receipts hold it, which is after redaction.
    path: str | None


def known_positions(
    logs: StateStore, redactor: Redactor | None, source: str, path: str | None
) -> KnownPositions:
    receipts = [each for name in dict.fromkeys((_NO_HEAD, source)) for each in logs.receipts(name)]
    return KnownPositions(receipts, redactor.id(path) if path and redactor else path)


def _text_of(raw: BufferedReader) -> Iterator[bytes]:
    return blocks_of(decoded(raw))


class Positions:
    """Finds where to resume in a file, seeks to there, and then hashes what is read."""

    def __init__(
        self,
        file: BufferedIOBase,
        start: Start,
        ask: Callable[[str, str | None], KnownPositions],
        reread: Reread = _text_of,
    ) -> None:
        """Fill in `start`, from the receipts that `ask` gives for the file's first line."""
        self._descriptor, head = file.fileno(), file.readline(_HEAD_BYTES)
        self._reread = reread
        self.has_head = head.endswith(b"\n") or len(head) == _HEAD_BYTES
        start.source = f"file:{xxh3_128(head).hexdigest()}" if self.has_head else _NO_HEAD
        receipts, self._path = ask(start.source, start.path)
        self.head_tells_time = bool(tells_time(head))
        start.last_serial = max((r.serial for r in receipts if r.source == start.source), default=0)
        tips = {receipt.data["chain"]: receipt for receipt in receipts}
        fitting, size = self._fitting(file, receipts)
        best, self._hash = self._chosen(fitting, tips)
        stored = best.data if best else {}
        self.offset: int = stored.get("offset", 0)
        self.was_timed = stored.get("last_time") is not None
        # A last line with no line break is stored. Other bytes after the last line break are not.
        self.has_last_line = bool(stored.get("last_line"))
        self.rest_size: int = (
            stored["last_line"]["size"] if self.has_last_line else stored.get("rest_size", 0)
        )
        # A stale copy is an older state of a log that has been read further. `copytruncate` can
        # leave one.
        self.is_stale_copy = False
        start.receipt = best[:2] if best else None
        if best and best.source == start.source:
            tip = tips[stored["chain"]]
            start.goes_on = tip is best
            if size < tip.data["offset"] and self.was_timed and not start.goes_on:
                self.is_stale_copy = is_rotation_of(self._path, tip.data["path"])
        self._has_moved = start.goes_on and not self._names_this_file(stored)
        file.seek(self.offset)

    def advance(self, data: bytes) -> None:
        self._hash.update(data)
        self.offset += len(data)

    def place(self) -> tuple[Place, bool]:
        """Return the place for the next receipt, and whether the last receipt names another file.

        If it does, a new receipt is needed, or a twin of this file could pass for it.
        """
        has_moved, self._has_moved = self._has_moved, False
        return Place(self.offset, self._hash.hexdigest(), FileState.of(self._descriptor)), has_moved

    def _names_this_file(self, stored: dict[str, Any]) -> bool:
        """Return whether a receipt has this file's path and identity."""
        state = msgspec.convert(stored.get("file"), FileState | None)
        is_same = state and state.is_same_file(FileState.of(self._descriptor))
        return bool(is_same) and stored["path"] == self._path

    def _chosen(
        self, fitting: list[tuple[Receipt, xxh3_128]], tips: dict[str, Receipt]
    ) -> tuple[Receipt | None, xxh3_128]:
        """Return the furthest receipt of this log, and its hash. The later one wins a tie."""
        now, is_ours = FileState.of(self._descriptor), dict[str, bool]()
        newest: dict[str, tuple[bool, int]] = {}
        for receipt, _ in fitting:
            tip = tips[receipt.data["chain"]]
            inode = (tip.data.get("file") or {}).get("inode")
            if tip.data["path"] == self._path or inode == now.inode:
                newest[receipt.data["chain"]] = tip.source != _NO_HEAD, tip.serial
        # The chains that this very file has made come first, the newest of them before the others.
        ranked = sorted(fitting, key=lambda each: newest.get(each[0].data["chain"], ()))
        for receipt, running in reversed(ranked):
            if (chain := receipt.data["chain"]) not in is_ours:
                is_ours[chain] = self._is_same_log(tips[chain].data)
            if is_ours[chain]:
                return receipt, running
        return None, xxh3_128()

    def _is_same_log(self, tip: dict[str, Any]) -> bool:
        if tip["path"] is None or self._path is None:
            return True
        state = msgspec.convert(tip.get("file"), FileState | None)
        is_timed = self.head_tells_time or tip["last_time"] is not None
        earlier = Earlier(tip["path"], state, tip["offset"], tip["digest"], is_timed, self._reread)
        return is_same_log(earlier, self._path, self._descriptor)

    def _fitting(
        self, file: BufferedIOBase, known: list[Receipt]
    ) -> tuple[list[tuple[Receipt, xxh3_128]], int]:
        """Return the receipts that the file begins with, nearest first, each with its hash.

        Also return the file's size, or the last offset known if that is less.
        """
        file.seek(0)
        running, offset, fitting = xxh3_128(), 0, []
        for receipt in sorted(known, key=lambda receipt: receipt.data["offset"]):
            end = receipt.data["offset"]
            while block := file.read1(min(end - offset, _BLOCK_BYTES)):
                running.update(block)
                offset += len(block)
            if offset < end:
                break
            if running.hexdigest() == receipt.data["digest"]:
                fitting.append((receipt, running.copy()))
        return fitting, offset

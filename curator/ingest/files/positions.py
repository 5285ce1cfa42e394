"""Finds how much of a file has been read before. A file is known by its content and `identity`.

Each receipt holds a hash of all the bytes before its position, so the file is hashed up to them.
"""

from collections import defaultdict
from collections.abc import Iterator
from heapq import heappop, heappush
from io import BufferedIOBase, BufferedReader
from typing import Any, NamedTuple

import msgspec
from xxhash import xxh3_128

from curator.ingest.files.decoding import blocks_of, decoded
from curator.ingest.files.identity import Earlier, FileState, Reread, is_same_log, tells_time
from curator.ingest.files.known_receipts import (
    NO_HEAD,
    KnownReceipts,
    SourceReceipts,
    Twins,
    mark_offset,
)
from curator.ingest.files.parts import Place, Start
from curator.ingest.files.paths import is_rotation_of
from curator.store.log_store import Receipt

_HEAD_BYTES = 256
_BLOCK_BYTES = 1 << 20


class _Fit(NamedTuple):
    """Receipts whose bytes the file begins with, and the hash of those."""

    twins: Twins
    known: SourceReceipts
    hash: xxh3_128


def _text_of(raw: BufferedReader) -> Iterator[bytes]:
    return blocks_of(decoded(raw))


class Positions:
    """Finds where to resume in a file, seeks to there, and then hashes what is read."""

    def __init__(
        self,
        file: BufferedIOBase,
        start: Start,
        known: KnownReceipts,
        reread: Reread = _text_of,
    ) -> None:
        """Fill in `start`, from the receipts that are known for the file's first line."""
        self._descriptor, head = file.fileno(), file.readline(_HEAD_BYTES)
        self._reread = reread
        self.has_head = head.endswith(b"\n") or len(head) == _HEAD_BYTES
        start.source = f"file:{xxh3_128(head).hexdigest()}" if self.has_head else NO_HEAD
        sources, self._path = known.read(start.source, start.path)
        self.head_tells_time = bool(tells_time(head))
        start.last_serial = sources[-1].last_serial
        fitting, reached = _fitting(file, sources)
        best, self._hash = self._chosen(fitting)
        stored = best.data if best else {}
        self._mark: str = stored.get("mark", "")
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
            tip = sources[-1].tips[stored["chain"]]
            start.goes_on = tip is best
            is_behind = self.was_timed and not start.goes_on
            if is_behind and is_rotation_of(self._path, tip.data["path"]):
                self.is_stale_copy = not _has_more(file, tip.data["offset"] - reached)
        self._has_moved = start.goes_on and not self._names_this_file(stored)
        file.seek(self.offset)

    def advance(self, data: bytes) -> None:
        if (to_mark := mark_offset(self.offset + len(data)) - self.offset) > 0:
            marked = self._hash.copy()
            marked.update(memoryview(data)[:to_mark])
            self._mark = marked.hexdigest()
        self._hash.update(data)
        self.offset += len(data)

    def place(self) -> tuple[Place, bool]:
        """Return the place for the next receipt, and whether the last receipt names another file.

        If it does, a new receipt is needed, or a twin of this file could pass for it.
        """
        has_moved, self._has_moved = self._has_moved, False
        state = FileState.of(self._descriptor)
        return Place(self.offset, self._hash.hexdigest(), state, self._mark), has_moved

    def _names_this_file(self, stored: dict[str, Any]) -> bool:
        """Return whether a receipt has this file's path and identity."""
        state = msgspec.convert(stored.get("file"), FileState | None)
        is_same = state and state.is_same_file(FileState.of(self._descriptor))
        return bool(is_same) and stored["path"] == self._path

    def _chosen(self, fitting: list[_Fit]) -> tuple[Receipt | None, xxh3_128]:
        """Return the furthest receipt of this log, and its hash. The later one wins a tie."""
        is_ours = dict[str, bool]()
        for receipt, fit in self._ranked(fitting[::-1]):
            if (chain := receipt.data["chain"]) not in is_ours:
                is_ours[chain] = self._is_same_log(fit.known.tips[chain].data)
            if is_ours[chain]:
                return receipt, fit.hash.copy()
        return None, xxh3_128()

    def _ranked(self, fitting: list[_Fit]) -> Iterator[tuple[Receipt, _Fit]]:
        """Yield the receipts that may be this log's, furthest first.

        The chains that this very file has made come first, the newest of them before the others.
        """
        now, own = FileState.of(self._descriptor), []
        for fit in fitting:
            for chain in fit.known.named_like(fit.twins, self._path, now):
                tip = fit.known.tips[chain]
                inode = (tip.data.get("file") or {}).get("inode")
                if tip.data["path"] == self._path or inode == now.inode:
                    own.append(((tip.source != NO_HEAD, tip.serial), chain, fit))
        for _, chain, fit in sorted(own, key=lambda each: each[0], reverse=True):
            yield fit.twins.receipts[chain], fit
        for fit in fitting:
            yield from ((each, fit) for each in fit.known.candidates(fit.twins, self._path, now))

    def _is_same_log(self, tip: dict[str, Any]) -> bool:
        if tip["path"] is None or self._path is None:
            return True
        state = msgspec.convert(tip.get("file"), FileState | None)
        is_timed = self.head_tells_time or tip["last_time"] is not None
        earlier = Earlier(tip["path"], state, tip["offset"], tip["digest"], is_timed, self._reread)
        return is_same_log(earlier, self._path, self._descriptor)


def _fitting(file: BufferedIOBase, sources: list[SourceReceipts]) -> tuple[list[_Fit], int]:
    """Return the receipts that the file begins with, nearest first, among those with its marks.

    Also return how far the file was read.
    """
    file.seek(0)
    running, offset, fitting = xxh3_128(), 0, []
    # The offsets to stop at, and for each the receipts that may end there.
    stops = sorted({mark for known in sources for mark in known.mark_offsets})
    ending = defaultdict[int, list[tuple[dict[str, Twins], SourceReceipts]]](list)
    while stops:
        if (end := heappop(stops)) in stops[:1]:
            continue
        while block := file.read1(min(end - offset, _BLOCK_BYTES)):
            running.update(block)
            offset += len(block)
        if offset < end:
            break
        digest = running.hexdigest()
        for known in sources:
            for at, by_digest in known.twins.get((end, digest if end else ""), {}).items():
                if at > end:
                    heappush(stops, at)
                ending[at].append((by_digest, known))
        found = ((each[digest], known) for each, known in ending.pop(end, ()) if digest in each)
        fitting += [_Fit(twins, known, running.copy()) for twins, known in found]
    return fitting, offset


def _has_more(file: BufferedIOBase, size: int) -> bool:
    """Return whether this many bytes are left to read."""
    while size > 0 and (block := file.read1(min(size, _BLOCK_BYTES))):
        size -= len(block)
    return size <= 0

"""Remembers the receipts of files that share a first line, so that no file reads them all.

A file looks only at the receipts that have its marks, and asks the store only for newer ones.
"""

from bisect import insort
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from itertools import product
from typing import NamedTuple

from curator.ingest.files.identity import FileState
from curator.ingest.files.paths import unrotated
from curator.ingest.redaction import Redactor
from curator.store.log_store import Receipt, StateStore

# This is the source of a file whose first line is not yet complete, and so may change.
NO_HEAD = "file:"
# So few receipts are quicker to read again, and so few files to look at again, than to remember.
_FEW = 8
# Marks lie at the offsets that have this many significant bits.
_MARK_BITS = 5
# The rest of a receipt may hold the text of lines, which the write token does not let anyone read.
_SHARED = "offset", "digest", "mark", "path", "chain", "last_kept", "last_time", "rest_size", "file"


class KnownPositions(NamedTuple):
    receipts: list[Receipt]
    # The file's path as receipts hold it, which is after redaction.
    path: str | None


# This takes a serial for each source, and a file's path. It gives the receipts after those serials.
Ask = Callable[[dict[str, int], str | None], KnownPositions]


def known_positions(
    logs: StateStore, redactor: Redactor | None, after: Mapping[str, int], path: str | None
) -> KnownPositions:
    """Return the receipts after each source's serial, with only what it takes to resume."""
    receipts = []
    for source, serial in after.items():
        for receipt in logs.receipts(source, after=serial):
            data = {key: receipt.data[key] for key in _SHARED if key in receipt.data}
            if last_line := receipt.data.get("last_line"):
                data["last_line"] = {"size": last_line["size"]}
            receipts.append(receipt._replace(data=data))
    return KnownPositions(receipts, redactor.id(path) if path and redactor else path)


def mark_offset(offset: int) -> int:
    """Return where the last mark up to this offset lies. A mark hashes the bytes before it."""
    coarse = max(offset.bit_length() - _MARK_BITS, 0)
    return offset >> coarse << coarse


class Twins:
    """The receipts that were made after the very same bytes, by chain."""

    def __init__(self) -> None:
        self.receipts: dict[str, Receipt] = {}
        # The chains that a file with another name and inode may yet continue: under None those
        # for any such file, and under a time those for a file that was last written then.
        self.unclaimed = defaultdict[int | None, set[str]](set)


class SourceReceipts:
    """The receipts of one source."""

    def __init__(self) -> None:
        self._last: Receipt | None = None
        self.tips: dict[str, Receipt] = {}
        self.mark_offsets: list[int] = []
        # By a mark's offset and hash, then by a receipt's offset, and then by its digest.
        self.twins: dict[tuple[int, str], dict[int, dict[str, Twins]]] = {}
        # The chains that have been of a file with this inode, or of a log with this name.
        self._named = defaultdict[int | str | None, set[str]](set)
        self._places = defaultdict[str, list[Twins]](list)
        self._ruled_out: set[str] = set()

    @property
    def last_serial(self) -> int:
        return self._last.serial if self._last else 0

    def update(self, receipts: list[Receipt]) -> bool:
        """Take in the store's receipts from the last known one on. Return whether they follow it.

        They do not if the store has been emptied or replaced.
        """
        if self._last and receipts[:1] == [self._last]:
            del receipts[0]
        elif self._last and not (
            _is_passing(self._last) and receipts and receipts[0].serial > self.last_serial
        ):
            return False
        for receipt in receipts:
            self._add(receipt)
        self._offer({receipt.data["chain"] for receipt in receipts})
        return True

    def _add(self, receipt: Receipt) -> None:
        data, chain = receipt.data, receipt.data["chain"]
        if chain in self.tips and _is_passing(self.tips[chain]):
            self._places[chain].pop().receipts.pop(chain, None)
        self.tips[chain] = self._last = receipt
        # A receipt with no mark is filed under the start of the file, which every file has.
        mark = (mark_offset(data["offset"]), data["mark"]) if data.get("mark") else (0, "")
        if mark[0] not in self.mark_offsets:
            insort(self.mark_offsets, mark[0])
        by_digest = self.twins.setdefault(mark, {}).setdefault(data["offset"], {})
        twins = by_digest.setdefault(data["digest"], Twins())
        twins.receipts[chain] = receipt
        self._places[chain].append(twins)
        self._named[data["path"] and unrotated(data["path"])].add(chain)
        if data.get("file"):
            self._named[data["file"]["inode"]].add(chain)

    def named_like(self, twins: Twins, path: str | None, state: FileState) -> set[str]:
        """Return those of the twins' chains that have had this inode, or this log's name."""
        names = state.inode, path and unrotated(path)
        return set[str]().union(*(twins.receipts.keys() & self._named.get(n, set()) for n in names))

    def candidates(self, twins: Twins, path: str | None, state: FileState) -> Iterator[Receipt]:
        """Yield those of the twins that may be of this file, newest first.

        Take the next only if the last was of another file. What rules a chain out for one file
        with another name and inode rules it out for all, so they are not offered it again.
        """
        named = self.named_like(twins, path, state)
        is_few = len(twins.receipts) <= _FEW or path is None
        groups = [] if is_few else [twins.unclaimed[None], twins.unclaimed[state.modified]]
        chains = twins.receipts.keys() if is_few else named.union(*groups) & twins.receipts.keys()
        for chain in sorted(chains, key=lambda chain: -twins.receipts[chain].serial):
            yield twins.receipts[chain]
            for group in () if chain in named else groups:
                group.discard(chain)
                self._ruled_out.add(chain)

    def look_again(self) -> None:
        self._offer(self._ruled_out)
        self._ruled_out.clear()

    def _offer(self, chains: set[str]) -> None:
        for chain in chains:
            state = self.tips[chain].data.get("file")
            # Some programs that copy a file keep only the whole seconds of its time.
            times = (state["modified"], state["modified"] // 10**9 * 10**9) if state else ()
            for twins, key in product(self._places[chain], (None, *times)):
                twins.unclaimed[key].add(chain)


def _is_passing(receipt: Receipt) -> bool:
    """Return whether the store drops this receipt when its chain gets another."""
    return bool(receipt.data["last_kept"] < receipt.data["offset"])


class KnownReceipts:
    """What one reader of files knows of a store's receipts."""

    def __init__(self, ask: Ask) -> None:
        self._ask = ask
        self._crowded: dict[str, SourceReceipts] = {}

    def read(self, source: str, path: str | None) -> tuple[list[SourceReceipts], str | None]:
        """Return the receipts that a file may resume from, with its own source's last.

        Also return its path as receipts hold it.
        """
        known = {name: self._crowded.get(name) or SourceReceipts() for name in (NO_HEAD, source)}
        after = {name: each.last_serial - 1 for name, each in known.items()}
        receipts, kept_path = self._ask(after, path)
        for name, each in known.items():
            if not each.update([receipt for receipt in receipts if receipt.source == name]):
                del self._crowded[name]
                return self.read(source, path)
        self._crowded |= {name: each for name, each in known.items() if len(each.tips) > _FEW}
        return list(known.values()), kept_path

    def look_again(self) -> None:
        """Consider again the files that were ruled out, since they may have moved by now."""
        for each in self._crowded.values():
            each.look_again()

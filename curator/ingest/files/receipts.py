"""A file's receipts, each of which commits with a batch and says where reading resumes.

Receipts are filed under the file's first line, which many files may share. Those of one file form a
chain, and of two readers only the first can add to it.
"""

import secrets
from dataclasses import dataclass, field

import msgspec

from curator.ingest.assembly.assembler import AssemblyProgress
from curator.ingest.files.edits import Edit
from curator.ingest.files.identity import FileState
from curator.ingest.files.parts import Start
from curator.ingest.pipeline import BATCH_BYTES
from curator.model.times import DAY, now
from curator.store.errors import DuplicateReceipt
from curator.store.log_store import LogTransaction, Receipt, StateStore

# A pipe's receipt serves only until its next part comes.
_PIPE_WINDOW = 4 * DAY


@dataclass(slots=True)
class LastLine:
    """A last line with no line break. It is stored, and replaced if the file goes on with it."""

    size: int
    events: list[int]
    progress_before: AssemblyProgress


@dataclass(slots=True)
class Position:
    """What a file's receipt holds."""

    offset: int = 0
    digest: str = ""
    mark: str = ""
    path: str | None = None
    chain: str = ""
    # The offset of the chain's last permanent receipt. A follower's next receipt replaces any
    # other.
    last_kept: int = 0
    last_time: int | None = None
    progress: AssemblyProgress = field(default_factory=AssemblyProgress)
    # This many bytes before `offset` are not yet in any event. They may hold a secret, so a later
    # run reads them from the file again.
    rest_size: int = 0
    last_line: LastLine | None = None
    file: FileState | None = None
    edit: Edit | None = None


class ReceiptChain:
    """Numbers and stores the receipts of one file."""

    def __init__(self, logs: StateStore, start: Start) -> None:
        self._source, self._is_pipe, self._last_serial = (
            start.source,
            start.is_pipe,
            start.last_serial,
        )
        self.first_position = Position()
        # This is the receipt to resume from, unless its chain has continued in another file.
        self.last_receipt: Receipt | None = None
        if start.receipt:
            source, serial = start.receipt
            listed = logs.receipts(source, after=serial - 1, limit=1)
            if found := next((each for each in listed if each.serial == serial), None):
                self.first_position = msgspec.convert(found.data, Position)
                self.last_receipt = (
                    found._replace(data=self.first_position) if start.goes_on else None
                )
            elif not start.is_pipe:
                raise DuplicateReceipt("Another reader has replaced this receipt.")
        self._committed = self.last_receipt, self._last_serial
        self._last_made: Position | None = self.last_receipt.data if self.last_receipt else None

    def add(self, position: Position, is_passing: bool) -> None:
        """Make this the chain's next position. Call `keep` for positions in the order added."""
        before, self._last_made = self._last_made, position
        position.chain = before.chain if before else secrets.token_hex(8)
        position.last_kept = position.offset
        if is_passing and before and position.offset < before.last_kept + BATCH_BYTES:
            is_first_timed = before.last_time is None and position.last_time is not None
            position.last_kept = position.offset if is_first_timed else before.last_kept

    def keep(self, position: Position, transaction: LogTransaction) -> None:
        """Store the position's receipt. Raise DuplicateReceipt if another reader was first."""
        if self._source is None:
            return
        # The same position again means that its first transaction was undone.
        if not (self.last_receipt and self.last_receipt.data is position):
            self._committed = self.last_receipt, self._last_serial
        previous, self._last_serial = self._committed
        for other in transaction.receipts_after(self._source, self._last_serial):
            if previous is None or other.data["chain"] == position.chain:
                raise DuplicateReceipt("Another reader has committed these lines.")
            self._last_serial = other.serial
        self._last_serial += 1
        expires = now() + _PIPE_WINDOW if self._is_pipe else None
        self.last_receipt = Receipt(self._source, self._last_serial, position, expires)
        transaction.keep_receipt(self.last_receipt)
        if previous and (self._is_pipe or previous.data.last_kept < previous.data.offset):
            transaction.drop_receipt(previous.source, previous.serial)

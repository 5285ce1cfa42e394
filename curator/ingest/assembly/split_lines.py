"""Joins the pieces into which container runtimes split a long line."""

import re
from dataclasses import dataclass, replace

from msgspec import structs

from curator.formats.logs.parsed import Parsed
from curator.ingest.pending_ids import PendingId
from curator.ingest.redaction import REDACTED
from curator.model.limits import MAX_EVENT_BYTES
from curator.model.times import SECOND

# A line that has waited this long was cut off, and what comes next is another.
TIME_OUT = 300 * SECOND
# This is far enough past the limit for the joined line to be seen as too long.
_MAX_HELD = 2 * MAX_EVENT_BYTES

_ESCAPE = r"\\x[89a-f][0-9a-f]"
_ends_in_bytes = re.compile(rf"(?:{_ESCAPE}){{1,3}}$").search
_begins_with_bytes = re.compile(rf"(?:{_ESCAPE}){{1,3}}").match
_rest_of_word = re.compile(r'^[^\s"\\]*+').sub


@dataclass(slots=True)
class Unfinished:
    """The pieces of a split line that have come so far."""

    envelope: Parsed
    line: int
    last_time: int | None
    # The event that was stored in the line's place, because the input ended here.
    stand_in: PendingId | None = None

    def is_continued_by(self, piece: Parsed) -> bool:
        if piece.piece_id != self.envelope.piece_id:
            return False
        time = piece.event.time
        return time is None or self.last_time is None or abs(time - self.last_time) <= TIME_OUT

    def extend(self, piece: Parsed) -> None:
        held = self.envelope.event
        if len(held.message) < _MAX_HELD:
            held.message = _joined(held.message, piece.event.message)
        self.last_time = piece.event.time

    def copy_of_envelope(self) -> Parsed:
        event = self.envelope.event
        return structs.replace(self.envelope, event=replace(event, fields=dict(event.fields)))


def _joined(head: str, tail: str) -> str:
    """Join two pieces, and mend a character whose bytes the split left as escapes on both sides."""
    # The head was stored meanwhile, and its secret may go on in the tail.
    if head.endswith(REDACTED):
        tail = _rest_of_word("", tail, 1)
    before, after = _ends_in_bytes(head[-12:]), _begins_with_bytes(tail)
    if not (before and after):
        return head + tail
    seam = bytes.fromhex((before[0] + after[0]).replace("\\x", "")).decode(
        errors="backslashreplace"
    )
    return head.removesuffix(before[0]) + seam + tail[after.end() :]

"""Lines whose meaning depends on the next line of their stream.

A heading has its message on the next line. A Python traceback is a crash or a part of the line
before it, depending on its first frame.
"""

from copy import deepcopy
from dataclasses import dataclass

from curator.formats.logs.parsed import Form, Parsed
from curator.ingest.pending_ids import PendingId
from curator.model.times import SECOND

# A heading and its message are written at once, but a runtime may pick them up a moment apart.
_MAX_GAP = 5 * SECOND


@dataclass(slots=True)
class HeldLine:
    parsed: Parsed
    line: int
    # The event that was stored in the line's place, because a batch ended here.
    stand_in: PendingId | None = None

    def copy(self) -> Parsed:
        return deepcopy(self.parsed)

    def is_heading_of(self, parsed: Parsed) -> bool:
        """Return whether this is a heading, and the other line has its message."""
        if self.parsed.form is not Form.HEADING or parsed.form is Form.HEADING:
            return False
        ours, theirs = self.parsed.prefix_time or self.parsed.event.time, parsed.event.time
        is_at_once = theirs is None or (ours is not None and abs(theirs - ours) <= _MAX_GAP)
        return is_at_once and not parsed.is_structured

    def with_message(self, parsed: Parsed) -> Parsed:
        """Return the heading, completed with the level and the message of the next line."""
        whole, event, later = self.parsed, self.parsed.event, parsed.event
        event.message, event.fields = later.message.lstrip(" "), event.fields | later.fields
        # A line that is only a message has no level, unless its prefix or envelope gave one.
        has_level = parsed.form is Form.HEADED and not parsed.crash
        event.level = (has_level and later.level) or event.level or later.level
        event.activity = later.activity or event.activity
        if later.rejected:
            event.reject(later.rejected, later.reject_reason)
        whole.form = Form.BLOCK if parsed.form is Form.BLOCK else Form.HEADED
        whole.envelope, whole.has_whole_header = parsed.envelope, True
        return whole

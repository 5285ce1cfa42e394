"""Which lines continue the event before them."""

import re
from dataclasses import dataclass

from curator.formats.logs.parsed import Form, Parsed
from curator.ingest.tickets import Ticket
from curator.model.event import Event
from curator.model.limits import MAX_EVENT_BYTES
from curator.model.times import SECOND

TRACEBACK = "Traceback (most recent call last):"

_is_trace_line = re.compile(
    r"[ \t]|Traceback \(most recent|During handling of the above|The above exception was the"
    r"|Caused by: |\.\.\. \d+ more|(?:[\w$]++\.)++[\w$]*(?:Exception|Error)(?::|$)"
).match
_has_clock_time = re.compile(r"(?:\S+ ){0,4}\S*?\d\d:\d\d:\d\d").match
_HEADER_LENGTH = 40
_TROUBLE = ("WARNING", "ERROR", "CRITICAL")


@dataclass(slots=True)
class OpenEvent:
    """The last event of a stream, which later lines may continue."""

    ticket: Ticket
    form: Form
    time: int | None
    level: str | None
    service: str | None
    size: int
    # Within a Python traceback, whose last line looks like any other.
    in_traceback: bool
    blank_lines: int = 0

    @classmethod
    def of(cls, parsed: Parsed) -> "OpenEvent":
        event = parsed.event
        size = byte_size(event.message)
        in_traceback = event.message.endswith(TRACEBACK)
        return cls(
            Ticket(), parsed.form, event.time, event.level, event.service, size, in_traceback
        )

    def is_continued_by(self, parsed: Parsed) -> bool:
        event, text = parsed.event, parsed.event.message
        if parsed.form is Form.BARE:
            belongs = self._takes_bare(text)
        elif parsed.form is Form.REPEATED or (event.level is None and parsed.form is Form.HEADED):
            belongs = self._has_same_header(event) and (not text or self._is_in_trace(text))
        else:
            return False
        # Past the limit a new event begins, which loses nothing.
        has_room = self.size + self.blank_lines + byte_size(text) < MAX_EVENT_BYTES
        return belongs and has_room and not (event.activity or event.rejected or event.kind)

    def take(self, text: str) -> str:
        """Note a line that continues the event, and return it with the blank lines before it."""
        if text.endswith(TRACEBACK):
            self.in_traceback = True
        elif not text[0].isspace():
            self.in_traceback = False
        text, self.blank_lines = "\n" * self.blank_lines + text, 0
        self.size += byte_size(text) + 1
        return text

    def _takes_bare(self, text: str) -> bool:
        if self.form is Form.SINGLE and self.level not in _TROUBLE:
            return False
        if self._is_in_trace(text):
            return True
        # A time near the start marks a new event in some layout that Curator does not know.
        return self.form is Form.HEADED and not _has_clock_time(text[:_HEADER_LENGTH])

    def _is_in_trace(self, text: str) -> bool:
        return self.in_traceback or bool(_is_trace_line(text))

    def _has_same_header(self, event: Event) -> bool:
        return (
            (event.time is None or self.time is None or abs(event.time - self.time) <= SECOND)
            and event.service in (None, self.service)
            and (event.level in (None, self.level) or self.form is not Form.REPEATED)
        )


def byte_size(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode())

"""Decides which lines continue the event before them."""

import re
from math import inf
from typing import Any

import msgspec
from xxhash import xxh3_64_hexdigest

from curator.formats.logs.crashes import PYTHON, crashes
from curator.formats.logs.parsed import Form, Parsed
from curator.ingest.pending_ids import PendingId
from curator.model.event import SEVERE_LEVELS, TRACEBACK
from curator.model.limits import MAX_EVENT_BYTES
from curator.model.times import SECOND

_is_trace_line = re.compile(
    r'\s*+(?:at |File "|\.\.\. \d+ |Caused by: |Suppressed: )|Traceback \(most recent'
    r"|During handling of the above|The above exception was the"
    r"|(?:[\w$]++\.)++[\w$]*(?:Exception|Error)(?::|$)"
).match
# Lines that loggers print under a warning or an error: a Go function, Ruby's frames, and others.
_is_logged_frame = re.compile(
    r"(?:panic|[\w/-]++\.[^\s(]*+)(?:\(.*\)[\w.]*+)?$|goroutine \d|created by |[^\s:]++:\d++:in "
    r"|--- End of |#\d++ [/{\[]|\[stacktrace\]$|\"?\} ?$"
).match
_has_clock_time = re.compile(
    r"(?:\S+ ){0,4}\S*?\d\d:\d\d:\d\d|\[?\d{1,4}[-/.]\d\d?[-/.]\d{1,4},? \d\d?[:.]\d\d"
).match
_HEADER_LENGTH = 40
_OUTERMOST_FRAMES = (", in <module>", ", in _run_module_as_main")
_WITH_OWN_HEADER = (Form.HEADED, Form.SINGLE)
_TROUBLE = ("WARNING", *SEVERE_LEVELS)
# The last line of an exception group's traceback.
_END_OF_GROUP = "+" + "-" * 36
# The lines of one event are written at once, but a shipper may pick them up a moment apart.
_MAX_ENVELOPE_GAP = 5 * SECOND


class Envelope(msgspec.Struct):
    """What a shipper or a container runtime recorded around a line."""

    time: int | None
    level: str | None
    # A stored envelope holds only a digest of its fields.
    fields: dict[str, Any] | str

    @classmethod
    def of(cls, parsed: Parsed) -> "Envelope | None":
        outer = parsed.envelope
        return cls(outer.time, outer.level, outer.fields) if outer else None


class OpenEvent(msgspec.Struct):
    """The last event of a stream, which later lines may continue."""

    # The event's pending id. The name is stored in receipts, so it cannot change.
    ticket: PendingId
    form: Form
    time: int | None
    level: str | None
    service: str | None
    size: int
    # How many lines of a Python traceback have come. Its last line looks like any other.
    traceback_lines: int
    # The envelope of the event's latest line.
    envelope: Envelope | None
    blank_lines: int = 0
    activity: str | None = None
    # If the event arrived after a newer one, that one's time. Lines from then on are not its own.
    overtaken_at: int | None = None
    # The kind of crash that the event is, which takes only that kind's lines.
    crash: str | None = None
    # How many more lines of any text the crash's message may have.
    message_lines: int = 0
    has_ended: bool = False
    has_traceback: bool = False
    # The time in the prefix of the event's latest line.
    prefix_time: int | None = None

    @classmethod
    def of(cls, parsed: Parsed) -> "OpenEvent":
        event = parsed.event
        begun = cls(
            PendingId(),
            parsed.form,
            event.time,
            event.level,
            event.service,
            size=byte_size(event.message),
            traceback_lines=1 if event.message.rstrip().endswith(TRACEBACK) else 0,
            envelope=Envelope.of(parsed) if parsed.envelope else None,
            activity=event.activity,
            prefix_time=parsed.prefix_time,
        )
        if parsed.crash:
            begun.crash, begun.message_lines = parsed.crash, crashes()[parsed.crash].message_lines
        return begun

    @property
    def is_trouble(self) -> bool:
        return self.level in _TROUBLE

    def would_hide(self, level: str | None) -> bool:
        """Return whether this is a routine event, in which a line of that level would be lost."""
        is_routine = self.form is Form.HEADED and not (self.is_trouble or self.has_traceback)
        return is_routine and level in _TROUBLE

    def is_continued_by(self, parsed: Parsed, is_gathered: bool = False) -> bool:
        """Return whether the line is a part of this event.

        `is_gathered` says that a shipper has put it in one record with the line before.
        """
        event, text, form = parsed.event, parsed.event.message, parsed.form
        has_no_level = event.level is None or parsed.crash
        if form is Form.BARE:
            belongs = self._takes(parsed, is_gathered)
        elif form is Form.REPEATED or (has_no_level and form is Form.HEADED):
            belongs = self._takes(parsed, False) and self._has_same_header(parsed)
        elif form is Form.DETAIL:
            belongs = self._has_same_header(parsed)
        else:
            return False
        return (
            belongs
            and not (event.rejected or event.kind)
            and (not event.activity or self._takes_linked(parsed))
            and self._fits_envelope(parsed)
            # Past the limit a new event begins, which loses nothing.
            and self.size + self.blank_lines + byte_size(text) < MAX_EVENT_BYTES
        )

    def follow(self, earlier: "OpenEvent") -> None:
        """Note the event that arrived before this one, as a shipper may retry out of order."""
        if self.envelope and earlier.envelope and self.envelope.time:
            latest = max(earlier.envelope.time or 0, earlier.overtaken_at or 0)
            self.overtaken_at = latest if latest > self.envelope.time else None

    def hides_crash(self, text: str) -> bool:
        """Return whether this line shows that the program died after an event that is no error."""
        return (
            self.traceback_lines == 1
            and is_outermost_frame(text)
            and self.level not in SEVERE_LEVELS
        )

    def may_hide_crash(self, parsed: Parsed) -> bool:
        """Return whether only the next line can tell if this one begins a crash."""
        is_first = parsed.crash == PYTHON and not (self.crash or self.has_traceback)
        return is_first and not self.is_trouble

    def take(self, parsed: Parsed) -> str:
        """Note a line that continues the event, and return it with the blank lines before it."""
        text = parsed.event.message
        if self.hides_crash(text):
            self.crash, self.level = PYTHON, "ERROR"
        if self.crash:
            self._follow_crash(self.crash, text)
        if text.rstrip().endswith(TRACEBACK):
            self.traceback_lines, self.has_traceback = 1, True
        elif self.traceback_lines:
            goes_on = text[0].isspace() and not text.rstrip().endswith(_END_OF_GROUP)
            self.traceback_lines = self.traceback_lines + 1 if goes_on else 0
        self.prefix_time = parsed.prefix_time or self.prefix_time
        text, self.blank_lines = "\n" * self.blank_lines + text, 0
        self.size += byte_size(text) + 1
        self.envelope = Envelope.of(parsed)
        return text

    def hide_fields(self) -> None:
        """Replace the envelope's fields with a digest: they are unredacted, and only compared."""
        if self.envelope and isinstance(fields := self.envelope.fields, dict) and fields:
            self.envelope.fields = _digest(fields)

    def _takes(self, parsed: Parsed, is_gathered: bool) -> bool:
        """Return whether a line with no header of its own continues this event."""
        text, is_opening = parsed.event.message, parsed.crash and not parsed.may_be_logged
        if self.traceback_lines and text[:1].isspace():
            return True
        if self.crash:
            return self._crash_takes(self.crash, parsed) or (is_gathered and not is_opening)
        if is_opening:
            return False
        if parsed.form is not Form.BARE:
            return not text.strip() or self._is_later_line(parsed)
        if self.form is Form.SINGLE and not (self.is_trouble or is_gathered):
            return False
        if text[:1].isspace() or self._is_later_line(parsed):
            return True
        # A time near the start marks a new event in some layout that Curator does not know.
        is_headed = self.form is Form.HEADED or is_gathered
        return is_headed and not _has_clock_time(text[:_HEADER_LENGTH])

    def _crash_takes(self, name: str, parsed: Parsed) -> bool:
        text = parsed.event.message
        if self.has_ended:
            return False
        if not text or crashes()[name].later_line.match(text):
            return True
        if parsed.crash and not (parsed.may_be_logged and self.traceback_lines):
            return self.message_lines > 0 and (parsed.may_be_logged or parsed.crash == name)
        return text[0].isspace() or self.message_lines > 0 or self.traceback_lines > 0

    def _follow_crash(self, name: str, text: str) -> None:
        crash = crashes()[name]
        if later := crash.later_line.match(text):
            self.has_ended = later.lastgroup == "end"
            self.message_lines = crash.message_lines if later.lastgroup == "cause" else 0
        elif not text[0].isspace():
            self.message_lines = max(0, self.message_lines - 1)

    def _takes_linked(self, parsed: Parsed) -> bool:
        """Return whether a line that is linked to an activity continues this event.

        It can, because a shell step links every line of a stack trace.
        """
        if parsed.event.activity != self.activity:
            return False
        if self.crash or parsed.form is Form.DETAIL:
            return True
        return self._is_later_line(parsed) and not self.may_hide_crash(parsed)

    def _is_later_line(self, parsed: Parsed) -> bool:
        """Return whether the text itself shows that it goes on from an earlier line."""
        text = parsed.event.message
        if self.traceback_lines > 0 or self.form is Form.BLOCK or _is_trace_line(text):
            return True
        has_own_header = self.level is not None and self.form in _WITH_OWN_HEADER
        if has_own_header and text[:1].isspace():
            return True
        is_logged_trouble = has_own_header and self.is_trouble
        return is_logged_trouble and (parsed.may_be_logged or bool(_is_logged_frame(text)))

    def _has_same_header(self, parsed: Parsed) -> bool:
        event = parsed.event
        # A program's own time may be in another zone than its prefix's.
        if parsed.prefix_time and self.prefix_time:
            gap = _MAX_ENVELOPE_GAP if self.crash else SECOND
            is_at_once = _are_close(parsed.prefix_time, self.prefix_time, gap)
        else:
            is_at_once = _are_close(event.time, self.time, SECOND)
        # A crash's level is not the one in its header.
        has_level = self.form is Form.REPEATED and not (self.crash or parsed.crash)
        return (
            is_at_once
            and event.service in (None, self.service)
            and (event.level in (None, self.level) or not has_level)
        )

    def _fits_envelope(self, parsed: Parsed) -> bool:
        """Return whether the line's envelope adds nothing, as a continuation keeps only text."""
        ours, theirs, text = self.envelope, parsed.envelope, parsed.event.message
        if ours is None or theirs is None:
            return theirs is None
        if ours.time and theirs.time and not ours.time <= theirs.time < (self.overtaken_at or inf):
            return False
        is_of_a_trace = bool(self.crash) or self._is_later_line(parsed)
        return (
            _are_close(ours.time, theirs.time, _MAX_ENVELOPE_GAP)
            and ours.level == theirs.level
            # Some shippers add a field that differs on every line, such as an offset.
            and (_are_same(ours.fields, theirs.fields) or not text or is_of_a_trace)
        )


def is_outermost_frame(text: str) -> bool:
    """Return whether a traceback that starts with this line has ended the program."""
    return text.rstrip().endswith(_OUTERMOST_FRAMES)


def byte_size(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode())


def _digest(fields: dict[str, Any]) -> str:
    return xxh3_64_hexdigest(msgspec.json.encode(fields, order="sorted"))


def _are_same(known: dict[str, Any] | str, fields: dict[str, Any]) -> bool:
    return known == (_digest(fields) if isinstance(known, str) else fields)


def _are_close(time: int | None, other: int | None, gap: int) -> bool:
    return time is None or other is None or abs(time - other) <= gap

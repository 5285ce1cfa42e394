"""The result of parsing one line."""

from enum import StrEnum

import msgspec

from curator.model.errors import BadInput
from curator.model.event import Event

# The prefix of the stream name of each program that writes to a shared syslog.
SYSLOG_STREAM = "syslog:"


class Form(StrEnum):
    """How a line relates to the lines around it."""

    # No header was recognised: it may continue an event.
    BARE = "bare"
    # It begins an event, which the bare lines after it continue.
    HEADED = "headed"
    # It is a whole event, although a stack trace may follow.
    SINGLE = "single"
    # Every line has the header, even within a stack trace.
    REPEATED = "repeated"
    # It is only a header, and the message begins on the next line.
    HEADING = "heading"
    # It begins an event, which the bare lines after it continue whatever they hold.
    BLOCK = "block"
    # It has a header, but says more about the event before it.
    DETAIL = "detail"
    # It is a shipper's or runtime's wrapper, whose message is an unparsed line or a piece of one.
    ENVELOPE = "envelope"


# Every line makes one or more of these, and a struct is made much faster than a dataclass.
class Parsed(msgspec.Struct):
    event: Event
    form: Form
    # Lines of different streams interleave, and never continue each other.
    stream: str = ""
    # More of this line follows in a later envelope.
    is_partial: bool = False
    # A container runtime's time has a zone, and was taken as the line was written.
    has_exact_time: bool = False
    # The message is known exactly, so a marker counts only at its start.
    is_structured: bool = False
    # The message's first word, where the layout cannot tell if that is the logger's name.
    name_or_word: str | None = None
    # The service to assume if no layout names one.
    fallback_service: str | None = None
    # The time, service and fields of the envelope around the line.
    envelope: Event | None = None
    # The id that Docker's log drivers give to all the pieces of one line.
    piece_id: str | None = None
    # The program that wrote the line, if its lines can only be understood with earlier ones.
    tool: str | None = None
    # The line begins a crash of this kind, which crashes.toml describes.
    crash: str | None = None
    # A logger may print the same line as the start of a stack trace.
    may_be_logged: bool = False
    # The time in the prefix that syslog, `curator run` or `kubectl logs` put before the line.
    prefix_time: int | None = None
    # The program leaves the time out when it is that of the line before.
    omits_same_time: bool = False
    # The layout read a logger's name and the mark after it, so the message begins right there.
    has_whole_header: bool = False
    # The time had no zone, so it was read in an assumed one.
    lacks_zone: bool = False
    # A field or a wrapper named the service itself, and not a logger.
    names_service: bool = False

    @classmethod
    def refused(cls, text: str, error: BadInput) -> "Parsed":
        """Return a record that could not be read, as a rejected event that holds its text."""
        event = Event(text, rejected=str(error), reject_reason=error.reason)
        return cls(event, Form.SINGLE, is_structured=True)

    def inside(self, outer: "Parsed") -> "Parsed":
        """Merge in the values of the wrapper around this line, and return this line."""
        event, wrapper = self.event, outer.event
        if wrapper.service:
            if event.service and event.service != wrapper.service:
                event.fields.setdefault("logger", event.service)
            event.service, self.names_service = wrapper.service, True
        if wrapper.time is not None and (event.time is None or outer.has_exact_time):
            event.time, self.lacks_zone = wrapper.time, outer.lacks_zone
        event.level = event.level or wrapper.level
        event.host = event.host or wrapper.host
        event.activity = event.activity or wrapper.activity
        if wrapper.rejected:
            event.reject(wrapper.rejected, wrapper.reject_reason)
        if wrapper.fields:
            event.fields = wrapper.fields | event.fields
        self.stream = f"{outer.stream} {self.stream}" if self.stream else outer.stream
        if outer.form is Form.ENVELOPE:
            self.envelope = wrapper
        self.has_exact_time |= outer.has_exact_time
        self.prefix_time = outer.prefix_time or self.prefix_time
        self.fallback_service = self.fallback_service or outer.fallback_service
        return self

"""A log event."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Annotated, Any, TypedDict

from curator.model.errors import RejectReason
from curator.model.text.templates import template_of, variables_of
from curator.model.times import to_datetime, to_iso

TRACEBACK = "Traceback (most recent call last):"
LEVELS = ("TRACE", "DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL")
SEVERE_LEVELS = LEVELS[-2:]
# Stores persist these numbers, so the order must not change.
LEVEL_NAMES = (None, *LEVELS)
LEVEL_NUMBERS = {name: number for number, name in enumerate(LEVEL_NAMES)}
DEFAULT_LOG = "default"
# The log in which Curator records what it has erased.
AUDIT_LOG = "curator"
# A line that names its activity by a key has this prefix plus the key as its activity, both during
# ingest and in the store.
KEY_PREFIX = "curator:key/"
# The field that holds the time of day of a line that has no date.
CLOCK_FIELD = "clock"


class EventKind(IntEnum):
    """What an event holds. Stores persist these numbers, so they must not change."""

    LOG = 0
    PROVENANCE = 1
    DOCUMENT = 2


class EventJson(TypedDict):
    id: int | None
    time: Annotated[str | None, "ISO 8601, in UTC."]
    level: str | None
    service: str | None
    host: str | None
    log: str
    message: str
    activity: str | None
    fields: dict[str, Any]
    provenance: bool
    rejected: Annotated[str | None, "Why all or part of it was refused."]
    origin: str | None
    line: int | None
    continues: Annotated[int | None, "The event whose later lines these are."]


@dataclass(slots=True)
class Event:
    """One log event, which may span several lines.

    Times are microseconds since 1970. The log store assigns `id` and `received`.
    """

    message: str
    time: int | None = None
    level: str | None = None
    service: str | None = None
    host: str | None = None
    activity: str | None = None
    fields: dict[str, Any] = field(default_factory=dict)
    log: str = DEFAULT_LOG
    kind: EventKind = EventKind.LOG
    # Why all or part of it was refused.
    rejected: str | None = None
    # The file or connection that it came from, and its first line there.
    origin: str | None = None
    line: int | None = None
    src: str | None = None
    seq: int | None = None
    # The id of the stored event that these lines continue.
    continues: int | None = None
    id: int | None = None
    received: int | None = None
    # How many PROV records it added to the graph.
    records: int = 0
    # A provenance line's `name=value` words. They are set only during ingest.
    words: dict[str, str] | None = field(default=None, compare=False)
    # The shipper's tag, which is also set only during ingest.
    tag: str | None = field(default=None, compare=False)
    # The service that wrote it, where `service` may be a logger's name. Only ingest sets it too.
    program: str | None = field(default=None, compare=False, kw_only=True)
    # The archive's segment that it was read from.
    segment: int | None = field(default=None, compare=False)
    # The kind of `rejected`, for the server's metrics. It is not stored.
    reject_reason: RejectReason = field(default=RejectReason.INVALID_PROVENANCE, compare=False)

    def reject(self, why: str, reason: RejectReason) -> None:
        """Mark the event as rejected. If it already is, keep the first cause."""
        if not self.rejected:
            self.rejected, self.reject_reason = why, reason

    @property
    def template(self) -> str:
        """The message's first line, with `<*>` for each of `variables`."""
        return template_of(self.message)

    @property
    def variables(self) -> list[str]:
        return variables_of(self.message)

    @property
    def is_accepted(self) -> bool:
        """Whether the event is provenance that was accepted, in whole or in part."""
        return bool(self.kind and (self.records or not self.rejected))

    @property
    def is_document(self) -> bool:
        return self.kind is EventKind.DOCUMENT

    def to_row(self) -> dict[str, Any]:
        """Return the event as a row for a data frame, with its template and variables."""
        time = None if self.time is None else to_datetime(self.time)
        pattern = {"template": self.template, "variables": self.variables}
        return {**self.to_dict(), **pattern, "time": time}

    def to_dict(self) -> EventJson:
        return {
            "id": self.id,
            "time": None if self.time is None else to_iso(self.time),
            "level": self.level,
            "service": self.service,
            "host": self.host,
            "log": self.log,
            "message": self.message,
            "activity": self.activity,
            "fields": self.fields,
            "provenance": self.kind != EventKind.LOG,
            "rejected": self.rejected,
            "origin": self.origin,
            "line": self.line,
            "continues": self.continues,
        }

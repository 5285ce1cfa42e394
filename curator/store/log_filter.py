"""Which log events to read."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from curator.model.errors import BadInput
from curator.model.event import LEVEL_NUMBERS, LEVELS, Event, EventKind
from curator.model.fields import as_text, field_texts, field_value
from curator.model.patterns.matching import Form, matches


@dataclass(frozen=True, kw_only=True)
class LogFilter:
    """Which events to read. Every condition given must hold; a collection matches any member."""

    # An event must be linked to one of `activities`, or be provenance that names one of `stating`.
    activities: Collection[str] | None = None
    stating: Collection[str] | None = None
    # For some of `activities`, the time after which their lines are left out.
    ends: Mapping[str, int] = field(default_factory=dict)
    # The ids of events to leave out, such as a batch's lines about other items.
    without: Collection[int] = frozenset()
    # The lowest level to include.
    level: str | None = None
    # A service also selects its dotted children, as a logger's name does.
    services: Collection[str] = ()
    hosts: Collection[str] = ()
    logs: Collection[str] = ()
    origins: Collection[str] = ()
    # Each field must have its value, or one of its values. A list also has each of its items.
    fields: Mapping[str, str | Collection[str]] = field(default_factory=dict)
    # Microseconds since 1970. Both ends are included.
    since: int | None = None
    until: int | None = None
    # Plain text to find, ignoring case, in the message, the service or a field's value.
    text: str | None = None
    # The `template` of an event, or of one of `patterns()`.
    pattern: str | None = None
    # Include accepted provenance lines and imported documents.
    provenance: bool = False
    only_provenance: bool = False
    only_rejected: bool = False
    # A second filter that must hold too, for a condition that this one already uses.
    also: "LogFilter | None" = None
    # The (time, id) of the previous page's last event. Only later events are read.
    after: tuple[int, int] | None = None
    # Read the log as it was when `last_id()` returned this id.
    as_of: int | None = None

    def __post_init__(self) -> None:
        if self.level is not None and self.level not in LEVELS:
            raise BadInput(f"{self.level!r} is not a level. Choose from {', '.join(LEVELS)}.")
        for name in ("activities", "stating", "services", "hosts", "logs", "origins"):
            if isinstance(getattr(self, name), str):
                object.__setattr__(self, name, (getattr(self, name),))

    @property
    def is_by_vertex(self) -> bool:
        return self.activities is not None or self.stating is not None

    @property
    def is_by_content(self) -> bool:
        return bool(self.text or self.fields or self.also or self.pattern is not None)

    def values_of(self, name: str) -> Collection[str]:
        """Return the values of which this field must have one."""
        wanted = self.fields[name]
        return (wanted,) if isinstance(wanted, str) else wanted

    def matches(self, event: Any) -> bool:
        """Return whether the event meets every condition except those on vertices and `as_of`."""
        if self.only_rejected or self.only_provenance:
            is_shown = event.rejected if self.only_rejected else event.kind
        else:
            is_broken_line = event.rejected and event.kind is EventKind.PROVENANCE
            is_shown = self.provenance or not event.kind or is_broken_line
        return bool(
            is_shown
            and event.id not in self.without
            and LEVEL_NUMBERS[event.level] >= LEVEL_NUMBERS[self.level]
            and (not self.services or is_of_service(event, self.services))
            and (not self.hosts or event.host in self.hosts)
            and (not self.logs or event.log in self.logs)
            and (not self.origins or event.origin in self.origins)
            and (self.since is None or event.time >= self.since)
            and (self.until is None or event.time <= self.until)
            and (not self.after or (event.time, event.id) > self.after)
            and self.matches_content(event)
        )

    def matches_content(self, event: Event) -> bool:
        """Check the conditions that a database cannot decide: text, fields, pattern and `ends`."""
        if (end := self.ends.get(event.activity or "")) is not None and (event.time or 0) > end:
            return False
        if not all(_has_value(event, name, self.values_of(name)) for name in self.fields):
            return False
        if self.also and not self.also.matches(event):
            return False
        if self.pattern is not None and (event.kind or not matches(Form.of(event), self.pattern)):
            return False
        wanted = (self.text or "").lower()
        return wanted in event.message.lower() or any(
            wanted in text.lower() for text in field_texts([event.service, event.fields])
        )


def _has_value(event: Event, name: str, wanted: Collection[str]) -> bool:
    value = field_value(event.fields, name)
    values = [value, *value] if isinstance(value, list) else [value]
    return any(each is not None and as_text(each) in wanted for each in values)


def is_of_service(event: Event, services: Collection[str]) -> bool:
    """Return whether the event is from one of these services or from a dotted child of one."""
    dotted = f"{event.service}." if event.service else ""
    return any(dotted.startswith(f"{service}.") for service in services)

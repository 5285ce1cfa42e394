"""Readers that go through the log in commit order, and keep their place in the store."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import islice
from typing import Any, Literal

import msgspec

from curator.model.errors import BadInput, NotFound
from curator.model.event import Event
from curator.model.times import now, to_micros
from curator.store.log_filter import LogFilter
from curator.store.log_store import LogStore
from curator.store.upkeep import RetentionReader

Start = Literal["oldest", "newest"] | int | datetime

MOST_CURSORS = 1000
_KIND = "cursor"
# One read looks at no more ids than this, however few match.
_MOST_IDS = 200_000
_MOST_TEXT = 8 << 20
_is_name = re.compile(r"[\w.-]{1,100}", re.ASCII).fullmatch
_is_position = re.compile(r"(\d{1,18})\.(\d{1,18})\.(\d{1,18})", re.ASCII).fullmatch


class UnknownCursor(NotFound):
    pass


@dataclass(frozen=True)
class Page:
    """The events of one read, and the position that the read reached."""

    events: list[Event]
    # Every event up to this id has been looked at.
    last_id: int
    has_more: bool
    # Whether retention has removed unread events from the filter's logs. They may have matched.
    overtaken: bool
    # The serial of the latest removal that the read knew of.
    removals: int
    # When the cursor was last placed, by `open` or `seek`.
    placing: int = 0

    @property
    def position(self) -> str:
        """Return the token to pass to `Cursor.commit`."""
        return f"{self.last_id}.{self.removals}.{self.placing}"


def read_page(logs: LogStore, where: LogFilter, after: int, removals: int, limit: int) -> Page:
    """Read up to `limit` events after the id `after`. `removals` is the last serial seen."""
    newest = logs.last_id() if where.as_of is None else where.as_of
    until = min(newest, logs.next_id(after) + _MOST_IDS) if newest - after > _MOST_IDS else newest
    events, length = [], 0
    for event in islice(logs.events_since(after, replace(where, as_of=until)), limit):
        events.append(event)
        length += len(event.message) + len(str(event.fields))
        if len(events) == limit or length > _MOST_TEXT:
            until = event.id or 0
            break
    # A later page brings the lines past this one's end, so they are not part of this one.
    if until < newest and events and any("\n" in event.message for event in events):
        events = list(logs.events_since(after, replace(where, as_of=until)))
    # Check after the read, so that a removal during it is seen.
    latest, removed_to = _removals(logs, where, removals)
    return Page(events, max(until, after), until < newest, removed_to > after, latest)


def removals_so_far(logs: LogStore) -> int:
    """Return the serial of the latest removal by retention."""
    return _removals(logs, LogFilter(), 0)[0]


def _removals(logs: RetentionReader, where: LogFilter, known: int) -> tuple[int, int]:
    """Return the latest removal's serial, and the highest id removed since the serial `known`.

    Only removals from the filter's logs count towards the id.
    """
    latest = greatest = 0
    for partition, tally in logs.tallies().items():
        is_read = where.provenance or partition.is_provenance == where.only_provenance
        for serial, id in tally.removals:
            latest = max(latest, serial)
            if serial > known and is_read and (not where.logs or partition.log in where.logs):
                greatest = max(greatest, id)
    return latest, greatest


@dataclass
class _Place:
    """A cursor's stored state."""

    where: dict[str, Any]
    # The filter as it was asked for.
    asked: dict[str, Any]
    last_id: int
    removals: int
    # When the cursor was placed, so that a page read before then cannot be committed.
    placing: int
    # For a cursor placed by time, that time and the last id when it was placed.
    not_before: tuple[int, int] | None = None


class Cursor:
    """A named position in the log, kept in the store.

    `read` returns the same page until it is committed, so a crash between the two loses nothing.
    """

    def __init__(self, logs: LogStore, name: str) -> None:
        if not _is_name(name):
            raise BadInput("A cursor's name has up to 100 letters, digits and . _ -")
        self._logs, self.name, self._key = logs, name, f"{_KIND}:{name}"

    @property
    def last_id(self) -> int:
        """Return the id up to which the cursor has been committed."""
        return self._place().last_id

    def read(self, limit: int = 1000) -> Page:
        if limit < 1:
            raise BadInput("The limit must be 1 or more.")
        place = self._place()
        where = LogFilter(**place.where)
        page = read_page(self._logs, where, place.last_id, place.removals, limit)
        time, placed_at = place.not_before or (0, 0)
        events = [e for e in page.events if (e.id or 0) > placed_at or (e.time or 0) >= time]
        return replace(page, events=events, placing=place.placing)

    def commit(self, position: str) -> None:
        """Move the cursor past the page that has this position. It never moves back."""
        if not (found := _is_position(position)):
            raise BadInput("The position is not one that a page gave.")
        last_id, removals, placing = map(int, found.groups())
        with self._logs.transaction() as transaction:
            place = self._place(transaction.states([self._key]))
            if placing != place.placing or last_id > transaction.last_id():
                raise BadInput(f"The cursor {self.name} has been placed anew. Read it again.")
            place.last_id = max(place.last_id, last_id)
            place.removals = max(place.removals, removals)
            transaction.set_state(self._key, place)

    def seek(self, start: Start) -> None:
        """Start the next read at the oldest event, the next one to arrive, an id or a time."""
        place = self._place()
        self._put(place.where, place.asked, start, is_new=False)

    def delete(self) -> None:
        with self._logs.transaction() as transaction:
            self._place(transaction.states([self._key]))
            transaction.set_state(self._key, None)

    def open(
        self, where: LogFilter | None, start: Start, asked: dict[str, Any] | None = None
    ) -> "Cursor":
        """Create the cursor if it is new. An existing cursor keeps its place.

        `asked` is the filter as the user gave it. It identifies a filter that resolves differently
        each time, as `since=2h` does.
        """
        written = _written(where or LogFilter())
        asked = written if asked is None else asked
        if not self._logs.states([self._key]):
            if len(self._logs.state_keys(_KIND)) >= MOST_CURSORS:
                raise BadInput(f"A store has at most {MOST_CURSORS:,} cursors. Delete one first.")
            self._put(written, asked, start, is_new=True)
        if asked and (place := self._place()).asked != asked and place.where != written:
            raise BadInput(
                f"The cursor {self.name} has another filter. Delete it, or choose a new name."
            )
        return self

    def _put(
        self, where: dict[str, Any], asked: dict[str, Any], start: Start, is_new: bool
    ) -> None:
        removals, newest = removals_so_far(self._logs), self._logs.last_id()
        place = _Place(where, asked, newest, removals, now())
        if isinstance(start, datetime):
            place.not_before = to_micros(start.astimezone()), newest
            if first := self._logs.first_id_from(place.not_before[0]):
                place.last_id = min(first - 1, newest)
        elif type(start) is int and 0 < start <= newest + 1:
            place.last_id, place.removals = start - 1, 0
        elif start == "oldest":
            place.last_id = 0
        elif start != "newest":
            raise BadInput(f"Start at oldest, newest, a time, or an id from 1 to {newest + 1}.")
        with self._logs.transaction() as transaction:
            if not (is_new and transaction.states([self._key])):
                transaction.set_state(self._key, place)

    def _place(self, states: dict[str, Any] | None = None) -> _Place:
        states = self._logs.states([self._key]) if states is None else states
        if self._key not in states:
            raise UnknownCursor(f"There is no cursor {self.name}.")
        return msgspec.convert(states[self._key], _Place)


def cursors(logs: LogStore) -> Iterator[Cursor]:
    return (Cursor(logs, key.partition(":")[2]) for key in sorted(logs.state_keys(_KIND)))


def _written(where: LogFilter) -> dict[str, Any]:
    """Return the filter as it is stored: the fields that differ from their defaults."""
    if where.after or where.as_of is not None:
        raise BadInput("A cursor keeps its own place, so its filter has no `after` or `as_of`.")
    plain = _plain(LogFilter())
    return {name: value for name, value in _plain(where).items() if value != plain[name]}


def _plain(where: LogFilter) -> dict[str, Any]:
    def plain(value: Any) -> Any:
        if isinstance(value, str) or not isinstance(value, Collection):
            return value
        if isinstance(value, Mapping):
            return {name: plain(each) for name, each in value.items()}
        return sorted(value)

    return {name: plain(value) for name, value in vars(where).items()}

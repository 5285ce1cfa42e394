"""Events as rows."""

from collections.abc import Iterable, Mapping
from operator import attrgetter
from typing import Any

import msgspec
from sqlalchemy import Row

from curator.model.event import LEVELS, Event, EventKind
from curator.store.sql.names import NONE

LEVEL_NUMBERS: dict[str | None, int] = {name: n for n, name in enumerate((None, *LEVELS))}
LEVEL_NAMES = tuple(LEVEL_NUMBERS)
_ZSTD = 1
_named_columns = attrgetter("log", "service", "host", "activity", "origin", "src")

_encode = msgspec.json.Encoder().encode


def names_in(events: Iterable[Event]) -> set[str]:
    """The text in these events that is stored by key."""
    combinations = {(e.log, e.service, e.host, e.activity, e.origin, e.src) for e in events}
    return {name for names in combinations for name in names if name}


def keys_in(rows: Iterable[Row[Any]]) -> set[int]:
    return {key for row in rows for key in _named_columns(row)}


def event_row(event: Event, keys: Mapping[Any, int]) -> tuple[Any, ...]:
    """The row as far as `message`; for a document, the whole row with the text compressed."""
    key = keys.get
    row = (
        event.id,
        event.time,
        event.received,
        int(event.kind),
        LEVEL_NUMBERS[event.level],
        key(event.log, NONE),
        key(event.service, NONE),
        key(event.host, NONE),
        key(event.activity, NONE),
        key(event.origin, NONE),
        event.line or 0,
        key(event.src, NONE),
        event.seq or 0,
        event.continues or 0,
        event.rejected or "",
        _encode(event.fields).decode() if event.fields else "",
        event.message,
    )
    if event.kind is not EventKind.DOCUMENT:
        return row
    import zstandard  # few commands need it

    return (*row[:-1], "", None, _ZSTD, zstandard.compress(event.message.encode()))


def read_event(row: Row[Any], names: Mapping[int, str]) -> Event:
    message = row.message
    if row.codec == _ZSTD:
        import zstandard

        message = zstandard.decompress(row.body).decode()
    return Event(
        message,
        row.time,
        LEVEL_NAMES[row.level],
        names.get(row.service),
        names.get(row.host),
        names.get(row.activity),
        msgspec.json.decode(row.fields) if row.fields else {},
        names.get(row.log, ""),
        EventKind(row.kind),
        row.rejected or None,
        names.get(row.origin),
        row.line or None,
        names.get(row.src),
        row.seq or None,
        id=row.id,
        received=row.received,
    )

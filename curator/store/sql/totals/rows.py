"""The columns that totals are counted from, of live rows or of archived events."""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import BigInteger, Select, bindparam, case, func, select

from curator.model.event import LEVEL_NUMBERS, Event, EventKind
from curator.model.patterns.requests import request_of
from curator.model.text.templates import hash_of, template_hashes
from curator.model.times import EARLIEST, END_OF_TIME
from curator.store.sql.dialects.dialect import Dialect
from curator.store.sql.logs.conditions import IS_CONTINUATION, IS_REJECTED, may_be_request
from curator.store.sql.logs.sequences import IS_UNNUMBERED
from curator.store.sql.schema import events
from curator.store.sql.session import Session

# The bits of `flags`.
REJECTED, UNNUMBERED = 1, 2

_FIRST, _LAST, _SINCE, _UNTIL, _AS_OF = (
    bindparam(name, 0, BigInteger) for name in ("first", "last", "since", "until", "as_of")
)
# `+ 0` keeps the planner on the range of ids.
_IS_INSIDE = (
    events.c.id.between(_FIRST, _LAST),
    (events.c.time + 0).between(_SINCE, _UNTIL),
    ~IS_CONTINUATION,
)
_FLAGS = case((IS_REJECTED, REJECTED), else_=0) + case((IS_UNNUMBERED, UNNUMBERED), else_=0)
_OWN = "id", "time", "log", "service", "host", "kind", "level"
_ROWS = select(*(events.c[name] for name in _OWN), _FLAGS.label("flags"), events.c.template)
_ROWS = _ROWS.where(*_IS_INSIDE)
_CONTINUED = (
    select(events.c.continues, func.max(events.c.level), func.max(events.c.id))
    .where(IS_CONTINUATION, events.c.continues.between(_FIRST, _LAST), events.c.id + 0 <= _AS_OF)
    .group_by(events.c.continues)
)

_decode = msgspec.json.Decoder().decode
_request_hash = lru_cache(maxsize=4096)(hash_of)


class Rows(NamedTuple):
    """Some events, in columns. Each has the highest level of its lines."""

    id: Sequence[int]
    time: Sequence[int]
    log: Sequence[int]
    service: Sequence[int]
    host: Sequence[int]
    kind: Sequence[int]
    level: Sequence[int]
    flags: Sequence[int]
    template: Sequence[int]
    # By id, a hash of the HTTP request that a line records, which its template leaves out.
    requests: Mapping[int, int]
    # The last id among the events and their continuation lines.
    last_id: int


class Bounds(NamedTuple):
    since: int = EARLIEST
    until: int = END_OF_TIME
    as_of: int = END_OF_TIME


def read_rows(session: Session, ids: range, bounds: Bounds, with_requests: bool) -> Rows:
    inside = {"first": ids[0], "last": min(ids[-1], bounds.as_of), **bounds._asdict()}
    columns = session.fetch_columns(_ROWS, **inside)
    later = session.fetch(_CONTINUED, **inside)
    last_id = max([*columns[0], *(id for _, _, id in later)], default=0)
    rows = Rows._make([*columns, {}, last_id])
    if raised := {id: level for id, level, _ in later}:
        levels = zip(rows.id, rows.level, strict=True)
        rows = rows._replace(level=[max(level, raised.get(id, 0)) for id, level in levels])
    if not with_requests:
        return rows
    lines = session.fetch(_requests(session.dialect), **inside)
    found = ((id, request_of(text, _decode(more) if more else {})) for id, text, more in lines)
    return rows._replace(requests={id: _request_hash(request) for id, request in found if request})


def rows_of(whole: Sequence[Event], keys: Mapping[Any, int], last_id: int) -> Rows:
    """Return the columns of events that have been joined with their continuation lines."""
    requests = ((e.id or 0, request_of(e.message, e.fields)) for e in whole if not e.kind)
    return Rows(
        [e.id or 0 for e in whole],
        [e.time or 0 for e in whole],
        [keys[e.log] for e in whole],
        [keys[e.service] for e in whole],
        [keys[e.host] for e in whole],
        [int(e.kind) for e in whole],
        [LEVEL_NUMBERS[e.level] for e in whole],
        list(map(_flags, whole)),
        template_hashes(["" if e.kind else e.message for e in whole]),
        {id: _request_hash(request) for id, request in requests if request},
        last_id,
    )


def _flags(event: Event) -> int:
    is_unnumbered = event.is_accepted and not (event.src and event.seq)
    return (REJECTED if event.rejected else 0) | (UNNUMBERED if is_unnumbered else 0)


@cache
def _requests(dialect: Dialect) -> Select[Any]:
    found = select(events.c.id, events.c.message, events.c.fields).where(*_IS_INSIDE)
    return found.where(events.c.kind == int(EventKind.LOG), may_be_request(dialect))

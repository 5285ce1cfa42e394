"""A `LogFilter` as SQL conditions."""

import re
from collections.abc import Collection, Iterator

from sqlalchemy import (
    ColumnElement,
    Connection,
    exists,
    func,
    literal_column,
    or_,
    select,
    true,
    union,
)

from curator.model.event import EventKind
from curator.store.log_store import LogFilter
from curator.store.sql.event_rows import LEVEL_NUMBERS
from curator.store.sql.names import Names
from curator.store.sql.schema import events, names, statements
from curator.store.sql.sqlite import among, contains

# Constants, not parameters, so that the planner can match the partial indexes.
IS_CONTINUATION = events.c.continues != literal_column("0")
IS_REJECTED = events.c.rejected != literal_column("''")
_IS_LINKED = events.c.activity != literal_column("0")

# ASCII that JSON leaves unescaped, less `i` and `k`, which İ and K also lower to.
_plain_runs = re.compile(r"[ !#-\[\]-hjl-~]+").findall


def conditions(
    where: LogFilter, connection: Connection, interned: Names
) -> Iterator[ColumnElement[bool]]:
    """They may let through more than `where.matches_content` does, and never less."""

    def keys(wanted: Collection[str]) -> Collection[int]:
        return interned.known(connection, wanted).values()

    yield ~IS_CONTINUATION
    if where.activities is not None or where.stating is not None:
        linked = among(events.c.activity, "activities", keys(where.activities or ()))
        stating = among(statements.c.name, "stated", keys(where.stating or ()))
        yield events.c.id.in_(
            union(
                select(events.c.id).where(_IS_LINKED, linked).correlate(None),
                select(statements.c.event).where(stating),
            )
        )
    if where.only_rejected:
        yield IS_REJECTED
    elif not where.provenance:
        is_broken_line = IS_REJECTED & (events.c.kind == int(EventKind.PROVENANCE))
        yield (events.c.kind == int(EventKind.LOG)) | is_broken_line
    if where.level:
        is_severe = events.c.level >= LEVEL_NUMBERS[where.level]
        yield is_severe | _is_continued(is_severe)
    if where.services:
        children = (
            names.c.name.between(f"{name}.", f"{name}.\U0010ffff") for name in where.services
        )
        family = or_(names.c.name.in_(where.services), *children)
        yield events.c.service.in_(select(names.c.key).where(family))
    if where.hosts:
        yield among(events.c.host, "hosts", keys(where.hosts))
    if where.logs:
        yield among(events.c.log, "logs", keys(where.logs))
    if where.origins:
        yield among(events.c.origin, "origins", keys(where.origins))
    if where.since is not None:
        yield events.c.time >= where.since
    if where.until is not None:
        yield events.c.time <= where.until
    if where.after:
        time, id = where.after
        yield (events.c.time >= time) & ((events.c.time > time) | (events.c.id > id))
    if where.as_of is not None:
        # `+ 0` keeps the planner on the index of times.
        yield events.c.id + 0 <= where.as_of
    for text in where.fields.values():
        if part := _plain_part(text):
            yield contains(func.lower(events.c.fields), part)
    if where.text and (part := _plain_part(where.text)):
        yield or_(
            contains(func.lower(events.c.message), part),
            contains(func.lower(events.c.fields), part),
            events.c.codec.is_not(None),
            _is_continued(),
            exists().where(
                names.c.key == events.c.service, contains(func.lower(names.c.name), part)
            ),
        )


def doubts(where: LogFilter) -> ColumnElement[bool]:
    """Of the rows that `conditions` let through, those that may not match, or may rise in level."""
    if where.fields or not (where.text or "").isascii():
        return true()
    may_rise = _is_continued(events.c.level > 0)
    if where.text:
        return may_rise | ~contains(func.lower(events.c.message), where.text.lower())
    return may_rise


def _is_continued(*by: ColumnElement[bool]) -> ColumnElement[bool]:
    return events.c.id.in_(select(events.c.continues).where(IS_CONTINUATION, *by).correlate(None))


def _plain_part(text: str) -> str:
    """The longest piece of the text that every database finds the same way."""
    return str(max(_plain_runs(text.lower()), key=len, default=""))

"""A `LogFilter` as SQL conditions."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from sqlalchemy import ColumnElement, exists, false, literal_column, or_, select, true, union

from curator.model.event import LEVEL_NUMBERS, EventKind
from curator.model.patterns.requests import METHODS, request_parts
from curator.model.patterns.wildcards import EXCEPT, REQUESTS, fixed_words, is_exact
from curator.model.text.templates import hash_of
from curator.store.log_filter import LogFilter
from curator.store.sql.dialects.dialect import Dialect
from curator.store.sql.names import KEPT_LENGTH, WHOLE_NAME, keys_of
from curator.store.sql.schema import events, names, statements
from curator.store.sql.session import Session
from curator.store.upkeep import Partition

# These are literals, not parameters, so that the planner can match the partial indexes.
_ZERO: ColumnElement[int] = literal_column("0")
IS_CONTINUATION = events.c.continues != _ZERO
IS_REJECTED = events.c.rejected != literal_column("''")
_other = events.alias("other")

# Finds runs of ASCII that JSON leaves unescaped, except `i` and `k`, which İ and K also lower to.
_plain_runs = re.compile(r"[ !#-\[\]-hjl-~]+").findall
# A filter's JSON differs from the stored JSON in the spaces after these, and in its exponents.
_split_json = re.compile(r"[,:] |[\d.]{1,30}e[+-]\d+").split
_is_part_of_float = re.compile(r"-?[\d.]{0,30}e?[+-]?\d{0,3}").fullmatch


def conditions(where: LogFilter, session: Session) -> Iterator[ColumnElement[bool]]:
    """Yield the filter's conditions. They may pass rows that `where.matches_content` rejects.

    They never reject a row that matches.
    """
    dialect = session.dialect

    yield ~IS_CONTINUATION
    if where.is_by_vertex:
        linked = _other.c.activity != _ZERO, is_named(session, _other.c.activity, where.activities)
        either = union(
            select(_other.c.id).where(*linked),
            select(statements.c.event).where(is_named(session, statements.c.name, where.stating)),
        )
        yield events.c.id.in_(select(either.subquery("either")))
    if where.without:
        yield ~dialect.among(events.c.id, "without", where.without)
    yield from source_conditions(where, session, events.c, IS_REJECTED)
    if where.level:
        least = LEVEL_NUMBERS[where.level]
        yield (events.c.level >= least) | _is_continued(dialect, _other.c.level >= least)
    if where.pattern is not None:
        yield events.c.kind == int(EventKind.LOG)
        yield from _pattern_conditions(dialect, where.pattern.partition(EXCEPT)[0])
    yield from time_conditions(where)
    if where.after:
        # `+ 0` leaves the bound on time to `since`, because a planner may scan by the wider of two.
        time, id = where.after
        yield (events.c.time + 0 >= time) & ((events.c.time + 0 > time) | (events.c.id + 0 > id))
    if where.as_of is not None:
        # `+ 0` keeps the planner on the index of times.
        yield events.c.id + 0 <= where.as_of
    for values in map(where.values_of, where.fields):
        parts = [max(map(_plain_part, _split_json(text)), key=len) for text in values]
        if all(parts):
            yield or_(false(), *(_holds(dialect, events.c.fields, part) for part in parts))
    if where.text and (part := _plain_part(where.text)):
        has_name = exists().where(
            names.c.key == events.c.service, _holds(dialect, WHOLE_NAME, part)
        )
        yield or_(
            _holds(dialect, events.c.message, part),
            _holds(dialect, events.c.fields, part),
            events.c.codec.is_not(None),
            _is_continued(dialect),
            (events.c.service != _ZERO) & has_name,
            *(dialect.contains(events.c.fields, each) for each in _stored_spellings(part)),
        )


def time_conditions(where: LogFilter) -> Iterator[ColumnElement[bool]]:
    if where.since is not None:
        yield events.c.time >= where.since
    if where.until is not None:
        yield events.c.time <= where.until


def _pattern_conditions(dialect: Dialect, pattern: str) -> Iterator[ColumnElement[bool]]:
    if parts := request_parts(pattern):
        method, route, rest = parts
        longest = max(fixed_words(" ".join(route)), key=len, default="")
        for text in (rest[:3], method, longest if longest.isascii() else ""):
            yield dialect.contains(events.c.message, text) | dialect.contains(events.c.fields, text)
    elif pattern == REQUESTS:
        yield may_be_request(dialect)
    elif is_exact(pattern):
        yield events.c.template == hash_of(pattern)
    else:
        longest = max(fixed_words(pattern), key=len, default="")
        yield _holds(dialect, events.c.message, _plain_part(longest))


def may_be_request(dialect: Dialect) -> ColumnElement[bool]:
    """Return a condition that every line of an access log meets, and few others do."""
    return or_(
        *(
            dialect.contains(column, "/") & or_(*(dialect.contains(column, m) for m in METHODS))
            for column in (events.c.message, events.c.fields)
        )
    )


def source_conditions(
    where: LogFilter, session: Session, columns: Any, is_rejected: ColumnElement[bool]
) -> Iterator[ColumnElement[bool]]:
    """Yield the conditions on the columns that `events` shares with `block_counts`."""
    if where.only_rejected:
        yield is_rejected
    elif where.only_provenance:
        yield columns.kind != int(EventKind.LOG)
    elif not where.provenance:
        is_broken_line = is_rejected & (columns.kind == int(EventKind.PROVENANCE))
        yield (columns.kind == int(EventKind.LOG)) | is_broken_line
    services = [*where.services, *_children(session, where.services)]
    named = {"service": services, "host": where.hosts, "log": where.logs, "origin": where.origins}
    yield from (is_named(session, columns[name], named[name]) for name in named if named[name])


def is_named(
    session: Session, column: ColumnElement[int], wanted: Collection[str] | None
) -> ColumnElement[bool]:
    """Return the condition that the column holds the key of one of these names."""
    keys = keys_of(session, wanted or ()).values()
    return session.dialect.among(column, f"{column.key}_keys", keys)


def in_partition(session: Session, partition: Partition) -> ColumnElement[bool]:
    is_ordinary = events.c.kind == int(EventKind.LOG)
    is_of_log = is_named(session, events.c.log, [partition.log])
    return is_of_log & (~is_ordinary if partition.is_provenance else is_ordinary)


def is_past(time: int, id: int, backwards: bool = False) -> ColumnElement[bool]:
    """Return the condition that an event comes after this (time, id), or before if `backwards`."""
    if backwards:
        return (events.c.time <= time) & ((events.c.time < time) | (events.c.id < id))
    return (events.c.time >= time) & ((events.c.time > time) | (events.c.id > id))


def needs_recheck(where: LogFilter, session: Session) -> ColumnElement[bool]:
    """Return the condition for rows that pass `conditions` but must be checked in Python.

    Such a row may not match after all, or a continuation line may raise its level.
    """
    text, dialect = where.text or "", session.dialect
    if where.fields or where.also or not text.isascii() or "\0" in text:
        return true()
    may_rise = _is_continued(dialect, _other.c.level > 0)
    if where.ends:
        ending = dialect.among(events.c.activity, "ending", keys_of(session, where.ends).values())
        may_rise |= ending & (events.c.time > min(where.ends.values()))
    return may_rise | ~_holds(dialect, events.c.message, text.lower()) if text else may_rise


def _holds(dialect: Dialect, column: ColumnElement[str], lowered: str) -> ColumnElement[bool]:
    return dialect.contains(dialect.lower(column), lowered)


def _is_continued(dialect: Dialect, *by: ColumnElement[bool]) -> ColumnElement[bool]:
    later_lines = select(_other.c.continues).where(_other.c.continues != _ZERO, *by)
    return dialect.is_in(events.c.id, later_lines)


def _children(session: Session, services: Collection[str]) -> Iterator[str]:
    """Yield the stored names that are dotted children of these services."""
    for service in services:
        start = f"{service}."[:KEPT_LENGTH]
        near = select(WHOLE_NAME).where(names.c.name.between(start, f"{start}\U0010ffff"))
        yield from (name for name in session.scalars(near).all() if name.startswith(f"{service}."))


def _stored_spellings(text: str) -> list[str]:
    """Return what a field's JSON may hold instead, if the text could be part of a float.

    A user sees 1e+16, 1e-07 and 1.5e-05, which are stored as 1e16, 1e-7 and 0.000015.
    """
    return [text.replace("+", ""), "e-", "0.0000"] if _is_part_of_float(text) else []


def _plain_part(text: str) -> str:
    """Return the longest piece of the text that every database searches for in the same way."""
    return str(max(_plain_runs(text.lower()), key=len, default=""))

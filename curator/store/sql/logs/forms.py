"""Reads the forms of live lines, from which patterns are made.

A row stores only the hash of its template, so the database counts by hash, and one message of each
gives the text. Rows are streamed, since there may be millions of templates.
"""

from collections.abc import Iterator
from typing import Any

import msgspec
from sqlalchemy import Executable, Select, func, select

from curator.model.event import LEVEL_NAMES
from curator.model.patterns.counting import Tallies, Tally
from curator.model.patterns.matching import Form
from curator.model.patterns.requests import request_of
from curator.model.text.templates import template_of
from curator.store.sql.logs.conditions import may_be_request
from curator.store.sql.schema import events
from curator.store.sql.session import Session

_ROWS_AT_ONCE = 2000
_first = events.alias("first_of_template")
_decode = msgspec.json.Decoder().decode


def count_forms(session: Session, found: Select[Any]) -> Tallies:
    """Count the rows of a query by their form. The commonest templates come first."""
    is_request, time = may_be_request(session.dialect), events.c.time
    groups = _by_template(
        found.where(~is_request),
        func.count().label("events"),
        func.min(time).label("first_time"),
        func.max(time).label("last_time"),
        func.max(events.c.level).label("level"),
    )
    columns = groups.selected_columns
    commonest = groups.order_by(columns.events.desc(), columns.template)
    rows = _streamed(session, commonest)
    for message, _, id, count, first, last, level in rows:
        yield Form(template_of(message)), Tally(count, first, last, LEVEL_NAMES[level], id)
    # A template leaves out a request's route and status, so these rows are read one by one.
    requests = found.where(is_request).with_only_columns(
        events.c.message, events.c.fields, events.c.id, time, events.c.level
    )
    for message, fields, id, at, level in _streamed(session, requests):
        form = Form(template_of(message), request_of(message, _decode(fields) if fields else {}))
        yield form, Tally(1, at, at, LEVEL_NAMES[level], id)


def read_templates(session: Session, found: Select[Any]) -> Iterator[tuple[int, str]]:
    """Yield the hash and the text of each template among the rows of a query."""
    for message, hash, _ in _streamed(session, _by_template(found)):
        yield hash, template_of(message)


def _streamed(session: Session, query: Executable) -> Iterator[Any]:
    with session.execute(query, execution_options={"yield_per": _ROWS_AT_ONCE}) as rows:
        yield from rows


def _by_template(found: Select[Any], *totals: Any) -> Select[Any]:
    """Select each template's first message, its hash, its first id, and these totals."""
    columns = events.c.template, func.min(events.c.id).label("id"), *totals
    groups = found.with_only_columns(*columns).group_by(events.c.template).subquery("templates")
    return select(_first.c.message, groups).join_from(groups, _first, _first.c.id == groups.c.id)

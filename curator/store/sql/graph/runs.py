"""Reads the table `runs`, which lists each step's runs in the order that they began."""

from functools import cache
from typing import Any

import sqlalchemy as sa

from curator.model.times import EARLIEST
from curator.store.sql.schema import runs
from curator.store.sql.session import Session

_STEP, _SINCE, _UNTIL, _SIZE = (
    sa.bindparam(name, 0, sa.BigInteger) for name in ("step", "since", "until", "size")
)
_ONE = sa.literal_column("1", sa.Integer)


def _newest_first(step: Any) -> sa.Select[Any]:
    found = sa.select(runs.c.vertex).where(runs.c.step == step, runs.c.start <= _UNTIL)
    return found.order_by(runs.c.start.desc(), runs.c.vertex.desc())


_RECENT = _newest_first(_STEP).where(runs.c.start >= _SINCE).limit(_SIZE)
_COUNT = sa.select(sa.func.count()).select_from(_RECENT.subquery("recent"))


def recent_keys(session: Session, step: int, until: int, size: int) -> list[int]:
    """Return the vertices of the step's latest runs that began by `until`, newest first."""
    rows = session.fetch(_RECENT, step=step, since=EARLIEST, until=until, size=size)
    return [key for (key,) in rows]


def count_runs(session: Session, step: int, since: int, until: int, most: int) -> int:
    return int(session.fetch(_COUNT, step=step, since=since, until=until, size=most)[0][0])


def latest_keys(session: Session, until: int, limit: int) -> list[int]:
    """Return the vertex of each step's latest run that began by `until`, newest first."""
    statement = _latest(session.dialect.has_loose_scan)
    return [key for (key,) in session.fetch(statement, until=until, size=limit)]


@cache
def _latest(has_loose_scan: bool) -> sa.Select[Any]:
    steps = _steps(has_loose_scan)
    latest = _newest_first(steps.c.step).limit(_ONE).correlate(steps)
    each = sa.select(
        latest.scalar_subquery().label("vertex"),
        latest.with_only_columns(runs.c.start).scalar_subquery().label("start"),
    )
    found = each.select_from(steps).subquery("latest")
    begun = sa.select(found.c.vertex).where(found.c.vertex.is_not(None))
    return begun.order_by(found.c.start.desc(), found.c.vertex.desc()).limit(_SIZE)


def _steps(has_loose_scan: bool) -> sa.FromClause:
    """Select the distinct steps, at one index seek for each, however many runs they have."""
    listed = runs.alias("listed")
    if has_loose_scan:
        return sa.select(listed.c.step).distinct().subquery("steps")
    least = sa.select(sa.func.min(listed.c.step).label("step"))
    steps = least.cte("steps", recursive=True)
    following = least.where(listed.c.step > steps.c.step).correlate(steps).scalar_subquery()
    return steps.union_all(sa.select(following).select_from(steps).where(steps.c.step.is_not(None)))

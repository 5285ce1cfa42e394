"""Dates a line that gives only a time of day, from the run that it belongs to.

Such a line's key begins with the key of the whole run: `dbt/ID/model.a` with `dbt/ID`. The line is
put on the day that is nearest to that run.
"""

from collections.abc import Collection, Sequence

from msgspec.json import decode
from sqlalchemy import bindparam, func, literal_column, select, update

from curator.model.event import CLOCK_FIELD, KEY_PREFIX, Event
from curator.model.times import DAY
from curator.store.log_store import KeyedActivity
from curator.store.sql.logs.text_index import index_changed
from curator.store.sql.names import keys_of, names_of
from curator.store.sql.retention.tallies import updating_tallies
from curator.store.sql.schema import events, links, names
from curator.store.sql.session import Session
from curator.store.sql.totals.writer import drop_totals
from curator.store.upkeep import Partition


def date_new_lines(session: Session, new: Sequence[Event]) -> None:
    """Date the new lines whose run is already known."""
    undated = [
        (event, KEY_PREFIX + _whole_run(event.activity.removeprefix(KEY_PREFIX)))
        for event in new
        if event.activity and CLOCK_FIELD in event.fields and event.activity.startswith(KEY_PREFIX)
    ]
    if not undated:
        return
    keys = keys_of(session, {run for _, run in undated})
    is_one = session.dialect.among(links.c.link_key, "keys", keys.values())
    found = (
        select(links.c.link_key, func.min(links.c.time)).where(is_one).group_by(links.c.link_key)
    )
    times: dict[int | None, int] = dict(session.execute(found).all())
    for event, run in undated:
        if keys.get(run) in times:
            event.time = _on_day_of(times[keys[run]], event.time or 0)


def date_stored_lines(session: Session, known: Collection[KeyedActivity]) -> None:
    """Correct the guessed dates of stored lines that arrived before their run."""
    for run in (each for each in known if each.key == _whole_run(each.key)):
        key = KEY_PREFIX + run.key
        # The character after a slash is 0.
        is_below = (names.c.name == key) | (names.c.name > f"{key}/") & (names.c.name < f"{key}0")
        keys = session.scalars(select(names.c.key).where(is_below)).all()
        far = select(events.c.id, events.c.time, events.c.log, events.c.fields).where(
            events.c.activity != literal_column("0"),
            session.dialect.among(events.c.activity, "keys", keys),
            func.abs(events.c.time - run.time) > DAY // 2,
        )
        rows = [row for row in session.execute(far) if CLOCK_FIELD in decode(row.fields or "{}")]
        if not rows:
            continue
        moved = [{"event": row.id, "new": _on_day_of(run.time, row.time)} for row in rows]
        session.execute(
            update(events).where(events.c.id == bindparam("event")).values(time=bindparam("new")),
            moved,
        )
        drop_totals(session, [row.id for row in rows])
        index_changed(session, (row.id for row in rows))
        partitions = {
            Partition(log, False) for log in names_of(session, {r.log for r in rows}).values()
        }
        with updating_tallies(session, partitions) as tallies:
            for each in partitions:
                tallies[each].oldest = min(tallies[each].oldest or run.time, run.time - DAY)


def _whole_run(key: str) -> str:
    return "/".join(key.split("/")[:2])


def _on_day_of(run_time: int, time: int) -> int:
    return time + round((run_time - time) / DAY) * DAY

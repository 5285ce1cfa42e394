"""Numbers that follow commit order and are never reused."""

from sqlalchemy import Connection, bindparam, select, update

from curator.store.sql.schema import counters

_ROW = counters.c.name == bindparam("counter")
_ADVANCE = update(counters).where(_ROW).values(last=counters.c.last + bindparam("count"))
_LAST = select(counters.c.last).where(_ROW)


def reserve(connection: Connection, counter: str, count: int) -> range:
    connection.execute(_ADVANCE, {"counter": counter, "count": count})
    last = last_reserved(connection, counter)
    return range(last - count + 1, last + 1)


def last_reserved(connection: Connection, counter: str) -> int:
    last: int = connection.execute(_LAST, {"counter": counter}).scalar_one()
    return last

"""Numbers that follow commit order and are never reused."""

from sqlalchemy import Connection, select, update

from curator.store.sql.schema import counters


def reserve(connection: Connection, counter: str, count: int) -> range:
    row = counters.c.name == counter
    connection.execute(update(counters).where(row).values(last=counters.c.last + count))
    last = connection.execute(select(counters.c.last).where(row)).scalar_one()
    return range(last - count + 1, last + 1)

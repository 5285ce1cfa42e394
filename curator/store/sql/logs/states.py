"""Reads receipts and states, inside a transaction or not."""

from collections.abc import Collection, Iterator
from typing import Any

import msgspec
from sqlalchemy import BigInteger, ColumnElement, Table, bindparam, select, true

from curator.store.log_store import Receipt, State
from curator.store.sql.engine import SqlDatabase
from curator.store.sql.schema import MAX_ROWS, receipts, state
from curator.store.sql.session import Session

_PAGE = 1000
_RECEIPTS = (
    select(receipts)
    .where(receipts.c.source == bindparam("source"), receipts.c.serial > bindparam("after"))
    .order_by(receipts.c.serial)
    .limit(bindparam("size", 0, BigInteger))
)
_STATES = select(state.c.key, state.c.value).where(state.c.key.in_(bindparam("keys")))


def read_receipts(
    session: Session, source: str, after: int, limit: int | None = None
) -> list[Receipt]:
    rows = session.fetch(_RECEIPTS, source=source, after=after, size=limit or MAX_ROWS)
    return [
        Receipt(source, serial, msgspec.json.decode(data), end) for _, serial, data, end in rows
    ]


def read_states(session: Session, keys: Collection[str]) -> dict[str, Any]:
    listed, size = list(keys), session.dialect.max_parameters
    return {
        key: msgspec.json.decode(value)
        for start in range(0, len(listed), size)
        for key, value in session.execute(_STATES, {"keys": listed[start : start + size]})
    }


def read_all(database: SqlDatabase) -> Iterator[Receipt | State]:
    for source, serial, data, expires in _rows(database, receipts):
        yield Receipt(source, serial, msgspec.json.decode(data), expires)
    for key, value, due in _rows(database, state):
        yield State(key, msgspec.json.decode(value), due)


def _rows(database: SqlDatabase, table: Table) -> Iterator[Any]:
    """Yield all of a table's rows, a page at a time.

    Rows with the same first column share a page, so that the next page can start past that value.
    """
    first = table.c[0]
    rest: ColumnElement[bool] = true()
    while True:
        with database.reading() as session:
            firsts = select(first).where(rest).order_by(first).limit(_PAGE)
            if not (page := session.scalars(firsts).all()):
                return
            rows = session.execute(select(table).where(rest, first <= page[-1])).all()
        yield from rows
        rest = first > page[-1]

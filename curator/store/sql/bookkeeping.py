"""Reads receipts and states, inside a transaction or not."""

from collections.abc import Collection
from typing import Any

import msgspec
from sqlalchemy import Connection, bindparam, select

from curator.store.log_store import Receipt
from curator.store.sql.schema import receipts, state
from curator.store.sql.sqlite import MAX_PARAMETERS

_RECEIPTS = (
    select(receipts)
    .where(receipts.c.source == bindparam("source"), receipts.c.serial > bindparam("after"))
    .order_by(receipts.c.serial)
)
_STATES = select(state.c.key, state.c.value).where(state.c.key.in_(bindparam("keys")))


def read_receipts(connection: Connection, source: str, after: int = -1) -> list[Receipt]:
    return [
        Receipt(source, row.serial, msgspec.json.decode(row.data), row.expires)
        for row in connection.execute(_RECEIPTS, {"source": source, "after": after})
    ]


def read_states(connection: Connection, keys: Collection[str]) -> dict[str, Any]:
    listed = list(keys)
    return {
        key: msgspec.json.decode(value)
        for start in range(0, len(listed), MAX_PARAMETERS)
        for key, value in connection.execute(
            _STATES, {"keys": listed[start : start + MAX_PARAMETERS]}
        )
    }

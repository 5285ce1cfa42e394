"""A transaction on the log store."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import msgspec
from sqlalchemy import Connection, bindparam, delete, select

from curator.model.event import Event, EventKind
from curator.model.times import now
from curator.store.errors import DuplicateReceipt
from curator.store.log_store import LogTransaction, Receipt
from curator.store.sql import schema
from curator.store.sql.bookkeeping import read_receipts, read_states
from curator.store.sql.counters import reserve
from curator.store.sql.event_rows import event_row, names_in
from curator.store.sql.names import Names
from curator.store.sql.sqlite import among, insert_rows, key_list

# Only ranges that end near or after the new numbers can touch them.
_TOUCHED = among(schema.sequences.c.src, "keys"), schema.sequences.c.last >= bindparam("near")
_READ_TOUCHED = select(schema.sequences).where(*_TOUCHED)
_DELETE_TOUCHED = delete(schema.sequences).where(*_TOUCHED)


class SqlLogTransaction(LogTransaction):
    def __init__(self, connection: Connection, names: Names) -> None:
        self._connection = connection
        self._names = names

    def append(self, events: Sequence[Event], stated: Mapping[int, Collection[str]]) -> None:
        connection, received = self._connection, now()
        ids = reserve(connection, "events", len(events))
        keys, _ = self._names.intern(connection, names_in(events).union(*stated.values()))
        lines, documents = [], []
        numbered = defaultdict(list)
        for id, event in zip(ids, events, strict=True):
            event.id, event.received = id, received
            if event.time is None:
                event.time = received
            if event.kind is EventKind.DOCUMENT:
                documents.append(event_row(event, keys))
            else:
                lines.append(event_row(event, keys))
            if event.src and event.seq:
                numbered[keys[event.src]].append(event.seq)
        insert_rows(connection, schema.events, lines)
        insert_rows(connection, schema.events, documents)
        statements = [(keys[name], ids[at]) for at, names in stated.items() for name in names]
        insert_rows(connection, schema.statements, statements, "IGNORE")
        if numbered:
            self._extend_sequences(numbered)

    def withdraw(self, ids: Collection[int]) -> None:
        if ids:
            self._connection.execute(
                delete(schema.events).where(among(schema.events.c.id, "ids", ids))
            )

    def keep_receipt(self, receipt: Receipt) -> None:
        row = (receipt.source, receipt.serial, _json(receipt.data), receipt.expires)
        if not insert_rows(self._connection, schema.receipts, [row], "IGNORE"):
            raise DuplicateReceipt(f"Another writer has committed {receipt.source}.")

    def receipts_after(self, source: str, serial: int) -> list[Receipt]:
        return read_receipts(self._connection, source, serial)

    def drop_receipt(self, source: str, serial: int) -> None:
        table = schema.receipts
        self._connection.execute(
            delete(table).where(table.c.source == source, table.c.serial == serial)
        )

    def drop_expired_receipts(self, time: int) -> None:
        self._connection.execute(delete(schema.receipts).where(schema.receipts.c.expires <= time))

    def states(self, keys: Collection[str]) -> dict[str, Any]:
        return read_states(self._connection, keys)

    def set_state(self, key: str, value: Any, due: int | None = None) -> None:
        if value is None:
            self._connection.execute(delete(schema.state).where(schema.state.c.key == key))
        else:
            insert_rows(self._connection, schema.state, [(key, _json(value), due)], "REPLACE")

    def _extend_sequences(self, numbered: Mapping[int, list[int]]) -> None:
        touched = {"keys": key_list(numbered), "near": min(map(min, numbered.values())) - 1}
        ranges = {src: [(seq, seq) for seq in seqs] for src, seqs in numbered.items()}
        for src, first, last in self._connection.execute(_READ_TOUCHED, touched):
            ranges[src].append((first, last))
        self._connection.execute(_DELETE_TOUCHED, touched)
        rows = [(src, *span) for src, spans in ranges.items() for span in _joined(spans)]
        insert_rows(self._connection, schema.sequences, rows)


def _joined(ranges: Iterable[tuple[int, int]]) -> list[list[int]]:
    joined: list[list[int]] = []
    for first, last in sorted(ranges):
        if not joined or first > joined[-1][1] + 1:
            joined.append([first, last])
        elif last > joined[-1][1]:
            joined[-1][1] = last
    return joined


def _json(value: Any) -> str:
    return msgspec.json.encode(value).decode()

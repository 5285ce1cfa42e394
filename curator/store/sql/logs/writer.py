"""A transaction on the log store."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import msgspec
from sqlalchemy import delete, select

from curator.model.event import Event
from curator.model.times import now
from curator.store.errors import DuplicateReceipt
from curator.store.log_store import KeyedActivity, LogTransaction, Receipt, State
from curator.store.sql import schema
from curator.store.sql.counters import read_counter, reserve, set_counter
from curator.store.sql.logs.event_rows import names_in, write_events
from curator.store.sql.logs.line_dates import date_new_lines, date_stored_lines
from curator.store.sql.logs.links import add_links
from curator.store.sql.logs.producers import note_lines
from curator.store.sql.logs.states import read_receipts, read_states
from curator.store.sql.logs.text_index import index_changed, index_written
from curator.store.sql.names import intern
from curator.store.sql.retention.writer import SqlUpkeepTransaction
from curator.store.sql.totals.writer import drop_totals, note_new_ids


class SqlLogTransaction(SqlUpkeepTransaction, LogTransaction):
    def append(self, events: Sequence[Event], stated: Mapping[int, Collection[str]]) -> None:
        received, ids = now(), reserve(self._session, "events", len(events))
        for id, event in zip(ids, events, strict=True):
            event.id, event.received = id, received
            if event.time is None:
                event.time = received
        self._detach_orphans([event for event in events if event.continues], events)
        date_new_lines(self._session, events)
        self._insert(events, stated, ids.start - 1)

    def link(self, known: Collection[KeyedActivity]) -> None:
        if known:
            add_links(self._session, known)
            date_stored_lines(self._session, known)

    def restore(
        self, events: Sequence[Event], stated: Mapping[int, Collection[str]], last_id: int
    ) -> None:
        before = self.last_id()
        set_counter(self._session, "events", last_id)
        self._insert(events, stated, before)

    def rewrite(self, events: Sequence[Event]) -> None:
        gone = self._delete(self._sizes(schema.events.c.id, [event.id or 0 for event in events]))
        if live := [event for event in events if event.id in gone]:
            write_events(self._session, live, intern(self._session, names_in(live))[0])
            index_changed(self._session, (event.continues or event.id or 0 for event in live))

    def last_id(self) -> int:
        return read_counter(self._session, "events")

    def keep_receipt(self, receipt: Receipt) -> None:
        row = (receipt.source, receipt.serial, _json(receipt.data), receipt.expires)
        if not self._session.insert_rows(schema.receipts, [row], "IGNORE"):
            raise DuplicateReceipt(f"Another writer has committed {receipt.source}.")

    def receipts_after(self, source: str, serial: int) -> list[Receipt]:
        return read_receipts(self._session, source, serial)

    def drop_receipt(self, source: str, serial: int) -> None:
        table = schema.receipts
        self._session.execute(
            delete(table).where(table.c.source == source, table.c.serial == serial)
        )

    def drop_expired_receipts(self, time: int) -> None:
        self._session.execute(delete(schema.receipts).where(schema.receipts.c.expires <= time))

    def drop_bookkeeping(self) -> None:
        for table in (schema.receipts, schema.state):
            self._session.execute(delete(table))

    def states(self, keys: Collection[str]) -> dict[str, Any]:
        return read_states(self._session, keys)

    def set_states(self, states: Collection[State]) -> None:
        session, table, size = self._session, schema.state, self._session.dialect.max_parameters
        gone = [key for key, value, _ in states if value is None]
        for start in range(0, len(gone), size):
            session.execute(delete(table).where(table.c.key.in_(gone[start : start + size])))
        kept = [(key, _json(value), due) for key, value, due in states if value is not None]
        session.insert_rows(table, kept, "REPLACE")

    def _detach_orphans(self, later_lines: list[Event], new: Sequence[Event]) -> None:
        """Make each continuation line whose event is no longer live an event of its own."""
        if not later_lines:
            return
        id, wanted = schema.events.c.id, {event.continues or 0 for event in later_lines}
        found = select(id).where(self._session.dialect.among(id, "ids", wanted))
        live = {*self._session.scalars(found), *(event.id for event in new)}
        for event in later_lines:
            if event.continues not in live:
                event.continues = None

    def _insert(
        self, events: Sequence[Event], stated: Mapping[int, Collection[str]], before: int
    ) -> None:
        """Store new events. `before` is the last id that was in use without them."""
        keys, _ = intern(self._session, names_in(events).union(*stated.values()))
        write_events(self._session, events, keys)
        named = [keys[name] for names in stated.values() for name in names]
        naming = [events[at].id for at, names in stated.items() for _ in names]
        self._session.insert_columns(schema.statements, (named, naming))
        note_lines(self._session, events, keys)
        # A continuation line may raise the level of an event that has been totalled.
        drop_totals(self._session, [event.continues for event in events if event.continues])
        note_new_ids(self._session, before, self.last_id())
        index_written(self._session, events, before)


def _json(value: Any) -> str:
    return msgspec.json.encode(value).decode()

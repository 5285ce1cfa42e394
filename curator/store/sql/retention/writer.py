"""The writes that retention and the archive make."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from sqlalchemy import delete, func, select

from curator.model.event import EventKind
from curator.model.producers import Producer
from curator.store.archive.segments import Frame
from curator.store.sql.logs.conditions import IS_CONTINUATION, in_partition
from curator.store.sql.logs.links import remove_links
from curator.store.sql.logs.producers import remove_producers, restore_producers
from curator.store.sql.logs.text_index import index_changed
from curator.store.sql.names import NONE, keys_of, names_of, release
from curator.store.sql.retention import archive_index
from curator.store.sql.retention.tallies import updating_tallies
from curator.store.sql.schema import events, parts, statements
from curator.store.sql.session import Session
from curator.store.sql.totals.writer import drop_totals
from curator.store.upkeep import Partition, PartitionTally, UpkeepTransaction

_REMOVED = select(
    events.c.id, events.c.log, events.c.kind, events.c.size, events.c.activity, events.c.continues
)


class SqlUpkeepTransaction(UpkeepTransaction):
    def __init__(self, session: Session) -> None:
        self._session = session

    def remove(self, ids: Collection[int]) -> set[int]:
        if not ids:
            return set()
        later = self._sizes(events.c.continues, ids, IS_CONTINUATION)
        # A continuation line is indexed with its event, which may be in another block.
        is_one = self._session.dialect.among(events.c.id, "ids", ids)
        continued = self._session.scalars(select(events.c.continues).where(is_one)).all()
        removed = self._delete([*self._sizes(events.c.id, ids), *later])
        index_changed(self._session, [*removed, *filter(None, continued)])
        return removed

    def _sizes(self, column: Any, ids: Collection[int], *conditions: Any) -> list[Any]:
        is_one = self._session.dialect.among(column, "ids", ids)
        return [*self._session.execute(_REMOVED.where(*conditions, is_one))]

    def _delete(self, found: list[Any]) -> set[int]:
        session, among = self._session, self._session.dialect.among
        rows = {id: rest for id, *rest, _ in found}
        drop_totals(session, [*rows, *(row.continues for row in found if row.continues)])
        session.execute(delete(events).where(among(events.c.id, "ids", rows)))
        if documents := [id for id, (_, kind, _, _) in rows.items() if kind == EventKind.DOCUMENT]:
            session.execute(delete(parts).where(among(parts.c.event, "ids", documents)))
        sizes = Counter[tuple[int, bool]]()
        for log, kind, size, _ in rows.values():
            sizes[log, bool(kind)] += size
        logs = names_of(session, {log for log, _ in sizes})
        freed = {Partition(logs[log], kind): size for (log, kind), size in sizes.items()}
        with updating_tallies(session, freed) as tallies:
            for partition, size in freed.items():
                tallies[partition].size -= size
        release(session, {activity for *_, activity in rows.values()} - {NONE})
        return set(rows)

    def unstate(self, stated: Mapping[int, Collection[str]]) -> None:
        keys = keys_of(self._session, set[str]().union(*stated.values()))
        pairs = [(keys[name], id) for id in stated for name in stated[id] if name in keys]
        self._session.delete_rows(statements, pairs)

    def release(self, ids: Collection[str], as_of: int) -> None:
        session, keys = self._session, keys_of(self._session, ids).values()
        is_theirs = session.dialect.among(statements.c.name, "keys", keys)
        session.execute(delete(statements).where(is_theirs, statements.c.event <= as_of))
        remove_links(session, keys)
        release(session, keys)

    def remove_producers(self, srcs: Collection[str]) -> None:
        remove_producers(self._session, srcs)

    def count_filtered(self, counts: Mapping[str, int]) -> None:
        with updating_tallies(self._session, (Partition(log, False) for log in counts)) as tallies:
            for log, count in counts.items():
                tallies[Partition(log, False)].filtered += count

    def note_removal(self, partition: Partition, last_id: int) -> None:
        with updating_tallies(self._session, [partition]) as tallies:
            serial = max((n for t in tallies.values() for n, _ in t.removals), default=0) + 1
            still_needed = [each for each in tallies[partition].removals if each[1] > last_id]
            tallies[partition].removals = [*still_needed, (serial, last_id)]

    def note_oldest(self, partition: Partition, time: int, as_of: int) -> None:
        session = self._session
        # `+ 0` keeps the planner on the few new ids.
        newer = select(func.min(events.c.time + 0)).where(
            events.c.id > as_of, in_partition(session, partition)
        )
        late = session.scalar(newer)
        with updating_tallies(session, [partition]) as tallies:
            tallies[partition].oldest = time if late is None else min(time, late)

    def add_segment(self, folder: str, name: str, frames: Sequence[Frame]) -> None:
        archive_index.add_segment(self._session, folder, name, frames)

    def drop_segment(self, id: int) -> None:
        archive_index.drop_segment(self._session, id)

    def move_segment(self, id: int, folder: str) -> None:
        archive_index.move_segment(self._session, id, folder)

    def restore_tallies(self, others: Mapping[Partition, PartitionTally]) -> None:
        with updating_tallies(self._session, others) as tallies:
            for partition, other in others.items():
                tally = tallies[partition]
                tally.filtered, tally.removals = other.filtered, other.removals

    def restore_producers(
        self, producers: Collection[Producer], gaps: Mapping[str, list[tuple[int, int]]]
    ) -> None:
        restore_producers(self._session, producers, gaps)

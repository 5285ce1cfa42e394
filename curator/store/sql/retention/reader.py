"""The reads that retention and the archive make."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import Any

from sqlalchemy import ColumnElement, func, select

from curator.model.event import Event
from curator.store.archive import files
from curator.store.archive.blocks import copy_row
from curator.store.archive.segments import unpack
from curator.store.errors import ArchiveError
from curator.store.sql.engine import SqlDatabase
from curator.store.sql.logs.conditions import IS_CONTINUATION, in_partition, is_past
from curator.store.sql.logs.event_rows import read_events
from curator.store.sql.logs.text_index import index_archived, index_pending
from curator.store.sql.names import NONE
from curator.store.sql.retention.archive_index import read_segments
from curator.store.sql.retention.archive_reader import find_blocks, holds
from curator.store.sql.retention.tallies import read_tallies
from curator.store.sql.schema import block_counts, blocks, events, text_blocks
from curator.store.sql.session import Session
from curator.store.sql.totals.writer import add_missing, missing_ranges
from curator.store.upkeep import (
    Head,
    IndexProgress,
    Partition,
    PartitionTally,
    RetentionReader,
    Segment,
    Space,
)

_PAGE = 2000

_LEAVES_AT_ONCE = 4


class SqlUpkeep(RetentionReader):
    def __init__(self, database: SqlDatabase) -> None:
        self._database = database

    def tallies(self) -> dict[Partition, PartitionTally]:
        with self._database.scanning() as session:
            return read_tallies(session)

    def heads(self, partition: Partition, since: int, before: int, as_of: int) -> Iterator[Head]:
        with self._database.reading() as session:
            is_inside = in_partition(session, partition)
        for page in self._pages(since, is_inside, events.c.time < before, events.c.id + 0 <= as_of):
            more = Counter[int]()
            with self._database.reading() as session:
                later = _later_lines(session, [row.id for row in page])
                sizes = later.with_only_columns(events.c.continues, events.c.size)
                for id, size in session.execute(sizes):
                    more[id] += size
            yield from (
                Head(time, id, size + more[id], link != NONE) for time, id, size, link in page
            )

    def rows(self, ids: Sequence[int]) -> list[Event]:
        found = defaultdict[int | None, list[Event]](list)
        for start in range(0, len(ids), _PAGE):
            some = ids[start : start + _PAGE]
            with self._database.reading() as session:
                own_rows = select(events).where(session.dialect.among(events.c.id, "ids", some))
                rows = session.execute(own_rows).all()
                later = session.execute(_later_lines(session, [row[0] for row in rows]))
                for row in read_events(session, [*rows, *sorted(later, key=itemgetter(0))]):
                    found[row.continues or row.id].append(row)
        return [row for id in ids for row in found[id]]

    def empty_lines(self, before: int) -> Iterator[Event]:
        old = block_counts.c
        with self._database.reading() as session:
            is_empty = holds(old.kind != 0, old.has_records == 0)
            held = find_blocks(session, is_empty, blocks.c.first_time < before)
            marks = [t.oldest for each, t in read_tallies(session).items() if each.is_provenance]
        for block in held:
            rows = self._database.blocks.rows(block)
            yield from (
                copy_row(row) for row in rows if not row.records and (row.time or 0) < before
            )
        wanted = events.c.kind != 0, events.c.records == 0, events.c.time < before
        for page in self._pages(min((m for m in marks if m is not None), default=before), *wanted):
            yield from self.rows([row.id for row in page])

    def segments(self) -> list[Segment]:
        with self._database.scanning() as session:
            return read_segments(session)

    def segment_rows(self, id: int, folder: str | None = None) -> list[Event]:
        with self._database.reading() as session:
            found = find_blocks(session, blocks.c.segment == id)
        found = [block._replace(folder=folder or block.folder) for block in found]
        data = files.read(found[0].url) if found else b""
        frames = (block.check(data[block.start : block.start + block.size]) for block in found)
        return [row for frame in frames for row in unpack(frame, id)]

    def index_progress(self) -> IndexProgress:
        totals = select(func.count(), func.sum(text_blocks.c.is_pending))
        with self._database.scanning() as session:
            count, pending = session.execute(totals).one()
            untotalled = sum(1 for _ in missing_ranges(session))
        return IndexProgress(count + untotalled, int(pending or 0) + untotalled)

    def index_more(self, reads_archive: bool = True) -> bool:
        with self._database.writing() as session:
            if add_missing(session, _LEAVES_AT_ONCE) or index_pending(session):
                return True
        return reads_archive and self._index_archived_block()

    def space(self) -> Space:
        with self._database.scanning() as session:
            return Space(*session.dialect.space(session.connection))

    def scrub(self) -> bool:
        with self._database.scanning() as session:
            return session.dialect.scrub(session.connection)

    def _index_archived_block(self) -> bool:
        pending = select(-text_blocks.c.block).where(text_blocks.c.is_pending == 1)
        with self._database.scanning() as session:
            waiting = find_blocks(session, blocks.c.id.in_(pending))
        # A segment that cannot be read holds up no other.
        failures: dict[int, ArchiveError] = {}
        for block in (each for each in reversed(waiting) if each.segment not in failures):
            try:
                rows = self._database.blocks.rows(block)
            except ArchiveError as error:
                failures[block.segment] = error
                continue
            with self._database.writing() as session:
                # `forget` may have replaced the segment since it was read.
                if find_blocks(session, blocks.c.id == block.id):
                    index_archived(session, block.id, rows)
            return True
        with self._database.reading() as session:
            for segment, failure in failures.items():
                if find_blocks(session, blocks.c.segment == segment):
                    raise failure
        return bool(waiting)

    def _pages(self, since: int, *conditions: ColumnElement[bool]) -> Iterator[Sequence[Any]]:
        found = select(events.c.time, events.c.id, events.c.size, events.c.activity).where(
            ~IS_CONTINUATION, *conditions
        )
        found, place = found.order_by(events.c.time, events.c.id).limit(_PAGE), (since, 0)
        while True:
            with self._database.reading() as session:
                page = session.execute(found.where(is_past(*place))).all()
            if page:
                yield page
            if len(page) < _PAGE:
                return
            place = page[-1].time, page[-1].id


def _later_lines(session: Session, ids: list[int]) -> Any:
    return select(events).where(
        IS_CONTINUATION, session.dialect.among(events.c.continues, "ids", ids)
    )

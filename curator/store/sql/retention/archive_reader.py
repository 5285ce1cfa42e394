"""Reads and counts the archived events that a filter selects."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import ColumnElement, exists, func, select

from curator.model.event import LEVEL_NAMES, LEVEL_NUMBERS, Event, EventKind
from curator.store.archive.blocks import ArchiveBlock, BlockReader, copy_row, join_lines
from curator.store.log_filter import LogFilter
from curator.store.sql import schema
from curator.store.sql.logs.conditions import is_named, source_conditions
from curator.store.sql.logs.text_search import archived_candidates
from curator.store.sql.session import Session

_BLOCKS = select(schema.blocks, schema.segments.c.folder, schema.segments.c.name).join_from(
    schema.blocks, schema.segments, schema.segments.c.id == schema.blocks.c.segment
)


def find_blocks(session: Session, *conditions: ColumnElement[bool]) -> list[ArchiveBlock]:
    rows = session.execute(_BLOCKS.where(*conditions).order_by(schema.blocks.c.id))
    return list(map(ArchiveBlock._make, rows))


def has_ids(after: int, until: int) -> ColumnElement[bool]:
    """Return the condition that a block may hold ids above `after` and up to `until`."""
    return (schema.blocks.c.last_id > after) & (schema.blocks.c.first_id <= until)


def holds(*conditions: ColumnElement[bool]) -> ColumnElement[bool]:
    """Return the condition that a block has a row of `block_counts` that meets these conditions."""
    return exists().where(schema.block_counts.c.block == schema.blocks.c.id, *conditions)


class ArchivedEvents:
    """The archived events that match a filter.

    It asks the database for their blocks once, when it is made. Reading events then needs only
    files.
    """

    def __init__(
        self, session: Session, reader: BlockReader, where: LogFilter, *more: ColumnElement[bool]
    ) -> None:
        self._reader, self._where = reader, where
        self._activities, self._stating = set(where.activities or ()), set[int]()
        self._sorts = list(_sort_conditions(where, session))
        narrowing = [*more, holds(*self._sorts), *_span_conditions(where)]
        if where.is_by_vertex:
            narrowing.append(
                session.dialect.among(schema.blocks.c.id, "blocks", self._of_vertices(session))
            )
        blocks = find_blocks(session, *narrowing)
        wanted = archived_candidates(session, where, [block.id for block in blocks])
        self.blocks = [block for block in blocks if block.id in wanted]

    def events(self, block: ArchiveBlock) -> list[Event]:
        whole = join_lines(self._reader.rows(block), self._where.as_of)
        return [copy_row(event) for event in whole if self._matches(event)]

    def events_since(self, id: int, after: int, until: int) -> Iterator[Event]:
        """Yield what `LogStore.events_since(id)` would, for ids above `after` and up to `until`."""
        for block in self.blocks:
            rows = self._reader.rows(block)
            if not (new := [row for row in rows if after < (row.id or 0) <= until]):
                continue
            wanted = {row.continues or row.id for row in new}
            theirs = (row for row in rows if (row.continues or row.id) in wanted)
            events = {e.id: e for e in join_lines(theirs, self._where.as_of) if self._matches(e)}
            for row in new:
                if not (event := events.get(row.continues or row.id)):
                    continue
                if not row.continues:
                    yield copy_row(event)
                elif row.continues <= id:
                    yield replace(
                        copy_row(event), id=row.id, continues=event.id, message=row.message
                    )

    def histogram(self, session: Session, starts: Sequence[int]) -> list[Counter[str | None]]:
        """Count the blocks that need not be opened, and take them out of `self.blocks`."""
        buckets = {
            block.id: at
            for block in self.blocks
            if (at := bisect_right(starts, block.first_time))
            == bisect_right(starts, block.last_time)
            and self._is_counted(block)
        }
        self.blocks = [block for block in self.blocks if block.id not in buckets]
        counts, table = [Counter[str | None]() for _ in starts], schema.block_counts.c
        totals = select(table.block, table.level, func.sum(table.events)).where(
            session.dialect.among(table.block, "blocks", buckets), *self._sorts
        )
        for block, level, count in session.execute(totals.group_by(table.block, table.level)):
            if buckets[block]:
                counts[buckets[block] - 1][LEVEL_NAMES[level]] += int(count)
        return counts

    def _is_counted(self, block: ArchiveBlock) -> bool:
        """Return whether the block's stored counts are enough to tell how many events match."""
        where = self._where
        return not (
            where.is_by_vertex
            or where.is_by_content
            or where.without
            or (where.since is not None and where.since > block.first_time)
            or (where.until is not None and where.until < block.last_time)
            or (where.after and where.after[0] >= block.first_time)
            or (where.as_of is not None and where.as_of < block.last_id)
        )

    def _matches(self, event: Event) -> bool:
        is_of_vertex = event.activity in self._activities or event.id in self._stating
        return (is_of_vertex or not self._where.is_by_vertex) and self._where.matches(event)

    def _of_vertices(self, session: Session) -> set[int]:
        """Return the blocks that have lines of the filter's vertices, and fill in `_stating`."""
        where, linked, lines = self._where, schema.block_activities.c, schema.archived_lines.c
        with_links = select(linked.block).where(
            is_named(session, linked.activity, self._activities),
            linked.level >= LEVEL_NUMBERS[where.level],
        )
        found = set(session.scalars(with_links))
        if where.stating:
            stating = select(lines.id, lines.block).join_from(
                schema.statements, schema.archived_lines, lines.id == schema.statements.c.event
            )
            places = session.execute(
                stating.where(is_named(session, schema.statements.c.name, where.stating))
            ).all()
            self._stating = {id for id, _ in places}
            found |= {block for _, block in places}
        return found


def _sort_conditions(where: LogFilter, session: Session) -> Iterator[ColumnElement[bool]]:
    columns: Any = schema.block_counts.c
    yield from source_conditions(where, session, columns, columns.is_rejected != 0)
    if where.level:
        yield columns.level >= LEVEL_NUMBERS[where.level]
    if where.pattern is not None:
        yield columns.kind == int(EventKind.LOG)


def _span_conditions(where: LogFilter) -> Iterator[ColumnElement[bool]]:
    for time in (where.since, where.after and where.after[0]):
        if time is not None:
            yield schema.blocks.c.last_time >= time
    if where.until is not None:
        yield schema.blocks.c.first_time <= where.until
    if where.as_of is not None:
        yield schema.blocks.c.first_id <= where.as_of

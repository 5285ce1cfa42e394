"""Keeps what is known of each segment, so that a query opens only those that can match."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from sqlalchemy import delete, select, update

from curator.model.event import LEVEL_NUMBERS, Event
from curator.store.archive.blocks import join_lines
from curator.store.archive.segments import Frame
from curator.store.sql import schema
from curator.store.sql.counters import reserve
from curator.store.sql.logs.event_rows import names_in
from curator.store.sql.logs.text_index import drop_archived, index_archived
from curator.store.sql.names import NONE, intern, names_of, release
from curator.store.sql.session import Session
from curator.store.sql.totals.rows import rows_of
from curator.store.sql.totals.writer import add_segment_totals, drop_segment_totals
from curator.store.upkeep import Partition, Segment


def add_segment(session: Session, folder: str, name: str, frames: Sequence[Frame]) -> None:
    segment, *blocks = reserve(session, "moves", 1 + len(frames))
    keys: dict[Any, int] = intern(session, names_in(row for f in frames for row in f.rows))[0]
    keys, size, count, whole = keys | {None: NONE}, 0, 0, []
    for block, frame in zip(blocks, frames, strict=True):
        events, ids = join_lines(frame.rows), [row.id or 0 for row in frame.rows]
        place = block, segment, size, len(frame.data), frame.digest
        spans = events[0].time, events[-1].time, min(ids), max(ids)
        session.insert_rows(schema.blocks, [(*place, *spans)])
        _index_block(session, block, events, keys)
        whole += events
        index_archived(session, block, frame.rows)
        size, count = size + len(frame.data), count + len(events)
    first, last = frames[0].rows[0], events[-1]
    partition = keys[first.log], int(bool(first.kind))
    ends = first.time, last.time, max(row.id or 0 for frame in frames for row in frame.rows)
    session.insert_rows(schema.segments, [(segment, folder, name, *partition, count, size, *ends)])
    add_segment_totals(session, segment, rows_of(whole, keys, ends[-1]))


def drop_segment(session: Session, id: int) -> None:
    reserve(session, "moves", 1)
    among, linked = session.dialect.among, schema.block_activities
    blocks = session.scalars(select(schema.blocks.c.id).where(schema.blocks.c.segment == id)).all()
    is_its = among(linked.c.block, "blocks", blocks)
    activities = set(session.scalars(select(linked.c.activity).where(is_its)))
    for table in (linked, schema.block_counts, schema.archived_lines):
        session.execute(delete(table).where(among(table.c.block, "blocks", blocks)))
    drop_archived(session, blocks)
    session.execute(delete(schema.blocks).where(schema.blocks.c.segment == id))
    session.execute(delete(schema.segments).where(schema.segments.c.id == id))
    drop_segment_totals(session, id)
    release(session, activities)


def move_segment(session: Session, id: int, folder: str) -> None:
    reserve(session, "moves", 1)
    session.execute(update(schema.segments).where(schema.segments.c.id == id).values(folder=folder))


def read_segments(session: Session) -> list[Segment]:
    table = schema.segments
    rows = session.execute(select(table).order_by(table.c.first_time, table.c.id)).all()
    logs = names_of(session, {row.log for row in rows})
    return [
        Segment(id, folder, name, Partition(logs[log], bool(is_provenance)), *rest)
        for id, folder, name, log, is_provenance, *rest in rows
    ]


def _index_block(session: Session, block: int, events: list[Event], keys: dict[Any, int]) -> None:
    """Record a block's counts, activities and accepted provenance lines."""
    sorts, levels = Counter[tuple[int, ...]](), dict[int, int]()
    for e in events:
        level = LEVEL_NUMBERS[e.level]
        named = keys[e.log], keys[e.service], keys[e.host], keys[e.origin]
        sorts[*named, int(e.kind), level, int(bool(e.rejected)), int(bool(e.records))] += 1
        if e.activity:
            levels[keys[e.activity]] = max(level, levels.get(keys[e.activity], 0))
    session.insert_rows(schema.block_counts, [(block, *sort, n) for sort, n in sorts.items()])
    session.insert_rows(schema.block_activities, [(key, block, n) for key, n in levels.items()])
    lines = [(e.id, block, e.time, keys[e.src], e.seq or 0) for e in events if e.is_accepted]
    session.insert_rows(schema.archived_lines, lines, "REPLACE")

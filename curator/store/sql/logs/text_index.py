"""Keeps the index of text and fields, which has a filter for each block of events.

A live block is a range of ids, and gets its filter in the commit that fills it. A block's filter
also covers the continuation lines of its events. Any change to a block deletes its filter in the
same commit, so a stored filter is always exact. A block that has none is scanned.
Blocks of the archive are indexed alike, under the negatives of their ids.

A *pending* block is one that is still to be indexed, in a later commit.
"""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress

from msgspec import DecodeError
from msgspec.json import decode
from sqlalchemy import ColumnElement, bindparam, case, delete, func, select

from curator.model.event import Event
from curator.model.times import END_OF_TIME
from curator.store import text_filter
from curator.store.archive.blocks import join_lines
from curator.store.sql.counters import read_counter
from curator.store.sql.logs.conditions import IS_CONTINUATION
from curator.store.sql.names import names_of
from curator.store.sql.schema import events, text_blocks, text_filters
from curator.store.sql.session import Session

# A live block has the ids that agree in all but this many bits. Stored filters depend on it.
BLOCK_BITS = 12
# A block with more text than this gets no filter, which bounds the memory that a commit takes.
_MOST_BYTES = 32 << 20
# After a change to old events, a commit indexes about this many blocks' worth of them again.
_BLOCKS_AT_ONCE = 3

_FIRST, _LAST = bindparam("first", 0, events.c.id.type), bindparam("last", 0, events.c.id.type)
_IS_INSIDE = events.c.id.between(_FIRST, _LAST) & ~IS_CONTINUATION
_IS_PLAIN = events.c.codec.is_(None)
_TOTALS = select(
    func.count(),
    func.min(events.c.time + 0),
    func.max(events.c.time + 0),
    func.max(events.c.codec),
    func.sum(case((_IS_PLAIN, events.c.size))),
).where(_IS_INSIDE)
_TEXTS = select(events.c.message, events.c.fields, events.c.service).where(_IS_INSIDE, _IS_PLAIN)
_LATER_LINES = select(events.c.message).where(
    IS_CONTINUATION, events.c.continues.between(_FIRST, _LAST)
)


def ids_of(block: int) -> tuple[int, int]:
    """Return the first and last id of a live block."""
    return block << BLOCK_BITS, ((block + 1) << BLOCK_BITS) - 1


def block_of(id: int) -> int:
    return id >> BLOCK_BITS


def is_in_blocks(session: Session, blocks: Collection[int]) -> ColumnElement[bool]:
    return session.dialect.among(events.c.id.op(">>")(BLOCK_BITS).self_group(), "blocks", blocks)


def filter_key(block: int, part: int) -> int:
    """Return the key of a part of a filter. A search reads one part of many blocks together."""
    return (part << 48) + block


def index_written(session: Session, rows: Sequence[Event], last_id: int) -> None:
    """Index the blocks that new rows have filled or continued. `last_id` is the one before them."""
    new = {block_of(id) for id in (last_id + 1, *(row.id or 0 for row in rows))}
    filled = _full(session, new)
    _drop(session, filled)
    for block in filled:
        _index_live(session, block)
    index_changed(session, (e.continues for e in rows if e.continues and e.continues <= last_id))


def index_changed(session: Session, ids: Iterable[int]) -> None:
    """Renew the filters of events that were changed or removed. Some may be left pending."""
    changed = _full(session, set(map(block_of, ids)))
    _drop(session, changed)
    left = _index_some(session, changed)
    session.insert_rows(text_blocks, [(block, 1, -END_OF_TIME, END_OF_TIME, 1) for block in left])


def index_pending(session: Session) -> bool:
    """Index a few pending live blocks, the newest first. Return whether there were any."""
    block = text_blocks.c.block
    newest = select(block).where(text_blocks.c.is_pending == 1, block >= 0).order_by(block.desc())
    blocks = session.scalars(newest.limit(_BLOCKS_AT_ONCE)).all()
    _drop(session, blocks)
    for each in blocks:
        _index_live(session, each)
    return bool(blocks)


def index_archived(session: Session, id: int, rows: Sequence[Event]) -> None:
    """Index a block of the archive."""
    drop_archived(session, [id])
    whole = join_lines(rows)
    plain = [e for e in whole if not e.kind or (e.rejected and not e.is_document)]
    times = whole[0].time, whole[-1].time
    session.insert_rows(text_blocks, [(-id, 0, *times, int(len(plain) < len(whole)))])
    texts = [*(e.message for e in plain), *{e.service for e in plain if e.service}]
    if sum(map(len, texts)) <= _MOST_BYTES:
        _add_filter(session, -id, text_filter.build(texts, (e.fields for e in plain)))


def drop_archived(session: Session, ids: Iterable[int]) -> None:
    _drop(session, [-id for id in ids])


def _full(session: Session, blocks: set[int]) -> list[int]:
    """Return the blocks that will get no more events. A search always scans the last block."""
    filling = block_of(read_counter(session, "events") + 1) if blocks else 0
    return sorted(block for block in blocks if block < filling)


def _drop(session: Session, blocks: Collection[int]) -> None:
    if not blocks:
        return
    among, block = session.dialect.among, text_blocks.c.block
    known = session.scalars(select(block).where(among(block, "blocks", blocks))).all()
    if known:
        keys = [filter_key(each, part) for each in known for part in range(text_filter.PARTS)]
        session.execute(delete(text_filters).where(among(text_filters.c.key, "keys", keys)))
        session.execute(delete(text_blocks).where(among(block, "blocks", known)))


def _index_some(session: Session, blocks: list[int]) -> list[int]:
    """Index the first of these live blocks, and return those that must wait for another commit."""
    count = 0
    for at, block in enumerate(blocks):
        if count >= _BLOCKS_AT_ONCE << BLOCK_BITS:
            return blocks[at:]
        count += _index_live(session, block)
    return []


def _index_live(session: Session, block: int) -> int:
    """Index a full block from its stored rows, and return how many events it has."""
    inside = dict(zip(("first", "last"), ids_of(block), strict=True))
    ((count, first_time, last_time, codec, size),) = session.fetch(_TOTALS, **inside)
    if not count:
        return 0
    session.insert_rows(text_blocks, [(block, 0, first_time, last_time, int(bool(codec)))])
    if (size or 0) > _MOST_BYTES:
        return int(count)
    # A damaged row leaves its block with no filter, and must not stop every later commit.
    with suppress(ValueError, DecodeError, RecursionError):
        messages, fields, services = session.fetch_columns(_TEXTS, **inside)
        later_lines = (text for (text,) in session.fetch(_LATER_LINES, **inside))
        texts = [*messages, *later_lines, *names_of(session, set(services)).values()]
        _add_filter(session, block, text_filter.build(texts, map(decode, set(fields) - {""})))
    return int(count)


def _add_filter(session: Session, block: int, parts: list[bytes]) -> None:
    session.insert_columns(text_filters, [[filter_key(block, n) for n in range(len(parts))], parts])

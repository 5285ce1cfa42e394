"""The table `periods`, which bounds the times of each block of consecutive vertex keys.

Keys follow arrival, so a block usually spans a short time, and a search by time reads few blocks.
A record that is late, or content that comes back, only widens a block. Bounds never shrink, so
they may admit too much but never too little.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cache
from typing import Any, Literal, NamedTuple

import sqlalchemy as sa

from curator.model.times import EARLIEST, END_OF_TIME
from curator.store.sql.graph.queries import GraphQueries
from curator.store.sql.schema import MAX_ROWS, periods, vertices
from curator.store.sql.session import Session

BLOCK_BITS = 9
BLOCK_SIZE = 1 << BLOCK_BITS
# This is the `active` of a block that has no activity.
_NEVER = -(2**63)

Bound = Literal["earliest", "latest", "active"]

_SINCE, _UNTIL, _FIRST, _LAST, _SIZE = (
    sa.bindparam(name, 0, sa.BigInteger) for name in ("since", "until", "first", "last", "size")
)


class Period(NamedTuple):
    """The bounds of the times at which a block's vertices were first seen, began or were made."""

    earliest: int
    latest: int
    # No activity in the block was seen, or ended, after this.
    active: int


class Search(NamedTuple):
    """Selects the blocks that overlap a time, in the order of one bound, the nearest first."""

    order: Bound
    since: int = EARLIEST
    until: int = END_OF_TIME


def widen(
    known: dict[int, Period], begins: Iterable[tuple[int, int]], ends: Iterable[tuple[int, int]]
) -> None:
    """Widen the periods of blocks to cover each (key, time)."""
    by_block = defaultdict[int, list[int]](list), defaultdict[int, list[int]](list)
    for times, pairs in zip(by_block, (begins, ends), strict=True):
        for key, time in pairs:
            times[key >> BLOCK_BITS].append(time)
    for block in by_block[0].keys() | by_block[1].keys():
        begun, ended = by_block[0][block], by_block[1][block]
        _merge(known, block, Period(*_extremes(begun), max(ended, default=_NEVER)))


def write_periods(session: Session, queries: GraphQueries, stated: dict[int, Period]) -> None:
    listed = session.dialect.key_list(stated)
    rows = session.fetch(queries.periods, keys=listed) if stated else []
    stored = {block: Period(*bounds) for block, *bounds in rows}
    for block, period in stored.items():
        _merge(stated, block, period)
    changed = [(block, *each) for block, each in stated.items() if each != stored.get(block)]
    session.insert_rows(periods, changed, "REPLACE")


def drop_empty(session: Session, removed: Collection[int]) -> None:
    """Delete the periods of the blocks that these removed vertices have left empty."""
    start = periods.c.block * BLOCK_SIZE
    is_used = sa.exists().where(vertices.c.key.between(start, start + BLOCK_SIZE - 1))
    theirs = session.dialect.among(periods.c.block, "keys", {key >> BLOCK_BITS for key in removed})
    session.execute(sa.delete(periods).where(theirs, ~is_used))


def find_blocks(
    session: Session, search: Search, size: int = MAX_ROWS, keys: tuple[int, int] = (0, 2**62)
) -> list[tuple[int, int]]:
    """Return the first `size` blocks between two keys, each with the bound that orders them."""
    first, last = (key >> BLOCK_BITS for key in keys)
    limits = {"since": search.since, "until": search.until, "first": first, "last": last}
    return session.fetch(_in_order(search.order), size=min(size, MAX_ROWS), **limits)


def key_ranges(blocks: Iterable[int]) -> list[tuple[int, int]]:
    """Return the first and last key of each series of consecutive blocks."""
    ranges: list[tuple[int, int]] = []
    for start in sorted(block << BLOCK_BITS for block in blocks):
        first = ranges.pop()[0] if ranges and ranges[-1][1] == start - 1 else start
        ranges.append((first, start + BLOCK_SIZE - 1))
    return ranges


def _extremes(times: list[int]) -> tuple[int, int]:
    return (min(times), max(times)) if times else (END_OF_TIME, EARLIEST)


def _merge(known: dict[int, Period], block: int, period: Period) -> None:
    earliest, latest, active = known.get(block, period)
    known[block] = Period(
        min(earliest, period.earliest), max(latest, period.latest), max(active, period.active)
    )


@cache
def _in_order(order: Bound) -> sa.Select[Any]:
    bound, end = periods.c[order], periods.c["active" if order == "active" else "latest"]
    # The sum keeps a planner from preferring the primary key, which would have to sort.
    block = periods.c.block + sa.literal_column("0", sa.Integer)
    found = sa.select(periods.c.block, bound).where(
        end >= _SINCE, periods.c.earliest <= _UNTIL, block.between(_FIRST, _LAST)
    )
    return found.order_by(bound if order == "earliest" else bound.desc()).limit(_SIZE)

"""Uses the index of text and fields to find where a filter's events can be.

A block is ruled out only by a stored filter, so one that changes during a search is still read.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Integer, Select, bindparam, func, select, true

from curator.model.times import END_OF_TIME
from curator.store.log_filter import LogFilter
from curator.store.sql.counters import read_counter
from curator.store.sql.dialects.dialect import Dialect
from curator.store.sql.logs.text_index import block_of, filter_key, ids_of, is_in_blocks
from curator.store.sql.schema import events, text_blocks, text_filters
from curator.store.sql.session import Session
from curator.store.text_filter import Need, Probe, needs_of

# The blocks on which every probe is tried first, to learn which rule out the most.
_SAMPLE = 8
# Probing ends when this many probes in a row have ruled out no block.
_IDLE_PROBES = 4
# A few blocks are searched at once. So are more, if they are a small share and match few events.
_FEW_BLOCKS, _MOST_BLOCKS, _SMALL_SHARE, _MOST_IDS = 4, 200, 1 / 4, 1000

# A first and last time, or a first and last id.
Span = tuple[int, int]

_blocks = text_blocks.c
_IN_TIME = select(_blocks.block, _blocks.has_provenance).where(
    _blocks.block.between(0, bindparam("last", 0, _blocks.block.type)),
    _blocks.last_time >= bindparam("since", 0, _blocks.block.type),
    _blocks.first_time <= bindparam("until", 0, _blocks.block.type),
)


class Places(NamedTuple):
    """Where a filter's live events can be. Any spans are in order, and do not overlap."""

    condition: ColumnElement[bool] = true()
    times: Sequence[Span] = ()
    ids: Sequence[Span] = ()
    # Whether the condition lists the events' ids.
    is_listed: bool = False

    def times_within(self, first: int, last: int) -> list[Span]:
        """Return the parts of a span of time in which there can be events."""
        if not self.ids:
            return [(first, last)]
        return [(max(s, first), min(e, last)) for s, e in self.times if s <= last and e >= first]


def live_places(session: Session, where: LogFilter, found: Select[Any]) -> Places:
    """Narrow the search for a filter's live events. `found` selects them at any time."""
    if where.is_by_vertex or not (needs := needs_of(where)):
        return Places()
    # The counter is read first, so that every block before this one is listed.
    filling = block_of(read_counter(session, "events") + 1)
    since = -END_OF_TIME if where.since is None else where.since
    until = END_OF_TIME if where.until is None else where.until
    every, provenance = session.fetch_columns(_IN_TIME, last=filling - 1, since=since, until=until)
    blocks = _candidates(session, where, needs, every, provenance)
    if len(blocks) == len(every):
        return Places()
    is_few = len(blocks) <= max(_FEW_BLOCKS, min(len(every) * _SMALL_SHARE, _MOST_BLOCKS))
    if is_few and (ids := _matching_ids(session, found, [*blocks, filling])) is not None:
        return Places(session.dialect.among(events.c.id, "found", ids), is_listed=True)
    runs = _merged((block, block) for block in [*blocks, filling])
    return Places(
        is_in_blocks(session, [*blocks, filling]),
        _times(session, runs, filling),
        [(ids_of(first)[0], ids_of(last)[1]) for first, last in runs],
    )


def archived_candidates(session: Session, where: LogFilter, ids: Sequence[int]) -> set[int]:
    """Return those of these blocks of the archive that may hold a match."""
    if not ids or not (needs := needs_of(where)):
        return set(ids)
    is_one = session.dialect.among(_blocks.block, "blocks", blocks := [-id for id in ids])
    mixed = set(session.scalars(select(_blocks.block).where(is_one, _blocks.has_provenance == 1)))
    provenance = [block in mixed for block in blocks]
    return {-block for block in _candidates(session, where, needs, blocks, provenance)}


def _candidates(
    session: Session,
    where: LogFilter,
    needs: list[Need],
    blocks: Sequence[int],
    has_provenance: Sequence[int],
) -> list[int]:
    """Return the blocks that may hold a match, in order."""
    left = set(blocks)
    for need in needs:
        left = set[int]().union(*(_passing(session, probes, sorted(left)) for probes in need))
    # The index leaves out the provenance that is shown only on request.
    if where.provenance or where.only_provenance or where.only_rejected:
        left.update(block for block, has in zip(blocks, has_provenance, strict=True) if has)
    return sorted(left)


def _passing(session: Session, probes: list[Probe], blocks: list[int]) -> list[int]:
    """Return the blocks that the probes do not rule out. The most telling probes go first."""
    if not blocks:
        return []
    dialect, sample = session.dialect, blocks[:: -(len(blocks) // _SAMPLE + 1)]
    keys = {filter_key(block, probe.part) for block in sample for probe in probes}
    parts = dict(session.fetch(_parts(dialect), keys=dialect.key_list(keys)))

    def failing(probe: Probe) -> set[int]:
        held = ((block, parts.get(filter_key(block, probe.part))) for block in sample)
        return {block for block, part in held if part and not probe.is_in(part)}

    failures = {probe: failing(probe) for probe in probes}
    out = set[int]().union(*failures.values())
    left, idle = [block for block in blocks if block not in out], 0
    if len(sample) == len(blocks):
        return left
    for probe in sorted(probes, key=lambda probe: -len(failures[probe])):
        # A word that the whole sample has is common, so its first page is found without the index.
        if not left or idle == _IDLE_PROBES or (not out and len(left) > _MOST_BLOCKS):
            break
        before, left = len(left), sorted(set(left).difference(_lacking(session, probe, left)))
        idle = idle + 1 if len(left) == before else 0
    return left


def _lacking(session: Session, probe: Probe, blocks: list[int]) -> list[int]:
    """Return the blocks whose filters fail the probe. It may also list blocks between them."""
    dialect, start = session.dialect, filter_key(0, probe.part)
    (offset0, mask0), (offset1, mask1) = probe.bits()
    given: dict[str, object] = {"start": start}
    given |= {"offset0": offset0, "mask0": mask0, "offset1": offset1, "mask1": mask1}
    # Reading one range is faster than looking up most of its keys.
    if is_range := blocks[-1] - blocks[0] < 2 * len(blocks):
        given |= {"first": start + blocks[0], "last": start + blocks[-1]}
    else:
        given["keys"] = dialect.key_list([start + block for block in blocks])
    (found,) = session.fetch_columns(_select_lacking(dialect, is_range), **given)
    return list(found)


@lru_cache(maxsize=8)
def _parts(dialect: Dialect) -> Select[Any]:
    return dialect.keyed(select(text_filters), text_filters.c.key, "keys")


@lru_cache(maxsize=8)
def _select_lacking(dialect: Dialect, is_range: bool) -> Select[Any]:
    key, bits = text_filters.c

    def is_unset(bit: int) -> ColumnElement[bool]:
        offset = bindparam(f"offset{bit}", 0, Integer) % func.length(bits, type_=Integer)
        return dialect.byte_at(bits, offset).op("&")(bindparam(f"mask{bit}", 0, Integer)) == 0

    start, first, last = (bindparam(name, 0, key.type) for name in ("start", "first", "last"))
    found = select(key - start).where(is_unset(0) | is_unset(1))
    return found.where(key.between(first, last)) if is_range else dialect.keyed(found, key, "keys")


def _matching_ids(session: Session, found: Select[Any], blocks: list[int]) -> list[int] | None:
    """Return the ids that `found` selects in these blocks, or None if there are many."""
    inside = events.c.id.between(bindparam("first"), bindparam("last"))
    one, ids = found.with_only_columns(events.c.id).where(inside), list[int]()
    for first, last in map(ids_of, blocks):
        ids += session.scalars(one, {"first": first, "last": last})
        if len(ids) > _MOST_IDS and len(blocks) > _FEW_BLOCKS + 1:
            return None
    return ids


def _times(session: Session, runs: list[Span], filling: int) -> list[Span]:
    """Return the spans of time that cover these runs of blocks."""
    listed = [block for first, last in runs for block in range(first, last + 1)]
    own_times = select(_blocks.block, _blocks.first_time, _blocks.last_time)
    rows = session.execute(own_times.where(session.dialect.among(_blocks.block, "blocks", listed)))
    times = {block: (first, last) for block, first, last in rows}
    # `+ 0` keeps the planner on the few ids.
    newest = select(func.min(events.c.time + 0), func.max(events.c.time + 0))
    first, last = session.execute(newest.where(events.c.id.between(*ids_of(filling)))).one()
    if first is not None:
        times[filling] = first, last
    spans = ([times[n] for n in range(first, last + 1) if n in times] for first, last in runs)
    return _merged((min(s for s, _ in run), max(e for _, e in run)) for run in spans if run)


def _merged(spans: Iterable[Span]) -> list[Span]:
    """Sort the spans, and join those that overlap or touch."""
    merged: list[Span] = []
    for first, last in sorted(spans):
        if merged and first <= merged[-1][1] + 1:
            merged[-1] = merged[-1][0], max(last, merged[-1][1])
        else:
            merged.append((first, last))
    return merged

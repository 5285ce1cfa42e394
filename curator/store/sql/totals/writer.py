"""Keeps the totals. A range gets them once its ids are used up, and loses them if it changes.

Readers count for themselves whatever has none, so totals may be missing but are never wrong.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from typing import Any

from sqlalchemy import delete

from curator.store.sql.counters import read_counter
from curator.store.sql.schema import totals
from curator.store.sql.session import Session
from curator.store.sql.totals import tree
from curator.store.sql.totals.rows import Bounds, Rows, read_rows
from curator.store.sql.totals.views import Entry, View, decode, encode, entries_of, merged

# More forms than this are not kept, in a leaf and above one. They would hardly save any reading.
_MOST_FORMS_OF_A_LEAF, _MOST_FORMS = 2048, 20_000


def note_new_ids(session: Session, before: int, after: int) -> None:
    """Total the leaves that were filled as the last id rose, and one that is overdue."""
    if filled := tree.number_of(0, after + 1) - tree.number_of(0, before + 1):
        add_missing(session, filled + 1)


def add_missing(session: Session, most_leaves: int) -> bool:
    """Total some of the full ranges that lack it, newest first. Return whether there were any."""
    any_missing = False
    for tier, number in missing_ranges(session):
        any_missing = True
        if tier:
            _join(session, tier, number)
        elif (most_leaves := most_leaves - 1) < 0:
            break
        else:
            rows = read_rows(session, tree.ids_of(0, number), Bounds(), with_requests=True)
            _write_leaf(session, 0, number, rows, _MOST_FORMS_OF_A_LEAF)
    return any_missing


def missing_ranges(session: Session) -> Iterator[tuple[int, int]]:
    """Yield the tier and number of each full range of events with no totals, children first."""
    last_id = read_counter(session, "events")

    def among(tier: int, numbers: Sequence[int]) -> Iterator[tuple[int, int]]:
        made = tree.stored(session, View.SOURCES, tier, numbers, totals.c.number).scalars().all()
        for number in (number for number in reversed(numbers) if number not in made):
            ids = tree.ids_of(tier, number)
            if ids[0] > last_id or (tree.next_live_id(session, ids[0]) or ids.stop) >= ids.stop:
                continue
            if tier:
                yield from among(tier - 1, tree.children_of(number))
            if ids[-1] <= last_id:
                yield tier, number

    return among(tree.top_tier(last_id), [0])


def drop_totals(session: Session, ids: Collection[int]) -> None:
    """Drop the totals of every range that holds one of these events."""
    last_id = read_counter(session, "events") if ids else 0
    leaves = (tree.ids_of(0, number) for number in {tree.number_of(0, id) for id in ids})
    if starts := [leaf[0] for leaf in leaves if leaf[-1] <= last_id]:
        for tier in range(tree.top_tier(last_id) + 1):
            _delete(session, tier, {tree.number_of(tier, id) for id in starts})


def add_segment_totals(session: Session, segment: int, rows: Rows) -> None:
    _write_leaf(session, tree.SEGMENTS, segment, rows, _MOST_FORMS)


def drop_segment_totals(session: Session, segment: int) -> None:
    _delete(session, tree.SEGMENTS, [segment])


def _join(session: Session, tier: int, number: int) -> None:
    for view in View:
        parts = tree.stored(session, view, tier - 1, tree.children_of(number)).all()
        entries = None
        if all(part.entries is not None for part in parts):
            entries = merged([*chain(*(decode(part.entries) for part in parts))], view)
        is_kept = entries is not None and (view != View.FORMS or len(entries) <= _MOST_FORMS)
        span = min(part.first_time for part in parts), max(part.last_time for part in parts)
        place = view, tier, number, *span, max(part.last_id for part in parts)
        _insert(session, place, entries if is_kept else None)


def _write_leaf(session: Session, tier: int, number: int, rows: Rows, most_forms: int) -> None:
    # A leaf may hold only continuation lines, and its empty span must not widen that of its parent.
    span = min(rows.time, default=Bounds().until), max(rows.time, default=Bounds().since)
    for view in View:
        entries = entries_of(rows, view)
        is_kept = view != View.FORMS or len(entries) <= most_forms
        _insert(session, (view, tier, number, *span, rows.last_id), entries if is_kept else None)


def _insert(session: Session, place: Sequence[Any], entries: list[Entry] | None) -> None:
    session.insert_rows(totals, [(*map(int, place), None if entries is None else encode(entries))])


def _delete(session: Session, tier: int, numbers: Collection[int]) -> None:
    is_one = session.dialect.among(totals.c.number, "numbers", numbers)
    every_view = totals.c.view.in_(list(map(int, View)))
    session.execute(delete(totals).where(every_view, totals.c.tier == tier, is_one))

"""Counts a filter's events from the largest totals that fit it, and from rows where none does."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import fields, replace
from itertools import islice
from typing import Any

from curator.model.event import LEVEL_NAMES, Event, EventKind
from curator.store.log_filter import LogFilter
from curator.store.sql.names import names_of
from curator.store.sql.session import Session
from curator.store.sql.totals import tree
from curator.store.sql.totals.rows import REJECTED, Bounds, read_rows
from curator.store.sql.totals.views import Entry, Key, View, decode, entries_of

# Past so many ranges in a tier, or leaves with no totals, the database counts faster by itself.
_MOST_RANGES, _MOST_UNCOUNTED = 256, 16
# The filter's parameters that the keys of every view can decide.
_DECIDED = (
    *("level", "services", "logs", "since", "until", "as_of"),
    *("provenance", "only_provenance", "only_rejected"),
)


def can_use_totals(where: LogFilter) -> bool:
    others = (getattr(where, each.name) for each in fields(where) if each.name not in _DECIDED)
    return not (where.is_by_vertex or where.is_by_content or any(others))


class Totals:
    """The entries of one view that a filter selects. `can_use_totals` must hold for the filter.

    No entry has events on both sides of one of the `edges`, which are times in order.
    """

    def __init__(
        self, session: Session, where: LogFilter, view: View, edges: Sequence[int] = ()
    ) -> None:
        self._session, self._view = session, view
        self._where = replace(where, since=None, until=None)
        given = {name: getattr(where, name) for name in Bounds._fields}
        self._bounds = Bounds(**{name: at for name, at in given.items() if at is not None})
        self._edges = sorted({*edges, self._bounds.since, self._bounds.until + 1})
        self._is_wanted: dict[Key, bool] = {}

    def of_live_events(self, at_any_cost: bool = False) -> list[Entry] | None:
        """Return the entries, or None if too much of the log has no totals that fit."""
        found, last_id = list[Entry](), self._bounds.as_of
        if (first_id := tree.next_live_id(self._session, 0)) is None:
            return found
        numbers = [0]
        for tier in range(tree.top_tier(last_id), -1, -1):
            inside = range(tree.number_of(tier, first_id), tree.number_of(tier, last_id) + 1)
            numbers = [number for number in numbers if number in inside]
            rows = tree.stored(self._session, self._view, tier, numbers).all()
            is_too_varied = not tier and any(row.entries is None for row in rows)
            if (len(rows) > _MOST_RANGES or is_too_varied) and not at_any_cost:
                return None
            left = sorted(set(numbers) - self._take(rows, found))
            numbers = [child for number in left for child in tree.children_of(number)]
        leaves = list(islice(self._with_events(left), None if at_any_cost else _MOST_UNCOUNTED))
        if len(leaves) == _MOST_UNCOUNTED and not at_any_cost:
            return None
        return found + [entry for ids in leaves for entry in self._count(ids)]

    def of_segments(self, segments: Collection[int]) -> tuple[list[Entry], set[int]]:
        """Return the entries of those of these segments whose totals fit, and which those are."""
        found: list[Entry] = []
        rows = tree.stored(self._session, self._view, tree.SEGMENTS, segments).all()
        return found, self._take(rows, found)

    def _take(self, rows: Sequence[Any], found: list[Entry]) -> set[int]:
        """Add the entries of the rows that fit to `found`, and return the numbers of those rows."""
        (since, until, as_of), taken = self._bounds, set()
        for row in rows:
            if row.last_time < since or row.first_time > until:
                taken.add(row.number)
            elif row.entries is not None and row.last_id <= as_of:
                own = self._selected(
                    [e for e in decode(row.entries) if e[3] >= since and e[2] <= until]
                )
                if not any(self._is_divided(first, last) for _, _, first, last, _ in own):
                    found += own
                    taken.add(row.number)
        return taken

    def _is_divided(self, first: int, last: int) -> bool:
        return bisect_right(self._edges, first) != bisect_right(self._edges, last)

    def _with_events(self, leaves: list[int]) -> Iterator[range]:
        following: int | None = -1
        for ids in (tree.ids_of(0, number) for number in leaves):
            if following is not None and following < ids[0]:
                following = tree.next_live_id(self._session, ids[0])
            if following is not None and following <= ids[-1]:
                yield ids

    def _count(self, ids: range) -> list[Entry]:
        rows = read_rows(self._session, ids, self._bounds, self._view is View.FORMS)
        slots = [bisect_right(self._edges, time) for time in rows.time]
        return self._selected(entries_of(rows, self._view, slots))

    def _selected(self, entries: list[Entry]) -> list[Entry]:
        if new := {entry[0][:5] for entry in entries} - self._is_wanted.keys():
            names = names_of(self._session, {key for sort in new for key in sort[:2]})
            for sort in new:
                log, service, kind, level, flags = sort
                like = Event("", 0, LEVEL_NAMES[level], names.get(service), log=names.get(log, ""))
                like.kind, like.rejected = EventKind(kind), "yes" if flags & REJECTED else None
                self._is_wanted[sort] = self._where.matches(like)
        return [entry for entry in entries if self._is_wanted[entry[0][:5]]]


def by_bucket(entries: list[Entry], starts: Sequence[int]) -> list[Counter[str | None]]:
    """Count the entries' events by level, in buckets that begin at these times."""
    counts = [Counter[str | None]() for _ in starts]
    for key, count, first, _, _ in entries:
        if position := bisect_right(starts, first):
            counts[position - 1][LEVEL_NAMES[key[3]]] += count
    return counts

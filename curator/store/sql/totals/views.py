"""The three ways in which events are totalled, and how totals are merged and stored."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from enum import IntEnum
from itertools import compress, repeat
from operator import not_
from typing import TypeAlias

import msgspec

from curator.model.times import DAY, HOUR, SECOND
from curator.store.sql.totals.rows import Rows

Key: TypeAlias = tuple[int, ...]
# A key, the number of its events, their first and last times, and the id of the first committed.
Entry: TypeAlias = tuple[Key, int, int, int, int]

# Each divides the next, and the round widths of a histogram's buckets.
_SLOT_WIDTHS = (*(SECOND * each for each in (1, 5, 15, 60, 300, 900)), HOUR, 6 * HOUR, DAY)
_MOST_SLOTS = 24

encode = msgspec.msgpack.Encoder().encode
decode = msgspec.msgpack.Decoder(list[Entry]).decode


class View(IntEnum):
    """Every key begins with a log, a service, a kind, a level and flags. A view adds to that."""

    # The host, for `stats`.
    SOURCES = 0
    # A slot of time, for the histogram.
    TIMES = 1
    # The hashes of the template and of the request, for patterns. It has only ordinary lines.
    FORMS = 2


def entries_of(rows: Rows, view: View, slots: Sequence[int] | None = None) -> list[Entry]:
    """Total the rows. `slots` gives each row's slot of time, if not the usual one."""
    more: list[Iterable[int]] = [rows.host]
    if view is View.TIMES and slots is not None:
        more = [slots]
    elif view is View.TIMES:
        width = _slot_width({time // SECOND * SECOND for time in rows.time})
        more = [[time // width for time in rows.time]]
    elif view is View.FORMS:
        more = [rows.template, map(rows.requests.get, rows.id, repeat(0))]
    keys = zip(rows.log, rows.service, rows.kind, rows.level, rows.flags, *more, strict=True)
    found: Iterable[tuple[Key, int]] = zip(keys, range(len(rows.id)), strict=True)
    places = defaultdict(list)
    for key, at in compress(found, map(not_, rows.kind)) if view is View.FORMS else found:
        places[key].append(at)
    return [_entry(key, own, rows) for key, own in places.items()]


def merged(entries: Sequence[Entry], view: View) -> list[Entry]:
    """Add up the entries that have one key. Slots of time are widened, so that they stay few."""
    if view is View.TIMES:
        width = _slot_width({first for _, _, first, _, _ in entries})
        entries = [((*entry[0][:-1], entry[2] // width), *entry[1:]) for entry in entries]
    return list(summed(entries))


def summed(entries: Iterable[Entry]) -> Iterator[Entry]:
    by_key = defaultdict(list)
    for entry in entries:
        by_key[entry[0]].append(entry)
    for key, same in by_key.items():
        _, counts, firsts, lasts, ids = zip(*same, strict=True)
        yield key, sum(counts), min(firsts), max(lasts), min(ids)


def _entry(key: Key, places: list[int], rows: Rows) -> Entry:
    times = list(map(rows.time.__getitem__, places))
    return key, len(places), min(times), max(times), min(map(rows.id.__getitem__, places))


def _slot_width(times: Collection[int]) -> int:
    """Return the narrowest width of which few slots hold these times."""
    for width in _SLOT_WIDTHS:
        if len(times := {time // width * width for time in times}) <= _MOST_SLOTS:
            break
    return width

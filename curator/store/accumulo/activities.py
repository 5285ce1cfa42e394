"""Reads the lists of activities that places.py describes, only as far as each question needs.

Two writers that state one activity at once can leave an outdated entry beside the right one, until
its next statement. So the activities themselves have the last word.
"""

import heapq
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import islice, takewhile
from typing import NamedTuple

from curator.model.prov.vertices import Vertex
from curator.model.times import EARLIEST, END_OF_TIME
from curator.store.accumulo.cells import Cell
from curator.store.accumulo.client import FIRST_OF_EACH_ROW, AccumuloClient, qualifiers_from
from curator.store.accumulo.layout import (
    ACTIVE,
    LIST_PARTS,
    NEWEST,
    OLDEST,
    UNFINISHED,
    name_in,
    part_row,
    read_time,
)
from curator.store.accumulo.places import sort_key, step_name
from curator.store.accumulo.reader import Reader
from curator.store.graph_store import Sizes, thinned
from curator.store.run_index import is_unfinished, run_place

_PAGE = 5000


class _Entry(NamedTuple):
    time: int
    id: bytes
    # Only the list of all activities has this.
    first_seen: int = 0


class Activities:
    def __init__(self, client: AccumuloClient) -> None:
        self._client, self._reader = client, Reader(client)

    def last_seen(self, limit: int) -> list[Vertex]:
        found = self._take(self._entries(ACTIVE, b"", END_OF_TIME, limit), limit)
        return sorted(found, key=lambda each: (each.last_seen or 0, each.id), reverse=True)

    def between(self, since: int, until: int, limit: int) -> list[Vertex]:
        later = takewhile(lambda e: e.time >= since, self._entries(ACTIVE, b"", END_OF_TIME, _PAGE))
        found = self._take((each for each in later if each.first_seen <= until), limit)
        return sorted(found, key=lambda each: each.last_seen or 0)

    def unfinished(self) -> list[Vertex]:
        ids = (entry.id for entry in self._entries(UNFINISHED, b"", END_OF_TIME, _PAGE))
        return list(filter(is_unfinished, self._reader.vertices(ids).values()))

    def latest_runs(self, until: int, limit: int) -> list[Vertex]:
        heads: dict[int, _Entry] = {}
        for cells in self._client.sweep(NEWEST, FIRST_OF_EACH_ROW):
            for cell in cells:
                step, entry = int(name_in(cell.row), 16), _entry(cell)
                heads[step] = max(heads.get(step, entry), entry)
        for step in [step for step in heads if heads[step].time > until]:
            del heads[step]
            if earlier := next(self._entries(NEWEST, step_name(step), until, 1), None):
                heads[step] = earlier
        chosen = heapq.nlargest(limit, heads, heads.__getitem__)
        read, found = self._reader.vertices(heads[step].id for step in chosen), list[Vertex]()
        for step in chosen:
            run = read.get(heads[step].id.decode())
            is_current = run and run_place(run) == (step, heads[step].time)
            found += [run] if run and is_current else self.recent_runs(step, until, 1)
        return sorted(found, key=_order, reverse=True)

    def recent_runs(self, step: int, until: int, size: int) -> list[Vertex]:
        entries = self._entries(NEWEST, step_name(step), until, size)
        return sorted(self._take(entries, size, _is_of(step)), key=_order)

    def count_runs(self, step: int, since: int, until: int, most: int) -> int:
        entries = self._entries(NEWEST, step_name(step), until, most)
        return len({e.id for e in islice(takewhile(lambda e: e.time >= since, entries), most)})

    def beside(self, own: Collection[Vertex], earlier: bool, sizes: Sizes) -> list[Vertex]:
        """Return the runs of one step that are nearest to these, and some ever further in time."""
        step, start = (min if earlier else max)(map(run_place, own))
        family, opposite = (NEWEST, OLDEST) if earlier else (OLDEST, NEWEST)
        name, ids = step_name(step), {run.id.encode() for run in own}
        others = (e for e in self._entries(family, name, start, sizes.near + 1) if e.id not in ids)
        chosen = list(islice(others, sizes.near))
        edge = chosen[-1].time if chosen else start
        far_end = next(self._entries(opposite, name, EARLIEST if earlier else END_OF_TIME, 1), None)
        if far_end and len(chosen) == sizes.near:
            # The usual time between runs turns a distance in runs into one in time.
            gap = max(abs(edge - start) // max(sizes.near, 1), 1) * (-1 if earlier else 1)
            for at, runs in enumerate(thinned((far_end.time - edge) // gap, sizes.far)):
                row = part_row(name, at % len(LIST_PARTS))
                cells = self._cells(row, family, sort_key(family, edge + runs * gap), 1)
                chosen.append(next(map(_entry, cells), far_end))
        found = self._reader.vertices({entry.id for entry in chosen} - ids)
        return list(filter(_is_of(step), found.values()))

    def _take(
        self, entries: Iterable[_Entry], size: int, is_kept: Callable[[Vertex], bool] = bool
    ) -> list[Vertex]:
        """Return the first `size` of these activities that exist and are to be kept."""
        found, ids = dict[str, Vertex](), (entry.id for entry in entries)
        while some := list(islice(ids, size - len(found))):
            found |= {id: v for id, v in self._reader.vertices(some).items() if is_kept(v)}
        return list(found.values())

    def _entries(self, family: bytes, name: bytes, start: int, expected: int) -> Iterator[_Entry]:
        """Yield a list's entries in order, from a time. The caller expects to need so many."""
        key = sort_key(family, start)
        parts = (self._cells(part_row(name, n), family, key, expected) for n in LIST_PARTS)
        return map(_entry, heapq.merge(*parts, key=lambda cell: cell.qualifier))

    def _cells(self, row: bytes, family: bytes, start: bytes, expected: int) -> Iterator[Cell]:
        size = min(expected + 1, _PAGE)
        while True:
            cells = self._client.scan([qualifiers_from(row, family, start)], [family], limit=size)
            yield from cells
            if len(cells) < size:
                return
            start = cells[-1].qualifier + b"\0"


def _entry(cell: Cell) -> _Entry:
    time = read_time(cell.qualifier)
    if cell.family == ACTIVE:
        return _Entry(-time, cell.qualifier[16:], read_time(cell.qualifier[8:]))
    return _Entry(time if cell.family == OLDEST else -time, cell.qualifier[8:])


def _is_of(step: int) -> Callable[[Vertex], bool]:
    return lambda run: run_place(run).step == step


def _order(run: Vertex) -> tuple[int, str]:
    return run_place(run).start, run.id

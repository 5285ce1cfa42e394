"""The graph store on Apache Accumulo."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from heapq import nlargest
from itertools import chain

from curator.model.prov.edges import Edge
from curator.model.prov.graph import Graph
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import LABEL, STATUS
from curator.model.times import END_OF_TIME
from curator.store.accumulo import filters, layout, table
from curator.store.accumulo.activities import Activities
from curator.store.accumulo.client import (
    EVERYTHING,
    FIRST_OF_EACH_ROW,
    AccumuloClient,
    Span,
    qualifiers_with,
)
from curator.store.accumulo.layout import LAST, name_in, read_time, term_name
from curator.store.accumulo.reader import Reader, ends_in
from curator.store.accumulo.removal import remove_edges, remove_vertices
from curator.store.accumulo.writer import Writer
from curator.store.backends import Backend
from curator.store.graph_store import Sizes, Term, by_step, spread
from curator.store.keyvalue.graph import KeyValueGraphStore
from curator.store.keyvalue.records import End, merged_edges, unpack
from curator.store.keyvalue.spreading import PARTS
from curator.store.locations import read_location
from curator.store.packed import RELATION_NUMBERS, PackedGraph
from curator.store.run_index import run_place
from curator.store.search_terms import is_title_attribute, term

_PAGE = 5000
# A set with fewer members than this is read whole.
_MANY = 2000
# The health check reads a row in each of this many slices of the table.
_PROBES = 64


def open_store(url: str, *, create: bool, lock_wait: float) -> Backend:
    """Open the graph at this URL. `lock_wait` is unused, since no write takes a lock."""
    return AccumuloGraphStore(AccumuloClient(read_location(url))).opened(create)


class AccumuloGraphStore(KeyValueGraphStore):
    FORMAT = layout.FORMAT

    def __init__(self, client: AccumuloClient) -> None:
        self._client, self._reader, self._writer = client, Reader(client), Writer(client)
        self._activities = Activities(client)

    def __str__(self) -> str:
        return self._client.shown

    def close(self) -> None:
        self._client.close()

    def add_packed(self, graph: PackedGraph) -> None:
        if graph.ids or graph.edges or graph.namespaces:
            self._writer.add(graph)
        else:
            # A server adds nothing now and then, to learn whether it could write.
            table.mark(self._client)

    def remove_edges(self, edges: Collection[Edge]) -> None:
        remove_edges(self._client, edges)

    def remove_vertices(self, ids: Collection[str]) -> None:
        remove_vertices(self._client, ids)

    def clear(self) -> None:
        table.clear(self._client)

    def check(self) -> list[str]:
        hashes = range(1, layout.HASHES, layout.HASHES // _PROBES)
        self._client.rows(list(map(layout.hash_prefix, hashes)), [LAST])
        return []

    def recent_activities(self, limit: int, status: str | None = None) -> list[Vertex]:
        if status is None:
            return self._activities.last_seen(limit)
        found = (each for each in self.find({STATUS: status}) if "activity" in each.kinds)
        return nlargest(limit, found, key=lambda each: (each.last_seen or 0, each.id))

    def unfinished_activities(self) -> list[Vertex]:
        return self._activities.unfinished()

    def activities_between(self, since: int, until: int, limit: int) -> list[Vertex]:
        return self._activities.between(since, until, limit)

    def latest_runs(self, until: int, limit: int) -> list[Vertex]:
        return self._activities.latest_runs(until, limit)

    def recent_runs(self, runs: Sequence[Vertex], until: int, size: int) -> list[list[Vertex]]:
        return [self._activities.recent_runs(run_place(run).step, until, size) for run in runs]

    def count_runs(self, runs: Sequence[Vertex], since: int, until: int, most: int) -> list[int]:
        steps = (run_place(run).step for run in runs)
        return [self._activities.count_runs(step, since, until, most) for step in steps]

    def runs_beside(self, runs: Collection[Vertex], earlier: bool, sizes: Sizes) -> list[Vertex]:
        found = []
        for (label, service), own in by_step(runs).items():
            # A label alone is not one step, since it stands for that label in any service.
            is_step = service and all("activity" in run.kinds for run in own)
            if is_step and self.count_listed([(LABEL, label)], _MANY) == _MANY:
                found += self._activities.beside(own, earlier, sizes)
            else:
                found += super().runs_beside(own, earlier, sizes)
        return found

    def count_listed(self, terms: Collection[Term], most: int) -> int:
        listed = self._reader.terms.at_least(_names(terms), most)
        return min(len({*chain(*listed.values())}), most)

    def hubs(self, ids: Collection[str], size: int) -> set[str]:
        arriving = self._reader.edges[False].at_least([id.encode() for id in ids], size + 1)
        return {id.decode() for id, members in arriving.items() if len(members) > size}

    def some_arriving(self, ids: Collection[str], relation: str, limit: int) -> list[Edge]:
        names, prefix = [id.encode() for id in ids], b"%d\n" % RELATION_NUMBERS[relation]
        arriving = self._reader.edges[False].at_least(names, max(limit, _MANY), prefix)
        of_each = (merged_edges(ends_in({id: arriving[id]}), upstream=False) for id in arriving)
        return [edge for own in of_each for edge in spread(own, limit)]

    def first_seen_between(
        self, since: int, until: int, any_of: Collection[Term] = ()
    ) -> list[Vertex]:
        # A vertex with no time counts as seen at 0, and has no cell to filter.
        if any_of or since <= 0:
            return super().first_seen_between(since, until, any_of)
        cells = chain(*self._client.sweep(layout.FIRST, filters.time_between(since, until)))
        return self._oldest_first(name_in(cell.row) for cell in cells)

    def seen_before(self, time: int) -> dict[str, int]:
        cells = chain(*self._client.sweep(LAST, filters.time_between(-END_OF_TIME, time - 1)))
        old = sorted((read_time(cell.value), name_in(cell.row)) for cell in cells)
        return {id.decode(): seen for seen, id in old}

    def ids_containing(self, text: str, limit: int) -> list[str]:
        found: list[str] = []
        for cells in self._client.sweep(LAST, filters.id_holds(text), limit=max(limit, _MANY)):
            found += (name_in(cell.row).decode() for cell in cells)
            if len(found) >= limit:
                break
        return sorted(found)[:limit]

    def labels_from(self, prefix: str, limit: int) -> list[str]:
        rows = (layout.part_row(layout.LABELS, part) for part in layout.LIST_PARTS)
        spans = (qualifiers_with(row, layout.LABELS, prefix.encode()) for row in rows)
        cells = chain(*(self._client.scan([span], [layout.LABELS], limit=limit) for span in spans))
        return sorted(cell.qualifier.decode() for cell in cells)[:limit]

    def namespaces(self) -> set[tuple[str, str]]:
        cells = self._reader.cells([b""], [layout.NAMESPACE])
        return {(prefix, iri) for prefix, iri in (unpack(cell.value) for cell in cells)}

    def counts(self) -> dict[str, int]:
        families = {"vertices": LAST, "edges": layout.EDGE_SOURCE, **layout.KIND}
        return {name: self._client.count(family) for name, family in families.items()}

    def pages(self, after: str | None = None) -> Iterator[tuple[str, Graph]]:
        start, is_first = bytes.fromhex(after) if after else EVERYTHING.start[0], not after
        while True:
            cells = self._client.scan([Span((start,), EVERYTHING.end)], [LAST], limit=_PAGE)
            start = cells[-1].row + b"\0" if cells else start
            yield start.hex(), self._page((name_in(cell.row) for cell in cells), is_first)
            if len(cells) < _PAGE:
                return
            is_first = False

    def _stored_format(self) -> int | None:
        return table.stored_format(self._client)

    def _create(self) -> None:
        table.create(self._client)

    def _vertices(self, ids: Iterable[bytes]) -> dict[str, Vertex]:
        return self._reader.vertices(ids)

    def _last_seen(self, ids: Iterable[bytes]) -> Mapping[bytes, float]:
        return {name_in(c.row): read_time(c.value) for c in self._reader.cells(ids, [LAST])}

    def _ends(self, ids: Collection[str], upstream: bool) -> list[End]:
        return self._reader.ends(ids, upstream)

    def _source_of(self, digest: bytes) -> bytes | None:
        column = layout.edge_source_row(digest), layout.EDGE_SOURCE
        span = Span((*column, digest), (*column, digest + b"\0"))
        return next((cell.value for cell in self._client.scan([span], [layout.EDGE_SOURCE])), None)

    def _listed(self, terms: Sequence[Term]) -> list[set[bytes]]:
        names = list(map(term_name, terms))
        found = self._reader.terms.whole(names)
        return [set(found[name]) for name in names]

    def _candidates(self, pairs: Sequence[Term]) -> set[bytes]:
        if len(pairs) > 1:
            # A rare value settles it, and a common one is then not read to its end.
            found = self._reader.terms.at_least(_names(pairs), _MANY).values()
            if whole := [set(ids) for ids in found if len(ids) < _MANY]:
                return set.intersection(*whole)
        return super()._candidates(pairs)

    def _to_sample(self, terms: Sequence[Term], size: int) -> list[set[bytes]]:
        names = list(map(term_name, terms))
        found = self._reader.terms.sample(names, max(size, _MANY // len(PARTS)))
        return [set(found[name]) for name in names]

    def _terms_by_part(self, text: str) -> Iterator[Term]:
        for cells in self._client.sweep(
            layout.TERM, FIRST_OF_EACH_ROW, filters.name_may_hold(text)
        ):
            for attribute, value in sorted(unpack(name_in(cell.row)) for cell in cells):
                if attribute == LABEL or is_title_attribute(attribute):
                    yield attribute, value

    def _ids_by_part(self, text: str) -> Iterator[list[bytes]]:
        for cells in self._client.sweep(LAST, filters.id_holds(text, in_any_case=True)):
            ids = sorted(name_in(cell.row) for cell in cells)
            yield from (ids[at : at + _PAGE] for at in range(0, len(ids), _PAGE))


def _names(pairs: Iterable[Term]) -> list[bytes]:
    """Return the names of the sets that list each (attribute name, text)."""
    return [term_name((attribute, term(text))) for attribute, text in pairs]

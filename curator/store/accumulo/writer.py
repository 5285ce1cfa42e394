"""Merges a graph into the table. Each cell can be written again, and in any order."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from curator.store.accumulo import layout
from curator.store.accumulo.cells import Cell, Changes, Key
from curator.store.accumulo.client import AccumuloClient
from curator.store.accumulo.layout import PLACE, digest_of, edge_member, row_of, time_bytes
from curator.store.accumulo.places import Place
from curator.store.accumulo.reader import DESCRIPTION, Reader, vertices_in
from curator.store.accumulo.sets import Members, add_members
from curator.store.keyvalue.records import NO_STATEMENT, pack, statement_text, suggested_labels
from curator.store.keyvalue.spreading import Spreader
from curator.store.packed import KIND_BITS, RELATION_NUMBERS, PackedGraph

_KINDS = [
    [layout.KIND[kind] for kind, bit in KIND_BITS.items() if bits & bit]
    for bits in range(1 << len(KIND_BITS))
]
_PLAIN_EDGES = [edge_member(number, b"", b"") for number in RELATION_NUMBERS.values()]


class Writer:
    def __init__(self, client: AccumuloClient) -> None:
        self._client, self._reader, self._spreader = client, Reader(client), Spreader()

    def add(self, graph: PackedGraph) -> None:
        # The vertices go first, so that no reader meets an edge that lacks its ends.
        with self._client.writing(_vertex_changes(graph)):
            index, marks = self._index_changes(graph)
        with self._client.writing(index):
            lists, outdated = self._list_changes(graph)
        # These follow the members that they stand for, so that a removal cannot miss both.
        for key in marks:
            lists.put(*key)
        self._client.write(lists)
        # An old place is the only way to find its entries, so it goes after them.
        self._client.write(outdated)

    def _index_changes(self, graph: PackedGraph) -> tuple[Changes, list[Key]]:
        """Return the cells of the edges and the search terms, and the keys of marks and labels."""
        changes = Changes()
        leaving, arriving, listed = (defaultdict[bytes, Members](dict) for _ in range(3))
        # A missing end is at -1.
        ids = [*map(str.encode, graph.ids), b""]
        for source, relation, target, _, id, text in zip(*graph.edges, strict=True):
            near, far, detail, digest = ids[source], ids[target], text.encode(), bytes.fromhex(id)
            start = edge_member(relation, detail, b"") if detail else _PLAIN_EDGES[relation]
            leaving[near][start + far] = detail
            if far:
                arriving[far][start + near] = detail
            changes.put(layout.edge_source_row(digest), layout.EDGE_SOURCE, digest, near)
        for name, (terms, positions) in graph.terms.items():
            by_term = defaultdict[str, Members](dict)
            for term, position in zip(terms, positions, strict=True):
                by_term[term][ids[position]] = b""
            listed |= {layout.term_name((name, term)): own for term, own in by_term.items()}
        self._spreader.forget_quiet_sets()
        return changes, [
            *add_members(changes, self._spreader, layout.EDGES[True], leaving),
            *add_members(changes, self._spreader, layout.EDGES[False], arriving),
            *add_members(changes, self._spreader, layout.TERM, listed),
            *((layout.label_row(each), layout.LABELS, each) for each in suggested_labels(graph)),
        ]

    def _list_changes(self, graph: PackedGraph) -> tuple[Changes, Changes]:
        """Return the changes that move each activity to its place, and those that must follow."""
        kinds = zip(graph.ids, graph.vertices[0] if graph.ids else (), strict=True)
        # An agent, or a vertex that only an edge names here, may be known as an activity too.
        ids = (id.encode() for id, bits in kinds if bits != KIND_BITS["entity"])
        cells = self._reader.cells(ids, [*DESCRIPTION, PLACE])
        recorded, changes, outdated = defaultdict[bytes, list[Place]](list), Changes(), Changes()
        for cell in cells:
            if cell.family == PLACE:
                recorded[cell.row].append(Place.read(cell.qualifier))
        for id, place in _places(graph, cells):
            row, entries = row_of(id), place.entries(id)
            changes.put(row, PLACE, place.qualifier())
            for key in entries:
                changes.put(*key)
            for old in recorded.get(row, ()):
                if old != place:
                    outdated.delete(row, PLACE, old.qualifier())
                    for key in {*old.entries(id)} - {*entries}:
                        changes.delete(*key)
        return changes, outdated


def _places(graph: PackedGraph, cells: Sequence[Cell]) -> Iterator[tuple[bytes, Place]]:
    """Yield the id and the place of each activity in these cells, which include the graph's own."""
    by_row, unfinished = defaultdict[bytes, list[Cell]](list), set(graph.unfinished)
    for cell in cells:
        by_row[cell.row].append(cell)
    # Most rows hold only this graph's two times and its statement, and so need no merging.
    for step, start, at in graph.runs:
        id, first, last = graph.ids[at].encode(), graph.vertices[2][at], graph.vertices[3][at]
        if first is not None and last is not None:
            row = row_of(id)
            values = [cell.value for cell in by_row[row]]
            if values[:-1] == [time_bytes(first), time_bytes(last)]:
                del by_row[row]
                yield id, Place(step, start, first, last, at in unfinished)
    for vertex in vertices_in([cell for own in by_row.values() for cell in own]).values():
        if "activity" in vertex.kinds:
            yield vertex.id.encode(), Place.of(vertex)


def _vertex_changes(graph: PackedGraph) -> Changes:
    changes = Changes()
    for id, bits, attributes, first, last, detail in zip(graph.ids, *graph.vertices, strict=True):
        row = row_of(id.encode())
        if (bits, attributes, detail) != NO_STATEMENT:
            statement = statement_text(bits, attributes, detail).encode()
            changes.put(row, layout.STATEMENT, digest_of(statement), statement)
        for kind in _KINDS[bits]:
            changes.put(row, kind)
        if first is not None:
            changes.put(row, layout.FIRST, b"", time_bytes(first))
        changes.put(row, layout.LAST, b"", layout.NO_TIME if last is None else time_bytes(last))
    for declared in map(pack, graph.namespaces):
        changes.put(row_of(b""), layout.NAMESPACE, digest_of(declared), declared)
    return changes

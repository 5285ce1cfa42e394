"""Merges a graph into the table. Each cell can be written again, and in any order."""

from collections import defaultdict

from curator.store.accumulo import layout
from curator.store.accumulo.cells import Changes
from curator.store.accumulo.client import AccumuloClient
from curator.store.accumulo.layout import PLACE, digest_of, edge_member, row_of, time_bytes
from curator.store.accumulo.places import Place
from curator.store.accumulo.reader import DESCRIPTION, Reader, vertices_in
from curator.store.accumulo.sets import Members, add_members
from curator.store.keyvalue.records import NO_STATEMENT, pack, statement_text, suggested_labels
from curator.store.keyvalue.spreading import Spreader
from curator.store.packed import KIND_BITS, PackedGraph

_KINDS = [
    [layout.KIND[kind] for kind, bit in KIND_BITS.items() if bits & bit]
    for bits in range(1 << len(KIND_BITS))
]


class Writer:
    def __init__(self, client: AccumuloClient) -> None:
        self._client, self._reader, self._spreader = client, Reader(client), Spreader()

    def add(self, graph: PackedGraph) -> None:
        # The vertices go first, so that no reader meets an edge that lacks its ends.
        with self._client.writing(_vertex_changes(graph)):
            index = self._index_changes(graph)
        with self._client.writing(index):
            lists, outdated = self._list_changes(graph)
        self._client.write(lists)
        # An old place is the only way to find its entries, so it goes after them.
        self._client.write(outdated)

    def _index_changes(self, graph: PackedGraph) -> Changes:
        """Return the cells of the edges, in both directions, and of the search terms."""
        changes = Changes()
        leaving, arriving, listed = (defaultdict[bytes, Members](dict) for _ in range(3))
        # A missing end is at -1.
        ids = [*map(str.encode, graph.ids), b""]
        for source, relation, target, _, id, text in zip(*graph.edges, strict=True):
            detail, digest = text.encode(), bytes.fromhex(id)
            leaving[ids[source]][edge_member(relation, detail, ids[target])] = detail
            if target >= 0:
                arriving[ids[target]][edge_member(relation, detail, ids[source])] = detail
            changes.put(layout.edge_source_row(digest), layout.EDGE_SOURCE, digest, ids[source])
        for name, (terms, positions) in graph.terms.items():
            for term, position in zip(terms, positions, strict=True):
                listed[layout.term_name((name, term))][ids[position]] = b""
        self._spreader.forget_quiet_sets()
        add_members(changes, self._spreader, layout.EDGES[True], leaving)
        add_members(changes, self._spreader, layout.EDGES[False], arriving)
        add_members(changes, self._spreader, layout.TERM, listed)
        for label in suggested_labels(graph):
            changes.put(layout.label_row(label), layout.LABELS, label)
        return changes

    def _list_changes(self, graph: PackedGraph) -> tuple[Changes, Changes]:
        """Return the changes that move each activity to its place, and those that must follow."""
        kinds = zip(graph.ids, graph.vertices[0] if graph.ids else (), strict=True)
        # A vertex that only an edge names here may have been declared as an activity before.
        ids = (id.encode() for id, bits in kinds if not bits or bits & KIND_BITS["activity"])
        cells = self._reader.cells(ids, [*DESCRIPTION, PLACE])
        recorded, changes, outdated = defaultdict[bytes, list[Place]](list), Changes(), Changes()
        for cell in cells:
            if cell.family == PLACE:
                recorded[cell.row].append(Place.read(cell.qualifier))
        for vertex in (each for each in vertices_in(cells).values() if "activity" in each.kinds):
            id, place = vertex.id.encode(), Place.of(vertex)
            row, entries = row_of(id), dict(place.entries(id))
            changes.put(row, PLACE, place.qualifier())
            for key, value in entries.items():
                changes.put(*key, value)
            for old in (old for old in recorded.get(row, ()) if old != place):
                outdated.delete(row, PLACE, old.qualifier())
                for key in dict(old.entries(id)).keys() - entries.keys():
                    changes.delete(*key)
        return changes, outdated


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

"""A graph as flat columns of text and numbers: the form in which stores take and keep it.

Packing needs no store, so another process can do it.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import compress, repeat
from typing import Any

import msgspec

from curator.model.notations.names import check_id
from curator.model.prov.edges import NO_BUNDLE, Edge, Record
from curator.model.prov.values import Attributes
from curator.model.prov.vertices import UNDESCRIBED, Declarations, Vertex
from curator.model.prov.vocabulary import END_TIME, KINDS, RELATIONS, START_TIME
from curator.store.errors import damage_if
from curator.store.run_index import is_unfinished, run_place
from curator.store.search_terms import search_terms
from curator.store.time_index import DATING_RELATIONS, StatedTimes

RELATION_NAMES = tuple(RELATIONS)
RELATION_NUMBERS = {name: number for number, name in enumerate(RELATION_NAMES)}
KIND_BITS = {kind: 1 << position for position, kind in enumerate(KINDS)}

_ACTIVITY = KIND_BITS["activity"]
_DECLARATIONS = [
    frozenset((kind, "") for kind, bit in KIND_BITS.items() if bits & bit)
    for bits in range(1 << len(KINDS))
]
_BITS = {declarations: bits for bits, declarations in enumerate(_DECLARATIONS)}


class _VertexDetail(msgspec.Struct, array_like=True, omit_defaults=True):
    exit: tuple[int, str] | None = None
    # All the declarations, if any is in a bundle.
    declarations: list[tuple[str, str]] | None = None


class _EdgeDetail(msgspec.Struct, array_like=True, omit_defaults=True):
    attributes: Attributes
    identifier: str | None = None
    bundles: list[str] | None = None


_encode = msgspec.json.Encoder().encode
_decode_attributes = msgspec.json.Decoder(list[Attributes]).decode
_decode_vertex_detail = msgspec.json.Decoder(_VertexDetail).decode
_decode_edge_detail = msgspec.json.Decoder(_EdgeDetail).decode


@dataclass(slots=True)
class PackedGraph:
    """A graph in columns. An edge refers to a vertex by its position in `ids`, or -1 for none."""

    ids: list[str] = field(default_factory=list)
    # The columns of `vertex_row` and of `edge_row`.
    vertices: list[tuple[Any, ...]] = field(default_factory=list)
    edges: list[tuple[Any, ...]] = field(default_factory=list)
    # Attribute name -> its search terms, and the vertex of each.
    terms: dict[str, tuple[list[str], list[int]]] = field(default_factory=dict)
    namespaces: list[tuple[str, str]] = field(default_factory=list)
    # The rows of `run_rows`, with each activity's position.
    runs: list[tuple[int, int, int]] = field(default_factory=list)
    # The positions of the activities that have not ended, and the times that the records state.
    unfinished: list[int] = field(default_factory=list)
    times: StatedTimes = field(default_factory=StatedTimes)

    def records(self) -> list[Record]:
        found: list[Record] = [*read_vertices(self.ids, *self.vertices)] if self.ids else []
        if self.edges:
            sources, relations, targets, _, ids, details = self.edges
            found += read_edges(
                dict(enumerate(self.ids)), sources, relations, targets, ids, details
            )
        return found


class Packer:
    """Merges records as `Graph` does. For speed, it keeps each edge as its row."""

    def __init__(self) -> None:
        self.namespaces: set[tuple[str, str]] = set()
        self._vertices: list[Vertex] = []
        self._positions: dict[str, int] = {}
        # The edges' rows, by the columns of their SQL primary key.
        self._edges: dict[tuple[int, ...], tuple[Any, ...]] = {}
        self._times = StatedTimes()

    def add(self, records: Iterable[Record], time: int | None = None) -> tuple[str, ...]:
        """Merge in records that were stated at `time`, and return the ids that they name."""
        named: dict[str | None, int] = {None: -1}
        for record in records:
            if isinstance(record, Vertex):
                named[record.id] = self._merge(record.stated_at(time))
                continue
            source, target = record.source, record.target
            if source not in named:
                named[source] = self._see(source, time)
            if target not in named:
                named[target] = self._see(target, time)
            row = edge_row(named[source], named[target], record)
            if (earlier := self._edges.setdefault(row[:4], row)) is not row:
                self._edges[row[:4]] = (*row[:5], merged_detail(earlier[5], row[5]))
            elif source and record.relation in DATING_RELATIONS:
                self._times.add_edge(row[0], row[2], record)
        return tuple(filter(None, named))

    def vertices_with(self, attribute: str) -> list[Vertex]:
        return [vertex for vertex in self._vertices if attribute in vertex.attributes]

    def pack(self) -> PackedGraph:
        packed = PackedGraph(list(self._positions), namespaces=sorted(self.namespaces))
        packed.vertices = list(zip(*map(vertex_row, self._vertices), strict=True))
        packed.edges = list(zip(*self._edges.values(), strict=True))
        bits = packed.vertices[0] if packed.vertices else ()
        packed.runs = run_rows(compress(enumerate(self._vertices), map(_ACTIVITY.__and__, bits)))
        packed.unfinished = [at for _, _, at in packed.runs if is_unfinished(self._vertices[at])]
        listed, packed.times = packed.terms, self._times
        for position, vertex in enumerate(self._vertices):
            if START_TIME in vertex.attributes or END_TIME in vertex.attributes:
                packed.times.add_vertex(position, vertex)
            for name, term in search_terms(vertex):
                terms, positions = listed.get(name) or listed.setdefault(name, ([], []))
                terms.append(term)
                positions.append(position)
        return packed

    def _merge(self, vertex: Vertex) -> int:
        if (position := self._positions.get(vertex.id)) is not None:
            self._vertices[position].merge(vertex)
            return position
        position = self._positions[check_id(vertex.id)] = len(self._vertices)
        self._vertices.append(vertex)
        return position

    def _see(self, id: Any, time: int | None) -> int:
        """Note that an edge named this vertex at `time`, and return the vertex's position."""
        if (position := self._positions.get(id)) is None:
            return self._merge(Vertex(id, UNDESCRIBED, {}, time, time))
        if time is not None:
            self._vertices[position].see(time)
        return position


def vertex_row(vertex: Vertex) -> tuple[Any, ...]:
    bits, declarations = _BITS.get(vertex.declarations), None
    if bits is None:
        bits = sum(KIND_BITS[kind] for kind in vertex.kinds)
        declarations = sorted(vertex.declarations)
    detail = b""
    if vertex.exit or declarations:
        detail = _encode(_VertexDetail(vertex.exit, declarations))
    attributes = _encode(vertex.attributes).decode()
    return bits, attributes, vertex.first_seen, vertex.last_seen, detail.decode()


def run_rows(vertices: Iterable[tuple[int, Vertex]]) -> list[tuple[int, int, int]]:
    """Return the step, the start and the number of each of these vertices that is an activity."""
    return [(*run_place(each), at) for at, each in vertices if _has_activity(each.declarations)]


@lru_cache(maxsize=64)
def _has_activity(declarations: Declarations) -> bool:
    return any(kind == "activity" for kind, _ in declarations)


@damage_if(ValueError, LookupError, TypeError)
def read_vertices(ids: Sequence[str], *columns: Sequence[Any]) -> list[Vertex]:
    """Build vertices from the columns of `vertex_row`."""
    bits, attributes, first_seen, last_seen, details = columns
    declarations = map(_DECLARATIONS.__getitem__, bits)
    values = _decode_attributes(f"[{','.join(attributes)}]")
    vertices = list(map(Vertex, ids, declarations, values, first_seen, last_seen))
    for vertex, detail in compress(zip(vertices, details, strict=True), details):
        more = _decode_vertex_detail(detail)
        vertex.exit = more.exit
        if more.declarations:
            vertex.declarations = frozenset(more.declarations)
    return vertices


def merged_rows(
    ids: Sequence[str], stored: Sequence[Sequence[Any]], stated: Sequence[Sequence[Any]]
) -> Iterator[tuple[int, tuple[Any, ...]]]:
    """Merge `stated` into `stored`, and yield the position and new row of each changed vertex.

    Both hold the columns of `vertex_row` for the same ids.
    """
    before, new = list(zip(*stored, strict=True)), read_vertices(ids, *stated)
    for at, vertex in enumerate(read_vertices(ids, *stored)):
        vertex.merge(new[at])
        if (row := vertex_row(vertex)) != before[at]:
            yield at, row


def edge_row(source: int, target: int, edge: Edge) -> tuple[Any, ...]:
    variant, detail = 0, ""
    if edge.attributes or edge.identifier:
        variant = int.from_bytes(bytes.fromhex(edge.id[:16]), signed=True)
    if variant or edge.bundles is not NO_BUNDLE:
        bundles = None if edge.bundles == NO_BUNDLE else sorted(edge.bundles)
        detail = _encode(_EdgeDetail(edge.attributes, edge.identifier, bundles)).decode()
    return source, RELATION_NUMBERS[edge.relation], target, variant, edge.id, detail


def merged_detail(ours: str, theirs: str) -> str:
    """Merge the details of two statements of one edge, which can differ only in their bundles."""
    if ours == theirs:
        return ours
    both = [_decode_edge_detail(detail or "[{}]") for detail in (ours, theirs)]
    both[0].bundles = sorted({bundle for each in both for bundle in each.bundles or NO_BUNDLE})
    return _encode(both[0]).decode()


@damage_if(ValueError, LookupError, TypeError)
def read_edges(ids_by_key: Mapping[Any, str], *columns: Sequence[Any]) -> list[Edge]:
    """Build edges from the columns of `edge_row`, less the variant. An unknown end becomes None."""
    sources, relations, targets, ids, details = columns
    edges = list(
        map(
            Edge,
            map(RELATION_NAMES.__getitem__, relations),
            map(ids_by_key.get, sources),
            map(ids_by_key.get, targets),
            [{} for _ in ids],
            repeat(None),
            repeat(NO_BUNDLE),
            ids,
        )
    )
    for edge, detail in compress(zip(edges, details, strict=True), details):
        more = _decode_edge_detail(detail)
        edge.attributes, edge.identifier = more.attributes, more.identifier
        if more.bundles:
            edge.bundles = frozenset(more.bundles)
    return edges

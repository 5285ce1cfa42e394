"""A graph as flat columns of text and numbers: the form in which stores take and keep it.

Packing needs no store, so another process can do it.
"""

from dataclasses import dataclass, field
from typing import Any

import msgspec

from curator.model.edges import NO_BUNDLE, Edge
from curator.model.graph import Graph
from curator.model.names import check_id
from curator.model.values import Attributes
from curator.model.vertices import Vertex
from curator.model.vocabulary import KINDS, RELATIONS
from curator.store.search_terms import search_terms

RELATION_NAMES = tuple(RELATIONS)
RELATION_NUMBERS = {name: number for number, name in enumerate(RELATION_NAMES)}
KIND_BITS = {kind: 1 << position for position, kind in enumerate(KINDS)}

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
_decode_attributes = msgspec.json.Decoder(Attributes).decode
_decode_vertex_detail = msgspec.json.Decoder(_VertexDetail).decode
_decode_edge_detail = msgspec.json.Decoder(_EdgeDetail).decode


@dataclass(slots=True)
class PackedGraph:
    """A vertex is known by its position in `ids`, and a missing end by -1."""

    ids: list[str] = field(default_factory=list)
    # The columns of `vertex_row` and of `edge_row`.
    vertices: list[tuple[Any, ...]] = field(default_factory=list)
    edges: list[tuple[Any, ...]] = field(default_factory=list)
    # Attribute name -> its search terms, and the vertex of each.
    terms: dict[str, tuple[list[str], list[int]]] = field(default_factory=dict)
    namespaces: list[tuple[str, str]] = field(default_factory=list)


def pack(graph: Graph) -> PackedGraph:
    ids = list(graph.vertices)
    for id in ids:
        check_id(id)
    packed = PackedGraph(ids, namespaces=sorted(graph.namespaces))
    position_of: dict[str | None, int] = {id: position for position, id in enumerate(ids)}
    position_of[None] = -1
    vertex_rows = map(vertex_row, graph.vertices.values())
    edge_rows = [
        edge_row(position_of[e.source], position_of[e.target], e) for e in graph.edges.values()
    ]
    packed.vertices = list(zip(*vertex_rows, strict=True))
    packed.edges = list(zip(*edge_rows, strict=True))
    for position, vertex in enumerate(graph.vertices.values()):
        for name, term in search_terms(vertex):
            terms, positions = packed.terms.get(name) or packed.terms.setdefault(name, ([], []))
            terms.append(term)
            positions.append(position)
    return packed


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


def read_vertex(row: tuple[Any, ...]) -> Vertex:
    """From a vertex row with a key before it and the id after."""
    _, bits, attributes, first_seen, last_seen, detail, id = row
    vertex = Vertex(id, _DECLARATIONS[bits], _decode_attributes(attributes), first_seen, last_seen)
    if detail:
        more = _decode_vertex_detail(detail)
        vertex.exit = more.exit
        if more.declarations:
            vertex.declarations = frozenset(more.declarations)
    return vertex


def edge_row(source: int, target: int, edge: Edge) -> tuple[Any, ...]:
    id = bytes.fromhex(edge.id)
    variant, detail = 0, ""
    if edge.attributes or edge.identifier:
        variant = int.from_bytes(id[:8], signed=True)
    if variant or edge.bundles is not NO_BUNDLE:
        bundles = None if edge.bundles == NO_BUNDLE else sorted(edge.bundles)
        detail = _encode(_EdgeDetail(edge.attributes, edge.identifier, bundles)).decode()
    return source, RELATION_NUMBERS[edge.relation], target, variant, id, detail


def read_edge(
    source: str | None, relation: int, target: str | None, id: bytes, detail: str
) -> Edge:
    if not detail:
        return Edge(RELATION_NAMES[relation], source, target, {}, None, NO_BUNDLE, id.hex())
    more = _decode_edge_detail(detail)
    bundles = frozenset(more.bundles) if more.bundles else NO_BUNDLE
    return Edge(
        RELATION_NAMES[relation],
        source,
        target,
        more.attributes,
        more.identifier,
        bundles,
        id.hex(),
    )

"""Vertices and edges as rows."""

from typing import Any

import msgspec

from curator.model.edges import NO_BUNDLE, Edge
from curator.model.values import Attributes
from curator.model.vertices import Vertex
from curator.model.vocabulary import KINDS, RELATIONS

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


def vertex_row(key: int, vertex: Vertex) -> tuple[Any, ...]:
    bits, declarations = _BITS.get(vertex.declarations), None
    if bits is None:
        bits = sum(KIND_BITS[kind] for kind in vertex.kinds)
        declarations = sorted(vertex.declarations)
    detail = b""
    if vertex.exit or declarations:
        detail = _encode(_VertexDetail(vertex.exit, declarations))
    attributes = _encode(vertex.attributes).decode()
    return key, bits, attributes, vertex.first_seen, vertex.last_seen, detail.decode()


def read_vertex(row: tuple[Any, ...]) -> Vertex:
    """From a vertex row with the id after it."""
    _, bits, attributes, first_seen, last_seen, detail, id = row
    vertex = Vertex(id, _DECLARATIONS[bits], _decode_attributes(attributes), first_seen, last_seen)
    if detail:
        more = _decode_vertex_detail(detail)
        vertex.exit = more.exit
        if more.declarations:
            vertex.declarations = frozenset(more.declarations)
    return vertex


def edge_row(source: int, target: int, edge: Edge) -> tuple[Any, ...]:
    # The driver binds a bytearray directly, but looks for an adapter for bytes.
    id = bytearray.fromhex(edge.id)
    variant, detail = 0, ""
    if edge.attributes or edge.identifier:
        variant = int.from_bytes(id[:8], signed=True)
    if variant or edge.bundles != NO_BUNDLE:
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

"""The stored forms of a vertex's statement and of one end of an edge."""

from collections.abc import Iterable, Sequence
from typing import Any

import msgspec

from curator.model.prov.edges import Edge
from curator.model.prov.graph import Graph
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import LABEL
from curator.store.packed import PackedGraph, read_edges, read_vertices
from curator.store.search_terms import FILE_NAME, MAX_TERM_LENGTH

# An edge as seen from one end: the near end, the relation, the far end and the detail.
End = tuple[str, int, str, str]
# The kinds, attributes and detail of a vertex that only edges have named. It needs no statement.
NO_STATEMENT = 0, "{}", ""
# The attributes whose values are suggested as names.
SUGGESTED = LABEL, FILE_NAME

pack = msgspec.json.Encoder().encode
unpack = msgspec.json.Decoder().decode


def statement_text(bits: int, attributes: str, detail: str, *times: int) -> str:
    """Return the stored form of a statement. It has both of its times, or neither."""
    return f"{bits}\n{attributes}\n{detail}" + "".join(f"\n{time}" for time in times)


def read_statements(statements: Iterable[tuple[bytes, bytes]]) -> list[Vertex]:
    """Return one vertex for each (id, stored statement), without merging them."""
    rows = list[tuple[Any, ...]]()
    for id, statement in statements:
        bits, attributes, detail, *times = statement.decode().split("\n")
        seen = map(int, times) if times else (None, None)
        rows.append((id.decode(), int(bits), attributes, *seen, detail))
    return read_vertices(*zip(*rows, strict=True)) if rows else []


def stated_edges(ends: Sequence[End], upstream: bool) -> list[Edge]:
    """Return one edge for each of `ends`, without merging duplicates."""
    if not ends:
        return []
    near, relations, far, details = zip(*ends, strict=True)
    sources, targets = (near, far) if upstream else (far, near)
    named = {id: id for id in {*near, *far} if id}
    return read_edges(named, sources, relations, targets, [None] * len(ends), details)


def merged_edges(ends: Sequence[End], upstream: bool) -> list[Edge]:
    """Return the distinct edges. One is stored once for each bundle that stated it."""
    return list(Graph(stated_edges(ends, upstream)).edges.values())


def suggested_labels(graph: PackedGraph) -> set[bytes]:
    """Return the graph's labels and file names, except those that the index has shortened."""
    terms = (term for name in SUGGESTED for term in graph.terms.get(name, ([], []))[0])
    return {term.encode() for term in terms if len(term) < MAX_TERM_LENGTH}

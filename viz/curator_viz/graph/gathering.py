"""Reads from the store the lineage that an address asks for."""

from collections.abc import Callable
from dataclasses import dataclass

from curator.analysis.describing import Describer
from curator.analysis.naming import resolve
from curator.analysis.search import matcher
from curator.model.graph import Graph
from curator.store import Database, LogFilter, Query
from curator_viz.address import Address
from curator_viz.graph.folding import Picture, fold
from curator_viz.graph.marks import Marks, marks_of

PARAMETERS = ("id", "dir", "depth", "relation", "match", "only", "up", "down", "open", "limit")
MOST_VERTICES = 30_000
NODES = 150
MOST_NODES = 1350
_EXPANDING_HOPS = 2


@dataclass(frozen=True)
class Lineage:
    graph: Graph
    starts: list[str]
    # Of the vertices that have any.
    marks: dict[str, Marks]
    # None if nothing is being looked for.
    matching: set[str] | None
    picture: Picture
    has_lines: bool


def gather(database: Database, address: Address, describer: Describer) -> Lineage:
    starts = ids_of(database.graph, address.all("id"))
    graph = _walk(database.graph, starts, address)
    levels = database.logs.count_by_activity(LogFilter(activities=graph.vertices.keys()))
    marks = marks_of(graph, levels)
    matching = None
    if text := address.get("match"):
        matches = matcher(database.graph, describer, text)
        matching = {id for id, vertex in graph.vertices.items() if matches(vertex)}
    picture = fold(
        graph,
        starts,
        marks,
        pinned=[*address.all("up"), *address.all("down")],
        sought=matching or (),
        only=matching if address.get("only") else None,
        opened=address.all("open"),
        limit=min(address.number("limit") or NODES, MOST_NODES),
        is_tidy=not address.get("relation"),
    )
    return Lineage(graph, starts, marks, matching, picture, bool(levels))


def ids_of(store: Query, names: list[str]) -> list[str]:
    """An id means itself, even the bare name of a file that could not be read."""
    ids = (name if store.vertex(name) else resolve(store, name).vertex.id for name in names)
    return list(dict.fromkeys(ids))


def _walk(store: Query, starts: list[str], address: Address) -> Graph:
    direction = address.choice("dir", "up", "down", "both")
    relations = address.all("relation") or None
    walks: dict[str, Callable[..., Graph]] = {"up": store.ancestors, "down": store.descendants}
    graph = Graph()
    for way, walk in walks.items():
        if direction in (way, "both"):
            depth = address.number("depth")
            found = walk(starts, depth=depth, relations=relations, limit=MOST_VERTICES)
            graph.add(found)
            graph.truncated |= found.truncated
        if more := address.all(way):
            graph.add(walk(more, depth=_EXPANDING_HOPS, relations=relations, limit=MOST_VERTICES))
    graph.namespaces = store.namespaces()
    return graph

"""The folding that makes a lineage small enough to read, and keeps its problems visible."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from curator.model.prov.edges import Edge
from curator.model.prov.graph import Graph
from curator_viz.graph.clutter import idle_jobs, nested, redundant_edges
from curator_viz.graph.hubs import DrawnNode, HubWalk, key_of
from curator_viz.graph.marks import Marks

_KEPT_IN_SIGHT = 5


class DrawnEdge(NamedTuple):
    """An edge of the drawing, between the nodes that have these keys."""

    effect: str
    cause: str
    relation: str


@dataclass
class Picture:
    """A lineage after folding: the nodes and edges to draw, without their positions."""

    # The nodes by key, nearest to the start first.
    nodes: dict[str, DrawnNode]
    links: dict[DrawnEdge, list[Edge]]
    # For each vertex id, the key of the node that shows it.
    place: dict[str, str]
    # How many vertices the limit left out.
    cut: int


def fold(
    graph: Graph,
    starts: Sequence[str],
    marks: Mapping[str, Marks],
    *,
    limit: int,
    pinned: Sequence[str] = (),
    sought: Collection[str] = (),
    route: Collection[str] = (),
    only: Collection[str] | None = None,
    opened: Sequence[str] = (),
    is_tidy: bool = True,
) -> Picture:
    """Fold a graph into a picture of at most `limit` nodes.

    `opened` holds a node's key once for each time that the user unfolded it. With `only`, keep just
    the paths from the start to those vertices. Those on the `route` are never folded.
    """
    starts = [id for id in dict.fromkeys(starts) if id in graph.vertices]
    roots = [*starts, *(id for id in pinned if id in graph.vertices)]
    needless = (
        redundant_edges(graph, roots) | idle_jobs(graph, {*roots, *marks, *sought})
        if is_tidy
        else set()
    )
    edges = [e for id, e in graph.edges.items() if e.source and e.target and id not in needless]
    came_from = HubWalk(edges, starts, roots).came_from
    if only is not None:
        wanted = _with_paths(came_from, [*roots, *only])
        edges = [edge for edge in edges if edge.source in wanted and edge.target in wanted]
    worst = sorted(filter(marks.__contains__, came_from), key=marks.__getitem__, reverse=True)
    found = islice(filter(set(sought).__contains__, came_from), _KEPT_IN_SIGHT)
    notable = {*roots, *worst[:_KEPT_IN_SIGHT], *found, *route}
    times_opened = Counter(opened)
    open_ids = {id for id in graph.vertices if key_of(id) in times_opened} if opened else set()
    home = nested(graph, notable, open_ids)
    kept = {home.get(id, id) for id in _with_paths(came_from, notable)}
    walk = HubWalk(edges, starts, roots, home, kept, times_opened)
    nodes = walk.nodes
    for id, outer in home.items():
        if outer in walk.place:
            walk.place[outer].folded.append(id)
    # Draw the paths to notable vertices if they fit in half the limit, and then the nearest nodes.
    on_way = [node.key for node in nodes if node.vertex in kept]
    first = set(on_way if len(on_way) <= limit // 2 else ())
    drawn = first | set(islice((n.key for n in nodes if n.key not in first), limit - len(first)))
    cut = sum(len(node.ids) for node in nodes if node.key not in drawn)
    return _linked([node for node in nodes if node.key in drawn], edges, cut)


def _with_paths(came_from: Mapping[str, str | None], ids: Iterable[str]) -> set[str]:
    """Return these vertices and all those on the paths by which the walk reached them."""
    found: set[str] = set()
    for start in ids:
        id: str | None = start
        while id is not None and id in came_from and id not in found:
            found.add(id)
            id = came_from[id]
    return found


def _linked(nodes: list[DrawnNode], edges: Iterable[Edge], cut: int) -> Picture:
    """Build the picture by grouping the graph's edges between these nodes."""
    place = {id: node.key for node in nodes for id in node.ids}
    by_key = {node.key: node for node in nodes}
    links: dict[DrawnEdge, list[Edge]] = {}
    for edge in edges:
        effect, cause = place.get(edge.source or ""), place.get(edge.target or "")
        if effect and cause and (effect != cause or by_key[effect].ids == [edge.source]):
            links.setdefault(DrawnEdge(effect, cause, edge.relation), []).append(edge)
    # The checkpoints folded into an activity only repeat what it used.
    used = {link[:2] for link in links if link.relation == "used" and by_key[link.effect].folded}
    links = {k: v for k, v in links.items() if k.relation != "wasInfluencedBy" or k[:2] not in used}
    return Picture(by_key, links, place, cut)

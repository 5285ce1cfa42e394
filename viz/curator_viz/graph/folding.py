"""Makes a lineage small enough to read, and keeps what went wrong in sight."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from itertools import islice
from typing import NamedTuple

from curator.model.edges import Edge
from curator.model.graph import Graph
from curator_viz.graph.marks import Marks
from curator_viz.graph.tidying import nested, says_nothing_new

# More neighbours of one sort than this are folded.
HUB = 12
OPENED_AT_ONCE = 20
_KEPT_IN_SIGHT = 5


class Way(NamedTuple):
    relation: str
    upstream: bool


@dataclass
class Node:
    # Short, and the same in every drawing.
    key: str
    # None for a fold of a hub's neighbours.
    vertex: str | None
    # Nested in the vertex; or the hub's neighbours, and then what only they lead to.
    folded: list[str] = field(default_factory=list)
    neighbours: int = 0
    way: Way | None = None

    @property
    def ids(self) -> list[str]:
        return [self.vertex, *self.folded] if self.vertex else self.folded


class Link(NamedTuple):
    """Between two nodes, by their keys."""

    effect: str
    cause: str
    relation: str


@dataclass
class Picture:
    # Nearest first.
    nodes: dict[str, Node]
    links: dict[Link, list[Edge]]
    # Vertex -> the key of the node that shows it.
    place: dict[str, str]
    # How many vertices the limit left out.
    cut: int


def key_of(*parts: object) -> str:
    return blake2b(repr(parts).encode(), digest_size=6).hexdigest()


def fold(
    graph: Graph,
    starts: Sequence[str],
    marks: Mapping[str, Marks],
    *,
    limit: int,
    pinned: Sequence[str] = (),
    sought: Collection[str] = (),
    only: Collection[str] | None = None,
    opened: Sequence[str] = (),
    is_tidy: bool = True,
) -> Picture:
    """`opened` has a node's key once for each time that it was opened.

    With `only`, all else that is not on a way from the start to one of those is left out.
    """
    roots = [id for id in dict.fromkeys([*starts, *pinned]) if id in graph.vertices]
    needless = says_nothing_new(graph, roots) if is_tidy else set()
    edges = [e for id, e in graph.edges.items() if e.source and e.target and id not in needless]
    came_from = _search_tree(_neighbours(edges, {}), [id for id in starts if id in roots] + roots)
    if only is not None:
        wanted = _with_ways(came_from, [*roots, *only])
        edges = [edge for edge in edges if edge.source in wanted and edge.target in wanted]
    worst = sorted(filter(marks.__contains__, came_from), key=marks.__getitem__, reverse=True)
    found = islice(filter(set(sought).__contains__, came_from), _KEPT_IN_SIGHT)
    notable = {*roots, *worst[:_KEPT_IN_SIGHT], *found}
    times_opened = Counter(opened)
    open_ids = {id for id in graph.vertices if key_of(id) in times_opened} if opened else set()
    home = nested(graph, notable, open_ids)
    kept = {home.get(id, id) for id in _with_ways(came_from, notable)}
    folder = _HubFolder(_neighbours(edges, home), kept, times_opened)
    nodes = folder.fold(roots)
    for id, outer in home.items():
        if outer in folder.place:
            folder.place[outer].folded.append(id)
    # The nearest are drawn. The way to a notable vertex is too, if there is room for it.
    on_way = [node.key for node in nodes if node.vertex in kept]
    first = set(on_way if len(on_way) <= limit // 2 else ())
    drawn = first | set(islice((n.key for n in nodes if n.key not in first), limit - len(first)))
    cut = sum(len(node.ids) for node in nodes if node.key not in drawn)
    return _linked([node for node in nodes if node.key in drawn], edges, cut)


_Neighbours = dict[str, dict[Way, dict[str, None]]]


def _neighbours(edges: Iterable[Edge], home: Mapping[str, str]) -> _Neighbours:
    around: _Neighbours = defaultdict(lambda: defaultdict(dict))
    for edge in edges:
        effect, cause = edge.source or "", edge.target or ""
        effect, cause = home.get(effect, effect), home.get(cause, cause)
        around[effect][Way(edge.relation, True)][cause] = None
        around[cause][Way(edge.relation, False)][effect] = None
    return around


def _search_tree(around: _Neighbours, roots: Sequence[str]) -> dict[str, str | None]:
    """Each vertex, nearest first, with the one before it on a shortest way from a root."""
    came_from: dict[str, str | None] = dict.fromkeys(roots)
    queue = list(came_from)
    for id in queue:
        for others in around[id].values():
            new = [other for other in others if other not in came_from]
            came_from.update(dict.fromkeys(new, id))
            queue += new
    return came_from


def _with_ways(came_from: Mapping[str, str | None], ids: Iterable[str]) -> set[str]:
    found: set[str] = set()
    for start in ids:
        id: str | None = start
        while id is not None and id in came_from and id not in found:
            found.add(id)
            id = came_from[id]
    return found


class _HubFolder:
    """Walks outwards. A fold takes in what lies beyond it, up to where many ways meet again."""

    def __init__(self, around: _Neighbours, kept: set[str], opened: Counter[str]) -> None:
        self._around, self._kept, self._opened = around, kept, opened
        self._nodes: list[Node] = []
        self.place: dict[str, Node] = {}
        self._shown: list[str] = []
        self._hidden: list[str] = []

    def fold(self, roots: Sequence[str]) -> list[Node]:
        for id in roots:
            self._show(id)
        while self._shown or self._hidden:
            # First all that can be reached in the open, so that no fold takes any of it.
            if shown := self._shown:
                self._shown = []
                for id in shown:
                    self._step_from(id)
            else:
                self._step_from_folds()
        return self._nodes

    def _step_from(self, id: str) -> None:
        for way, others in sorted(self._around[id].items()):
            new = [other for other in others if other not in self.place]
            spare = [other for other in new if other not in self._kept]
            key = key_of(id, *way)
            spare = spare[self._opened[key] * OPENED_AT_ONCE :]
            if len(spare) > HUB:
                self._nodes.append(node := Node(key, None, [], len(spare), way))
                for other in spare:
                    self._hide(other, node)
            for other in new:
                if other not in self.place:
                    self._show(other)

    def _step_from_folds(self) -> None:
        reached: dict[str, list[str]] = defaultdict(list)
        hidden, self._hidden = self._hidden, []
        for id in hidden:
            for other in {other: None for each in self._around[id].values() for other in each}:
                if other not in self.place:
                    reached[other].append(id)
        meetings = {id for id, ways in reached.items() if len(ways) > HUB}
        for id, ways in reached.items():
            if id in self._kept or (id in meetings and len(meetings) <= HUB):
                self._show(id)
            else:
                self._hide(id, self.place[ways[0]])

    def _show(self, id: str) -> None:
        self._nodes.append(node := Node(key_of(id), id))
        self.place[id] = node
        self._shown.append(id)

    def _hide(self, id: str, node: Node) -> None:
        node.folded.append(id)
        self.place[id] = node
        self._hidden.append(id)


def _linked(nodes: list[Node], edges: Iterable[Edge], cut: int) -> Picture:
    place = {id: node.key for node in nodes for id in node.ids}
    by_key = {node.key: node for node in nodes}
    links: dict[Link, list[Edge]] = {}
    for edge in edges:
        effect, cause = place.get(edge.source or ""), place.get(edge.target or "")
        if effect and cause and (effect != cause or by_key[effect].ids == [edge.source]):
            links.setdefault(Link(effect, cause, edge.relation), []).append(edge)
    return Picture(by_key, links, place, cut)

"""Groups items by the steps that they went through, and finds those that went a rare way."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from curator.analysis.checks.journey import MOST_HOPS
from curator.analysis.checks.violations import is_between
from curator.analysis.descriptions import counted, is_checkpoint, status_of
from curator.analysis.explorer_links import link_of
from curator.analysis.lineage.cache import GraphCache
from curator.analysis.lineage.links import Links, Node
from curator.analysis.lineage.walk import Bounds, descendants, links_of
from curator.analysis.reply import Reply
from curator.analysis.reply_fields import Link
from curator.analysis.runs.steps import activities_in, inputs_in
from curator.analysis.trust.gaps import Gap, gaps_near
from curator.model.prov.graph import Graph
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import DATA_RELATIONS, LABEL, PARENT, TYPE
from curator.model.text.templates import template_of
from curator.model.times import END_OF_TIME
from curator.store import Database

# Pairs of (step, next step). The first steps follow "".
_Shape = frozenset[tuple[str, str]]
# An input with which this many runs of one step have succeeded is a setting, not an item.
_SHARED = 3
# So many runs show that a name is a step's own, and does not vary with its item.
_RUNS_OF_A_NAME = 4
# A shape with one item is rare if a similar shape has at least 3. One with several is rare if a
# similar shape has 10 times as many.
_AGAINST_ONE, _AGAINST_SEVERAL = 3, 10


@dataclass
class Shape:
    # The steps from first to last. One that did not end well is shown with its status.
    steps: list[str]
    count: int
    rare: bool
    # For a rare shape: how it differs from the most similar common one, and that one's index.
    differences: list[str]
    common: int | None
    # All the items of a rare shape, or one example of a common shape.
    items: list[Vertex]
    gaps: list[Gap]
    link: Link


@dataclass
class Shapes(Reply):
    cites = True

    ok: bool
    items: int
    # Commonest first.
    shapes: list[Shape]

    @property
    def headline(self) -> str:
        if not self.items:
            return "No item went through a step, so there is nothing to compare."
        rare = [shape for shape in self.shapes if shape.rare]
        found = f"{counted(self.items, 'item')} in {counted(len(self.shapes), 'shape')}."
        strays = counted(sum(shape.count for shape in rare), "item")
        return f"{found} {strays} went a rare way." if rare else f"{found} None is rare."


def shapes(
    database: Database, since: int | None = None, until: int | None = None, like: str | None = None
) -> Shapes:
    """Group the items by shape, and mark the rare shapes. With no `since`, it loads the graph.

    The shape of the item whose id is `like` lists all its items, even if it is common.
    """
    if since is None:
        whole = database.graph.load()
        links = Links(GraphCache.of_whole(database.graph, whole))
        shaping = _Shaping(links, whole)
        items = [item for item in shaping.items() if is_between(item, since, until)]
    else:
        links = links_of(database.graph)
        shaping, items = _recent(links, since, END_OF_TIME if until is None else until)
    groups = defaultdict[_Shape, list[Vertex]](list)
    for item in sorted(items, key=lambda item: (item.first_seen or 0, item.id)):
        if shape := shaping.of(item.id):
            groups[shape].append(item)
    ranked = sorted(groups, key=lambda shape: (-len(groups[shape]), sorted(shape)))
    found: list[Shape] = []
    common: dict[int, _Shape] = {}
    for shape in ranked:
        items = groups[shape]
        needed = _AGAINST_ONE if len(items) == 1 else _AGAINST_SEVERAL * len(items)
        likeness = {
            at: _likeness(shape, other) for at, other in common.items() if found[at].count >= needed
        }
        nearest = max(filter(likeness.get, likeness), key=likeness.__getitem__, default=None)
        steps, link = _in_order(shape), link_of(id=items[0].id, dir="both")
        if nearest is None:
            common[len(found)] = shape
            listed = items if any(item.id == like for item in items) else items[:1]
            found.append(Shape(steps, len(items), False, [], None, listed, [], link))
        else:
            after = descendants(links, [item.id for item in items], Bounds(depth=MOST_HOPS))
            gaps = gaps_near(database.logs, after)
            differences = _differences(shape, common[nearest])
            found.append(Shape(steps, len(items), True, differences, nearest, items, gaps, link))
    return Shapes(len(common) == len(found), sum(map(len, groups.values())), found)


def _recent(links: Links, since: int, until: int) -> tuple["_Shaping", list[Vertex]]:
    """Return the items first seen between these times, reading only what bears on them."""
    store, graph = links.cache.store, Graph()

    def read(ids: Collection[str], upstream: bool) -> set[str]:
        """Add these vertices' edges on one side, and return the far ends."""
        edges = [edge for edge in store.edges_of(ids, upstream) if edge.relation in DATA_RELATIONS]
        far = {id for edge in edges if (id := edge.target if upstream else edge.source)}
        graph.vertices |= store.subgraph(far - graph.vertices.keys(), frozenset()).vertices
        graph.edges |= {edge.id: edge for edge in edges}
        return far

    def shaping() -> _Shaping:
        labels = {step.label for step in activities_in(graph).values() if LABEL in step.attributes}
        others = store.samples(LABEL, labels, _RUNS_OF_A_NAME).values()
        return _Shaping(links, graph, [v for own in others for v in own if "activity" in v.kinds])

    seen = {v.id: v for v in store.first_seen_between(since, until) if "activity" not in v.kinds}
    graph.vertices |= seen
    # Whether an entity is an item depends on its makers' inputs, and on its users.
    read(read(seen, upstream=True), upstream=True)
    read([id for id, vertex in seen.items() if "agent" not in vertex.kinds], upstream=False)
    items = [item for item in shaping().items() if item.id in seen]
    after = descendants(links, [item.id for item in items])
    graph.vertices |= after.vertices
    read(after.steps, upstream=True)
    read(after.steps, upstream=False)
    children = store.samples(PARENT, list(activities_in(graph)), 1).values()
    graph.vertices |= {child.id: child for own in children for child in own}
    return shaping(), items


class _Shaping:
    def __init__(self, links: Links, known: Graph, other_runs: Iterable[Vertex] = ()) -> None:
        """`other_runs` show which of the steps' names recur outside what is known."""
        self._graph = graph = Graph()
        graph.vertices = known.vertices
        graph.edges = {id: e for id, e in known.edges.items() if e.relation in DATA_RELATIONS}
        self._links, self._steps = links, activities_in(graph)
        names = _names({run.id: run for run in other_runs} | self._steps)
        self._names = {id: names[id] for id in self._steps}
        # A batch does not count as an item's step, unless it reads or writes something itself.
        working = {
            *inputs_in(graph),
            *(e.target for e in graph.edges.values() if e.relation == "wasGeneratedBy"),
        }
        for id in {step.text(PARENT) or "" for step in self._steps.values()} - working:
            self._names.pop(id, None)
        # For a node of the walk: the steps that come first from there, and the links after them.
        self._known: dict[Node, tuple[frozenset[str], _Shape]] = {}
        self._shared: dict[_Shape, _Shape] = {}

    def items(self) -> list[Vertex]:
        """Return the entities that came from no other, except for shared settings."""
        edges, steps = self._graph.edges.values(), self._steps
        fed = {edge.source for edge in edges if edge.target not in steps}
        fed |= {edge.source for edge in edges if edge.target in fed and edge.source not in steps}
        uses = Counter(
            (entity, self._names[id])
            for id, entities in inputs_in(self._graph).items()
            if status_of(steps[id]) in ("ok", "")
            for entity in entities
        )
        others = fed | steps.keys() | {id for (id, _), count in uses.items() if count >= _SHARED}
        return [
            vertex
            for id, vertex in self._graph.vertices.items()
            if not (id in others or "agent" in vertex.kinds or is_checkpoint(vertex))
        ]

    def of(self, item: str) -> _Shape:
        firsts, links = _joined([self._after(node) for node in self._links.every(item)])
        leaving = self._graph.edges_of([item], upstream=True)
        makers = {self._names[e.target] for e in leaving if e.target in self._names}
        return (
            links
            | {("", maker) for maker in makers}
            | {(a, b) for a in makers or [""] for b in firsts}
        )

    def _after(self, start: Node) -> tuple[frozenset[str], _Shape]:
        """Return the first steps from this node on, and the pairs of steps that follow.

        The search is depth first but not recursive, as a chain may be long. A cycle ends where it
        closes.
        """
        known, entered, stack = self._known, set(), [start]
        while stack:
            place = stack[-1]
            onward = [link.far for link in self._links.onward(place, False) if not link.is_implied]
            if place not in entered and place not in known:
                entered.add(place)
                stack += [far for far in onward if far not in known and far not in entered]
                continue
            stack.pop()
            if place in known:
                continue
            firsts, links = _joined([known[far] for far in onward if far in known])
            if name := self._names.get(place.id):
                firsts, links = frozenset([name]), links | {(name, first) for first in firsts}
            known[place] = firsts, self._shared.setdefault(links, links)
        return known[start]


def _joined(parts: list[tuple[frozenset[str], _Shape]]) -> tuple[frozenset[str], _Shape]:
    firsts = frozenset[str]().union(*(first for first, _ in parts))
    return firsts, frozenset[tuple[str, str]]().union(*(rest for _, rest in parts))


def _names(steps: dict[str, Vertex]) -> dict[str, str]:
    """Return each step's name, without the item's name where that varies from run to run."""
    labels = {id: step.text(LABEL) or step.text(TYPE) or "unnamed" for id, step in steps.items()}
    alike = defaultdict(list)
    for id, label in labels.items():
        # A word such as `step2` is kept.
        alike[" ".join(w if w.isidentifier() else template_of(w) for w in label.split())].append(id)
    for form, ids in alike.items():
        if len({labels[id] for id in ids}) > max(1, len(ids) / 2):
            labels |= dict.fromkeys(ids, form)
    return {
        id: label if (status := status_of(steps[id])) in ("ok", "") else f"{label} ({status})"
        for id, label in labels.items()
    }


def _steps(shape: _Shape) -> set[str]:
    return {step for _, step in shape}


def _likeness(shape: _Shape, other: _Shape) -> float:
    ours, theirs = (
        {step.rpartition(" (")[0] or step for step in _steps(each)} for each in (shape, other)
    )
    return len(ours & theirs) / len(ours | theirs)


def _in_order(shape: _Shape) -> list[str]:
    """Return the steps, each after all that lead to it, unless they form a cycle."""
    order: list[str] = []
    while left := sorted(_steps(shape).difference(order)):
        blocked = {step for before, step in shape if before != step and before in left}
        ready = [step for step in left if step not in blocked] or left[:1]
        order += sorted(ready, key=lambda step: not step.endswith(")"))
    return order


def _differences(shape: _Shape, common: _Shape) -> list[str]:
    ours, theirs = _in_order(shape), _in_order(common)
    found = [f"also has {step}" for step in ours if step not in theirs]
    if lacking := [step for step in theirs if step not in ours]:
        found.append(f"lacks {', '.join(lacking)}")
    if found:
        return found
    found = [f"{b} follows {a}" if a else f"begins with {b}" for a, b in sorted(shape - common)]
    return found or [f"{b} does not follow {a or 'the item'}" for a, b in sorted(common - shape)]

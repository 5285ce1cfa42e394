"""What a walk found."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from operator import attrgetter

from curator.analysis.descriptions import is_checkpoint
from curator.analysis.lineage.columns import Column, overlaps
from curator.analysis.lineage.links import Links, Node, NodeLink, Role
from curator.analysis.lineage.projection import project
from curator.analysis.runs.steps import end_of
from curator.model.prov.graph import Graph
from curator.model.prov.vertices import Vertex
from curator.model.times import END_OF_TIME


class Lineage:
    def __init__(self, links: Links, upstream: bool) -> None:
        self.links, self.upstream = links, upstream
        self._vertex = links.cache.vertex
        # Each node with the one before it, nearest first. A start has None.
        self.reached: dict[Node, Node | None] = {}
        self.onward: dict[Node, list[NodeLink]] = {}
        # How many runs back each node lies. The run that was asked about is 0.
        self.ages: dict[Node, int] = {}
        # The older versions beyond which history begins, and those at which the walk stopped.
        self.borders: set[Node] = set()
        self.folded: set[Node] = set()
        # The nearest node of each vertex, nearest first.
        self.nodes: dict[str, Node] = {}
        self.vertices: dict[str, Vertex] = {}
        # Whether the bound on depth or on vertices left something out.
        self.truncated = False

    def add(self, node: Node, before: Node | None, age: int) -> None:
        self.reached[node], self.ages[node] = before, age
        if (id := node.id) not in self.nodes:
            self.nodes[id], self.vertices[id] = node, self._vertex(id)

    def close(self) -> None:
        """Drop the links that lead out of the lineage."""
        self.borders |= self.folded
        reached, onward = self.reached, self.onward
        self.onward = {
            node: [link for link in links if link.far in reached] if links else []
            for node, links in zip(reached, map(onward.get, reached), strict=True)
        }

    @property
    def starts(self) -> list[Node]:
        return [node for node, before in self.reached.items() if before is None]

    @property
    def subjects(self) -> list[Vertex]:
        """Return the vertices that were asked about. Unlike `vertices`, these may be columns."""
        return list(dict.fromkeys(map(self.links.vertex, self.starts)))

    @cached_property
    def columns(self) -> list[Column]:
        """Return the columns that were followed, nearest first."""
        return list(dict.fromkeys(filter(None, (n.own_column for n in self.reached if n.column))))

    def nodes_of(self, id: str) -> list[Node]:
        """Return a vertex's nodes. A column is also in a table that was followed as a whole."""
        column = self.links.columns.with_id(id)
        table = column.table if column else id
        return [
            node
            for node in self.reached
            if node.id == table
            and not (column and node.column and not overlaps(node.column.name, column.name))
        ]

    @cached_property
    def graph(self) -> Graph:
        graph = Graph()
        graph.vertices, graph.truncated = dict(self.vertices), self.truncated
        graph.edges = {e.id: e for e in project(self.reached, self.onward, self.upstream)}
        return graph

    @cached_property
    def steps(self) -> dict[str, Vertex]:
        """Return the activities, nearest first, including those known only from an edge."""
        ids = {node.id for node in self.reached if node.role is Role.ENCLOSING}
        for _, link in self.hops():
            if link.edge and link.edge.relation == "used":
                ids.add(link.edge.source or "")
            elif link.edge and link.edge.relation == "wasGeneratedBy":
                ids.add(link.edge.target or "")
        return {id: v for id, v in self.vertices.items() if id in ids or "activity" in v.kinds}

    @cached_property
    def enclosing(self) -> dict[str, int]:
        """Return the activities that only enclose steps upstream, and when the last step ended."""
        if not any(map(attrgetter("role"), self.reached)):
            return {}
        whole = {node.id for node in self.reached if node.role is not Role.ENCLOSING}
        ends: dict[str, int] = {}
        for node, link in self.hops() if self.upstream else ():
            if link.far.id not in whole:
                end = end_of(self.vertices[node.id]) or END_OF_TIME
                ends[link.far.id] = max(end, ends.get(link.far.id, 0))
        return ends

    @property
    def ends(self) -> dict[str, int]:
        """Return the time after which some steps' lines are about other work, and do not count."""
        ends = dict(self.enclosing)
        is_cut = self.upstream and any(map(attrgetter("time"), self.reached))
        for node in self.reached if is_cut else ():
            if node.role is not Role.ENCLOSING:
                ends[node.id] = max(node.time or END_OF_TIME, ends.get(node.id, 0))
        return {id: end for id, end in ends.items() if end != END_OF_TIME}

    @cached_property
    def inputs(self) -> dict[str, set[Node]]:
        """Return what each step of a lineage upstream used, as far as it bears on the start."""
        inputs, behind_checkpoints = defaultdict(set), set()
        for node, link in self.hops():
            if link.edge and link.edge.relation == "used":
                inputs[node.id].add(link.far)
            elif is_checkpoint(self.vertices[node.id]):
                behind_checkpoints.add(link.far)
        for id in self.enclosing if behind_checkpoints else ():
            if used := self.links.cache.inputs(id):
                inputs[id] |= {node for node in behind_checkpoints if node.id in used}
        return dict(inputs)

    def hops(self) -> Iterator[tuple[Node, NodeLink]]:
        """Yield each link, with the node that it leads from."""
        return ((node, link) for node, links in self.onward.items() for link in links)

    def age(self, id: str) -> int:
        """Return how many runs back this vertex lies."""
        return self.ages[self.nodes[id]]

    def route(self, id: str) -> list[Vertex]:
        """Return the path from this vertex back to where the walk began."""
        nodes = [self.nodes[id]]
        while before := self.reached[nodes[-1]]:
            nodes.append(before)
        return list(map(self.links.vertex, nodes))

    def before(self, nodes: Iterable[Node]) -> set[Node]:
        """Return the nodes from which the walk can go on to one of these."""
        found, waiting = set[Node](), list(nodes)
        while waiting:
            new = [near for near in self._back.get(waiting.pop(), ()) if near not in found]
            found.update(new)
            waiting += new
        return found

    def leading_to(self, id: str) -> "Lineage":
        """Return the part that lies on some route to this vertex."""
        ends = self.nodes_of(id)
        kept, part = self.before(ends).union(ends), Lineage(self.links, self.upstream)
        for node in filter(kept.__contains__, self.reached):
            part.add(node, self.reached[node], self.ages[node])
            part.onward[node] = self.onward[node]
        part.close()
        return part

    @cached_property
    def _back(self) -> dict[Node, list[Node]]:
        back = defaultdict(list)
        for node, link in self.hops():
            back[link.far].append(node)
        return back

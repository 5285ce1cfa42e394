"""One hop of a lineage, in either direction. Each direction is the exact inverse of the other."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from enum import IntEnum
from typing import NamedTuple

from curator.analysis.descriptions import is_checkpoint
from curator.analysis.lineage.batches import Batches
from curator.analysis.lineage.cache import GraphCache
from curator.analysis.lineage.columns import Column, Columns
from curator.analysis.lineage.enclosing_steps import INHERITED, Nesting
from curator.analysis.lineage.generations import Generations
from curator.analysis.lineage.long_steps import LongSteps
from curator.analysis.runs.steps import stated_start, time_of
from curator.formats.openlineage.terms import is_placeholder, is_within_table
from curator.model.prov.edges import Edge
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import LINEAGE_RELATIONS, PARENT

_THROUGH_ACTIVITY = frozenset({"used", "wasGeneratedBy"})


class Role(IntEnum):
    WHOLE = 0
    # An activity that only encloses a step of the lineage. Its other steps do not belong to it.
    ENCLOSING = 1
    # An entity as it was deleted. Nothing that was made from it comes from the deleting step.
    INVALIDATED = 2


class Node(NamedTuple):
    """A place in a walk: a vertex, and all the context that decides where the walk goes next."""

    id: str
    role: Role = Role.WHOLE
    # For an entity, the activity that made this generation of it.
    maker: str | None = None
    # For a batch, the input or output by which the walk came in.
    entry: str | None = None
    # For an enclosing activity, the edges to those of its inputs that the inner steps inherit.
    uses: tuple[Edge, ...] = ()
    # For a step that read again after it wrote, or a stream's version, the cut-off time.
    time: int | None = None
    # For a table, the one column that is followed. For a step, the column by which the walk came.
    column: Column | None = None

    @property
    def own_column(self) -> Column | None:
        return self.column if self.column and self.column.table == self.id else None

    @property
    def shown_id(self) -> str:
        """Return the id under which the node is shown, which is its column's if it is one."""
        return column.id if (column := self.own_column) else self.id


class NodeLink(NamedTuple):
    """One hop from a node to the next."""

    far: Node
    # The edge, or None between a step and one that encloses it.
    edge: Edge | None
    # Whether it is a derivation whose activity is in the lineage too. Such a link is shown, but the
    # walk goes through the activity.
    is_implied: bool = False


class Links:
    """Finds the links that lead on from a node, by the rules of docs/lineage.md."""

    def __init__(self, cache: GraphCache, relations: frozenset[str] | None = None) -> None:
        """With `relations`, follow only those edges, and leave out enclosing steps."""
        self.cache = cache
        self.generations = Generations(cache)
        self.nesting = Nesting(cache, self.generations)
        self.columns = Columns(cache, self.generations)
        self._batches = Batches(cache, self.generations)
        self._long = LongSteps(cache, self.generations)
        self._has_nesting = relations is None
        self._relations = LINEAGE_RELATIONS if relations is None else relations
        self._known: dict[bool, dict[Node, list[NodeLink]]] = {True: {}, False: {}}
        self._by_maker: dict[tuple[str, bool], dict[str | None, list[Edge]]] = {}
        self._unpaired: dict[tuple[str, bool], list[Edge]] = {}

    def current(self, id: str, at: int | None = None) -> list[Node]:
        """Return where a walk upstream begins: at the latest generation, or the one `at` a time."""
        if column := self.columns.with_id(id):
            return [node._replace(column=column) for node in self.current(column.table, at)]
        nodes = [Node(id, maker=maker) for maker in self.generations.current(id, at)]
        if any(edge.relation == "wasInvalidatedBy" for edge in self.cache.edges(id, True)):
            nodes.append(Node(id, Role.INVALIDATED))
        return nodes

    def every(self, id: str) -> list[Node]:
        """Return where a walk downstream begins: at every generation, and inside an activity."""
        if column := self.columns.with_id(id):
            return [node._replace(column=column) for node in self.every(column.table)]
        nodes = [Node(id, maker=maker) for maker in (*self.generations.of(id).makers, None)]
        if self._has_nesting and self._may_enclose(id) and self.cache.children(id):
            nodes.append(Node(id, Role.ENCLOSING))
        return nodes

    def onward(self, node: Node, upstream: bool) -> list[NodeLink]:
        known = self._known[upstream]
        if node not in known:
            if node.column:
                links = self._of_column(node, node.column, upstream)
            else:
                links = self._causes(node) if upstream else self._effects(node)
            # A generation is not its own source, though a record may say that an entity is.
            known[node] = [link for link in links if not node.maker or link.far != node]
        return known[node]

    def vertex(self, node: Node) -> Vertex:
        """Return the vertex that the node is shown as."""
        column = node.own_column
        return self.columns.vertex(column) if column else self.cache.vertex(node.id)

    def prepare(self, ids: Collection[str], upstream: bool) -> None:
        """Read what `onward` will need for these vertices, with a few queries for all of them."""
        cache = self.cache
        cache.load_edges(ids, upstream)
        edges = [edge for id in ids for edge in cache.edges(id, upstream)]
        far = {(edge.target if upstream else edge.source) or "" for edge in edges}
        cache.load_vertices([*ids, *far])
        if upstream:
            outer = {parent for id in ids if (parent := cache.vertex(id).text(PARENT))}
            cache.load_vertices(outer)
            cache.load_edges(far | outer, upstream=True)
            cache.load_vertices(
                maker for id in far for maker in self.generations.of(id).makers[-1:]
            )
            return
        users = {edge.source or "" for edge in edges if edge.relation in INHERITED}
        cache.load_edges(users, upstream=False)
        made = {edge.source or "" for id in users for edge in cache.edges(id, upstream=False)}
        cache.load_edges({*ids, *far, *made}, upstream=True)
        if self._has_nesting:
            cache.load_children(users)

    def _may_enclose(self, id: str) -> bool:
        return self.cache.vertex(id).kinds.isdisjoint({"entity", "agent"})

    def _is_followed(self, edge: Edge) -> bool:
        return edge.relation in self._relations and not is_placeholder(edge)

    def _of_column(self, node: Node, column: Column, upstream: bool) -> Iterator[NodeLink]:
        """Narrow the links of a whole table or step to those that bear on one column."""
        to_step = None, "wasInformedBy", "wasGeneratedBy" if upstream else "used"
        beyond = self.columns.feeding if upstream else self.columns.fed_by
        for link in self.onward(node._replace(column=None), upstream):
            far, relation = link.far, link.edge.relation if link.edge else None
            if relation in to_step:
                if relation != "used" or far.role or self._may_use(far.id, column):
                    yield link._replace(far=far._replace(column=column))
            elif link.edge and is_within_table(link.edge):
                # The rows that were kept bring the column along, whatever the step read.
                same = self.columns.named(far.id, column.name)
                yield NodeLink(far._replace(column=same), link.edge)
            elif relation in ("used", "wasGeneratedBy", "wasDerivedFrom"):
                for each in beyond(column, far.id):
                    yield link._replace(far=far._replace(column=each))
            else:
                yield link

    def _may_use(self, step: str, column: Column) -> bool:
        """Return False only if the step's column lineage shows that it made nothing from this."""
        outputs = self.cache.outputs(step)
        self.cache.load_vertices(outputs)
        return not outputs or any(self.columns.fed_by(column, id) for id in outputs)

    def _causes(self, node: Node) -> Iterator[NodeLink]:
        edges = node.uses if node.role is Role.ENCLOSING else self._edges_at(node, upstream=True)
        is_invalidated = node.role is Role.INVALIDATED
        is_timeless = not (node.maker or node.time or self.generations.of(node.id).makers)
        for edge in filter(self._is_followed, edges):
            target = edge.target or ""
            if (edge.relation == "wasInvalidatedBy") != is_invalidated:
                continue
            if edge.relation == "wasGeneratedBy":
                if target == node.maker:
                    is_batch = self._batches.narrows_output(target, node.id)
                    until = self._long.until(target, node.id, node.time)
                    yield NodeLink(
                        Node(target, entry=node.id if is_batch else None, time=until), edge
                    )
            elif is_timeless and not self.generations.of(target).makers:
                # Neither end has generations to choose from, as with most of a step's inputs.
                yield NodeLink(Node(target), edge)
            elif node.time and edge.relation == "used" and self._long.is_too_late(edge, node.time):
                continue
            elif node.role or node.maker in self.generations.stating(edge):
                is_implied = self._is_implied(edge, node.maker)
                for maker in self.makers_read(edge, node.maker):
                    until = self._long.read_until(edge, maker, node.time)
                    yield NodeLink(Node(target, maker=maker, time=until), edge, is_implied)
        vertex = self.cache.vertex(node.id)
        if self._has_nesting and not node.role and PARENT in vertex.attributes:
            for outer, uses in self.nesting.inherited(vertex):
                yield NodeLink(Node(outer.id, Role.ENCLOSING, uses=uses), None)

    def _edges_at(self, node: Node, upstream: bool) -> Collection[Edge]:
        """Return the vertex's edges, less those that cannot be about this node."""
        edges = self.cache.edges(node.id, upstream)
        if node.entry is not None:
            return self._narrowed(node, edges, upstream)
        if node.role or len(self.generations.of(node.id).makers) < 2:
            return edges
        # Without this index, each generation would look through the edges of all of them.
        if (node.id, upstream) not in self._by_maker:
            self.cache.load_vertices(() if upstream else self.generations.of(node.id).makers)
            index = self._by_maker[node.id, upstream] = defaultdict(list)
            for edge in filter(self._is_followed, edges):
                for maker in self._generations_at_end(edge, upstream):
                    index[maker].append(edge)
        return self._by_maker[node.id, upstream].get(node.maker, ())

    def _generations_at_end(self, edge: Edge, upstream: bool) -> Collection[str | None]:
        if upstream and edge.relation == "wasGeneratedBy":
            return [edge.target]
        stating = self.generations.stating(edge)
        if upstream:
            return stating
        return {each for maker in stating for each in self.makers_read(edge, maker)}

    def _effects(self, node: Node) -> Iterator[NodeLink]:
        if node.role is Role.ENCLOSING:
            inner = self.nesting.heirs(*node.uses) if node.uses else self._all_inside(node.id)
            yield from (NodeLink(Node(id), None) for id in inner)
        if node.role:
            return
        for edge in filter(self._is_followed, self._edges_at(node, upstream=False)):
            source = edge.source or ""
            if node.time and self._long.is_too_early(edge, node.time):
                continue
            if edge.relation == "wasGeneratedBy":
                since = self._long.passed_on(node.id, node.time)
                yield NodeLink(Node(source, maker=node.id, time=since), edge)
            elif edge.relation == "wasInvalidatedBy":
                yield NodeLink(Node(source, Role.INVALIDATED), edge)
            else:
                yield from self._readers(node, edge)

    def _readers(self, node: Node, edge: Edge) -> Iterator[NodeLink]:
        """Yield the nodes at the edge's source that lead upstream to this very node."""
        source = edge.source or ""
        for maker in self.generations.stating(edge):
            if node.maker not in self.makers_read(edge, maker):
                continue
            is_batch = edge.relation == "used" and self._batches.narrows_input(source, node.id)
            since = self._long.since(edge, node.time) if edge.relation == "used" else None
            reader = Node(source, maker=maker, entry=node.id if is_batch else None, time=since)
            yield NodeLink(reader, edge, self._is_implied(edge, maker))
            if self._has_nesting and edge.relation in INHERITED and self.nesting.heirs(edge):
                yield NodeLink(Node(source, Role.ENCLOSING, uses=(edge,)), edge)

    def _all_inside(self, id: str) -> list[str]:
        return [step.id for step in self.nesting.nested([id])]

    def _narrowed(self, node: Node, edges: Collection[Edge], upstream: bool) -> list[Edge]:
        """Keep a batch's edges to the partners of its entry, and to what is in no pair."""
        pairs, cache = self._batches.pairs(node.id), self.cache
        partners = pairs.sources if upstream else pairs.outputs
        paired = pairs.outputs if upstream else pairs.sources
        # The edges to what is in no pair are the same for each entry, so they are found once.
        if (node.id, upstream) not in self._unpaired:
            self._unpaired[node.id, upstream] = [
                edge for edge in edges if (edge.target if upstream else edge.source) not in paired
            ]
        own = sorted(partners.get(node.entry or "", ()))
        if upstream:
            found = [edge for id in own for edge in cache.between(node.id, "used", id)]
        else:
            found = [edge for id in own for edge in cache.between(id, "wasGeneratedBy", node.id)]
        return found + self._unpaired[node.id, upstream]

    def _is_implied(self, edge: Edge, maker: str | None) -> bool:
        if edge.relation != "wasDerivedFrom" or not self._relations >= _THROUGH_ACTIVITY:
            return False
        return bool(maker and self.cache.between(maker, "used", edge.target or ""))

    def makers_read(self, edge: Edge, maker: str | None = None) -> list[str | None]:
        """Return which generations of its target an edge means. `maker` is that of its source."""
        source, target = edge.source or "", edge.target or ""
        generations, cache = self.generations, self.cache
        if not (made := generations.of(target)).makers:
            return [None]
        if maker:
            uses = cache.between(maker, "used", target)
            if found := [each for use in uses for each in self.makers_read(use)]:
                return list(dict.fromkeys(found))
            return generations.read_by(maker, target, generations.time(source, maker), True)
        reader = cache.vertex(source)
        if is_checkpoint(reader):
            is_plain = len(made.makers) == 1 and not cache.between(made.makers[0], "used", target)
            if is_plain and (cache.vertex(made.makers[0]).last_seen or 0) < (
                reader.first_seen or 0
            ):
                return [*made.makers]
            use = self.nesting.use_behind(source, target)
            return self.makers_read(use) if use else [*made.makers]
        time = time_of(edge)
        may_be_own = time is not None and generations.time(target, source) != time
        found = generations.read_by(source, target, time or stated_start(reader), may_be_own)
        # What a step reads back of its own output adds nothing to its lineage.
        return [each for each in found if each != source]

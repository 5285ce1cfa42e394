"""What a step inherits from the steps that enclose it."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator
from operator import itemgetter

from curator.analysis.descriptions import is_checkpoint
from curator.analysis.lineage.cache import GraphCache
from curator.analysis.lineage.generations import Generations
from curator.analysis.runs.steps import end_of, start_of, stated_start, time_of
from curator.model.prov.edges import Edge
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import INFERRED, PARENT
from curator.model.span_ids import is_span_activity
from curator.model.times import END_OF_TIME

INHERITED = ("used", "wasStartedBy")
_DEEPEST = 200


class Nesting:
    """Finds a step's enclosing steps, and the inputs that it inherits from them.

    Curator's logger joins a nested step to its parent's earlier inputs by a checkpoint. This class
    finds the inputs that no checkpoint covers, which for other producers is all of them.
    """

    def __init__(self, cache: GraphCache, generations: Generations) -> None:
        self._cache, self._generations = cache, generations
        self._uses: dict[str, list[tuple[int, Edge]]] = {}
        # For each activity, its inferred uses and their places among `_uses`. No checkpoint covers
        # them, since the logger did not know which version of a table it read.
        self._table_reads: dict[str, list[tuple[int, Edge]]] = {}
        self._heirs: dict[str, dict[Edge, list[str]]] = {}

    def enclosing(self, step: Vertex) -> list[Vertex]:
        """Return the activities that the step ran inside, innermost first."""
        found = {step.id: step}
        # Anyone can write `curator:parent`, so the parents may form a cycle.
        while (id := step.text(PARENT)) and id not in found and len(found) <= _DEEPEST:
            parent = self._cache.find(id)
            # The application may send its spans elsewhere.
            if not parent or (not parent.kinds and is_span_activity(id)):
                break
            found[id] = step = parent
        return list(found.values())[1:]

    def nested(self, ids: Collection[str]) -> list[Vertex]:
        """Return the activities that ran inside these, at any depth."""
        found: dict[str, Vertex] = {}
        level = list(ids)
        while level:
            self._cache.load_children(level)
            children = (child for id in level for child in self._cache.children(id))
            new = {child.id: child for child in children if child.id not in found}
            found |= new
            level = list(new)
        return [vertex for id, vertex in found.items() if id not in ids]

    def some_nested(self, ids: Collection[str], most: int) -> dict[str, list[Vertex]]:
        """Return up to `most` of the activities inside each of these, the outer ones first."""
        found: dict[str, list[Vertex]] = {id: [] for id in ids}
        level, seen = {id: id for id in ids}, set(ids)
        while level:
            children = self._cache.store.samples(PARENT, list(level), most)
            outers, level = level, {}
            for parent, job in outers.items():
                for child in children.get(parent, ()):
                    if child.id not in seen and len(found[job]) < most:
                        found[job].append(child)
                        seen.add(child.id)
                        level[child.id] = job
        return found

    def inherited(self, step: Vertex) -> Iterator[tuple[Vertex, tuple[Edge, ...]]]:
        """Yield each enclosing activity, with the edges to what it had used by the step's end."""
        inner, is_covered = step, True
        for outer in self.enclosing(step):
            is_covered = is_covered and self._has_checkpoint(inner)
            uses, time = self._uses_of(outer), itemgetter(0)
            first = bisect_right(uses, start_of(inner), key=time) if is_covered else 0
            last = bisect_right(uses, end_of(step) or END_OF_TIME, key=time)
            edges = [edge for at, edge in self._table_reads[outer.id] if at < min(first, last)]
            edges += [edge for _, edge in uses[first:last]]
            self._cache.load_edges((edge.target or "" for edge in edges), upstream=True)
            yield outer, tuple(edge for edge in edges if self._was_there(edge, outer, step))
            inner = outer

    def heirs(self, use: Edge) -> list[str]:
        """Return the nested steps that inherit this input of an enclosing one."""
        id = use.source or ""
        if not self._cache.children(id):
            return []
        if id not in self._heirs:
            heirs = self._heirs[id] = defaultdict(list)
            nested = self.nested([id])
            self._cache.load_edges((step.id for step in nested), upstream=True)
            self._cache.load_vertices(
                edge.target or ""
                for step in nested
                for edge in self._cache.edges(step.id, upstream=True)
                if edge.relation == "wasStartedBy"
            )
            for step in nested:
                for outer, edges in self.inherited(step):
                    for edge in edges if outer.id == id else ():
                        heirs[edge].append(step.id)
        return self._heirs[id].get(use, [])

    def use_behind(self, checkpoint: str, entity: str) -> Edge | None:
        """Return the `used` edge that a checkpoint's link to an input stands for."""
        if not (step := self._first_to_rely_on(checkpoint)):
            return None
        began = start_of(step)
        for owner in (*self.enclosing(step), step):
            uses = self._cache.between(owner.id, "used", entity)
            if owner is not step:
                uses = [use for use in uses if (time_of(use) or 0) <= began]
            if uses:
                return max(uses, key=lambda use: time_of(use) or 0)
        return None

    def _first_to_rely_on(self, checkpoint: str) -> Vertex | None:
        """Return the first step that the checkpoint started, or else one that sent it on."""
        cache, level, seen = self._cache, [checkpoint], {checkpoint}
        while level:
            cache.load_edges(level, upstream=False)
            arriving = [edge for id in level for edge in cache.edges(id, upstream=False)]
            steps = [e.source or "" for e in arriving if e.relation == "wasStartedBy"]
            messages = (e.source or "" for e in arriving if e.relation == "wasDerivedFrom")
            steps = steps or [maker for id in messages for maker in self._generations.of(id).makers]
            if steps:
                cache.load_vertices(steps)
                return min(map(cache.vertex, steps), key=start_of)
            level = list({edge.source or "" for edge in arriving} - seen)
            seen.update(level)
        return None

    def _has_checkpoint(self, step: Vertex) -> bool:
        return any(map(self._is_to_checkpoint, self._cache.edges(step.id, upstream=True)))

    def _is_to_checkpoint(self, edge: Edge) -> bool:
        is_start = edge.relation == "wasStartedBy"
        return is_start and is_checkpoint(self._cache.vertex(edge.target or ""))

    def _uses_of(self, outer: Vertex) -> list[tuple[int, Edge]]:
        """Return the activity's uses in order of time. Those with no time come first."""
        if outer.id not in self._uses:
            edges = self._cache.edges(outer.id, upstream=True)
            uses = [e for e in edges if e.relation in INHERITED and not self._is_to_checkpoint(e)]
            timed = [(time_of(edge) or 0, edge) for edge in uses]
            self._uses[outer.id] = ordered = sorted(timed, key=itemgetter(0))
            self._table_reads[outer.id] = [
                (at, edge) for at, (_, edge) in enumerate(ordered) if INFERRED in edge.attributes
            ]
        return self._uses[outer.id]

    def _was_there(self, use: Edge, outer: Vertex, step: Vertex) -> bool:
        """Return whether the input is older than the step, and so is not a sibling's output."""
        entity, used = use.target or "", time_of(use)
        timed = self._generations.of(entity).timed
        if used is None:
            # It may have been used at any time, so it counts only if it was known from the start.
            if timed:
                return timed[0][0] <= (stated_start(outer) or END_OF_TIME)
            return (self._cache.vertex(entity).first_seen or 0) <= (step.last_seen or END_OF_TIME)
        began = start_of(step)
        return not any(began < time <= used for time, _ in timed)

"""Each of the two lineages, and the words that tell them apart."""

import re
from collections import Counter, defaultdict
from functools import cached_property

from curator.analysis.baseline.spark_lines import without_sparks_own
from curator.analysis.lineage.id_lines import events_of, subjects_of
from curator.analysis.lineage.walk import links_of
from curator.analysis.names import Asked
from curator.analysis.runs.steps import StepName, start_of
from curator.analysis.upstream import Upstream
from curator.model.event import Event
from curator.model.prov.vertices import Vertex
from curator.model.text.templates import VARIABLE, template_of
from curator.store import Database

_words = re.compile(r"[^\W_]+")


class Side(Upstream):
    """One run, without the earlier ones that it built on."""

    def __init__(self, database: Database, asked: Asked, by_column: bool) -> None:
        super().__init__(database.graph, asked.ids, asked.at, history=0, by_column=by_column)
        lineage = self.lineage
        self.start = lineage.subjects[0]
        self.taken_over = {node.id for node in lineage.folded}
        self.makers: dict[str, str] = {}
        self.outputs = defaultdict[str, list[Vertex]](list)
        for node in lineage.reached:
            if node.maker in self.steps and node not in lineage.folded:
                self.makers.setdefault(node.id, node.maker)
                self.outputs[node.maker].append(self.vertices[node.id])
        # For each step, the first line of each template.
        self.lines = defaultdict[str | None, dict[str, Event]](dict)
        events = events_of(database.logs, self.steps, lineage.ends, subjects_of(asked.ids))
        for event in without_sparks_own(events, self.steps):
            self.lines[event.activity].setdefault(template_of(event.message), event)

    @cached_property
    def ordered(self) -> list[Vertex]:
        """Return the steps from cause to effect: by their longest path to a source, then time."""
        graph = self.lineage.graph
        causes = Counter(edge.source for edge in graph.edges.values())
        level = [id for id in self.vertices if not causes[id]]
        depth: dict[str, int] = {}
        while level:
            depth |= dict.fromkeys(level, len(depth))
            effects = Counter(edge.source for edge in graph.edges_of(level, upstream=False))
            causes.subtract(effects)
            level = [id for id in effects if id and not causes[id]]
        # A step in or after a cycle is ordered by its time alone.
        return sorted(
            self.steps.values(), key=lambda s: (depth.get(s.id, len(depth)), start_of(s), s.id)
        )

    def inputs_of(self, step: Vertex) -> list[Vertex]:
        return sorted(
            map(self.vertices.__getitem__, self.inputs.get(step.id, ())), key=lambda v: v.label
        )

    def makers_of_inputs(self, step: Vertex) -> frozenset[StepName]:
        makers = (self.makers.get(id) for id in self.inputs.get(step.id, ()))
        return frozenset(self.names[id] for id in makers if id)

    def is_shared(self, entity: Vertex, step: Vertex) -> bool:
        """Return whether other runs of the step used it, which makes it a setting, not an item."""
        users = self.other_users.get(entity.id, ())
        same = [r for r in users if r.status == "ok" and StepName.of(r) == self.names[step.id]]
        return entity.id in self.hubs or len(same) > 1

    def own_words(self) -> set[str]:
        entities = (v for id, v in self.vertices.items() if id not in self.steps)
        return {word for v in entities for word in _words.findall(v.label.lower())}


class Sides:
    def __init__(self, database: Database, good: Asked, bad: Asked) -> None:
        # A column's lineage lacks steps that a table's has, so those two are compared as tables.
        columns = links_of(database.graph).columns
        by_column = all(columns.with_id(each.ids[0]) for each in (good, bad))
        self.good, self.bad = Side(database, good, by_column), Side(database, bad, by_column)
        self._names = self.good.own_words() ^ self.bad.own_words()

    def without_names(self, text: str) -> str:
        """Mask the words that only one lineage has in its entities' names, as they act as ids."""
        return _words.sub(
            lambda word: VARIABLE if word[0].lower() in self._names else word[0], text
        )

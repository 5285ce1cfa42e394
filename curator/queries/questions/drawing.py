"""The lineage that the explorer draws, with the trouble in it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from curator.analysis.descriptions import Describer
from curator.analysis.lineage import traversals
from curator.analysis.lineage.id_lines import with_id_lines
from curator.analysis.names import Asked
from curator.analysis.namesakes import times_made
from curator.analysis.search import matcher
from curator.model.prov.graph import Graph
from curator.queries.context import Context
from curator.queries.questions.lineage import LineageReply, TraversalOptions, name_choices
from curator.queries.request import Count, Request
from curator.store import LogFilter, Query

_EXPANDING_HOPS = 2


@dataclass(kw_only=True)
class DrawingReply(LineageReply):
    # For each activity that has lines, how many there are at each level.
    levels: dict[str, dict[str, int]]
    # The vertices that fit `match`, or None if nothing is being looked for.
    matching: set[str] | None


class DrawingRequest(Request[DrawingReply], TraversalOptions):
    """Show a lineage either way or both, with more around the vertices in `up` and `down`."""

    direction: Literal["up", "down", "both"] = "up"
    all_edges: bool = False
    history: Count = 0
    up: Sequence[str] = ()
    down: Sequence[str] = ()
    match: str | None = None

    def answer(self, context: Context) -> DrawingReply:
        store, asked = context.graph, context.resolve(self.id)
        options = self.options(self.all_edges, self.history)
        graph, folded, ends = Graph(), set[str](), dict[str, int]()
        starts, caveats = asked.ids, list[str]()
        for way, traverse, expanded in (
            ("up", traversals.ancestors, self.up),
            ("down", traversals.descendants, self.down),
        ):
            if self.direction in (way, "both"):
                found = traverse(store, asked, options)
                graph.add(found.graph)
                graph.truncated |= found.graph.truncated
                folded.update(found.folded)
                starts, caveats = found.roots, [*caveats, *found.caveats]
                # A step that is downstream as well belongs to the lineage with all its lines.
                ends = {id: end for id, end in ends.items() if id not in found.graph} | found.ends
            if expanded:
                around = Asked(list(expanded), _time_made(store, asked))
                graph.add(traverse(store, around, replace(options, depth=_EXPANDING_HOPS)).graph)
        where = LogFilter(activities=graph.vertices.keys(), ends=ends)
        counts = context.logs.count_by_activity(with_id_lines(context.database, where, asked.ids))
        return DrawingReply(
            starts,
            name_choices(asked),
            list(graph.vertices.values()),
            list(graph.edges.values()),
            graph.truncated,
            folded=folded,
            caveats=list(dict.fromkeys(caveats)),
            levels={id: {level or "": n for level, n in own.items()} for id, own in counts.items()},
            matching=self._matching(store, graph),
        )

    def _matching(self, store: Query, graph: Graph) -> set[str] | None:
        if not self.match:
            return None
        matches = matcher(store, Describer(store.namespaces(), None), self.match)
        return {id for id, vertex in graph.vertices.items() if matches(vertex)}


def _time_made(store: Query, asked: Asked) -> int | None:
    """Return when the start was made. What is expanded beside it is taken as it was then."""
    starts = list(store.subgraph(asked.ids, frozenset()).vertices.values())
    return asked.at or max(map(max, times_made(store, starts).values()), default=None)

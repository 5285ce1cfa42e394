"""Which log events belong to a vertex, or to its lineage."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from curator.analysis.baseline.spark_lines import is_spark_run
from curator.analysis.lineage.column_caveats import column_caveats
from curator.analysis.lineage.lineage import Lineage
from curator.analysis.lineage.links import Links
from curator.analysis.lineage.traversals import whole_tables
from curator.analysis.lineage.walk import Bounds, ancestors, descendants, links_of
from curator.analysis.names import Asked
from curator.analysis.runs.steps import end_of
from curator.model.id_vertices import is_id_step
from curator.model.prov.edges import Edge
from curator.model.prov.values import value_text
from curator.model.prov.vocabulary import INFERRED, PARENT
from curator.model.times import END_OF_TIME
from curator.store import LogFilter, Query
from curator.store.log_store import EventReader


@dataclass(frozen=True, kw_only=True)
class Scope:
    """Whose lines to select. With neither direction, those of the vertices' own activities."""

    upstream: bool = False
    downstream: bool = False
    # How many earlier runs are followed upstream. None is all of them.
    history: int | None = None
    # Follow the plain PROV traversal.
    all_edges: bool = False


class Lines(NamedTuple):
    where: LogFilter
    # Whether the bound on history has left earlier runs out.
    is_folded: bool
    # Where a column could not be followed exactly, in sentences.
    caveats: list[str]


def logs_of(graph: Query, asked: Asked, where: LogFilter, scope: Scope) -> Lines:
    """Narrow the filter to the lines of these vertices' activities, or of their lineage."""
    links, caveats = links_of(graph), list[str]()
    ids = whole_tables(graph, asked.ids)[0]
    related, ends, is_folded = set(ids), dict[str, int](), False
    if not (scope.upstream or scope.downstream):
        related |= _touching(graph, ids) - _of_other_generations(links, asked._replace(ids=ids))
        ends = _spark_applications(graph, ids, related)
        related |= ends.keys()
    elif scope.all_edges:
        walks = (graph.ancestors, scope.upstream), (graph.descendants, scope.downstream)
        for found in (walk(ids) for walk, is_wanted in walks if is_wanted):
            related |= found.vertices.keys() | _deriving(found.edges.values())
    else:
        if scope.downstream:
            lineage = descendants(links, asked.ids)
            related |= _activities(lineage)
            caveats += column_caveats(lineage)
        if scope.upstream:
            lineage = ancestors(links, asked.ids, asked.at, Bounds(history=scope.history))
            ends = {id: end for id, end in lineage.ends.items() if id not in related}
            related |= _activities(lineage)
            is_folded = bool(lineage.folded)
            caveats += column_caveats(lineage)
    stating = None
    if where.provenance:
        # An agent is named by every step that it ever ran.
        vertices = graph.subgraph(related, frozenset()).vertices.values()
        stating = {v.id for v in vertices if "agent" not in v.kinds or v.id in ids}
    where = replace(where, activities=related, stating=stating, ends=ends)
    return Lines(where, is_folded, caveats)


def with_nested(graph: Query, ids: Collection[str]) -> list[str]:
    """Return these, and the activities nested in them."""
    return [*ids, *(step.id for step in links_of(graph).nesting.nested(ids))]


def is_linked(logs: EventReader, activity: str) -> bool:
    """Return whether any line is linked to the activity, even if its records never came."""
    return any(logs.events(LogFilter(activities=[activity])))


def _activities(lineage: Lineage) -> set[str]:
    """Return every id in the lineage, since a line may be linked to any of them."""
    edges = (link.edge for _, link in lineage.hops() if link.edge)
    return lineage.vertices.keys() | _deriving(edges)


def _spark_applications(graph: Query, asked: list[str], related: set[str]) -> dict[str, int]:
    """Return the application of each related Spark query, with the end of its last such query.

    A query has no lines of its own, since the driver's log belongs to its application.
    """
    subjects = graph.subgraph(asked, frozenset()).vertices.values()
    if not any("://" in each.label or is_spark_run(each) for each in subjects):
        return {}
    queries = list(filter(is_spark_run, graph.subgraph(related, frozenset()).vertices.values()))
    parents = {id for query in queries if (id := query.text(PARENT))} - related
    known, ends = graph.subgraph(parents, frozenset()).vertices, dict[str, int]()
    for query in queries:
        if (parent := known.get(query.text(PARENT) or "")) and is_spark_run(parent):
            ends[parent.id] = max(ends.get(parent.id, 0), end_of(query) or END_OF_TIME)
    return ends


def _of_other_generations(links: Links, asked: Asked) -> set[str]:
    """Return the steps that made these at another time than the one that was asked about."""
    generations = links.generations
    return {
        maker
        for id in (asked.ids if asked.at else ())
        for maker in set(generations.of(id).makers) - set(generations.current(id, asked.at))
    }


def _touching(graph: Query, ids: Collection[str]) -> set[str]:
    """Return the activities that made, used, ended or named these, or that these agents ran."""
    leaving = graph.edges_of(ids, upstream=True)
    arriving = graph.edges_of(ids, upstream=False)
    activities = {e.target for e in leaving if e.relation in ("wasGeneratedBy", "wasInvalidatedBy")}
    activities |= {e.source for e in arriving if e.relation in ("used", "wasAssociatedWith")}
    activities |= {e.target for e in leaving if is_id_step(e.target or "")}
    return set(filter(None, activities)) | _deriving([*leaving, *arriving])


def _deriving(edges: Iterable[Edge]) -> set[str]:
    """Return the activities that derivations name, except for inferred derivations."""
    stated = (e for e in edges if e.relation == "wasDerivedFrom" and INFERRED not in e.attributes)
    return {value_text(v) for edge in stated for v in edge.attributes.get("prov:activity", ())}

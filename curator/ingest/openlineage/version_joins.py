"""Joins each run to the versions that it read, and each append to the one before.

A run is OpenLineage's, or a step that the SQL integration observed. Events come in any order, so
such an edge may have to move. Each writer adds what its events state, and then looks until nothing
is left to move. So of two that write at once, one sees the work of both.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from curator.formats.openlineage import terms
from curator.ingest.openlineage.recent_versions import observed_groups, recent_timeline
from curator.ingest.openlineage.timelines import Timeline, earliest, whole_timelines
from curator.ingest.openlineage.wanted_edges import OpenLineageRun, WantedEdges
from curator.model.datasets.records import IDENTITY, NAMESPACE, OBSERVED, generation, version_of
from curator.model.prov.edges import Edge
from curator.model.prov.graph import Graph
from curator.model.prov.relations import WasGeneratedBy
from curator.model.prov.values import value_text
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import END_TIME, INFERRED, PARENT
from curator.model.times import from_iso, to_iso
from curator.store import GraphStore
from curator.store.aliases import alias_groups
from curator.store.packed import PackedGraph


def needs_joining(graph: PackedGraph) -> bool:
    return terms.JOB in graph.terms or NAMESPACE in graph.terms


def add_and_join(store: GraphStore, graph: PackedGraph) -> None:
    store.add_packed(graph)
    if needs_joining(graph):
        runs, observed, datasets = (
            {graph.ids[at] for at in graph.terms.get(name, ([], []))[1]}
            for name in (terms.JOB, OBSERVED, NAMESPACE)
        )
        join(store, runs | (observed - datasets), datasets, is_new=True)


def join(store: GraphStore, run_ids: set[str], datasets: set[str], is_new: bool = False) -> None:
    """Correct the edges of these runs, and of all the runs that touch these datasets.

    `is_new` says that all was in place before these runs were added, so that less must be read.
    """
    vertices = _vertices(store, run_ids)
    tasks = [id for id, run in vertices.items() if run.status]
    children = store.find_any(PARENT, tasks) if tasks else []
    vertices |= {run.id: run for run in children if terms.REPORTED_LATE in run.attributes}
    _add_outputs_named_earlier(store, vertices.values())
    _date_late_writes(store, vertices)
    datasets = datasets | datasets_touched_by(store, vertices)
    run_ids = run_ids | vertices.keys()
    while datasets and (moved := _move_edges(store, run_ids, datasets, is_new)):
        run_ids = moved


def datasets_touched_by(store: GraphStore, ids: Collection[str]) -> set[str]:
    """Return the datasets that these runs read or wrote, or that these are versions of."""
    read = {e.target for e in store.edges_of(ids, upstream=True) if e.relation == "used"}
    made = {e.source for e in _generations(store, ids)}
    entities = set(filter(None, read | made))
    links = store.edges_of({*entities, *ids}, upstream=True)
    general = {e.source: e.target for e in links if e.relation == "specializationOf"}
    return set(filter(None, general.values())) | (entities - general.keys())


def _move_edges(store: GraphStore, run_ids: set[str], datasets: set[str], is_new: bool) -> set[str]:
    """Move the edges that are out of place, and return the runs that they belong to.

    Those need another look, since another writer may have changed them meanwhile.
    """
    groups = alias_groups(store, datasets, IDENTITY)
    read = _timelines_near(store, groups, run_ids) if is_new else whole_timelines(store, groups)
    timelines = {timeline: WantedEdges(timeline) for timeline in read}
    due = {}
    for timeline in timelines:
        known = timeline.drawn, timeline.stated_reads, timeline.by_run
        touched = (id for of in known for id in of.keys() & run_ids)
        due[timeline] = {*timelines[timeline].runs_out_of_place(), *touched}
    runs = _read_runs(store, set[str]().union(*due.values()))
    added, removed, moved = list[Edge](), list[Edge](), set[str]()
    for timeline, ids in due.items():
        for id in ids:
            drawn = timeline.drawn.get(id, set())
            wanted = timelines[timeline].of(runs[id]) if id in runs else set()
            if wanted != drawn:
                added += wanted - drawn
                removed += drawn - wanted
                moved.add(id)
    if added:
        store.add(added)
    if removed:
        store.remove_edges(removed)
    return moved


def _timelines_near(store: GraphStore, groups: list[set[str]], run_ids: set[str]) -> list[Timeline]:
    """Return as much of each dataset's timeline as these runs can have changed."""
    if not (observed := observed_groups(store, groups)):
        return whole_timelines(store, groups)
    runs = _read_runs(store, run_ids)
    reads = (edge for edge in store.edges_of(runs, upstream=True) if edge.relation == "used")
    edges = [*reads, *_generations(store, runs)]
    recent = {min(names): recent_timeline(store, names, runs, edges) for names in observed}
    others = [names for names in groups if not recent.get(min(names))]
    return [*filter(None, recent.values()), *whole_timelines(store, others)]


def _read_runs(store: GraphStore, ids: set[str]) -> dict[str, OpenLineageRun]:
    vertices = {
        id: run
        for id, run in _vertices(store, ids).items()
        if terms.JOB in run.attributes or OBSERVED in run.attributes
    }
    outputs = defaultdict(set)
    with_pairs = [id for id, run in vertices.items() if terms.PAIR in run.attributes]
    for edge in _generations(store, with_pairs):
        outputs[edge.target].add(edge.source or "")
    ends = {id: earliest(task, END_TIME) for id, task in _parents_of_late(store, vertices).items()}
    return {id: OpenLineageRun(run, outputs[id], ends.get(id)) for id, run in vertices.items()}


def _add_outputs_named_earlier(store: GraphStore, runs: Collection[Vertex]) -> None:
    """Add the outputs that only a run's earlier events named. A COMPLETE need not repeat them."""
    graph = Graph()
    for run in runs:
        planned = set(map(value_text, run.attributes.get(terms.PLANNED, ())))
        for value in run.attributes.get(terms.COMPLETED, ()) if planned else ():
            completed = json.loads(value_text(value))
            for dataset in planned - set(completed["outputs"]):
                entity, link = version_of(dataset, run.id)
                made = generation(entity, run.id, completed["time"])
                graph.add([entity, link, made], completed["time"])
    if graph.vertices:
        store.add(graph)


def _date_late_writes(store: GraphStore, runs: Mapping[str, Vertex]) -> None:
    """Say that what a task's query wrote was there by the task's end, for the next task to read."""
    parents = _parents_of_late(store, runs)
    earlier = [
        WasGeneratedBy(edge.source, edge.target, to_iso(end), attributes={INFERRED: True})
        for edge in _generations(store, parents)
        for end in map(from_iso, parents[edge.target or ""].attributes.get(END_TIME, ()))
        if end is not None
    ]
    if earlier:
        store.add(earlier)


def _parents_of_late(store: GraphStore, runs: Mapping[str, Vertex]) -> dict[str, Vertex]:
    """Return the parent of each run that was reported late, by the run's id."""
    late = {
        id: run.text(PARENT) for id, run in runs.items() if terms.REPORTED_LATE in run.attributes
    }
    parents = _vertices(store, set(filter(None, late.values())))
    return {id: parents[parent] for id, parent in late.items() if parent in parents}


def _generations(store: GraphStore, runs: Collection[str]) -> Iterator[Edge]:
    arriving = store.edges_of(runs, upstream=False) if runs else []
    return (edge for edge in arriving if edge.relation == "wasGeneratedBy")


def _vertices(store: GraphStore, ids: set[str]) -> dict[str, Vertex]:
    return store.subgraph(ids, frozenset()).vertices if ids else {}

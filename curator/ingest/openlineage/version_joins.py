"""Joins each run to the versions that it read, and each append to the one before.

A run is OpenLineage's, or a step that the SQL integration observed. Events come in any order, so
such an edge may have to move. Each writer adds what its events state, and then looks until nothing
is left to move. So of two that write at once, one sees the work of both.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from curator.formats.openlineage import terms
from curator.ingest.openlineage.heartbeats import repeated_reads
from curator.ingest.openlineage.merges import merging
from curator.ingest.openlineage.neighbours import add_neighbours
from curator.ingest.openlineage.timelines import (
    Timeline,
    add_runs,
    busy_datasets,
    earliest,
    generations,
    whole_timelines,
)
from curator.ingest.openlineage.wanted_edges import UNTIL, OpenLineageRun, WantedEdges
from curator.ingest.openlineage.wrapped_writes import (
    add_unrepeated_writes,
    remove_unstated,
    retract_repeated_writes,
)
from curator.model.datasets.records import IDENTITY, NAMESPACE, OBSERVED, generation, version_of
from curator.model.prov.edges import Edge
from curator.model.prov.graph import Graph
from curator.model.prov.relations import WasGeneratedBy
from curator.model.prov.values import value_text
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import END_TIME, INFERRED, PARENT, VERSION
from curator.model.times import from_iso, to_iso
from curator.store import GraphStore
from curator.store.aliases import alias_groups
from curator.store.packed import PackedGraph


def needs_joining(graph: PackedGraph) -> bool:
    return terms.JOB in graph.terms or NAMESPACE in graph.terms


@dataclass
class _Changes:
    """The runs whose edges must all be checked, and some other versions that are new."""

    runs: set[str] = field(default_factory=set)
    versions: set[str] = field(default_factory=set)


def add_and_join(store: GraphStore, graph: PackedGraph) -> None:
    """Add the graph, and correct the edges that it affects. Of a busy dataset, read only those."""
    if not needs_joining(graph):
        store.add_packed(graph)
        return
    jobs, observed, datasets, versions = (
        {graph.ids[at] for at in graph.terms.get(name, ([], []))[1]}
        for name in (terms.JOB, OBSERVED, NAMESPACE, VERSION)
    )
    with merging(store, graph) as renamed:
        store.add_packed(graph)
        run_ids = jobs | (observed - datasets)
        runs = _vertices(store, run_ids)
        for stream, reads in repeated_reads(store, graph, runs):
            store.remove_edges(reads)
            run_ids.remove(stream)
            del runs[stream]
        datasets |= _complete_runs(store, runs)
        _settle(store, _Changes(run_ids | runs.keys(), versions), datasets, whole=renamed)


def join(store: GraphStore, run_ids: set[str], datasets: set[str]) -> None:
    """Correct the edges of these runs, and of all the runs that touch these datasets."""
    runs = _vertices(store, run_ids)
    datasets = datasets | _complete_runs(store, runs)
    _settle(store, _Changes(run_ids | runs.keys()), datasets, whole=datasets)


def _complete_runs(store: GraphStore, runs: dict[str, Vertex]) -> set[str]:
    """Add the writes that follow from several events, and return the runs' datasets.

    The queries that these runs reported late are added to `runs`.
    """
    tasks = [id for id, run in runs.items() if run.status]
    children = store.find_any(PARENT, tasks) if tasks else []
    runs |= {run.id: run for run in children if terms.REPORTED_LATE in run.attributes}
    _add_outputs_named_earlier(store, runs.values())
    _date_late_writes(store, runs)
    add_unrepeated_writes(store, runs.values())
    if retracted := retract_repeated_writes(store, runs.values()):
        datasets = datasets_touched_by(store, retracted)
        _settle(store, _Changes(), datasets, whole=datasets)
        remove_unstated(store, retracted)
    return datasets_touched_by(store, runs)


def _settle(store: GraphStore, changes: _Changes, datasets: set[str], whole: set[str]) -> None:
    """Move edges until none is out of place. Check all the edges of the datasets in `whole`."""
    while datasets:
        changes = _move_edges(store, changes, datasets, whole)
        if not (changes.runs or changes.versions):
            return


def datasets_touched_by(store: GraphStore, ids: Collection[str]) -> set[str]:
    """Return the datasets that these runs read or wrote, or that these are versions of."""
    read = {e.target for e in store.edges_of(ids, upstream=True) if e.relation == "used"}
    made = {e.source for e in generations(store, ids)}
    entities = set(filter(None, read | made))
    links = store.edges_of({*entities, *ids}, upstream=True)
    general = {e.source: e.target for e in links if e.relation == "specializationOf"}
    return set(filter(None, general.values())) | (entities - general.keys())


def _move_edges(
    store: GraphStore, changes: _Changes, datasets: set[str], whole: set[str]
) -> _Changes:
    """Move the edges that are out of place, and return what they belong to.

    That needs another look, since another writer may have changed it meanwhile.
    """
    groups = alias_groups(store, datasets, IDENTITY)
    busy = busy_datasets(store, set[str]().union(*(g for g in groups if g.isdisjoint(whole))))
    due = {}
    for timeline in whole_timelines(store, [names for names in groups if names.isdisjoint(busy)]):
        new = timeline.written.keys() & changes.versions
        due[timeline] = _among(timeline, changes.runs) | _writers(timeline, new)
        due[timeline].update(WantedEdges(timeline).runs_out_of_place())
    added, removed, moved = list[Edge](), list[Edge](), _Changes()
    parts = [Timeline(store, names) for names in groups if names & busy]
    add_runs(store, parts, changes.runs)
    for timeline in parts:
        due[timeline], more = _look_around(store, timeline, changes)
        added += more
        moved.versions.update(filter(None, (end for e in more for end in (e.source, e.target))))
    add_runs(store, parts, {id for timeline in parts for id in due[timeline]} - changes.runs)
    runs = _read_runs(store, set[str]().union(*due.values()))
    for timeline, ids in due.items():
        edges = WantedEdges(timeline)
        for id in ids:
            drawn = timeline.drawn.get(id, set())
            wanted = edges.of(runs[id]) if id in runs else set()
            if wanted != drawn:
                added += wanted - drawn
                removed += drawn - wanted
                moved.runs.add(id)
    if added:
        store.add(added)
    if removed:
        store.remove_edges(removed)
    return moved


def _among(timeline: Timeline, run_ids: set[str]) -> set[str]:
    """Return those of these runs that have read or written the dataset."""
    known = timeline.drawn, timeline.stated_reads, timeline.by_run
    return {id for of in known for id in of.keys() & run_ids}


def _writers(timeline: Timeline, versions: set[str]) -> set[str]:
    return {write.run for id in versions for write in timeline.written.get(id, ())}


def _look_around(
    store: GraphStore, timeline: Timeline, changes: _Changes
) -> tuple[set[str], set[Edge]]:
    """Return the runs whose edges may have to move, and the edges that streams merely lack."""
    due = _among(timeline, changes.runs)
    prefixes = tuple(timeline.ids_with_number(""))
    timeline.read(named := {id for id in changes.versions if id.startswith(prefixes)})
    changed = {write.id for id in due for write in timeline.by_run.get(id, ())}
    # A write with no time counts from when its version was first named, which a reader can change.
    changed |= named - (set[str]().union(*timeline.stated_reads.values()) - timeline.timeless)
    near = add_neighbours(store, timeline, changed)
    streams = {id for id, own in timeline.drawn.items() if any(UNTIL in e.attributes for e in own)}
    streams |= _writers(timeline, changed)
    edges, missing = WantedEdges(timeline), set[Edge]()
    for id, run in _read_runs(store, streams - due).items():
        if (wanted := edges.of_stream(run, near)) is None:
            due.add(id)
        else:
            missing |= wanted - timeline.drawn.get(id, set())
    return {*due, *edges.runs_out_of_place(other_than=streams | due)}, missing


def _read_runs(store: GraphStore, ids: set[str]) -> dict[str, OpenLineageRun]:
    vertices = {
        id: run
        for id, run in _vertices(store, ids).items()
        if terms.JOB in run.attributes or OBSERVED in run.attributes
    }
    outputs = defaultdict(set)
    with_pairs = [id for id, run in vertices.items() if terms.PAIR in run.attributes]
    for edge in generations(store, with_pairs):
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
        for edge in generations(store, parents)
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


def _vertices(store: GraphStore, ids: set[str]) -> dict[str, Vertex]:
    return store.subgraph(ids, frozenset()).vertices if ids else {}

"""The entries of a history, and the numbers to plot, for a step and for a dataset."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field

from curator.analysis.baseline.numbers import is_no_measure
from curator.analysis.baseline.plots import Unit
from curator.analysis.dataset_contents import volume_of
from curator.analysis.dataset_names import DatasetNames
from curator.analysis.descriptions import counted, failure_of
from curator.analysis.history.changes import Change
from curator.analysis.history.steps import StepRuns
from curator.analysis.names import labels_of
from curator.analysis.namesakes import times_made
from curator.analysis.reply_fields import Time
from curator.analysis.runs.steps import duration_of, start_of
from curator.analysis.system_map.steps import MOST_STEPS, last_time, step_name
from curator.model.datasets.records import NAMESPACE
from curator.model.prov.edges import Edge
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import EXIT_STATUS, LABEL
from curator.model.times import END_OF_TIME, SECOND
from curator.store import Database, Query
from curator.store.graph_store import spread
from curator.store.run_index import run_place

_MOST_ATTRIBUTES, _MOST_STEPS = 3, 10
# So many of a name's versions are read to learn which steps write it.
_VERSIONS_SAMPLED = 100


@dataclass
class Entry:
    """A run of a step, or a version of a dataset."""

    # The id by which plots name it: its run's, if it has one.
    key: str
    # The run or the version. Where a run failed to write the dataset, it is that run.
    vertex: Vertex
    time: Time
    # The run that wrote the version, or that read it if no known step writes the dataset.
    run: Vertex | None
    status: str | None = None
    failure: str | None = None
    changes: list[Change] = field(default_factory=list)
    # How many lines its run logged at each of these levels.
    warnings: int = 0
    errors: int = 0
    # The time that tells this generation of a version from its others, if it has any.
    at: Time | None = None

    @property
    def logged(self) -> str:
        counts = (self.errors, "error"), (self.warnings, "warning")
        return ", ".join(counted(*each) for each in counts if each[0])


@dataclass
class Entries:
    name: str
    entries: list[Entry] = field(default_factory=list)
    # By the title and the unit of each plot, each entry's value.
    numbers: dict[tuple[str, Unit], dict[str, float]] = field(
        default_factory=lambda: defaultdict(dict)
    )
    lanes: dict[str, Hashable] = field(default_factory=dict)
    # Whether no known step writes the dataset.
    is_source: bool = False

    def add_volume(self, key: str, what: str, entities: list[Vertex], run: Vertex | None) -> None:
        rows, size = volume_of(entities, run)
        if rows is not None:
            self.numbers[f"Rows {what}".strip(), "number"][key] = float(rows)
        if size is not None:
            self.numbers[f"Size {what}".strip(), "bytes"][key] = float(size)

    def add_run(self, step: StepRuns, run: Vertex, vertex: Vertex, time: int) -> None:
        status, changes = step.states[run.id] or None, step.changes.get(run.id, [])
        entry = Entry(run.id, vertex, Time(time), run, status, failure_of(run) or None, changes)
        if levels := step.levels.get(run.id):
            entry.warnings, entry.errors = levels["WARNING"], levels["ERROR"] + levels["CRITICAL"]
        self.entries.append(entry)
        self.lanes[run.id] = step.lanes.get(run.id)


def step_entries(database: Database, run: Vertex, until: int, size: int) -> Entries:
    found = Entries(step_name(run))
    if not (runs := database.graph.recent_runs([run], until, size)[0]):
        return found
    step = StepRuns(database, runs)
    for each in step.runs:
        found.add_run(step, each, each, start_of(each))
    whole = list(filter(step.ended_well, step.runs))
    for each in whole:
        if (took := duration_of(each)) is not None:
            found.numbers["Duration", "seconds"][each.id] = took / SECOND
        if touched := step.touched.get(each.id):
            found.add_volume(each.id, "written", touched.outputs, None)
            found.add_volume(each.id, "read", touched.inputs, each)
    for name, column in list(_measures(step, whole))[:_MOST_ATTRIBUTES]:
        found.numbers.setdefault((name, "number"), column)
    return found


def _measures(step: StepRuns, runs: list[Vertex]) -> Iterator[tuple[str, dict[str, float]]]:
    """Yield the step's own attributes that count something, and that vary."""
    for subject, given in sorted(step.values.columns.items()):
        name = subject.name
        if subject.side or subject.part or is_no_measure(name) or name == EXIT_STATUS:
            continue
        column = {r.id: value for r in runs if isinstance(value := given.get(r.id), float)}
        if len(set(column.values())) > 1 and not name.endswith(("status_code", "port")):
            yield name, column


def dataset_entries(database: Database, entity: Vertex, until: int, size: int) -> Entries:
    """Find the versions by the runs that wrote them, since each may have a name of its own."""
    graph = database.graph
    versions = _some_versions(graph, entity)
    makers = _steps_beside(graph, versions, written=True)
    is_source = not makers
    recent = graph.recent_runs(makers or _steps_beside(graph, versions, False), until, size)
    steps = [StepRuns(database, runs) for runs in recent if runs]
    names = DatasetNames(graph, (list(step.touched.values()) for step in steps))
    name = names.of(entity)
    found = Entries(name or entity.label, is_source=is_source)
    for step in steps:
        own = {
            id: [e for e in touched[not is_source] if e.id == entity.id or names.of(e) == name]
            for id, touched in step.touched.items()
        }
        _add_versions(found, step, own)
    if is_source:
        _drop_rereads(found)
    _add_unlinked(found, graph, versions, until)
    return found


def _add_versions(found: Entries, step: StepRuns, versions: dict[str, list[Vertex]]) -> None:
    whole = [run for run in step.runs if step.ended_well(run) and run.id in versions]
    usually_writes = 2 * sum(bool(versions[run.id]) for run in whole) > len(whole)
    for run in step.runs:
        own = versions.get(run.id)
        if own and found.is_source:
            found.entries.append(Entry(run.id, own[0], Time(start_of(run)), run))
            found.add_volume(run.id, "", own, run)
        elif own:
            found.add_run(step, run, own[0], last_time(run))
            found.add_volume(run.id, "", own, None)
            if (took := duration_of(run)) is not None and step.ended_well(run):
                found.numbers["Duration of its step", "seconds"][run.id] = took / SECOND
        elif step.states[run.id] == "failed" and usually_writes and not found.is_source:
            found.add_run(step, run, run, last_time(run))


def _drop_rereads(found: Entries) -> None:
    """Keep, of a source's reads, only those that found something new."""
    kept, last = [], None
    for entry in sorted(found.entries, key=lambda entry: entry.time):
        seen = entry.vertex.id, [column.get(entry.key) for column in found.numbers.values()]
        if seen != last:
            kept.append(entry)
        last = seen
    found.entries = kept


def _add_unlinked(found: Entries, graph: Query, versions: list[Vertex], until: int) -> None:
    """Add the versions that none of the runs wrote, as one that a person has edited."""
    known = {entry.vertex.id for entry in found.entries}
    # Older versions may well be from runs that were not read.
    is_whole = len(versions) < _VERSIONS_SAMPLED
    oldest = 0 if is_whole else min((entry.time for entry in found.entries), default=0)
    others = [each for each in versions if each.id not in known]
    # A dataset's own vertex is no version of it.
    others = [each for each in others if NAMESPACE not in each.attributes or not known]
    made = {e.source for e in graph.edges_of([v.id for v in others], True) if _is_generation(e)}
    times = times_made(graph, others := [each for each in others if each.id not in made])
    for version in others:
        if oldest <= (time := max(times[version.id])) <= until:
            found.entries.append(Entry(version.id, version, Time(time), None))
            found.add_volume(version.id, "", [version], None)


def _some_versions(graph: Query, entity: Vertex) -> list[Vertex]:
    """Return the entity and a sample of the others that have its name, or an alias of that."""
    labels = [label for _, label in labels_of(graph, entity)]
    sampled = graph.samples(LABEL, labels, _VERSIONS_SAMPLED).values()
    every = {each.id: each for own in ([entity], *sampled) for each in own}
    return [each for each in every.values() if "activity" not in each.kinds]


def _steps_beside(graph: Query, versions: list[Vertex], written: bool) -> list[Vertex]:
    """Return a run of each step that wrote, or else read, one of these versions."""
    ids = [each.id for each in versions]
    if written:
        found, latest = [e.target for e in graph.edges_of(ids, True) if _is_generation(e)], []
    else:
        hubs = graph.hubs(ids, 2 * _VERSIONS_SAMPLED)
        uses = [edge for edge in graph.edges_of(set(ids) - hubs, False) if edge.relation == "used"]
        found = [
            edge.source for edge in uses + graph.some_arriving(hubs, "used", _VERSIONS_SAMPLED)
        ]
        latest = _latest_readers(graph, hubs)
    some = spread(sorted(set(filter(None, found))), 2 * _VERSIONS_SAMPLED) + latest
    runs = [v for v in graph.subgraph(some, frozenset()).vertices.values() if "activity" in v.kinds]
    by_step = {run_place(run).step: run for run in sorted(runs, key=start_of)}
    return sorted(by_step.values(), key=start_of)[-_MOST_STEPS:]


def _latest_readers(graph: Query, hubs: set[str]) -> list[str]:
    """Return each step's latest run that read one of these, as their uses are too many to read."""
    runs = [run.id for run in graph.latest_runs(END_OF_TIME, MOST_STEPS)] if hubs else []
    uses = (edge for edge in graph.edges_of(runs, upstream=True) if edge.relation == "used")
    return [edge.source or "" for edge in uses if edge.target in hubs]


def _is_generation(edge: Edge) -> bool:
    return edge.relation == "wasGeneratedBy"

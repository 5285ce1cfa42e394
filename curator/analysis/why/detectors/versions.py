"""Inputs that have a newer version than the one that was used."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from curator.analysis.baseline.values import content_id
from curator.analysis.descriptions import short_label
from curator.analysis.names import times_made
from curator.analysis.runs.steps import StepName, end_of, start_of
from curator.analysis.upstream import Upstream
from curator.analysis.why.case import Case
from curator.analysis.why.suspect import Suspect
from curator.analysis.why.weights import WEIGHTS
from curator.model.datasets.records import OBSERVED, REPLACES
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import COMMAND, LABEL, VERSION
from curator.store import Query

# Only this many names are looked up, the nearest first.
_MOST_NAMES = 2000
_SAMPLE = 8


@dataclass(frozen=True)
class OutdatedUse:
    step: Vertex
    used: Vertex
    newest: Vertex
    # For each version of the name but the newest, when the next was made.
    replaced_at: dict[str, int]
    # How long each of those was the newest.
    lifetimes: dict[str, int]

    @property
    def was_replaced(self) -> bool:
        """Return whether the version had already been replaced when the step began."""
        return self.replaced_at[self.used.id] < start_of(self.step)

    @property
    def summary(self) -> str:
        name = short_label(self.used)
        if self.was_replaced:
            return f"used a version of {name} that had already been replaced"
        return f"used a version of {name} that has been replaced since"

    def is_like(self, run: Vertex, entity: str) -> bool:
        time = self.replaced_at.get(entity)
        return time is not None and (not self.was_replaced or time < start_of(run))


def outdated(case: Case) -> Iterator[Suspect]:
    if not (upstream := case.upstream):
        return
    for use in _outdated_inputs(case.database.graph, upstream, case.at):
        if use.was_replaced or not (_is_routine(case, use) or _is_reused(upstream, use)):
            others, touched = case.baseline.of(use.step).all, case.facts.touched
            inputs = {run: touched[run.id].inputs if run.id in touched else [] for run in others}
            alike = {run.id for run in others if any(use.is_like(run, e.id) for e in inputs[run])}
            weight = WEIGHTS["outdated" if use.was_replaced else "replaced since"]
            form, related = f"{use.was_replaced} {use.used.label}", [use.used, use.newest]
            yield Suspect("outdated", use.summary, use.step, weight, form, alike, related=related)


def _is_routine(case: Case, use: OutdatedUse) -> bool:
    """Return whether the next version came on schedule, and so is not a correction."""
    if others := [time for id, time in use.lifetimes.items() if id != use.used.id]:
        return use.lifetimes[use.used.id] >= median(others) / 2
    # With two versions, all there is to go by is whether each run has had its own.
    name = StepName.of(use.step)
    touched = (case.facts.touched.get(run.id) for run in case.baseline.pools[name])
    theirs = {entity.id for each in touched if each for entity in each.inputs}
    return use.newest.id in theirs and use.used.id not in theirs


def _is_reused(upstream: Upstream, use: OutdatedUse) -> bool:
    """Return whether the command that the step ran in went on to write the file again."""
    jobs = (job for job in upstream.links.nesting.enclosing(use.step) if COMMAND in job.attributes)
    return any(use.replaced_at[use.used.id] <= (end_of(job) or 0) for job in jobs)


def _outdated_inputs(store: Query, upstream: Upstream, at: int | None) -> list[OutdatedUse]:
    """Return the uses of versions that have been replaced, ignoring versions made after `at`."""
    lineage = upstream.lineage
    uses = defaultdict[str, list[tuple[Vertex, Vertex]]](list)
    for id, step in lineage.steps.items():
        # An earlier run, and what this one took over from it, are meant to have been replaced.
        inputs = set() if lineage.age(id) else lineage.inputs.get(id, set()) - lineage.borders
        for used in map(lineage.vertices.__getitem__, sorted({node.id for node in inputs})):
            if VERSION in used.attributes:
                uses[used.label].append((step, used))
    # The newer versions of what was asked about cannot have caused it.
    asked = {lineage.vertices[node.id].label for node in lineage.starts}
    names = [name for name in uses if name not in asked][:_MOST_NAMES]
    growing = _growing_tables(store, [name for name in names if "://" in name])
    names = [name for name in names if name not in growing]
    found = []
    for name, some in (store.samples(LABEL, names, 2) if names else {}).items():
        if len(some) > 1:
            found += _outdated(store, store.find({LABEL: name}), uses[name], at)
    return found


def _growing_tables(store: Query, names: list[str]) -> set[str]:
    """Return the tables that a service adds to, where a newer version corrects nothing.

    A sample tells, since such a table may have a version for each request.
    """
    tables = store.subgraph(names, frozenset()).vertices.values() if names else ()
    observed = [table.id for table in tables if OBSERVED in table.attributes]
    growing = set()
    for name, some in (store.samples(LABEL, observed, _SAMPLE) if observed else {}).items():
        # A step's version of a table is named by the step's id.
        ids = [id for each in some if (id := each.text(VERSION))]
        steps = [step.attributes for step in store.subgraph(ids, frozenset()).vertices.values()]
        appends = sum(OBSERVED in step and name not in step.get(REPLACES, ()) for step in steps)
        if 2 * appends > len(ids):
            growing.add(name)
    return growing


def _outdated(
    store: Query, named: list[Vertex], uses: list[tuple[Vertex, Vertex]], at: int | None
) -> list[OutdatedUse]:
    versions = [vertex for vertex in named if VERSION in vertex.attributes]
    times = times_made(store, versions)
    known = {id: [time for time in own if at is None or time <= at] for id, own in times.items()}
    made = {id: max(own) for id, own in known.items() if own}
    versions = [vertex for vertex in versions if vertex.id in made]
    versions.sort(key=lambda vertex: (made[vertex.id], vertex.id))
    if not versions:
        return []
    later = [(old, new) for old, new in pairwise(versions) if made[new.id] > made[old.id]]
    replaced_at = {old.id: made[new.id] for old, new in later}
    # A step that updates a file in place has made the next version itself.
    arriving = store.edges_of({step.id for step, _ in uses}, upstream=False)
    lifetimes = {id: time - made[id] for id, time in replaced_at.items()}
    updaters = {e.target for e in arriving if e.relation == "wasGeneratedBy" and e.source in made}
    found = [
        OutdatedUse(step, used, versions[-1], replaced_at, lifetimes)
        for step, used in uses
        if used.id in replaced_at
    ]
    is_made = any(e.relation == "wasGeneratedBy" for e in store.edges_of([versions[-1].id], True))

    def is_outdated(use: OutdatedUse) -> bool:
        if not use.was_replaced:
            return use.step.id not in updaters
        # A hash names content. If the newer content has not been seen since, the file was reverted.
        is_hash = content_id(use.used) != use.used.id
        return is_made or not is_hash or (use.newest.last_seen or 0) >= start_of(use.step)

    return list(filter(is_outdated, found))

"""Inputs that have a newer version than the one that was used."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from statistics import median

from curator.analysis.baseline.values import content_id
from curator.analysis.descriptions import short_label
from curator.analysis.namesakes import last_by, made_last, made_next, times_made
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
# So many versions on each side of the one that was used show how often a name changes.
_NEAR = 20


class _Timeline:
    """The versions of a name that were made by a time. It reads only those that are needed."""

    def __init__(self, store: Query, name: str, at: int | None) -> None:
        self._store, self._terms, self._at = store, [(LABEL, name)], at
        self.versions: dict[str, Vertex] = {}
        # When each was last made and, for each but the newest, when the next that is known was.
        self.made: dict[str, int] = {}
        self.replaced_at: dict[str, int] = {}
        found, horizon = made_last(store, self._terms, 1, at, _is_version)
        self._is_whole = horizon is None
        self._keep(found)
        self.newest = self.versions[max(self.made, key=self._place)] if self.made else None

    def read_around(self, used: list[Vertex]) -> None:
        """Read the next versions after these, and enough before them to show the usual pace."""
        if not self._is_whole and (times := self._times_of(used)):
            self._keep(made_last(self._store, self._terms, _NEAR, times[0], _is_version).vertices)
            self.read_after(used)

    def read_after(self, used: list[Vertex]) -> None:
        """Read the next versions after these, so that `replaced_at` is right for them."""
        times = [] if self._is_whole else self._times_of(used)
        date = partial(last_by, at=self._at)
        while times:
            found, horizon = made_next(self._store, self._terms, _NEAR, times[0], date, _is_version)
            self._keep(found)
            if horizon is None:
                return
            last = max(time for time in self.made.values() if time < horizon)
            times = [time for time in times[1:] if time >= last]

    def _times_of(self, used: list[Vertex]) -> list[int]:
        self._keep(used)
        return sorted({self.made[v.id] for v in used if v.id in self.made and v != self.newest})

    def _keep(self, found: list[Vertex]) -> None:
        if not (new := {vertex.id: vertex for vertex in found if vertex.id not in self.versions}):
            return
        self.versions |= new
        for id, own in times_made(self._store, list(new.values())).items():
            if (time := last_by(own, self._at)) is not None:
                self.made[id] = time
        pairs = pairwise(sorted(map(self._place, self.made)))
        self.replaced_at = {id: later for (time, id), (later, _) in pairs if later > time}

    def _place(self, id: str) -> tuple[int, str]:
        return self.made[id], id


def _is_version(vertex: Vertex) -> bool:
    return VERSION in vertex.attributes


@dataclass(frozen=True)
class OutdatedUse:
    step: Vertex
    used: Vertex
    newest: Vertex
    timeline: _Timeline

    @property
    def replaced_at(self) -> dict[str, int]:
        return self.timeline.replaced_at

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
            theirs = (entity for own in inputs.values() for entity in own)
            use.timeline.read_after(
                [e for e in theirs if e.label == use.used.label and _is_version(e)]
            )
            alike = {run.id for run in others if any(use.is_like(run, e.id) for e in inputs[run])}
            weight = WEIGHTS["outdated" if use.was_replaced else "replaced since"]
            form, related = f"{use.was_replaced} {use.used.label}", [use.used, use.newest]
            yield Suspect("outdated", use.summary, use.step, weight, form, alike, related=related)


def _is_routine(case: Case, use: OutdatedUse) -> bool:
    """Return whether the next version came on schedule, and so is not a correction."""
    lifetimes = {id: time - use.timeline.made[id] for id, time in use.replaced_at.items()}
    if others := [time for id, time in lifetimes.items() if id != use.used.id]:
        return lifetimes[use.used.id] >= median(others) / 2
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
            found += _outdated(store, _Timeline(store, name, at), uses[name])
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
    store: Query, timeline: _Timeline, uses: list[tuple[Vertex, Vertex]]
) -> list[OutdatedUse]:
    if not (newest := timeline.newest):
        return []
    timeline.read_around([used for _, used in uses])
    replaced = [(step, used) for step, used in uses if used.id in timeline.replaced_at]
    if not (found := [OutdatedUse(step, used, newest, timeline) for step, used in replaced]):
        return []
    # A step that updates a file in place has made the next version itself.
    arriving = store.edges_of({step.id for step, _ in replaced}, upstream=False)
    outputs = (edge for edge in arriving if edge.relation == "wasGeneratedBy")
    updaters = {edge.target for edge in outputs if edge.source in timeline.made}
    is_made = any(e.relation == "wasGeneratedBy" for e in store.edges_of([newest.id], True))

    def is_outdated(use: OutdatedUse) -> bool:
        if not use.was_replaced:
            return use.step.id not in updaters
        # A hash names content. If the newer content has not been seen since, the file was reverted.
        is_hash = content_id(use.used) != use.used.id
        return is_made or not is_hash or (use.newest.last_seen or 0) >= start_of(use.step)

    return list(filter(is_outdated, found))

"""Detects where a walk upstream passes from one run of a pipeline into the run before it."""

import re
from collections import defaultdict
from typing import NamedTuple

from curator.analysis.lineage.links import Links, Node, NodeLink
from curator.analysis.runs.steps import StepName, end_of, start_of
from curator.formats.openlineage.terms import is_append
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import VERSION
from curator.model.text.templates import without_numbers
from curator.model.times import HOUR

# Names that differ in a number are versions of one name only if they were made this far apart.
_BETWEEN_RUNS = HOUR // 2
# Several steps may add to one table in a run, so another step's write is history only after this.
_BETWEEN_DAYS = 6 * HOUR
# Of a larger job, this many steps are read to tell whether it is an earlier run.
_MOST_STEPS = 1000

_date = re.compile(r"(?<!\d)(?:19|20)\d\d[-/_]?[01]\d[-/_]?[0-3]\d")
_has_date, _without_dates = _date.search, _date.sub
_has_random_id = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-|[0-9a-f]{32}").search


class _Job(NamedTuple):
    """The run of a job that the walk was last in. A step that nothing encloses is its own job."""

    run: Vertex
    age: int
    # The last run that was passed of each of the job's steps.
    steps: dict[StepName, str]


class Route(NamedTuple):
    """What the walk has passed between the start and a node."""

    # How many runs back it has gone.
    age: int
    # For each step and name that it makes: the last version passed, and the runs back to that one.
    versions: dict[tuple[StepName, str], tuple[Node, int]]
    jobs: dict[StepName, _Job]


class History:
    def __init__(self, links: Links) -> None:
        self._links, self._cache = links, links.cache
        self._steps: dict[str, dict[StepName, list[str]]] = {}
        self._outputs: dict[str, dict[str, Node]] = {}
        self._repeats: dict[tuple[str, StepName, str], bool] = {}

    def beyond(self, route: Route, near: Node | None, link: NodeLink) -> Route:
        """Return the route for what lies past the far end of a link."""
        far, age, versions = link.far, route.age, route.versions
        if not far.maker:
            start = None if near else self._cache.vertex(far.id)
            return self._into(route, start) if start and "activity" in start.kinds else route
        is_added_to = link.edge and is_append(link.edge) and not link.is_implied
        if near and is_added_to and self._are_apart(far, near, _BETWEEN_DAYS):
            age += 1
        maker = self._cache.vertex(far.maker)
        key = undated_name(maker), self._name_of(far.id)
        newer, runs = versions.get(key, (None, route.age))
        if newer and self._is_older_version(far, newer):
            age = max(age, runs + 1)
        route = self._into(route._replace(age=age), maker)
        return route._replace(versions=versions | {key: (far, route.age)})

    def _into(self, route: Route, step: Vertex) -> Route:
        """Return the route at a step, which is a run back if it is in an earlier run of a job."""
        runs = {undated_name(run): run for run in (step, *self._links.nesting.enclosing(step))}
        passed = {name: route.jobs[name] for name in runs if name in route.jobs}
        age, own = route.age, {undated_name(step): step.id}
        for name, job in passed.items():
            if age <= job.age and self._is_earlier_run(runs[name], job):
                age = job.age + 1
        jobs = {
            name: _Job(run, age, passed[name].steps | own if name in passed else own)
            for name, run in runs.items()
        }
        return Route(age, route.versions, route.jobs | jobs)

    def _is_earlier_run(self, run: Vertex, job: _Job) -> bool:
        """Return whether the run did work that the steps passed in this job have done again.

        The name is not enough, since `make fetch` and `make report` are both `make`.
        """
        if run.id == job.run.id or (end_of(run) or start_of(run)) > start_of(job.run):
            return False
        return any(self._ran_before(run, name, newer) for name, newer in job.steps.items())

    def _ran_before(self, job: Vertex, name: StepName, newer: str) -> bool:
        """Return whether a step of this name, in this job, made what the newer step made again."""
        if (key := (job.id, name, newer)) not in self._repeats:
            older = [job.id] if name == undated_name(job) else self._steps_in(job).get(name, [])
            if not self._cache.has_edges(older, upstream=False):
                # A long chain of one step would otherwise cost a query for each hop.
                ahead = self._cache.cached_runs(self._cache.vertex(newer))
                self._cache.load_outputs([*older, *ahead])
            self._repeats[key] = any(self._made_older_version(old, newer) for old in older)
        return self._repeats[key]

    def _steps_in(self, job: Vertex) -> dict[StepName, list[str]]:
        if job.id not in self._steps:
            steps = self._steps[job.id] = defaultdict(list)
            for step in self._links.nesting.some_nested([job.id], _MOST_STEPS)[job.id]:
                steps[undated_name(step)].append(step.id)
        return self._steps[job.id]

    def _made_older_version(self, old: str, new: str) -> bool:
        older, newer = self._outputs_of(old), self._outputs_of(new)
        # Entities with random ids, such as messages, have no name to be versions of.
        shared = (older.keys() & newer.keys()) - {""}
        return any(self._is_older_version(older[name], newer[name]) for name in shared)

    def _outputs_of(self, step: str) -> dict[str, Node]:
        if step not in self._outputs:
            self._cache.load_outputs([step])
            made = sorted(self._cache.outputs(step))
            self._outputs[step] = {self._name_of(id): Node(id, maker=step) for id in made}
        return self._outputs[step]

    def _name_of(self, entity: str) -> str:
        """Return what the versions of an entity have in common."""
        label = self._cache.vertex(entity).label
        return "" if label == entity and _has_random_id(label) else without_numbers(label)

    def _is_older_version(self, old: Node, new: Node) -> bool:
        if old.maker == new.maker:
            return False
        entity, newer = self._cache.vertex(old.id), self._cache.vertex(new.id)
        if entity.label == newer.label:
            is_one_run = self._share_a_job(old, new) and not self._are_apart(
                old, new, _BETWEEN_RUNS
            )
            return (old.id == new.id or VERSION in entity.attributes) and not is_one_run
        dates = {found and found[0] for found in map(_has_date, (entity.label, newer.label))}
        has_other_date = len(dates) > 1 and not _has_random_id(entity.label)
        return has_other_date or self._are_apart(old, new, _BETWEEN_RUNS)

    def _are_apart(self, old: Node, new: Node, gap: int) -> bool:
        then, now = (self._links.generations.time(node.id, node.maker) for node in (old, new))
        return bool(then and now and now - then >= gap)

    def _share_a_job(self, *nodes: Node) -> bool:
        """Return whether they were made in one job, as by two statements of one task."""
        makers = (self._cache.vertex(node.maker or "") for node in nodes)
        return len({[step, *self._links.nesting.enclosing(step)][-1].id for step in makers}) == 1


def undated(name: str) -> str:
    return _without_dates("", name)


def undated_name(step: Vertex) -> StepName:
    name = StepName.of(step)
    return StepName(undated(name.name), name.service)

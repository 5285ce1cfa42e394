"""The steps upstream of something, with their inputs and attempts, for `why` and `diff`."""

from collections import defaultdict
from collections.abc import Collection
from functools import cached_property

from curator.analysis.descriptions import status_of
from curator.analysis.lineage.links import Node
from curator.analysis.lineage.traversals import whole_tables
from curator.analysis.lineage.walk import Bounds, ancestors, links_of
from curator.analysis.runs.steps import StepName, end_of, shard_of, start_of
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import TASK
from curator.model.times import HOUR
from curator.store import Query

MOST_VERTICES = 30_000
# An input with more edges than this is a hub: it is shared, and says nothing about one item.
_HUB = 50
# After a longer pause, the next run is a scheduled one and not a retry.
_LONGEST_PAUSE = 12 * HOUR
_BAD_STATUSES = ("failed", "unfinished")


class Upstream:
    def __init__(
        self,
        store: Query,
        ids: Collection[str],
        at: int | None,
        history: int,
        by_column: bool = False,
    ) -> None:
        """A column stands for its table, whose rows may be what is wrong, unless `by_column`."""
        self._store, self.links = store, links_of(store)
        bounds = Bounds(limit=MOST_VERTICES, history=history)
        self.starts = list(ids) if by_column else whole_tables(store, list(ids))[0]
        self.lineage = lineage = ancestors(self.links, self.starts, at, bounds)
        is_widened = set(self.starts) != set(ids)
        self.of_columns = ancestors(self.links, ids, at, bounds) if is_widened else None
        self.vertices, self.steps = lineage.vertices, lineage.steps
        self.names = {id: StepName.of(step) for id, step in self.steps.items()}
        self.inputs = {id: {node.id for node in nodes} for id, nodes in lineage.inputs.items()}

    def route(self, id: str) -> list[Vertex]:
        """Return the path from this vertex to the start, along the columns once it meets them."""
        path, own = self.lineage.route(id), self.of_columns
        for at, vertex in enumerate(path):
            if own and vertex.id in own.vertices:
                return path[:at] + own.route(vertex.id)
        return path

    @cached_property
    def hubs(self) -> set[str]:
        return self._store.hubs({id for ids in self.inputs.values() for id in ids}, _HUB)

    @cached_property
    def other_users(self) -> dict[str, list[Vertex]]:
        """Return, for each input that is not a hub, its users outside this lineage."""
        cache = self.links.cache
        own = {id for ids in self.inputs.values() for id in ids} - self.hubs
        cache.load_edges(own, upstream=False)
        arriving = (edge for id in own for edge in cache.edges(id, upstream=False))
        uses = {(e.target or "", e.source or "") for e in arriving if e.relation == "used"}
        cache.load_vertices(user for _, user in uses)
        users = defaultdict(list)
        for entity, user in uses:
            if user not in self.vertices:
                users[entity].append(cache.vertex(user))
        return users

    @cached_property
    def attempts(self) -> dict[str, list[Vertex]]:
        """Return each step's earlier attempts that failed or never ended, oldest first."""
        attempts = self._attempts_by_input() | self._attempts_by_task()
        return {id: sorted(runs, key=start_of) for id, runs in attempts.items() if runs}

    def same_work(self, id: str) -> set[str]:
        """Return this run, and all the known attempts at its work."""
        return self._work.get(id, {id})

    @cached_property
    def _work(self) -> dict[str, set[str]]:
        groups = ({id, *(run.id for run in runs)} for id, runs in self.attempts.items())
        return {id: group for group in sorted(groups, key=len) for id in group}

    def _attempts_by_task(self) -> dict[str, set[Vertex]]:
        """Find failed attempts by the task id that a scheduler gave them."""
        tasks = {id: task for id, step in self.steps.items() if (task := step.text(TASK))}
        failures = defaultdict(list)
        for run in self._store.find_any(TASK, set(tasks.values())) if tasks else ():
            if status_of(run) in _BAD_STATUSES:
                failures[run.text(TASK)].append(run)
        return {
            id: {run for run in failures[task] if start_of(run) < start_of(self.steps[id])}
            for id, task in tasks.items()
        }

    def _attempts_by_input(self) -> dict[str, set[Vertex]]:
        """Find failed attempts by their having the same step name and inputs."""
        cache, found = self.links.cache, {id: self._earlier_failures(id) for id in self.steps}
        failures = {run.id for runs in found.values() for run, _ in runs}
        cache.load_edges(failures, upstream=True)
        theirs = {id: cache.inputs(id) for id in failures}
        return {
            id: {
                run
                for run, is_private in runs
                # The attempt may have failed before it had read all its inputs.
                if theirs[run.id] == self.inputs[id]
                or (is_private and theirs[run.id] < self.inputs[id])
            }
            for id, runs in found.items()
        }

    def _earlier_failures(self, id: str) -> list[tuple[Vertex, bool]]:
        """Return the step's recent failed or unfinished runs that share an input with this one.

        Each comes with a flag that is true if no other run has succeeded with that input.
        """
        found = []
        for entity in self.lineage.inputs.get(id, ()):
            users = self.other_users.get(entity.id, ())
            runs = [r for r in users if StepName.of(r) == self.names[id] and self._read(r, entity)]
            runs = [run for run in runs if shard_of(run) == shard_of(self.steps[id])]
            is_private = all(run.status != "ok" for run in runs)
            began = start_of(self.steps[id]) if runs else 0
            # A failure before an earlier success was an attempt at that run, not at this one.
            last_ok = max(
                (t for r in runs if r.status == "ok" and (t := start_of(r)) < began), default=0
            )
            found += [
                (run, is_private)
                for run in runs
                if status_of(run) in _BAD_STATUSES
                and last_ok <= start_of(run) <= began
                and began - (end_of(run) or began) < _LONGEST_PAUSE
            ]
        return found

    def _read(self, run: Vertex, entity: Node) -> bool:
        """Return whether the run used this generation of the entity."""
        uses = self.links.cache.between(run.id, "used", entity.id)
        return any(entity.maker in self.links.makers_read(use) for use in uses)

"""Reads each step's recent runs, for the map."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from curator.analysis.baseline.facts import Touched, read_recent_touched
from curator.analysis.runs.imported import with_stated_times
from curator.analysis.runs.liveness import RUNNING
from curator.analysis.runs.steps import end_of, start_of
from curator.analysis.system_map.outcomes import outcomes_of, standing_failures
from curator.analysis.system_map.schedule import overdue_summary
from curator.model.id_vertices import is_id_step
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import LABEL, SERVICE, TYPE
from curator.model.span_ids import is_span_activity
from curator.model.times import DAY, now
from curator.store import Database
from curator.store.graph_store import GraphStore

MOST_STEPS = 2000
DEFAULT_RANGE = 7 * DAY
# A step that is in trouble stays on the map for so long before the range.
_REMEMBERED = 45 * DAY
_RUNS_READ = 30
# The inputs and outputs of so many of a step's last runs give its datasets.
_RUNS_LINKED = 10
UNNAMED = "(unnamed)"

# Airflow and dbt report each statement of a task as a run, named after the task.
_task_of_statement = re.compile(r"(?s)(.+)\.(?:query|sql)\.\d+").fullmatch


@dataclass(eq=False)
class Step:
    graph: GraphStore
    # Its last runs, oldest first. Some may be from before the range.
    runs: list[Vertex]
    # What its last runs in the range read and wrote, and what the statements in them did.
    touched: list[tuple[Vertex, Touched]] = field(default_factory=list)

    @property
    def latest(self) -> Vertex:
        return self.runs[-1]

    @property
    def key(self) -> str:
        return step_key(self.latest)

    @property
    def serves_requests(self) -> bool:
        return bool(is_span_activity(self.latest.id) or is_id_step(self.latest.id))

    def overdue(self, time: int) -> str | None:
        """Say how late its next run is, if it is. Requests keep no schedule."""
        if self.serves_requests:
            return None
        return overdue_summary([*map(start_of, self.runs)], time, self._last_start_by)

    def _last_start_by(self, time: int) -> int | None:
        (found,) = self.graph.recent_runs([self.latest], time, 1)
        return next(map(start_of, with_stated_times(self.graph, found)), None)


def last_time(run: Vertex) -> int:
    """Return when the run ended, or else when it was last seen."""
    return end_of(run) or max(run.last_seen or 0, start_of(run))


def step_name(run: Vertex) -> str:
    return run.text(LABEL) or run.text(TYPE) or UNNAMED


def step_key(run: Vertex, name: str | None = None) -> str:
    kind = "request" if is_id_step(run.id) else "step"
    return f"{kind}:{run.text(SERVICE) or ''}:{name or step_name(run)}"


def task_key(run: Vertex) -> str | None:
    """Return the key of the task that this run is a statement of, if it is named like one."""
    found = _task_of_statement(step_name(run))
    return step_key(run, found[1]) if found else None


class RecentSteps:
    """The steps that ran in a range. With no `since`, that is the week up to the latest run."""

    def __init__(self, database: Database, since: int | None, until: int) -> None:
        graph = database.graph
        latest = graph.latest_runs(until, MOST_STEPS + 1)
        self.is_cut = len(latest) > MOST_STEPS
        latest = with_stated_times(graph, latest[:MOST_STEPS])
        # A clock that is years ahead must not push every other step out of the range.
        newest = min(max(map(start_of, latest), default=until), now())
        self.since = since if since is not None else newest - DEFAULT_RANGE
        self.states = outcomes_of(database, latest)
        near = [r for r in latest if self.is_in_range(r) or last_time(r) > self.since - _REMEMBERED]
        recent = [
            with_stated_times(graph, own) for own in graph.recent_runs(near, until, _RUNS_READ)
        ]
        self.states |= outcomes_of(database, (run for own in recent for run in own))
        steps = (Step(graph, own) for own in recent if own)
        self.by_key = {step.key: step for step in steps if self._is_shown(step, min(until, now()))}
        keys = set(map(step_key, latest))
        # How many steps last ran before the range, and are not shown.
        self.older = sum(step_key(r) not in self.by_key and task_key(r) not in keys for r in latest)
        self._read_touched(database)

    def is_in_range(self, run: Vertex) -> bool:
        return last_time(run) >= self.since or self.states.get(run.id) == RUNNING

    def key_of(self, run: Vertex) -> str | None:
        """Return the key of the step that stands for this run on the map."""
        return next((k for k in (task_key(run), step_key(run)) if k in self.by_key), None)

    def failures(self, step: Step) -> list[Vertex]:
        """Return the runs of a job's last batch that failed, and have not been made good."""
        touched = {run.id: own for run, own in step.touched}
        return [] if step.serves_requests else standing_failures(step.runs, self.states, touched)

    def _is_shown(self, step: Step, time: int) -> bool:
        """Return whether it ran in the range, or has been in trouble since before it."""
        has_failed = self.states[step.latest.id] == "failed" and not step.serves_requests
        return self.is_in_range(step.latest) or has_failed or bool(step.overdue(time))

    def _read_touched(self, database: Database) -> None:
        # A failed run may have written nothing, so the run before the range shows what it should.
        linked = [
            [r for r in step.runs[-_RUNS_LINKED:] if self.is_in_range(r) or r in step.runs[-2:]]
            for step in self.by_key.values()
        ]
        touched = read_recent_touched(database.graph, linked)
        by_key = defaultdict(list)
        for run in (run for runs in linked for run in runs if run.id in touched):
            by_key[self.key_of(run)].append((run, touched[run.id]))
        self.by_key = {key: step for key, step in self.by_key.items() if key in by_key}
        for key, step in self.by_key.items():
            step.touched = sorted(by_key[key], key=lambda each: start_of(each[0]))

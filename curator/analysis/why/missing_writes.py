"""The steps of a job that usually write something of a lineage, and this time did not.

Such a step leaves no edge to the output. It ran and changed nothing, as a load of an empty file
does, or it did not run, as when Make finds its input no newer.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from curator.analysis.lineage.history import undated, undated_name
from curator.analysis.lineage.lineage import Lineage
from curator.analysis.runs.steps import StepName, end_of, start_of
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import COMMAND, PARENT
from curator.model.span_ids import is_span_activity
from curator.model.times import END_OF_TIME
from curator.store.graph_store import Sizes

# A larger job is a batch, whose steps follow its items.
_MOST_STEPS, _MOST_JOBS = 200, 5
_EARLIER_RUNS, _FEWEST_RUNS = Sizes(28, 0), 3
# A word with a digit is a date, an id, or the digest of a variable's value.
_without_variables = re.compile(r"\b[^\W\d]*+\d\w*").sub


class Task(NamedTuple):
    """A step's part in a job. One program may have several, each with its own arguments."""

    name: StepName
    command: str

    @classmethod
    def of(cls, step: Vertex) -> "Task":
        return cls(undated_name(step), _without_variables("", step.text(COMMAND) or ""))


class MissingWrite(NamedTuple):
    job: Vertex
    # The lineage's version of what was not written.
    entity: Vertex
    # The step, if it ran.
    step: Vertex | None
    # The steps of each earlier run of the job, oldest first, and the one that wrote it in some.
    earlier: dict[Vertex, list[Vertex]]
    writers: dict[Vertex, Vertex]
    # If it ran, the vertices of the lineage that would have had what it wrote.
    readers: list[str]


class MissingWrites:
    def __init__(self, lineage: Lineage, at: int | None) -> None:
        self._lineage, self._cache, self._at = lineage, lineage.links.cache, at
        # By name, this run's entities, nearest first.
        self._entities = defaultdict[str, list[Vertex]](list)
        for id, vertex in lineage.vertices.items():
            if id not in lineage.steps and not lineage.age(id):
                self._entities[undated(vertex.label)].append(vertex)

    def __iter__(self) -> Iterator[MissingWrite]:
        lineage = self._lineage
        current = {id: step for id, step in lineage.steps.items() if not lineage.age(id)}
        parents = {step.text(PARENT) for step in current.values()}
        jobs = [
            step
            for id, step in current.items()
            if id in parents and step.text(PARENT) not in current and not is_span_activity(id)
        ]
        for job in jobs[:_MOST_JOBS]:
            yield from self._in_job(job)

    def _in_job(self, job: Vertex) -> Iterator[MissingWrite]:
        nesting = self._lineage.links.nesting
        steps = nesting.some_nested([job.id], _MOST_STEPS)[job.id]
        if len(steps) == _MOST_STEPS:
            return
        runs = self._cache.store.runs_beside([job], True, _EARLIER_RUNS)
        runs = [run for run in runs if run.status == "ok" and Task.of(run) == Task.of(job)]
        runs = sorted((run for run in runs if start_of(run) < start_of(job)), key=start_of)
        if len(runs) < _FEWEST_RUNS:
            return
        inside = nesting.some_nested([run.id for run in runs], _MOST_STEPS)
        earlier = {run: inside[run.id] for run in runs}
        self._cache.load_outputs([step.id for own in (steps, *earlier.values()) for step in own])
        writers = defaultdict[tuple[Task, str], dict[Vertex, Vertex]](dict)
        for run, own in earlier.items():
            for step in own:
                for name in sorted(self._written(step) & self._entities.keys()):
                    writers[Task.of(step), name][run] = step
        for (task, name), usual in writers.items():
            # Where the fault has lasted, the runs from before it are the oldest.
            if 2 * len(usual) < len(runs) and not usual.keys() >= set(runs[:_FEWEST_RUNS]):
                continue
            run, writer = [*usual.items()][-1]
            if self._writes(steps, task, name) >= self._writes(earlier[run], task, name):
                continue
            same = [step for step in steps if Task.of(step) == task]
            if any(step.status != "ok" or name in self._written(step) for step in same):
                continue
            # A step of this name that wrote something else had other work to do.
            idle = [step for step in same if self._written(step) <= self._written(writer)]
            entity = self._entities[name][0]
            for step in idle:
                if readers := self._readers_after(step, name):
                    yield MissingWrite(job, entity, step, earlier, usual, readers)
            if not idle and self._would_have_been_read(job, writer, name, earlier[run]):
                yield MissingWrite(job, entity, None, earlier, usual, [])

    def _readers_after(self, step: Vertex, name: str) -> list[str]:
        """Return the steps that read this name after the step, or else the version asked about."""
        readers = [
            reader.id
            for reader in self._readers(name)
            if reader.id != step.id and start_of(step) <= start_of(reader)
        ]
        if start_of(step) > (self._at or END_OF_TIME):
            return readers
        return readers or [id for id in self._asked(name) if id in self._cache.inputs(step.id)]

    def _would_have_been_read(
        self, job: Vertex, writer: Vertex, name: str, steps: list[Vertex]
    ) -> bool:
        """Return whether the skipped step comes before a reader here, in an earlier run's order."""
        later = {Task.of(step) for step in steps if start_of(step) >= start_of(writer)}
        readers, ended = self._readers(name), end_of(job) or END_OF_TIME
        if any(Task.of(reader) in later or start_of(reader) > ended for reader in readers):
            return True
        return bool(self._asked(name)) and ended < (self._at or END_OF_TIME)

    def _readers(self, name: str) -> list[Vertex]:
        lineage, ids = self._lineage, {entity.id for entity in self._entities[name]}
        return [
            lineage.vertices[id]
            for id, inputs in lineage.inputs.items()
            if not lineage.age(id) and any(node.id in ids for node in inputs)
        ]

    def _asked(self, name: str) -> list[str]:
        starts = {node.id for node in self._lineage.starts}
        return [entity.id for entity in self._entities[name] if entity.id in starts]

    def _written(self, step: Vertex) -> set[str]:
        return {undated(self._cache.vertex(id).label) for id in self._cache.outputs(step.id)}

    def _writes(self, steps: Collection[Vertex], task: Task, name: str) -> int:
        """Count the steps that wrote this name, whatever their arguments, which can change."""
        return sum(
            undated_name(step) == task.name and name in self._written(step) for step in steps
        )

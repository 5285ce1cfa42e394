"""What the runs in question and their baselines logged, read, wrote and called."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property, partial
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from curator.analysis.baseline.id_steps import read_lines, read_requests
from curator.analysis.baseline.line_kinds import kinds_of_lines
from curator.analysis.baseline.runs import Baseline
from curator.analysis.baseline.runtimes import Runtime, read_runtimes
from curator.analysis.baseline.spark_lines import is_about_spark, is_spark_run
from curator.analysis.descriptions import is_checkpoint
from curator.analysis.lineage.id_lines import Subjects, id_fields
from curator.analysis.runs.steps import StepName
from curator.formats.id_values import ids_in_field
from curator.model.event import LEVEL_NUMBERS, Event
from curator.model.fields import flat_fields
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import HTTP_URL, PARENT
from curator.model.span_ids import is_span_activity
from curator.store import Database, LogFilter, Query
from curator.store.log_store import MOST_LINE_STARTS, LineStart

T = TypeVar("T")

# The most lines or edges to read of one step's baseline. Fewer runs are compared if need be.
_BUDGET, _FEWEST_RUNS = 20_000, 3
_MOST_CALLS = 200
_LINE_LENGTH = 1000


class Touched(NamedTuple):
    inputs: list[Vertex]
    outputs: list[Vertex]


class Facts:
    """The runs' lines, entities and calls, each read for all the steps at once.

    A run that was not read has no entry.
    """

    def __init__(
        self,
        database: Database,
        baseline: Baseline,
        steps: Mapping[StepName, list[Vertex]],
        ends: Mapping[str, int],
        subjects: Subjects,
    ) -> None:
        self._graph, self._logs = database.graph, database.logs
        self._baseline, self._ends = baseline, ends
        self._steps, self._subjects = steps, subjects
        self._id_steps = {r.id: r for name in steps if name.is_from_ids for r in self.runs(name)}
        # For each line of a step from ids that `lines` has read: its ids, and its other fields.
        self.ids: dict[int, set[str]] = {}
        self.fields: dict[int, dict[str, Any]] = {}
        self._kinds: dict[StepName, dict[str, str]] = {}
        self._spark_runs = {r.id: r for name in steps for r in self.runs(name) if is_spark_run(r)}
        # The ids of the lines read that are about Spark itself.
        self._about_spark: set[int] = set()

    def runs(self, name: StepName) -> list[Vertex]:
        return self._baseline.pools[name] + self._steps[name]

    def kinds(self, name: StepName) -> dict[str, str]:
        """Return the kind of each text that the step's runs logged."""
        if name not in self._kinds:
            logged = (self.lines.get(run.id, ()) for run in self.runs(name))
            self._kinds[name] = kinds_of_lines([line.text for line in own] for own in logged)
        return self._kinds[name]

    @cached_property
    def lines(self) -> dict[str, list[LineStart]]:
        found = self._within_budget(self._steps, self._read_lines, len)
        for id in self._spark_runs.keys() & found.keys():
            # The first line stays, to show that the run has a log.
            found[id][1:] = [line for line in found[id][1:] if line.id not in self._about_spark]
        return found

    @property
    def with_lines(self) -> set[str]:
        """Return the ids of the runs for which at least one line was read."""
        return {id for id, lines in self.lines.items() if lines}

    @cached_property
    def touched(self) -> dict[str, Touched]:
        steps = [name for name, runs in self._steps.items() if not is_span_activity(runs[0].id)]
        steps = [name for name in steps if not name.is_from_ids]
        read = partial(read_touched, self._graph)
        return self._within_budget(steps, read, lambda each: sum(map(len, each)))

    @cached_property
    def runtimes(self) -> dict[str, Runtime]:
        return read_runtimes(self._graph, (run for name in self._steps for run in self.runs(name)))

    @cached_property
    def requests(self) -> dict[str, list[Vertex]]:
        """Return, for each step from ids, all the steps of its request in order."""
        return read_requests(self._graph, self._id_steps.values())

    @cached_property
    def calls(self) -> dict[str, list[Vertex]]:
        """Return the steps inside each run, and inside the parent of each span."""
        ids, others = set[str](), []
        for name, own in self._steps.items():
            if is_span_activity(own[0].id):
                ids.update(id for r in self.runs(name) for id in (r.id, r.text(PARENT)) if id)
            elif not name.is_from_ids:
                others.append(name)
        ids.update(run.id for name in self._with_few_calls(others) for run in self.runs(name))
        found: dict[str, list[Vertex]] = {id: [] for id in ids}
        for child in self._graph.find_any(PARENT, ids) if ids else ():
            found.get(child.text(PARENT) or "", []).append(child)
        return found | self._answers([run for name in others for run in self.runs(name)])

    def _with_few_calls(self, names: list[StepName]) -> Iterator[StepName]:
        """Yield the steps that have a few children. Most have none; a job may have a million."""
        tried = {name: [*self._baseline.pools[name][-1:], self._steps[name][0]] for name in names}
        ids = [run.id for runs in tried.values() for run in runs]
        found = self._graph.samples(PARENT, ids, _MOST_CALLS) if ids else {}
        for name, runs in tried.items():
            if 0 < max(len(found[run.id]) for run in runs) < _MOST_CALLS:
                yield name

    def _answers(self, runs: list[Vertex]) -> dict[str, list[Vertex]]:
        """Return the step that answered each HTTP call, which used the request that it made."""
        calls = [run for run in runs if HTTP_URL in run.attributes and run.id in self.touched]
        senders = {sent.id: run.id for run in calls for sent in self.touched[run.id].outputs}
        uses = [e for e in self._graph.edges_of(senders, False) if e.relation == "used"]
        users = self._graph.subgraph([e.source or "" for e in uses], frozenset()).vertices
        return {senders[e.target or ""]: [users[e.source]] for e in uses if e.source in users}

    def _within_budget(
        self,
        names: Collection[StepName],
        read: Callable[[list[str]], dict[str, T]],
        size: Callable[[T], int],
    ) -> dict[str, T]:
        """Read the steps' own runs, and then as many baseline runs as the budget allows."""
        found = read([run.id for name in names for run in self._steps[name]]) if names else {}
        others = []
        for name in names:
            if sizes := [size(found[run.id]) for run in self._steps[name] if run.id in found]:
                count = max(_BUDGET * len(sizes) // max(sum(sizes), 1), _FEWEST_RUNS)
                baseline = self._baseline.of_step(self._steps[name][0])
                others += [run.id for run in (baseline.earlier[::-1] + baseline.later)[:count]]
        return found | (read(wanted) if (wanted := [i for i in others if i not in found]) else {})

    def _read_lines(self, ids: list[str]) -> dict[str, list[LineStart]]:
        stated = [id for id in ids if id not in self._id_steps]
        from_ids = {id: self._id_steps[id] for id in ids if id in self._id_steps}
        return (self._read_starts(stated) if stated else {}) | self._read_id_lines(from_ids)

    def _read_id_lines(self, steps: dict[str, Vertex]) -> dict[str, list[LineStart]]:
        """Read whole events, since a service that logs JSON has its values in the fields."""
        examined = {run.id for runs in self._steps.values() for run in runs}
        found: dict[str, list[LineStart]] = {}
        for id, events in read_lines(self._logs, steps.values(), self._subjects, examined).items():
            found[id], names = [], id_fields(steps[id])
            for event in events:
                found[id].append(line := _start_of(event, id))
                self.ids[line.id] = {v for name in names for v in ids_in_field(event.fields, name)}
                self.fields[line.id] = {
                    k: v for k, v in flat_fields(event.fields) if k not in names
                }
        return found

    def _read_starts(self, ids: list[str]) -> dict[str, list[LineStart]]:
        if len(lines := self._starts(ids)) >= MOST_LINE_STARTS:
            counts, room, fitting = self._logs.count_by_activity(LogFilter(activities=ids)), 0, []
            for size, id in sorted((counts[id].total() if id in counts else 0, id) for id in ids):
                if (room := room + size) < MOST_LINE_STARTS:
                    fitting.append(id)
            lines = self._starts(ids := fitting)
        found: dict[str, list[LineStart]] = {id: [] for id in ids}
        ends = self._ends
        for line in lines:
            if line.activity not in ends or line.time <= ends[line.activity]:
                found[line.activity].append(line)
        return found

    def _starts(self, ids: list[str]) -> list[LineStart]:
        """Read whole events for Spark's runs, since only its logger shows what a line is about."""
        of_spark = [id for id in ids if id in self._spark_runs]
        others = [id for id in ids if id not in self._spark_runs]
        lines = self._logs.line_starts(others, None) if others else []
        events = self._logs.events(LogFilter(activities=of_spark)) if of_spark else ()
        for event in islice(events, MOST_LINE_STARTS):
            lines.append(line := _start_of(event, event.activity or ""))
            if is_about_spark(event, self._spark_runs[line.activity]):
                self._about_spark.add(line.id)
        return lines


def _start_of(event: Event, run: str) -> LineStart:
    level, text = LEVEL_NUMBERS[event.level], event.message[:_LINE_LENGTH]
    return LineStart(event.time or 0, event.id or 0, run, level, text)


def read_touched(graph: Query, ids: list[str]) -> dict[str, Touched]:
    """Return the entities that each of these runs used and generated."""
    sides = defaultdict[tuple[str | None, int], set[str | None]](set)
    for edge in graph.edges_of(ids, upstream=True):
        if edge.relation == "used":
            sides[edge.source, 0].add(edge.target)
    for edge in graph.edges_of(ids, upstream=False):
        if edge.relation == "wasGeneratedBy":
            sides[edge.target, 1].add(edge.source)
    wanted = {id for own in sides.values() for id in own if id}
    known = graph.subgraph(wanted, frozenset()).vertices
    found = {id: Touched([], []) for id in ids}
    for (run, side), own in sides.items():
        entities = (known[id] for id in sorted(filter(None, own)) if id in known)
        found[run or ""][side].extend(each for each in entities if not is_checkpoint(each))
    return found


def read_recent_touched(graph: Query, steps: Sequence[Sequence[Vertex]]) -> dict[str, Touched]:
    """Read what each step's last run touched, and as many runs before it as the budget allows."""
    found = read_touched(graph, [runs[-1].id for runs in steps])
    ids: list[str] = []
    for *earlier, last in steps:
        count = max(_BUDGET // max(sum(map(len, found[last.id])), 1) // len(steps), _FEWEST_RUNS)
        ids += [run.id for run in earlier[-count:]]
    return found | read_touched(graph, ids)

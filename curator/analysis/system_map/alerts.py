"""What is wrong or unusual now. The findings are those of `why`, so the two cannot disagree."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain

from curator.analysis.dataset_names import DatasetNames
from curator.analysis.descriptions import failure_of, first_line
from curator.analysis.explorer_links import link_of, time_in_link
from curator.analysis.names import Asked
from curator.analysis.reply_fields import Link, Time
from curator.analysis.runs.liveness import PRESUMED_DEAD, RUNNING, UNFINISHED
from curator.analysis.runs.steps import start_of
from curator.analysis.system_map.nodes import Alert, MapNode
from curator.analysis.system_map.outcomes import SKIPPED
from curator.analysis.system_map.steps import RecentSteps, Step, task_key
from curator.analysis.why.answer import Why, why, why_in_window
from curator.analysis.why.finding import Finding
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import PARENT
from curator.model.times import SECOND
from curator.store import Database

# One request says little, so those of the last minutes are compared, or of less if they are many.
_LAST_MINUTES, _SHORTEST, _MOST_REQUESTS = 300 * SECOND, 10 * SECOND, 10_000
_PLOTS = 5
_BAD_ENDS = {
    "failed": "failed",
    PRESUMED_DEAD: "never ended, and its process has gone silent",
    UNFINISHED: "has not ended",
}
_NO_NEWS = RUNNING, SKIPPED


@dataclass
class Alerts:
    database: Database
    steps: RecentSteps
    nodes: Mapping[str, MapNode]
    names: DatasetNames
    # The end of the range, if it is not now.
    at: int | None

    def of_outcomes(self) -> Iterator[Alert]:
        """Yield an alert for each step with a standing failure, or whose last run never ended."""
        for key, step in self.steps.by_key.items():
            states = self.steps.states
            if self.nodes[key].state not in ("failed", UNFINISHED):
                continue
            bad = (run for run in step.runs if states[run.id] in _BAD_ENDS)
            run = (self.steps.failures(step) or list(bad))[-1]
            said = _BAD_ENDS[states[run.id]] + (f": {text}" if (text := failure_of(run)) else "")
            kind = "failed" if states[run.id] == "failed" else UNFINISHED
            yield Alert([key], kind, said, Time(start_of(run)), self._why_link(run))

    def of_schedules(self, time: int) -> Iterator[Alert]:
        """Yield an alert for each overdue step, beginning with the one that was due first."""
        for key, step in reversed(self.steps.by_key.items()):
            node = self.nodes[key]
            if node.state != RUNNING and (said := step.overdue(time)):
                yield Alert([key], "overdue", said, Time(start_of(step.latest)), node.link)

    def of_jobs(self) -> tuple[list[Alert], list[str]]:
        """Return what `why` finds in the runs that are current, and what it could not see."""
        jobs = (step for step in self.steps.by_key.values() if not step.serves_requests)
        current = {run.id for step in jobs for run in self._current_runs(step)}
        if not current:
            return [], []
        answer = why(self.database, Asked(sorted(current), self.at), history=0, plots=_PLOTS)
        alerts, inherited = list[Alert](), dict[str, list[Alert]]()
        for finding in answer.findings:
            state = self.steps.states.get(finding.step.id)
            if finding.usual or (state, finding.kind) in (
                (RUNNING, UNFINISHED),
                (SKIPPED, "failed"),
            ):
                continue
            if finding.step.id in current or self._is_part_of(finding.step, current):
                alerts += self._alert(finding, finding.step, self._why_link(finding.step))
            else:
                inherited.setdefault(finding.path[-1].id, self._inherited(finding))
        # The map is about the latest runs, so it needs no word on those before them.
        answer.more_history = False
        return [*alerts, *chain(*inherited.values())], self._unseen(answer)

    def of_requests(self) -> tuple[list[Alert], list[str]]:
        """Return what `why` finds in the last minutes of requests, and what it could not see."""
        if not (latest := [s.latest for s in self.steps.by_key.values() if s.serves_requests]):
            return [], []
        end, graph = max(map(start_of, latest)), self.database.graph
        count = sum(graph.count_runs(latest, end - _LAST_MINUTES, end, _MOST_REQUESTS * 30))
        length = max(_LAST_MINUTES * _MOST_REQUESTS // max(count, _MOST_REQUESTS), _SHORTEST)
        since = max(end - length, self.steps.since)
        answer = why_in_window(self.database, since, max(end, since), plots=_PLOTS)
        alerts = []
        for finding in answer.findings:
            step = self.steps.by_key.get(self.steps.key_of(finding.step) or "")
            if step and step.serves_requests and not finding.usual:
                alerts += self._alert(finding, finding.step, answer.link)
        return alerts, self._unseen(answer)

    def _unseen(self, answer: Why) -> list[str]:
        """Say what `why` could not see, naming only the steps that are on the map."""
        shown, coverage = {node.name for node in self.nodes.values()}, answer.coverage
        if not coverage.is_blind:
            coverage.without_lines = [name for name in coverage.without_lines if name in shown]
            coverage.without_baseline = [n for n in coverage.without_baseline if n in shown]
        return [*answer.caveats, *coverage.blind_spots]

    def _is_part_of(self, run: Vertex, current: set[str]) -> bool:
        return bool(task_key(run)) and run.text(PARENT) in current

    def _inherited(self, finding: Finding) -> list[Alert]:
        """Tell of trouble in a run that has been superseded, but that a current run builds on."""
        run = finding.path[-1]
        alerts = self._alert(finding, run, self._why_link(run))
        for alert in alerts:
            earlier = f"an earlier run of {first_line(finding.step.label, 80)}"
            alert.kind, alert.summary = "earlier", f"builds on {earlier}, which {alert.said}"
        return alerts

    def _current_runs(self, step: Step) -> set[Vertex]:
        """Return the step's last run that has ended, and those that nothing has superseded."""
        ended = [(r, own) for r, own in step.touched if self.steps.states[r.id] not in _NO_NEWS]
        makers = {self.names.own_name(each): run for run, own in ended for each in own.outputs}
        last = [run for run in step.runs if self.steps.states[run.id] not in _NO_NEWS][-1:]
        lasting = (run for name, run in makers.items() if name and self._is_current(name, run))
        return {*last, *lasting, *self.steps.failures(step)}

    def _is_current(self, name: str, maker: Vertex) -> bool:
        node = self.nodes.get(f"dataset:{name}")
        # A member of a series has no node of its own, and nothing has replaced it.
        return node is None or (node.time or 0) <= (maker.last_seen or 0)

    def _alert(self, finding: Finding, run: Vertex, link: Link) -> list[Alert]:
        if not (key := self.steps.key_of(run)):
            return []
        related = (self.nodes.get(f"dataset:{self.names.of(each)}") for each in finding.related)
        ids = {each.id for each in finding.related}
        datasets = [n.key for n in related if n and (n.latest.id in ids or "*" in n.name)]
        keys, time = [key, *dict.fromkeys(datasets)], Time(start_of(finding.step))
        return [Alert(keys, finding.kind, finding.summary, time, link, finding)]

    def _why_link(self, run: Vertex) -> Link:
        return link_of(id=run.id, when=time_in_link(self.at))

"""Whether items meet a rule."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from curator.analysis.checks.journey import MOST_HOPS, Journeys, Visit
from curator.analysis.checks.rules import Function, Rule, failure_in
from curator.analysis.checks.selectors import Selector, glob
from curator.analysis.descriptions import failure_of, length_of_time, short_label, status_of
from curator.analysis.lineage.walk import Bounds, ancestors, descendants, links_of
from curator.analysis.names import Asked
from curator.analysis.namesakes import times_made
from curator.analysis.runs.steps import end_of, start_of
from curator.analysis.why.answer import why
from curator.analysis.why.finding import Finding
from curator.analysis.why.weights import LINE_KINDS
from curator.model.prov.vertices import Vertex
from curator.model.text.jsontext import storable_text
from curator.store import Database

# The kind of fault of an item that met its rule in all but time.
LATE = "late"
_FINDINGS_READ = 10


class Fault(NamedTuple):
    # failed, stopped, skipped, late, attributes, missing, unusual or function
    kind: str
    summary: str
    # The id of the step where it stopped or went wrong.
    step: str | None


class Pending(NamedTuple):
    deadline: int


# None means that the rule is met.
Verdict = Fault | Pending | None


class Judge:
    def __init__(self, database: Database, rule: Rule) -> None:
        store = database.graph
        self.database, self.store, self.rule = database, store, rule
        self.is_item, self.is_end = Selector(store, rule.each), Selector(store, rule.reaches)
        self.has = Selector(store, rule.has)

    def verdicts(self, items: Collection[Vertex], time: int) -> Iterator[tuple[Vertex, Verdict]]:
        evaluation = _Evaluation(self, [item.id for item in items], time)
        return ((item, evaluation.verdict(item)) for item in items)


class _Evaluation:
    """The evaluation of one rule on a batch of items, whose lineage is read together."""

    def __init__(self, judge: Judge, ids: list[str], time: int) -> None:
        self._judge, self._rule, self._time = judge, judge.rule, time
        rule, store = judge.rule, judge.store
        needs_descendants = rule.reaches or rule.through or rule.no_failed_step or rule.function
        self._links = links_of(store)
        self._generations = self._links.generations
        self._bounds = Bounds(depth=MOST_HOPS if needs_descendants else 0, is_end=judge.is_end)
        self._lineage = lineage = descendants(self._links, ids, self._bounds)
        self._ends = {id for id, vertex in lineage.vertices.items() if judge.is_end(vertex)}
        self._journeys = Journeys(lineage, self._ends, list(map(glob, rule.through)))
        self._times = times_made(store, list(map(self._links.cache.vertex, {*ids, *self._ends})))

    def verdict(self, item: Vertex) -> Verdict:
        rule = self._rule
        visits = self._journeys.visits(item.id)
        steps = self._journeys.worked_on(visits)
        if rule.no_failed_step and (failed := [step for step in steps if step.status == "failed"]):
            step = min(failed, key=start_of)
            return Fault(
                "failed", f"{step.label} failed: {failure_of(step)}".removesuffix(": "), step.id
            )
        if rule.reaches or rule.through:
            verdict = self._arrival(item, visits, steps)
        else:
            verdict = self._attributes(item)
        if verdict and not _is_late(verdict):
            return verdict
        # A late item needs no more attention, so lateness must not hide another fault.
        fault = self._by_function(rule.function, item, visits, steps) if rule.function else None
        if not fault and rule.nothing_unusual:
            fault = self._by_why(item)
        return fault or verdict

    def _arrival(self, item: Vertex, visits: dict[str, Visit], steps: list[Vertex]) -> Verdict:
        """Judge whether the item reached its goal by the expected steps, and in time."""
        rule, vertices = self._rule, self._lineage.vertices
        if rule.reaches:
            ends = [v for id, v in visits.items() if id in self._ends and v.before]
            ends = [visit for visit in ends if vertices[visit.id].status != "failed"]
        else:
            ends = [visits[s.id] for s in steps if visits[s.id].passed == len(rule.through)]
            ends = [visit for visit in ends if status_of(vertices[visit.id]) in ("ok", "")]
        began = min(self._times[item.id])
        if not self._generations.of(item.id).makers:
            began = min([began, *map(start_of, steps)])
        faults = []
        for visit in sorted(ends, key=lambda visit: -visit.passed):
            if not (fault := self._fault_at(item, visit, began)):
                return None
            faults.append(fault)
        is_going = not faults or any(status_of(step) == "unfinished" for step in steps)
        if rule.within is not None and is_going and self._time <= began + rule.within:
            return Pending(began + rule.within)
        if not faults:
            return self._stop(item, visits, steps)
        # One right route is enough, even if it was a slow one.
        return next(filter(_is_late, faults), faults[0])

    def _fault_at(self, item: Vertex, end: Visit, began: int) -> Fault | None:
        rule, vertex = self._rule, self._lineage.vertices[end.id]
        on_way = list(self._steps_back(end))
        if end.passed < len(rule.through):
            # The step that took it in place of the expected one.
            since = [
                visit for visit in on_way if visit.before and visit.before.passed == end.passed
            ]
            after = f" after {rule.through[end.passed - 1]}" if end.passed else ""
            summary = f"reached {short_label(vertex)} without {rule.through[end.passed]}{after}"
            return Fault("skipped", summary, since[-1].id if since else self._maker(vertex))
        if fault := self._attributes(vertex if rule.reaches else item):
            return fault
        if rule.within is not None and (took := self._time_reached(end) - began) > rule.within:
            summary = f"reached {short_label(vertex)} after {length_of_time(took)}"
            summary += f", not within {length_of_time(rule.within)}"
            return Fault(LATE, summary, self._slowest(on_way, began))
        return None

    def _stop(self, item: Vertex, visits: dict[str, Visit], steps: list[Vertex]) -> Fault:
        """Return the fault of an item that never reached its goal, with where it stopped."""
        rule = self._rule
        goal = f"reach {self._judge.is_end}" if rule.reaches else f"pass {', '.join(rule.through)}"
        summary = f"did not {goal}"
        if rule.within is not None:
            summary += f" within {length_of_time(rule.within)}"
        if not steps:
            return Fault("stopped", f"{summary}: no step took it", self._maker(item))
        if any(visit.hops >= MOST_HOPS for visit in visits.values()):
            summary += f", in the {MOST_HOPS} edges that are followed"
        # A side branch may have gone further than the step that broke.
        done = {s.label for s in steps if s.status == "ok"}
        broken = [
            s for s in steps if status_of(s) in ("failed", "unfinished") and s.label not in done
        ]
        step = max(broken, key=start_of, default=_furthest(steps, visits))
        how = {"failed": "{} failed", "unfinished": "{} has not ended"}.get(
            status_of(step), "nothing followed {}"
        )
        failure = f" ({failure_of(step)})".removesuffix(" ()")
        return Fault("stopped", f"{summary}: {how.format(step.label)}{failure}", step.id)

    def _attributes(self, vertex: Vertex) -> Fault | None:
        if not (lacking := self._judge.has.lacking(vertex)):
            return None
        return Fault(
            "attributes", f"{short_label(vertex)} lacks {', '.join(lacking)}", self._maker(vertex)
        )

    def _by_function(
        self, function: Function, item: Vertex, visits: dict[str, Visit], steps: list[Vertex]
    ) -> Fault | None:
        graph = descendants(self._links, [item.id], self._bounds).graph.subgraph(visits)
        graph.add(ancestors(self._links, [item.id], None, Bounds(depth=MOST_HOPS)).graph)
        try:
            said = function(graph, item)
        except (Exception, SystemExit) as error:
            said = f"the function raised {failure_in(error)}"
        if said is None or said is True:
            return None
        summary = storable_text(str(said))[:1000] if said else f"the function returned {said!r}"
        last = _furthest(steps, visits).id if steps else self._maker(item)
        return Fault("function", summary, last)

    def _by_why(self, item: Vertex) -> Fault | None:
        findings = why(self._judge.database, Asked([item.id]), _FINDINGS_READ, history=0).findings
        if not (first := next(filter(_is_news, findings), None)):
            return None
        said = f"logged: {first.summary}" if first.kind in LINE_KINDS else first.summary
        return Fault("unusual", f"is unusual: {first.step.label} {said}", first.step.id)

    def _steps_back(self, visit: Visit | None) -> Iterator[Visit]:
        while visit:
            if visit.id in self._journeys.steps:
                yield visit
            visit = visit.before

    def _slowest(self, on_way: list[Visit], began: int) -> str | None:
        """Return the id of the step that took longest, counting the wait before it."""
        steps = (self._journeys.steps[visit.id] for visit in on_way)
        ends = [end_of(step) or start_of(step) for step in steps]
        times = [end - earlier for end, earlier in zip(ends, [*ends[1:], began], strict=False)]
        return on_way[times.index(max(times))].id if on_way else None

    def _maker(self, vertex: Vertex) -> str | None:
        if "activity" in vertex.kinds:
            return vertex.id
        return min(self._generations.of(vertex.id).makers, default=None)

    def _time_reached(self, end: Visit) -> int:
        """Return when the item reached this vertex.

        The time first seen is the last resort, since for a document it is the time of the import.
        """
        if end.id in self._journeys.steps:
            return start_of(self._journeys.steps[end.id])
        if (made := self._generations.time(end.id, end.node.maker)) is not None:
            return made
        seen = min(self._times[end.id])
        if seen != self._lineage.vertices[end.id].first_seen:
            return seen
        steps = (self._journeys.steps[visit.id] for visit in self._steps_back(end))
        return next(filter(None, map(end_of, steps)), seen)


def _is_late(verdict: Verdict) -> bool:
    return isinstance(verdict, Fault) and verdict.kind == LATE


def _furthest(steps: list[Vertex], visits: dict[str, Visit]) -> Vertex:
    return max(steps, key=lambda step: (visits[step.id].hops, start_of(step)))


def _is_news(finding: Finding) -> bool:
    """Return whether a finding of `why` deserves an alert.

    A deploy deserves only one, and the step that made an output may well keep running after it.
    """
    is_old_change = finding.kind == "changed" and finding.alike_since > 0
    is_going_on = finding.kind == "unfinished" and len(finding.path) <= 2
    return not (finding.usual or finding.runs_back or is_old_change or is_going_on)

"""Warnings and errors, and kinds of line that a step has not logged before."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from curator.analysis.baseline.line_kinds import kinds_of_lines
from curator.analysis.baseline.spark_lines import without_sparks_own
from curator.analysis.descriptions import first_line
from curator.analysis.lineage.id_lines import events_of
from curator.analysis.runs.steps import StepName
from curator.analysis.why.case import Case
from curator.analysis.why.suspect import CITED_LINES, Suspect
from curator.analysis.why.weights import WEIGHTS
from curator.model.event import LEVEL_NUMBERS, Event
from curator.model.text.templates import template_of
from curator.store.log_store import LineStart

_WARNING = LEVEL_NUMBERS["WARNING"]


def is_routine(line: LineStart) -> bool:
    return line.level < _WARNING


def chance_of(line: LineStart, runs: int) -> float:
    """Return the chance that a line is new or missing for no reason.

    Debug lines report on caches and pools, so it takes a dozen runs to trust a difference in them.
    """
    return 2 / (runs + 2) if 0 < line.level < LEVEL_NUMBERS["INFO"] else 0


def warnings(case: Case) -> Iterator[Suspect]:
    logs, by_step = case.database.logs, defaultdict[StepName, list[tuple[list[Event], int]]](list)
    for (id, _), (events, count) in _read_warnings(case).items():
        by_step[StepName.of(case.steps[id])].append((events, count))
    steps = [case.steps[events[0].activity or ""] for own in by_step.values() for events, _ in own]
    case.baseline.add(steps)
    stated = [name for name in by_step if not name.is_from_ids]
    others = {run.id: name for name in stated for run in case.baseline.pools[name]}
    theirs = defaultdict[StepName, list[tuple[str, str]]](list)
    for name in by_step.keys() - stated:
        lines = (line for r in case.baseline.pools[name] for line in case.facts.lines.get(r.id, ()))
        theirs[name] = [(line.activity, line.text) for line in lines if not is_routine(line)]
    for line in logs.line_starts(others, "WARNING") if others else ():
        theirs[others[line.activity]].append((line.activity, line.text))
    for name, own in by_step.items():
        said = [*theirs[name], *((e[0].activity or "", e[0].message) for e, _ in own)]
        by_run, logged_by = defaultdict(list), defaultdict(set)
        for id, text in said:
            by_run[id].append(text)
        kinds = kinds_of_lines(by_run.values())
        for id, text in said:
            logged_by[kinds[text]].add(id)
        for events, count in own:
            first, kind = events[0], "warning" if events[0].level == "WARNING" else "error"
            form, step = kinds[first.message], case.steps[first.activity or ""]
            suspect = Suspect(
                kind, first_line(first.message), step, WEIGHTS[kind], form, logged_by[form], events
            )
            suspect.count, suspect.time = count, first.time
            yield suspect


def _read_warnings(case: Case) -> dict[tuple[str, str], tuple[list[Event], int]]:
    """Return the first few lines and their count, by activity and template."""
    found, counts = defaultdict[tuple[str, str], list[Event]](list), Counter[tuple[str, str]]()
    events = events_of(case.database.logs, case.steps, case.ends, case.subjects, "WARNING")
    for event in without_sparks_own(events, case.steps):
        key = event.activity or "", f"{event.level == 'WARNING'} {template_of(event.message)}"
        counts[key] += 1
        if counts[key] <= CITED_LINES:
            found[key].append(event)
    return {key: (events, counts[key]) for key, events in found.items()}


def new_lines(case: Case) -> Iterator[Suspect]:
    lines = case.facts.lines
    for name, runs in case.compared():
        kinds, logged_by = case.facts.kinds(name), defaultdict[str, set[str]](set)
        # A run with no line at all may have lost them, so it shows nothing.
        among = {run.id for run in case.facts.runs(name) if lines.get(run.id)}
        for id in among:
            for line in lines[id]:
                logged_by[kinds[line.text]].add(id)
        others = [run.id for run in case.baseline.of_step(runs[0]).all if run.id in among]
        # If other steps' lines arrived, this step is simply quiet and has not lost its lines.
        if len(others) < 2 and _is_quiet(case, name):
            among = {run.id for run in case.facts.runs(name) if run.id in lines}
        oldest = [run.id for run in case.baseline.of_step(runs[0]).all if run.id in among][:3]
        # A step whose runs often log a line that no other run has is likely to do so again.
        alone = {id for ids in logged_by.values() if len(ids) == 1 for id in ids}
        chance = len(alone.intersection(others)) / max(len(others), 1)
        new = {kind for kind, ids in logged_by.items() if not ids.issuperset(oldest)}
        for run in runs if new else ():
            own = (line for line in lines.get(run.id, ()) if is_routine(line))
            firsts = {kinds[line.text]: line for line in reversed(list(own))}
            for kind in new.intersection(firsts):
                line = firsts[kind]
                summary = f"logged a new kind of line: {first_line(line.text)}"
                suspect = Suspect(
                    "new", summary, run, WEIGHTS["new"], kind, logged_by[kind], [line.id]
                )
                suspect.among, suspect.time = among, line.time
                suspect.chance = max(chance, chance_of(line, len(others)))
                yield suspect


def _is_quiet(case: Case, name: StepName) -> bool:
    """Return whether the service's other steps have lines from the time of this one's baseline."""
    lines, pools = case.facts.lines, case.baseline.pools
    others = (step for step in case.runs if step.service == name.service and step != name)
    return any(lines.get(run.id) for step in others for run in pools[step][:3])

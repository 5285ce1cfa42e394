"""Faults that show in steps from ids: a service that is missing, and a field that has changed."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from curator.analysis.baseline.numbers import is_no_measure
from curator.analysis.descriptions import first_line
from curator.analysis.runs.steps import StepName
from curator.analysis.why.case import Case
from curator.analysis.why.detectors.changes import changes_in
from curator.analysis.why.detectors.lines import is_routine
from curator.analysis.why.suspect import Suspect
from curator.analysis.why.weights import WEIGHTS
from curator.model.fields import as_text
from curator.model.prov.vertices import Vertex
from curator.store.log_store import LineStart

# This share of the baseline must have reached a service.
_NEARLY_ALL = 0.8
# With fewer runs than this, a field may have had one value by chance.
_STEADY_RUNS = 20


def missing_services(case: Case) -> Iterator[Suspect]:
    """Yield each request that has no step in a service which its other runs reach."""
    for name, runs in case.compared():
        if not name.is_from_ids:
            continue
        requests, first_runs = case.facts.requests, defaultdict[frozenset[str], list[Vertex]](list)
        reached = {
            run.id: frozenset(StepName.of(step).service for step in requests[run.id])
            for run in case.facts.runs(name)
        }
        # A request is reported once, at the step that began it.
        for run in (run for run in runs if requests[run.id] and requests[run.id][0].id == run.id):
            first_runs[reached[run.id]].append(run)
        for own, same in first_runs.items():
            among = {id for id, services in reached.items() if services >= own}
            others = [reached[r.id] for r in case.baseline.of(same[0]).all if r.id in among]
            for service in sorted(_usual_services(others) - own):
                alike = {id for id in among if service not in reached[id]}
                summary = f"has no line from {service}, which its other runs have"
                for run in same:
                    suspect = Suspect("short", summary, run, WEIGHTS["short"], service, alike)
                    suspect.among, suspect.values = among, ("none", service)
                    yield suspect


def _usual_services(runs: list[frozenset[str]]) -> set[str]:
    counts = Counter(service for services in runs for service in services)
    # Where the fault has lasted, the runs from before it are the oldest.
    oldest = frozenset.intersection(*runs[:3]) if len(runs) > 5 else ()
    return {s for s, n in counts.items() if n >= max(_NEARLY_ALL * len(runs), 2) or s in oldest}


def _is_a_word(value: object) -> bool:
    """Return whether the value is a flag, or text that is no number, id or duration."""
    return isinstance(value, bool) or (isinstance(value, str) and not any(map(str.isdigit, value)))


def logged_fields(case: Case) -> Iterator[Suspect]:
    """Yield each line with a field of text that had always had another value."""
    for name, runs in case.compared():
        if not name.is_from_ids:
            continue
        kinds, lines = case.facts.kinds(name), dict[tuple[str, str], LineStart]()
        columns = defaultdict[tuple[str, str], dict[str, str]](dict)
        for run in case.facts.runs(name):
            for line in filter(is_routine, case.facts.lines.get(run.id, ())):
                if lines.setdefault((run.id, kind := kinds[line.text]), line) is line:
                    for field, value in case.facts.fields[line.id].items():
                        if _is_a_word(value) and not is_no_measure(field):
                            columns[kind, field][run.id] = as_text(value)
        for (kind, field), column in sorted(columns.items()):
            for change in changes_in(case, runs, column) if len(column) > _STEADY_RUNS else ():
                if change.chance:
                    continue
                new, old = (first_line(column[id], 80) for id in (change.run.id, change.before))
                line = lines[change.run.id, kind]
                summary = f'logged {field} = {new}, not {old}, in "{first_line(line.text, 120)}"'
                suspect = change.suspect(summary, (field, new), (new, old))
                suspect.events, suspect.time = [line.id], line.time
                suspect.weight = WEIGHTS["logged number"]
                yield suspect

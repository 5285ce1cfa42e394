"""Finds the usual runs of a step from ids whose own name is rare.

Such a step is named by its first line. If the fault is a new or skipped first line, or the step
died before it logged its route, then its usual runs have another name.
"""

from collections import defaultdict
from collections.abc import Iterable

from curator.analysis.baseline.line_kinds import kinds_of_lines
from curator.analysis.lineage.id_lines import id_fields, lines_of
from curator.analysis.runs.steps import StepName
from curator.model.event import LEVEL_NUMBERS
from curator.model.id_vertices import ROUTED_AT, is_id_step
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import SERVICE
from curator.store import Database

_SAMPLE, _EXAMPLES, _MOST_NAMES = 500, 3, 20
# The other names must have this many times the runs of the step's own.
_COMMONER = 3


def other_names(database: Database, steps: Iterable[Vertex]) -> dict[StepName, list[str]]:
    """Return, for each rare name, the commoner names whose runs log nearly the same lines."""
    by_service = defaultdict[str, dict[StepName, Vertex]](dict)
    for step in steps:
        if is_id_step(step.id) and ROUTED_AT not in step.attributes:
            by_service[step.text(SERVICE) or ""].setdefault(StepName.of(step), step)
    samples = database.graph.samples(SERVICE, by_service, _SAMPLE) if by_service else {}
    found: dict[StepName, list[str]] = {}
    for service, own in by_service.items():
        runs = defaultdict[str, list[Vertex]](list)
        for run in (run for run in samples[service] if is_id_step(run.id)):
            runs[run.label].append(run)
        examples = {label: same[-_EXAMPLES:] for label, same in runs.items()}
        kinds = _kinds(database, [*own.values(), *(r for some in examples.values() for r in some)])
        usual = {
            label: set.intersection(*(kinds[run.id] for run in some))
            for label, some in examples.items()
        }
        for name, step in own.items():
            alike = [
                label
                for label in sorted(runs, key=lambda label: (-len(runs[label]), label))
                if label != name.name
                and _is_near(kinds[step.id], usual[label])
                and any(set(id_fields(step)) <= set(id_fields(run)) for run in runs[label])
            ][:_MOST_NAMES]
            own_runs = max(len(runs.get(name.name, ())), 1)
            if sum(len(runs[label]) for label in alike) >= _COMMONER * own_runs:
                found[name] = alike
    return found


def _kinds(database: Database, steps: list[Vertex]) -> dict[str, set[str]]:
    """Return the kinds of routine line that each step logged."""
    texts: dict[str, list[str]] = {step.id: [] for step in steps}
    for step, event in lines_of(database.logs, steps):
        if step and LEVEL_NUMBERS[event.level] < LEVEL_NUMBERS["WARNING"]:
            texts[step.id].append(event.message.partition("\n")[0])
    kinds = kinds_of_lines(texts.values())
    return {id: {kinds[text] for text in own} for id, own in texts.items()}


def _is_near(own: set[str], usual: set[str]) -> bool:
    """Return whether a step only adds to the usual lines, or only lacks some of them."""
    fewer, more = sorted((own, usual), key=len)
    return bool(fewer) and fewer <= more and 2 * len(fewer) >= len(more)

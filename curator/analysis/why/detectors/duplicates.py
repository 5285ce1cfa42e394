"""An input that arrived twice: two files with the same content, in one run."""

from collections import defaultdict
from collections.abc import Iterator

from curator.analysis.baseline.values import content_id, is_empty, size_of
from curator.analysis.descriptions import counted, short_label
from curator.analysis.runs.steps import StepName
from curator.analysis.why.case import Case
from curator.analysis.why.scores import weigh
from curator.analysis.why.suspect import Suspect
from curator.analysis.why.weights import WEIGHTS
from curator.model.prov.vertices import Vertex

# The form of every such suspect.
DUPLICATES = "duplicates"
# Markers, flags and other tiny files are often alike by chance.
_FEWEST_BYTES = 64


def duplicates(case: Case) -> Iterator[Suspect]:
    for name, runs in case.compared():
        yield from duplicates_in(case, name, runs)


def duplicates_in(case: Case, name: StepName, runs: list[Vertex]) -> Iterator[Suspect]:
    touched = case.facts.touched
    ours = {run.id: _copies(touched[run.id].inputs) for run in runs if run.id in touched}
    if not any(ours.values()):
        return
    among = {run.id for run in case.facts.runs(name) if run.id in touched}
    alike = {id for id in among if _copies(touched[id].inputs)}
    for run in runs:
        if not (groups := [own for own in ours.get(run.id, ()) if case.any_in_lineage(own)]):
            continue
        one, other, *_ = groups[0]
        is_named_alike = short_label(one) == short_label(other)
        names = [each.label if is_named_alike else short_label(each) for each in (one, other)]
        summary = f"used {names[0]} and {names[1]}, which have the same content"
        if more := sum(len(own) - 1 for own in groups) - 1:
            summary += f", and {counted(more, 'more copy', 'more copies')} of an input"
        suspect = Suspect("changed", summary, run, WEIGHTS["stale"], DUPLICATES, alike)
        suspect.among, suspect.time = among, 0
        suspect.related = [each for own in groups for each in own[:2]][:10]
        if weigh(case, [suspect]):
            yield suspect


def _copies(inputs: list[Vertex]) -> list[list[Vertex]]:
    """Return the groups of inputs that have one content under several names."""
    by_content = defaultdict(list)
    for each in inputs:
        by_content[content_id(each)].append(each)
    return [
        own
        for own in by_content.values()
        if len(own) > 1 and not is_empty(own[0]) and (size_of(own[0]) or 0) >= _FEWEST_BYTES
    ]

"""An input that is the same as last time, where each earlier run had a fresh one."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import pairwise
from statistics import fmean, median

from curator.analysis.baseline.ranges import FIRST_WEEKEND, SATURDAY, weekday
from curator.analysis.baseline.values import (
    INPUT,
    MANY_FILES,
    OUTPUT,
    content_id,
    folder_of,
    is_empty,
)
from curator.analysis.descriptions import first_line, short_label
from curator.analysis.runs.steps import StepName, start_of
from curator.analysis.why.case import Case
from curator.analysis.why.detectors.empty_inputs import EmptyInputs
from curator.analysis.why.suspect import Suspect
from curator.analysis.why.weights import WEIGHTS
from curator.model.prov.vertices import Vertex
from curator.model.times import DAY

_MOST_RUNS = 20
# Runs are one batch if the pause after them is this many times their span.
_ONE_BATCH = 3


def stale(case: Case) -> Iterator[Suspect]:
    empties = EmptyInputs(case)
    for name, runs in case.compared():
        runs, found = runs[:_MOST_RUNS], defaultdict(list)
        for (side, role), entities in sorted(case.values(name).entities.items()):
            contents = {id: frozenset(map(content_id, own)) for id, own in entities.items()}
            for run in runs if len(set(contents.values())) < len(contents) else ():
                own = entities.get(run.id, [])
                # Two empty files are the same, but neither is a copy of the other.
                if all(map(is_empty, own)) or not case.any_in_lineage(own):
                    continue
                suspect = _judge(case, run, side, own, contents)
                if not suspect or empties.explain(*suspect.related):
                    continue
                if side == OUTPUT or not _resumes(case, run, suspect.related[1], role):
                    found[run.id, side].append(suspect)
        for run in runs:
            # The same input gives the same output.
            yield from found[run.id, INPUT] or found[run.id, OUTPUT]


def allow_for_rest(suspect: Suspect, starts: Mapping[str, int]) -> bool:
    """Compare a suspect only with the days on which the source works. Return False on the rest."""
    among = {id: id in suspect.alike for id in suspect.among or () if id in starts}
    time = start_of(suspect.step)
    if not among or time - min(map(starts.__getitem__, among)) <= DAY:
        return True
    resting = _days_of_rest(among, starts)
    suspect.among = {suspect.step.id, *(id for id in among if weekday(starts[id]) not in resting)}
    if weekday(time) >= SATURDAY and all(weekday(starts[id]) < SATURDAY for id in among):
        suspect.chance = FIRST_WEEKEND
    return weekday(time) not in resting


def _resumes(case: Case, run: Vertex, earlier: Vertex, role: str) -> bool:
    """Return whether the run changed in place a file that the earlier run had left as it was."""
    written = case.values(StepName.of(run)).entities.get((OUTPUT, role), {})
    return run.id in written and earlier.id not in written


def _judge(
    case: Case, run: Vertex, side: str, entities: list[Vertex], contents: dict[str, frozenset[str]]
) -> Suspect | None:
    earlier = [r for r in case.baseline.of(run).earlier if r.id in contents and r.status == "ok"]
    if len(earlier) < 3 or not any(contents[each.id] == contents[run.id] for each in earlier):
        return None
    starts = case.baseline.starts
    gaps = [starts[b.id] - starts[a.id] for a, b in pairwise(earlier)]
    # Shards run in bursts, so most gaps between them are far shorter than the period.
    pause = max(median(gaps), fmean(gaps[-_MOST_RUNS:]))
    first_use: dict[frozenset[str], Vertex] = {}
    is_old: dict[str, bool] = {}
    for each in (*earlier, run):
        first = first_use.setdefault(contents[each.id], each)
        # An immediate rerun is meant to take the same input.
        if first is each or starts[each.id] - starts[first.id] > pause / 2:
            is_old[each.id] = first is not each
    del is_old[earlier[0].id]
    if not is_old.pop(run.id, False):
        return None
    # The shards of one batch each have an input of their own, which says nothing of the next batch.
    newest = max((starts[id] for id, flag in is_old.items() if not flag), default=0)
    last_use = max(starts[each.id] for each in earlier if contents[each.id] == contents[run.id])
    if 0 <= _ONE_BATCH * (newest - starts[earlier[0].id]) < starts[run.id] - last_use:
        return None
    first = first_use[contents[run.id]]
    verb = "used the same" if side == INPUT else "made the same"
    which = "the run before" if first is earlier[-1] else "an earlier run"
    entity = entities[0]
    summary = f"{verb} {short_label(entity)} as {which}, though it is usually new each time"
    if len(entities) > MANY_FILES and (folder := first_line(folder_of(entity), 80)):
        files = f"{len(entities):,} files in {folder}"
        summary = f"{verb} {files} as {which}, though they are usually new each time"
    alike = {id for id, flag in is_old.items() if flag}
    suspect = Suspect("stale", summary, run, WEIGHTS["stale"], content_id(entity), alike)
    suspect.among, suspect.related, suspect.time = is_old, [entity, first], 0
    return suspect if allow_for_rest(suspect, starts) else None


def _days_of_rest(is_old: dict[str, bool], starts: Mapping[str, int]) -> set[int]:
    """Return the days of the week on which the source has never had anything new."""
    by_day = defaultdict(list)
    for id, flag in is_old.items():
        by_day[weekday(starts[id])].append(flag)
    resting = {d for d, own in by_day.items() if all(own) and (len(own) > 1 or d >= SATURDAY)}
    # Until a Sunday has been seen, it is assumed to be like Saturday.
    return resting | ({SATURDAY + 1} - by_day.keys() if SATURDAY in resting else set())

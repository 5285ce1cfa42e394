"""An input that is the same as last time, where each earlier run had a fresh one."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from statistics import fmean, median

from curator.analysis.baseline.ranges import SATURDAY, weekday
from curator.analysis.baseline.values import (
    INPUT,
    MANY_FILES,
    OUTPUT,
    content_id,
    folder_of,
    is_empty,
)
from curator.analysis.descriptions import first_line, short_label
from curator.analysis.why.case import Case
from curator.analysis.why.suspect import Suspect
from curator.analysis.why.weights import WEIGHTS
from curator.model.prov.vertices import Vertex
from curator.model.times import DAY

_MOST_RUNS = 20
# Before any weekend has been seen, this is the chance that the source rests then.
_FIRST_WEEKEND = 0.3
# Runs are one batch if the pause after them is this many times their span.
_ONE_BATCH = 3


def stale(case: Case) -> Iterator[Suspect]:
    for name, runs in case.compared():
        runs, found = runs[:_MOST_RUNS], defaultdict(list)
        for (side, _), entities in sorted(case.values(name).entities.items()):
            contents = {id: frozenset(map(content_id, own)) for id, own in entities.items()}
            for run in runs if len(set(contents.values())) < len(contents) else ():
                own = entities.get(run.id, [])
                # Two empty files are the same, but neither is a copy of the other.
                if all(map(is_empty, own)) or not case.any_in_lineage(own):
                    continue
                if suspect := _judge(case, run, side, own, contents):
                    found[run.id, side].append(suspect)
        for run in runs:
            # The same input gives the same output.
            yield from found[run.id, INPUT] or found[run.id, OUTPUT]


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
    day, is_daily = weekday(starts[run.id]), starts[run.id] - starts[earlier[0].id] > DAY
    resting = _days_of_rest(is_old, starts) if is_daily else set()
    if day in resting:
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
    suspect.among = {run.id, *(id for id in is_old if weekday(starts[id]) not in resting)}
    suspect.related, suspect.time = [entity, first], 0
    if is_daily and day >= SATURDAY and all(weekday(starts[id]) < SATURDAY for id in is_old):
        suspect.chance = _FIRST_WEEKEND
    return suspect


def _days_of_rest(is_old: dict[str, bool], starts: dict[str, int]) -> set[int]:
    """Return the days of the week on which the source has never had anything new."""
    by_day = defaultdict(list)
    for id, flag in is_old.items():
        by_day[weekday(starts[id])].append(flag)
    resting = {d for d, own in by_day.items() if all(own) and (len(own) > 1 or d >= SATURDAY)}
    # Until a Sunday has been seen, it is assumed to be like Saturday.
    return resting | ({SATURDAY + 1} - by_day.keys() if SATURDAY in resting else set())

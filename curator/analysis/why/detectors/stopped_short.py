"""A step that skipped a line or a call which its other runs make at that point."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from curator.analysis.descriptions import first_line
from curator.analysis.runs.steps import StepName, start_of
from curator.analysis.why.case import Case
from curator.analysis.why.detectors.lines import chance_of, is_routine
from curator.analysis.why.suspect import Suspect
from curator.analysis.why.weights import WEIGHTS
from curator.model.id_vertices import is_id_step
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import HOST
from curator.model.span_ids import is_span_activity
from curator.model.times import END_OF_TIME
from curator.store.log_store import LineStart

# More calls of one step than this are a loop, whose length depends on the data.
_CALLS_COUNTED = 5
# This share of the baseline must have what was skipped.
_NEARLY_ALL = 0.8
# A blank line or a banner comes and goes with the log's format, and says nothing of the work.
_has_a_word = re.compile(r"[^\W\d_]{2}").search


class _Mark(NamedTuple):
    """A kind of line, or the first, second or later call of a step."""

    is_call: bool
    name: str
    number: int = 1


class _Passing(NamedTuple):
    time: int
    shown: LineStart | Vertex


class _Skip(NamedTuple):
    mark: _Mark
    # A run that has the mark, the runs that lack it too, and all the runs that came as far.
    witness: str
    alike: set[str]
    among: set[str]


def stopped_short(case: Case) -> Iterator[Suspect]:
    lines = case.facts.lines
    logging_services = {
        name.service for name, runs in case.runs.items() if any(lines.get(run.id) for run in runs)
    }
    told = _skipped_writers(case)
    for name, runs in case.compared():
        jobs = [run for run in runs if run.id in case.enclosing]
        ways = {r.id: _way(case, name, r) for r in (*case.whole(case.facts.runs(name)), *jobs)}
        marks = {id: frozenset(way) for id, way in ways.items()}
        # A run with no line may have lost its lines, unless its service's lines do arrive and
        # either all these runs are silent or their records came in the same log.
        silent = {id for id in ways if not lines.get(id)}
        own = [run for run in runs if run.id in ways]
        is_rule = len(own) > 2 and silent.issuperset(run.id for run in own)
        is_silence_real = name.service in logging_services and (is_rule or _is_in_one_log(runs[0]))
        known: dict[object, _Skip | None] = {}
        for run in own if len(set(marks.values())) > 1 else ():
            has_lines = run.id in lines and (run.id not in silent or is_silence_real)
            if (key := (marks[run.id], has_lines, case.baseline.lanes.get(run.id))) not in known:
                others = [r.id for r in case.baseline.of(run).all if r.id in ways]
                others = [id for id in others if id not in silent or not has_lines]
                known[key] = _skipped(marks, ways, key[:2], others)
            if (skip := known[key]) and not (skip.mark.is_call and skip.mark.name in told):
                suspect = _suspect(run, ways, skip)
                # For a job around the lineage, only what it had passed by the cut-off counts.
                if run.id not in case.ends or (suspect.time or END_OF_TIME) <= case.ends[run.id]:
                    yield suspect


def _skipped_writers(case: Case) -> set[str]:
    """Return the names of the steps that `unwritten` judges, and of the shells around them."""
    if not case.upstream:
        return set()
    enclosing = case.upstream.links.nesting.enclosing
    writers = ([*each.writers.values()][-1] for each in case.missing_writes if not each.step)
    return {step.label for writer in writers for step in (writer, *enclosing(writer)[:-1])}


def _is_in_one_log(run: Vertex) -> bool:
    """Return whether the run's records and lines travel in one log, and so arrive together."""
    return HOST in run.attributes and not (is_span_activity(run.id) or is_id_step(run.id))


@lru_cache(maxsize=4096)
def _mark_of(kind: str) -> _Mark | None:
    return _Mark(False, kind) if _has_a_word(kind) else None


def _way(case: Case, name: StepName, run: Vertex) -> dict[_Mark, _Passing]:
    """Return the kinds of line and the calls that the run passed, in order of time."""
    kinds, passed, counts = case.facts.kinds(name), {}, Counter[str]()
    for line in case.facts.lines.get(run.id, ()):
        if (mark := _mark_of(kinds[line.text])) and mark not in passed and is_routine(line):
            passed[mark] = _Passing(line.time, line)
    if not (calls := case.facts.calls.get(run.id)):
        return passed
    for start, call in sorted(((start_of(each), each) for each in calls), key=lambda p: p[0]):
        counts[label := call.label] += 1
        if counts[label] <= _CALLS_COUNTED:
            passed[_Mark(True, label, counts[label])] = _Passing(start, call)
    return dict(sorted(passed.items(), key=lambda item: item[1].time))


def _skipped(
    marks: dict[str, frozenset[_Mark]],
    ways: dict[str, dict[_Mark, _Passing]],
    run: tuple[frozenset[_Mark], bool],
    others: list[str],
) -> _Skip | None:
    """Return what the run skipped, judging by the other runs that did all that it did."""
    own, has_lines = run
    seen = own & frozenset().union(*(marks[id] for id in others))
    if len(peers := [id for id in others if marks[id] >= seen]) < 2:
        peers = others
    counts = Counter(mark for id in peers for mark in marks[id] - own if mark.is_call or has_lines)
    # Where the fault has lasted, the runs from before it are the oldest.
    oldest = frozenset.intersection(*(marks[id] for id in peers[:3])) if len(peers) > 5 else ()
    usual = [m for m, n in counts.items() if n >= max(_NEARLY_ALL * len(peers), 2) or m in oldest]
    if not usual:
        return None
    most = max(counts[mark] for mark in usual)
    commonest = {mark for mark in usual if counts[mark] == most}
    witness = next(id for id in reversed(peers) if marks[id] & commonest)
    mark = next(mark for mark in ways[witness] if mark in commonest)
    among = {*peers, *(id for id in marks if id not in others and marks[id] >= seen)}
    return _Skip(mark, witness, {id for id in among if mark not in marks[id]}, among)


def _suspect(run: Vertex, ways: dict[str, dict[_Mark, _Passing]], skip: _Skip) -> Suspect:
    usual, own, mark = ways[skip.witness], ways[run.id], skip.mark
    shown, order = usual[mark].shown, list(usual)
    after = (own[each].time for each in order[order.index(mark) :] if each in own)
    if isinstance(shown, Vertex):
        times = "times" if mark.number > 2 else "time"
        again = f" more than {mark.number - 1} {times}" if mark.number > 1 else ""
        said, lines, related = f"call {first_line(mark.name, 80)}{again}", [], [shown]
    else:
        said, lines, related = f'log "{first_line(shown.text, 160)}"', [shown.id], []
    summary = f"did not {said}, as its other runs do at that point"
    suspect = Suspect(
        "short", summary, run, WEIGHTS["short"], repr(mark), skip.alike, lines, related
    )
    suspect.among, suspect.time = skip.among, min(after, default=None)
    suspect.chance = 0 if isinstance(shown, Vertex) else chance_of(shown, len(skip.among))
    return suspect

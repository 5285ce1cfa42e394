"""Where a request's time went, as far as the lines of its steps from ids show."""

import re
from itertools import pairwise

from curator.analysis.descriptions import first_line, length_of_time
from curator.analysis.runs.steps import end_of, start_of
from curator.analysis.why.case import Case
from curator.analysis.why.suspect import Suspect
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import SERVICE
from curator.store.log_store import LineStart

is_a_duration = re.compile(r"(?i)duration|elapsed|latency|took|response_?time|\bdur(?:\b|_)").search
_in_milliseconds = re.compile(r"(?i)(?:ms|millis|milliseconds|responseTime)$").search
_with_unit = re.compile(r"(?<![\w.])(\d{1,9}(?:\.\d{1,9})?) ?(ms|s)\b").search
_MICROSECONDS = {"ms": 1000, "s": 1_000_000}


def own_time(case: Case, run: Vertex) -> int:
    """Return how long the step took, apart from the other steps of its request."""
    reached, end = _period(case, run)
    own = end - reached
    for start, stop in sorted(_period(case, step) for step in _inside(case, run)):
        if (stop := min(stop, end)) > (start := max(start, reached)):
            own, reached = own - (stop - start), stop
    return own


def locate(case: Case, suspect: Suspect) -> None:
    """Add to a slow step's suspect the two lines between which most of its own time passed."""
    run = suspect.step
    inner = {step.id: step for step in _inside(case, run)}
    (start, end), waits = _period(case, run), [_period(case, step) for step in inner.values()]
    lines = sorted(line for id in (run.id, *inner) for line in case.facts.lines.get(id, ()))
    gaps = [
        (before, after)
        for before, after in pairwise(line for line in lines if start <= line.time <= end)
        if not any(first <= before.time and after.time <= last for first, last in waits)
    ]
    if not gaps or len(case.facts.lines.get(run.id, ())) < 2:
        return
    before, after = max(gaps, key=lambda pair: pair[1].time - pair[0].time)
    if len(case.facts.lines[after.activity]) > 1:
        # A time that is cut to milliseconds can put a callee's line before the caller's last one.
        own = (line for line in case.facts.lines[run.id] if 0 <= line.time - after.time < 1000)
        after = next(own, after)
    gap = before, after
    texts = [f'"{first_line(line.text, 80)}"' for line in gap]
    for at, line in enumerate(gap):
        if other := inner.get(line.activity):
            texts[at] += f" in {other.text(SERVICE)}"
            # A service that logs one line for a request, with no duration, hides its own time.
            if len(case.facts.lines[other.id]) == 1 and len(set(_period(case, other))) == 1:
                suspect.service = other.text(SERVICE)
    took = length_of_time(after.time - before.time)
    suspect.summary += f". {took} passed between {texts[0]} and {texts[1]}"
    suspect.time = after.time


def _inside(case: Case, run: Vertex) -> list[Vertex]:
    """Return the other steps of its request that this step may have waited for."""

    def order(step: Vertex) -> tuple[int, int]:
        start, end = _period(case, step)
        return start - end, start

    return [step for step in case.facts.requests[run.id] if order(step) > order(run)]


def _period(case: Case, step: Vertex) -> tuple[int, int]:
    """Return the step's start and end. One that logs only an access line began before that."""
    lines, start = case.facts.lines.get(step.id, ()), start_of(step)
    return start - (_logged_duration(case, lines[0]) if len(lines) == 1 else 0), end_of(step) or 0


def _logged_duration(case: Case, line: LineStart) -> int:
    """Return the duration that a line states with its unit, or 0 if it states none."""
    texts = [
        f"{value}ms" if _in_milliseconds(field) else str(value)
        for field, value in case.facts.fields[line.id].items()
        if is_a_duration(field)
    ]
    found = next(filter(None, map(_with_unit, (*texts, first_line(line.text)))), None)
    return int(float(found[1]) * _MICROSECONDS[found[2]]) if found else 0

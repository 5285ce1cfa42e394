"""Lost time, attributed to the step or service where it was spent.

A step's own time leaves out the steps that it waited for. What is left of a call to another
service is the time between the two, and points at the service that was called.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from curator.analysis.baseline.durations import FEW_RUNS, FEWEST_RUNS, MILLISECOND, usual_duration
from curator.analysis.descriptions import length_of_time
from curator.analysis.runs.steps import NOTICEABLE, StepName, duration_of, end_of, start_of
from curator.analysis.why.case import Case
from curator.analysis.why.detectors.request_times import locate, own_time
from curator.analysis.why.suspect import Suspect
from curator.analysis.why.weights import WEIGHTS
from curator.model.id_vertices import is_id_step
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import PARENT, SERVICE
from curator.model.span_ids import is_span_activity
from curator.model.times import SECOND

# Many requests that each lose a little show more than one run can.
_NOTICEABLE_IN_A_WINDOW = 10 * MILLISECOND
# If a smaller share than this of a step's runs is slow, that is noise.
_NOISE = 0.05


class _Spent(NamedTuple):
    run: Vertex
    time: int
    # The step in another service that it called, if it did nothing else.
    callee: Vertex | None


class _Loss(NamedTuple):
    step: StepName
    # The service that was called, or the step's own.
    service: str
    slow: list[_Spent]
    usual: float
    alike: set[str]
    # The seconds that each run spent so.
    among: dict[str, float]
    share: float


def lost_time(case: Case) -> Iterator[Suspect]:
    losses = [loss for name, runs in case.compared() for loss in _losses(case, name, runs)]
    # If all that touches the caller is slow, and little else of the callee, the caller is at fault.
    places = defaultdict[str, dict[str, float]](dict)
    for loss in losses:
        caller, share = loss.step.service, loss.share * min(len(loss.slow) / 3, 1)
        for near, far in ((caller, loss.service), (loss.service, caller)):
            places[near][far] = max(share, places[near].get(far, 0))
    totals = Counter({service: sum(shares.values()) for service, shares in places.items()})
    for loss in losses:
        caller = loss.step.service
        blamed = caller if totals[caller] > totals[loss.service] + 0.25 else loss.service
        for spent in loss.slow:
            suspect = _suspect(loss, spent, blamed)
            if loss.step.is_from_ids:
                locate(case, suspect)
            yield suspect


def _losses(case: Case, name: StepName, runs: list[Vertex]) -> Iterator[_Loss]:
    least = _NOTICEABLE_IN_A_WINDOW if case.window else NOTICEABLE
    # Lines that are stamped in whole seconds can be a second apart with no time lost.
    if name.is_from_ids and not any(start_of(run) % SECOND for run in case.facts.runs(name)):
        least += SECOND
    runs = [run for run in runs if run.id not in case.enclosing]
    if not name.is_from_ids and all((duration_of(run) or 0) <= least for run in runs):
        return
    examined, groups = (
        {run.id for run in runs},
        defaultdict[tuple[str, object], dict[str, _Spent]](dict),
    )
    for run in case.facts.runs(name):
        if (run.id in examined or run.status != "failed") and (spent := _spent(case, run)):
            service = (spent.callee or run).text(SERVICE) or ""
            groups[service, case.baseline.lanes.get(run.id)][run.id] = spent
    for (service, _), times in groups.items():
        if not (own := [times[run.id] for run in runs if run.id in times]):
            continue
        others = case.baseline.of(own[0].run).only(times)
        before = [times[r.id].time for r in others.all if len(own) > 1 or r.id not in examined]
        if len(before) < FEWEST_RUNS:
            continue
        usual, limit = usual_duration(before, least)
        # Where it has been slow for a while, the oldest runs show what was usual.
        old_usual, old_limit = usual_duration(before[: max(len(before) // 4, FEWEST_RUNS)], least)
        if len(others.earlier) > FEW_RUNS and min(before[-FEWEST_RUNS:]) > old_limit:
            usual, limit = old_usual, old_limit
        slow = [spent for spent in own if spent.time > limit]
        if slow and len(slow) >= _NOISE * len(own):
            # A run that was slow by far less is not alike.
            bar = max(limit, median(spent.time for spent in slow) / 3)
            alike = {id for id, spent in times.items() if spent.time > bar}
            share = len(slow) / len(own) - sum(time > bar for time in before) / len(before)
            seconds = {id: spent.time / SECOND for id, spent in times.items()}
            yield _Loss(name, service, slow, usual, alike, seconds, max(share, 0))


def _spent(case: Case, run: Vertex) -> _Spent | None:
    """Return the run's own time, which leaves out the steps that it waited for."""
    if is_id_step(run.id):
        return _Spent(run, own_time(case, run), None)
    if (own := duration_of(run)) is None:
        return None
    calls = waited_for = case.facts.calls.get(run.id, [])
    if len(calls) == 1 and calls[0].text(SERVICE) != run.text(SERVICE):
        # Two machines' clocks differ, so only the lengths are compared.
        return _Spent(run, max(own - (duration_of(calls[0]) or 0), 0), calls[0])
    reached = start_of(run)
    if not calls and is_span_activity(run.id):
        # Some libraries put a span beside the call that it wraps.
        beside = case.facts.calls.get(run.text(PARENT) or "", ())
        waited_for = [
            each for each in beside[:FEW_RUNS] if each.id != run.id and start_of(each) > reached
        ]
    end = reached + own
    for start, stop in sorted((start_of(each), end_of(each) or end) for each in waited_for):
        if (stop := min(stop, end)) > (start := max(start, reached)):
            own, reached = own - (stop - start), stop
    return _Spent(run, own, None)


def _suspect(loss: _Loss, spent: _Spent, blamed: str) -> Suspect:
    took, usual = length_of_time(spent.time), length_of_time(loss.usual)
    if spent.callee:
        summary = f"lost {took} on the way to {loss.service} and back; it is usually {usual}"
        if blamed != loss.service:
            summary += f". So much else of {blamed} is slow that it is at fault"
    elif spent.time >= (duration_of(spent.run) or 0):
        summary = f"took {took}; it usually takes {usual}"
    else:
        summary = f"took {took} apart from the steps in it; it usually takes {usual}"
    suspect = Suspect("slow", summary, spent.run, WEIGHTS["slow"], loss.service, loss.alike)
    suspect.among, suspect.values, suspect.service = loss.among, (took, usual), blamed
    suspect.related = [spent.callee] if spent.callee else []
    return suspect

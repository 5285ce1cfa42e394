"""Ranks causes above their effects, and joins the same finding in several steps."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from math import log2

from curator.analysis.lineage.lineage import Lineage
from curator.analysis.runs.steps import end_of, request_or_trace, start_of
from curator.analysis.why.case import Case
from curator.analysis.why.detectors.runtime import RuntimeSuspect
from curator.analysis.why.scores import Weighed
from curator.analysis.why.suspect import Suspect
from curator.analysis.why.weights import EFFECT, SEVERE_KINDS, SILENT_KINDS, WEIGHTS
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import EXCEPTION_TYPE, HTTP_FAILURE, HTTP_URL, PARENT
from curator.model.span_ids import trace_of
from curator.model.times import END_OF_TIME

# A cause is rare, and not far weaker than what it is to explain.
_RARE, _LEAST_STRENGTH = 1 / 32, 0.5
_MOST_CAUSES = 50
# What each doubling of the steps that share a finding adds to its score.
_SHARED, _SHARED_SLOWNESS = 0.05, 0.25


def rank_causes(case: Case, found: list[Weighed]) -> None:
    """Lower the score of each finding that an earlier one explains."""
    lineage = case.upstream and case.upstream.lineage
    scores = {id(each): each.finding.score for each in found}
    relays = [each for each in found if lineage and _relays(each.first, lineage)]
    causes = [each for each in found if _may_be_cause(case, each) and each not in relays]
    causes = sorted(causes, key=lambda each: -each.finding.score)[:_MOST_CAUSES]
    unit_of = units_of(case)
    reaches = [(cause, reach_of(case, cause, unit_of)) for cause in causes]
    for effect in found:
        explained = set[int]()
        for cause, follows in reaches:
            # An older condition does not explain what began today, nor the reverse.
            lead = cause.finding.alike_since - effect.finding.alike_since
            is_timely = -1 <= lead <= (0 if isinstance(cause.first, RuntimeSuspect) else 1)
            if cause is effect or not is_timely or not _can_lead_to(cause, effect):
                continue
            own = {at for at, suspect in enumerate(effect.suspects) if follows(suspect)}
            if scores[id(cause)] >= _LEAST_STRENGTH * scores[id(effect)]:
                explained |= own
        share = 1 if effect in relays else len(explained) / len(effect.suspects)
        effect.finding.score *= 1 - (1 - EFFECT) * share
    if lineage:
        _raise_changes(found, lineage)


def joined(found: list[Weighed]) -> list[Weighed]:
    """Merge the same finding in many steps into one finding with a higher score."""
    groups = defaultdict(list)
    for each in sorted(found, key=lambda w: (-round(w.finding.score, 2), start_of(w.first.step))):
        finding = each.finding
        service = None if finding.kind in ("changed", "stale") else finding.service
        form = "" if finding.kind == "slow" else each.first.form
        is_own = finding.kind in ("failed", "unfinished", "retried", "test", "number", "short")
        apart = id(each) if is_own or finding.usual else None
        groups[finding.kind, form, service, finding.runs_back, apart].append(each)
    for first, *rest in groups.values():
        finding, others = first.finding, [each.finding for each in rest]
        strength = 1 + sum(each.score for each in others) / (finding.score or 1)
        finding.score *= 1 + log2(strength) * (
            _SHARED_SLOWNESS if finding.kind == "slow" else _SHARED
        )
        finding.count += sum(each.count for each in others)
        finding.steps += sum(each.steps for each in others)
        finding.runs_here += sum(each.runs_here for each in others)
    return [same[0] for same in groups.values()]


def _may_be_cause(case: Case, each: Weighed) -> bool:
    finding = each.finding
    if finding.usual or finding.runs_back:
        return False
    # All that a job encloses comes after it, so on a job only a change counts as a cause.
    is_of_job = each.first.place in case.enclosing and finding.kind not in ("changed", "stale")
    is_weak = each.first.weight in (WEIGHTS["changed host"], WEIGHTS["unnamed variable"])
    return not (is_of_job or is_weak) and bool(case.window or each.share <= _RARE)


def _can_lead_to(cause: Weighed, effect: Weighed) -> bool:
    """Return whether a finding of the one kind can cause a finding of the other.

    Lost time leads to timeouts, but not to wrong values. In a trace, it is found where it was lost,
    so it is never an effect.
    """
    # The next attempt succeeded on the same input, so that input was not the cause.
    if effect.finding.kind == "retried" and cause.finding.kind in SILENT_KINDS:
        return False
    if cause.finding.kind == "slow":
        return effect.finding.kind in SEVERE_KINDS and bool(request_or_trace(effect.first.step.id))
    return effect.finding.kind != "slow" or not request_or_trace(effect.first.step.id)


def reach_of(
    case: Case, cause: Weighed, unit_of: Callable[[Vertex], str]
) -> Callable[[Suspect], bool]:
    """Return a test of whether a suspect comes after this finding, and depends on its step."""
    firsts: dict[str, tuple[int, str]] = {}
    for suspect in cause.suspects:
        if unit := unit_of(suspect.step):
            own = _time_of(suspect), suspect.step.id
            firsts[unit] = min(own, firsts.get(unit, own))
    lineage, after = case.upstream and case.upstream.lineage, set[str]()
    if lineage:
        after = _downstream(lineage, (suspect.place for suspect in cause.suspects))

    def follows(suspect: Suspect) -> bool:
        if first := firsts.get(unit_of(suspect.step)):
            return first[0] < _time_of(suspect) and first[1] != suspect.step.id
        return suspect.place in after and not (suspect.near and suspect.place in case.steps)

    return follows


def _downstream(lineage: Lineage, ids: Iterable[str]) -> set[str]:
    return {node.id for node in lineage.before(lineage.nodes[id] for id in set(ids))}


def _time_of(suspect: Suspect) -> int:
    """Return the suspect's time, kept within its step, as a line may bear its collection time."""
    start, end = start_of(suspect.step), end_of(suspect.step) or END_OF_TIME
    return end if suspect.time is None else min(max(suspect.time, start), end)


def units_of(case: Case) -> Callable[[Vertex], str]:
    """Return a function that gives one key to the runs of one trace, job or item."""
    if case.upstream:
        return lambda step: request_or_trace(step.id) or ""
    leaders: dict[str, str] = {}

    def leader(id: str) -> str:
        while (next_up := leaders.get(id, id)) != id:
            leaders[id] = id = leaders.get(next_up, next_up)
        return id

    touched = {id: own for id, own in case.facts.touched.items() if id in case.steps}
    makers = {entity.id: id for id, own in touched.items() for entity in own.outputs}
    for id, own in touched.items():
        parent = case.steps[id].text(PARENT) or ""
        for other in (trace_of(parent) or parent, *(makers.get(each.id) for each in own.inputs)):
            if other:
                leaders[leader(id)] = leader(other)
    return lambda step: request_or_trace(step.id) or leader(step.id)


def _raise_changes(found: list[Weighed], lineage: Lineage) -> None:
    """Rank a change above what began with it, in the same step or downstream.

    Even a routine deploy is the likeliest cause of such findings.
    """
    unusual = [each for each in found if not (each.finding.usual or each.finding.runs_back)]
    for change in (each for each in found if each.finding.kind == "changed" and each.first.chance):
        if isinstance(change.first, RuntimeSuspect):
            continue  # `rank_runtime_changes` ranks these
        if change.first.weight == WEIGHTS["changed"] and not change.finding.runs_alike:
            after = _downstream(lineage, [change.first.place]) | {change.first.place}
            effects = [
                each.finding.score
                for each in unusual
                if each.first.place in after
                and each.finding.kind != "changed"
                and each.finding.runs_since == change.finding.runs_since
                and each.share <= _RARE
            ]
            if effects:
                change.finding.score = max(change.finding.score, 1.05 * max(effects))
                change.finding.usual = False


def _relays(suspect: Suspect, lineage: Lineage) -> bool:
    """Return whether this is an HTTP call that only repeats the failure of the step it called.

    Such a call lies upstream of that step, but is not the cause.
    """
    step = suspect.step
    is_call = HTTP_URL in step.attributes and step.text(EXCEPTION_TYPE) == HTTP_FAILURE
    if suspect.kind != "failed" or not is_call or step.id not in lineage.vertices:
        return False
    near = lineage.graph.descendants(step, depth=2, relations=("wasGeneratedBy", "used"))
    return any(other.status == "failed" for id, other in near.vertices.items() if id != step.id)

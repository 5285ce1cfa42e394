"""Chooses the step to blame for a change of code, packages or settings, and ranks that change."""

from collections.abc import Iterator

from curator.analysis.runs.steps import StepName, end_of, start_of
from curator.analysis.why.case import Case
from curator.analysis.why.causes import reach_of, units_of
from curator.analysis.why.detectors.runtime import RuntimeSuspect
from curator.analysis.why.scores import Weighed
from curator.analysis.why.weights import EFFECT, WEIGHTS

# A cause is given this many times the score of its strongest effect.
_ABOVE = 1.05


def blamed_once(case: Case, found: list[Weighed]) -> list[Weighed]:
    """Report a change that several steps share at the earliest one that also shows an effect."""
    changes = {each: each.first for each in found if isinstance(each.first, RuntimeSuspect)}

    def preference(each: Weighed) -> tuple[object, ...]:
        finding, suspect, step = each.finding, changes[each], each.first.step
        if suspect.is_unnamed:
            return finding.usual, True, -round(finding.score, 1), start_of(step), step.id
        extent = -len(suspect.changed), -suspect.mentions
        is_quiet = not _shows_an_effect(case, each, found)
        return finding.usual, False, is_quiet, *extent, end_of(step) or start_of(step), step.id

    def covers(one: Weighed, other: Weighed) -> bool:
        ours, theirs = changes[one], changes[other]
        if (one.finding.runs_back, ours.weight) != (other.finding.runs_back, theirs.weight):
            return False
        if case.window and one.finding.service != other.finding.service:
            return False
        return ours.is_unnamed or theirs.changed <= ours.changed

    kept: list[Weighed] = []
    for each in sorted(changes, key=preference):
        if not (chosen := next((one for one in kept if covers(one, each)), None)):
            kept.append(each)
        elif changes[chosen].changed == changes[each].changed:
            chosen.finding.count += each.finding.count
            chosen.finding.steps += each.finding.steps
            chosen.finding.runs_here += each.finding.runs_here
    return [each for each in found if each not in changes or each in kept]


def rank_runtime_changes(case: Case, found: list[Weighed]) -> None:
    """Put a change above what began with it, or else below what has only now gone wrong."""
    changes = [each for each in found if _is_full_change(each) and not each.finding.runs_back]
    if not changes:
        return
    unit_of, news = units_of(case), [each for each in found if _is_symptom(each)]
    active = []
    for change in changes:
        finding, follows = change.finding, reach_of(case, change, unit_of)
        effects = [
            each.finding.score
            for each in _since(case, change, news)
            if (_is_of_same_step(each, change) or follows(each.first))
            and not _is_of_outside_input(case, each)
        ]
        # In a window, a change that is usual is in the runs outside it too.
        if effects and not (finding.usual and (case.window or finding.runs_alike)):
            finding.score, finding.usual = max(finding.score, _ABOVE * max(effects)), False
            active.append(change)
        elif finding.alike_since and news and not any(each.finding.alike_since for each in news):
            # The runs since the change went well, until this one.
            finding.score = min(finding.score, max(each.finding.score for each in news)) * EFFECT
    showing = [change for change in active if _shows_an_effect(case, change, found)]
    for change in changes if showing else ():
        if change not in showing:
            best = max(each.finding.score for each in showing)
            change.finding.score = min(change.finding.score, best / _ABOVE)


def _shows_an_effect(case: Case, change: Weighed, found: list[Weighed]) -> bool:
    """Return whether the step itself did something unusual. An odd input is not its doing."""
    own = [each for each in found if _is_symptom(each) and _is_of_same_step(each, change)]
    return any(not _inputs_named(case, each) for each in _since(case, change, own))


def _since(case: Case, change: Weighed, symptoms: list[Weighed]) -> Iterator[Weighed]:
    """Yield the symptoms that began when the change did."""
    began = change.finding.runs_since
    return (each for each in symptoms if case.window or each.finding.runs_since == began)


def _is_full_change(each: Weighed) -> bool:
    return isinstance(each.first, RuntimeSuspect) and not each.first.is_unnamed


def _is_symptom(each: Weighed) -> bool:
    is_change = isinstance(each.first, RuntimeSuspect)
    is_move = each.first.weight == WEIGHTS["changed host"]
    return not (is_change or is_move or each.finding.usual or each.finding.runs_back)


def _is_of_same_step(one: Weighed, other: Weighed) -> bool:
    return StepName.of(one.first.step) == StepName.of(other.first.step)


def _inputs_named(case: Case, each: Weighed) -> set[str]:
    """Return the ids of the step's inputs that the finding is about."""
    touched = case.facts.touched.get(each.first.step.id)
    inputs = set(touched.inputs) - set(touched.outputs) if touched else set()
    return {entity.id for entity in each.first.related if entity in inputs}


def _is_of_outside_input(case: Case, each: Weighed) -> bool:
    """Return whether the finding is about an input that none of the steps made."""
    if not (inputs := _inputs_named(case, each)):
        return False
    touched = (own for id, own in case.facts.touched.items() if id in case.steps)
    return not any(entity.id in inputs for own in touched for entity in own.outputs)

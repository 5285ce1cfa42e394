"""Runs the detectors, and orders what they find, likeliest cause first."""

from collections import defaultdict

from curator.analysis.runs.steps import StepName, start_of
from curator.analysis.why.case import Case
from curator.analysis.why.causes import joined, rank_causes
from curator.analysis.why.column_order import mark_other_columns
from curator.analysis.why.detectors import DETECTORS
from curator.analysis.why.runtime_order import blamed_once, rank_runtime_changes
from curator.analysis.why.scores import Weighed, weigh
from curator.analysis.why.weights import LINE_KINDS

_CLOSER_LOOKS = 3


def ranked(case: Case) -> list[Weighed]:
    """Return the case's findings, the likeliest cause first."""
    found = _ranked(case)
    # Only a sample of the older runs has been read, so more are needed to date an onset.
    for _ in range(_CLOSER_LOOKS):
        began = found[0].first_run if found and not found[0].finding.usual else None
        if not (began and case.baseline.read_before(began)):
            break
        case.read_again()
        found = _ranked(case)
    return found


def _ranked(case: Case) -> list[Weighed]:
    same, reported = defaultdict(list), set[int | None]()
    for suspect in (suspect for detect in DETECTORS for suspect in detect(case)):
        cited = [each if isinstance(each, int) else each.id for each in suspect.events]
        if suspect.kind not in LINE_KINDS:
            reported.update(cited)
        elif cited[0] in reported:
            continue
        same[StepName.of(suspect.step), suspect.kind, suspect.form, not suspect.near].append(
            suspect
        )
    found = _without_echoes([each for own in same.values() if (each := weigh(case, own))])
    found = blamed_once(case, found)
    rank_causes(case, found)
    found = joined(found)
    rank_runtime_changes(case, found)
    for each in found:
        each.finding.score = abs(round(each.finding.score, 2))
    if case.upstream and case.upstream.of_columns:
        mark_other_columns(found, case.upstream.of_columns, case.upstream.lineage)
    return sorted(found, key=_order)


def _without_echoes(found: list[Weighed]) -> list[Weighed]:
    """Keep only the best of a step's findings that repeat each other.

    A step may report one number in several ways, or have many new or missing lines.
    """
    firsts: dict[object, Weighed] = {}
    for each in sorted(found, key=lambda w: (-round(w.finding.score, 2), w.first.time or 0)):
        finding = each.finding
        is_echo = finding.kind in ("new", "short", "number")
        firsts.setdefault((finding.kind, finding.step.id, finding.value) if is_echo else each, each)
    return list(firsts.values())


def _order(weighed: Weighed) -> tuple[object, ...]:
    finding, step = weighed.finding, weighed.finding.step
    place = start_of(step), step.id, finding.summary
    return finding.usual, finding.runs_back, finding.other_columns, -finding.score, *place

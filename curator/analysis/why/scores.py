"""Makes one finding of the same suspect in a step's runs, and scores it against the baseline."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import dropwhile
from math import exp, lgamma, log, log2, sqrt

from curator.analysis.baseline.plots import LEARNED_FROM, Unit, plot_of
from curator.analysis.baseline.runs import onset
from curator.analysis.reply_fields import Time
from curator.analysis.runs.steps import StepName, request_or_trace, start_of
from curator.analysis.why.case import Case
from curator.analysis.why.finding import Finding
from curator.analysis.why.suspect import CITED_LINES, Suspect
from curator.analysis.why.weights import LINE_KINDS, SILENT_KINDS
from curator.model.prov.vertices import Vertex
from curator.model.times import DAY

# A sample cannot tell rarer things apart. It is also what is assumed of a step with no other runs.
_RAREST = 0.01
FULL_RARITY = -log2(_RAREST)
# A failure is usual only if half the runs have it. Other kinds are usual at a lower share.
_USUAL, _COMMON, _RECURRING = 0.5, 0.15, 0.1
_RARE, _MOST_TRIES, _MANY_RUNS = 1 / 32, 4, 8
# A condition that has lasted this long counts as usual.
_SETTLED = 60 * DAY
# In a window, this many bits of evidence are more than chance gives among hundreds of steps.
_SURE_BITS, _HALF_SURE_BITS, _BITS_A_TRACE = 9, 8, 6
_RUNS_CITED, _PLOTTED_AFTER = 3, 10
# A value that so many earlier runs had is a recurring one.
_COMES_BACK = 3


@dataclass(eq=False)
class Weighed:
    """A finding, with the suspects that it was made from."""

    finding: Finding
    suspects: list[Suspect]
    # The share of other runs that have the same.
    share: float
    # The run with which it began, if that is an earlier one.
    first_run: Vertex | None

    @property
    def first(self) -> Suspect:
        return self.suspects[0]


def weigh(case: Case, same: list[Suspect]) -> Weighed | None:
    """Score one suspect's occurrences as a finding. Return None if any run may differ so."""
    lineage = case.upstream and case.upstream.lineage
    age = min(lineage.age(suspect.place) for suspect in same) if lineage else 0
    same = [suspect for suspect in same if not lineage or lineage.age(suspect.place) == age]
    same.sort(key=lambda suspect: (start_of(suspect.step), suspect.step.id))
    first, ids = same[0], {suspect.step.id for suspect in same}
    before, since, later = _others(case, first)
    compared = before + later
    alike = sum(run.id in first.alike for run in compared)
    here = case.runs.get(StepName.of(first.step), []) if not (age or first.near) else []
    runs_here = len(ids | {r.id for r in here if first.among is None or r.id in first.among})
    share = max((alike + _RAREST) / (len(compared) + 1), _RAREST, first.chance)
    alike_since = sum(run.id in first.alike for run in since)
    if case.window:
        score, is_usual = _in_window(first, ids, runs_here, alike, len(compared))
    else:
        if runs_here > 20:
            # A small baseline may lack, by chance, what only a few of many runs have.
            share = max(share, min((len(ids) - 1) / runs_here, 1 / (len(compared) + 1)))
        score = first.weight * -log2(share)
        is_usual = _is_usual(first, share, alike, runs_here / len(ids))
        # What has just begun is likelier to be what is asked about.
        score /= 1 + log2(1 + alike_since) / 8
    is_usual |= bool(since) and start_of(first.step) - start_of(since[0]) > _SETTLED
    if first.kind in SILENT_KINDS:
        # What has happened once before, or changes now and then, is still worth a mention.
        is_occasional = first.kind not in ("new", "short") and _COMMON <= first.chance < _USUAL
        is_notable = alike == 1 or (is_occasional and not alike)
        is_notable &= len(compared) >= _MANY_RUNS or first.kind in ("number", "stale")
        if len(compared) < 2 or (is_usual and (case.window or not is_notable)):
            return None
        score *= 1 if case.window else len(compared) / (len(compared) + 1)
    value, usual_value = first.values or (None, None)
    finding = Finding(
        kind=first.kind,
        summary=first.summary,
        step=first.step,
        service=first.service or StepName.of(first.step).service or None,
        count=sum(suspect.count for suspect in same),
        steps=len(ids),
        runs=len(compared),
        runs_alike=alike,
        usual=is_usual,
        score=score,
        events=[],
        related=first.related,
        path=[],
        nearby=bool(first.near) or first.step.id in case.nearby,
        runs_back=age,
        value=value,
        usual_value=usual_value,
        since=Time(start_of([*since, first.step][0])) if before and not is_usual else None,
        runs_since=len(since),
        alike_since=alike_since,
        compared=(before[::-1] + later)[:_RUNS_CITED],
        runs_here=runs_here,
    )
    return Weighed(finding, same, share, since[0] if since else None)


def cite_lines(case: Case, weighed: Weighed) -> None:
    """Fill in the finding's events, reading those that its suspects give only by id."""
    cited = [each for suspect in weighed.suspects[:CITED_LINES] for each in suspect.events]
    read = case.database.logs.event
    ids = {each for each in cited[:CITED_LINES] if isinstance(each, int)}
    whole = [each for each in cited[:CITED_LINES] if not isinstance(each, int)]
    weighed.finding.events = whole + [event for id in sorted(ids) if (event := read(id))]


def add_plot(case: Case, weighed: Weighed) -> None:
    """Give a finding about a number or a duration the plot of it in the runs around this one."""
    suspect, starts = weighed.first, case.baseline.starts
    if suspect.kind not in ("number", "slow") or not isinstance(suspect.among, Mapping):
        return
    values = {id: n for id, n in suspect.among.items() if isinstance(n, float) and id in starts}
    if suspect.step.id in values:
        ids = sorted(values, key=lambda id: (starts[id], id))
        at = ids.index(suspect.step.id)
        near = {id: values[id] for id in ids[max(at - LEARNED_FROM, 0) : at + _PLOTTED_AFTER]}
        unit: Unit = "seconds" if suspect.kind == "slow" else "number"
        weighed.finding.plot = plot_of("", unit, near, starts, case.baseline.lanes)


def _others(case: Case, suspect: Suspect) -> tuple[list[Vertex], list[Vertex], list[Vertex]]:
    """Return the baseline's runs before the suspect's onset, those since, and the later ones."""
    step, among, alike = suspect.step, suspect.among, suspect.alike
    # A failure is not usual merely because each attempt failed in the same way.
    own = case.upstream.same_work(step.id) if case.upstream else {step.id}
    # A line or a failure that the step has in any lane is nothing new in this one.
    is_by_lane = suspect.kind in SILENT_KINDS and suspect.kind != "new"
    others_of = case.baseline.of if is_by_lane else case.baseline.of_step
    earlier, later = (
        [run for run in side if run.id not in own and (among is None or run.id in among)]
        for side in others_of(step)
    )
    begun = onset([run.id in alike for run in earlier])
    if begun >= 2 and not any(run.id in alike for run in earlier[:begun]):
        # The fault may have gone on for a while.
        later = list(dropwhile(lambda run: run.id in alike and run.id not in case.steps, later))
    return earlier[:begun], earlier[begun:], later


def _is_usual(suspect: Suspect, share: float, alike: int, tries: float) -> bool:
    """Return whether the suspect is common in other runs.

    `tries` is how many of the step's runs are here for each one that has it.
    """
    kind, recurs = suspect.kind, alike >= 2 and share * min(tries, _MOST_TRIES) >= _RECURRING
    # A value that keeps coming back is one of several that the step has, and no change.
    if (kind == "new" and share > _RARE) or (kind == "changed" and alike >= _COMES_BACK):
        return True
    if kind in SILENT_KINDS:
        # A single earlier occurrence may have been the same fault.
        is_common = share >= (_COMMON if alike > 1 else _USUAL / 2)
        return is_common or recurs or suspect.chance >= _COMMON
    return share >= _USUAL or (recurs and kind in (*LINE_KINDS, "retried"))


def _in_window(
    first: Suspect, ids: set[str], runs: int, alike: int, others: int
) -> tuple[float, bool]:
    """Return the score of a suspect in a window, and whether it is usual.

    What all the window's runs have, and no others, outranks what has only become more common.
    """
    if not others:
        return first.weight * FULL_RARITY / 4, False
    here, elsewhere = len(ids) / runs, max(alike / others, first.chance)
    purity = max(1 - elsewhere / here, 0)
    # The runs of one trace are not independent evidence.
    traces = len({request_or_trace(id) or id for id in ids})
    bits = min(_bits(len(ids), runs, alike, others), _BITS_A_TRACE * traces)
    score = first.weight * FULL_RARITY * purity**2 * sqrt(here) * bits / (bits + _HALF_SURE_BITS)
    is_sure = bits >= _SURE_BITS and purity >= 2 / 3
    # A daily step runs once in a window, so it can show no more than it does in a lineage.
    is_new = not alike and first.chance < _COMMON and (here > 0.5 or first.kind not in SILENT_KINDS)
    return score, not (is_sure or is_new)


def _bits(count: int, runs: int, alike: int, others: int) -> float:
    """Return how unlikely it is that so many of them fell in the window, by Fisher's exact test."""

    def ways(of: int, chosen: int) -> float:
        return lgamma(of + 1) - lgamma(chosen + 1) - lgamma(of - chosen + 1)

    total = count + alike
    logs = [ways(runs, n) + ways(others, total - n) for n in range(count, min(runs, total) + 1)]
    peak = max(logs)
    chance = peak + log(sum(exp(each - peak) for each in logs)) - ways(runs + others, total)
    return max(-chance / log(2), 0)

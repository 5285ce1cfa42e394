"""Lines up two lineages by their steps, and lists how each pair differs."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from operator import itemgetter

from curator.analysis.descriptions import counted
from curator.analysis.diff.comparison import Comparison
from curator.analysis.diff.difference import Difference
from curator.analysis.diff.earlier_run import earlier_output
from curator.analysis.diff.pairs import paired
from curator.analysis.diff.runtimes import INHERITED, Runtimes
from curator.analysis.diff.sides import Side, Sides
from curator.analysis.explorer_links import link_of, time_in_link
from curator.analysis.lineage.column_caveats import column_caveats
from curator.analysis.lineage.walk import links_of
from curator.analysis.names import Asked, Choice
from curator.analysis.reply import Reply, Row
from curator.analysis.reply_fields import Link
from curator.analysis.runs.steps import StepName
from curator.analysis.runtime_descriptions import SHARED_KEY_ADVICE
from curator.analysis.trust.gaps import Gap, gaps_near, incompleteness
from curator.analysis.trust.pruned_lines import may_be_pruned
from curator.model.id_vertices import is_id_step
from curator.model.prov.vertices import Vertex
from curator.model.text.templates import template_of
from curator.store import Database, Query


@dataclass
class Pair:
    good: Vertex | None
    bad: Vertex | None
    # Whether it has an unusual difference, which may be listed under another run of its step.
    differs: bool = False


@dataclass
class Diff(Reply):
    cites = True
    columns = "step", "service", "kind", "summary", "count", "usual"

    good: Vertex
    bad: Vertex
    # The pairs of steps, from cause to effect.
    steps: list[Pair]
    # The unusual differences in the order of the steps, and then the usual ones.
    differences: list[Difference]
    first: Difference | None
    gaps: list[Gap]
    truncated: bool
    # Whether retention may have deleted lines of these steps.
    pruned: bool
    link: Link
    names: list[Choice]
    # Whether some step's two environments were digested with different keys.
    without_settings: bool = False
    # Where a column could not be followed exactly, in sentences.
    column_caveats: list[str] = field(default_factory=list)

    def to_rows(self) -> list[Row]:
        """Return a row for each difference, in the order of the steps."""
        return [{key: getattr(each, key) for key in self.columns} for each in self.differences]

    def remarks(self) -> list[str]:
        compared = f"Good is {self.good.id}, and bad is {self.bad.id}."
        return [compared, self.headline, *incompleteness(self.gaps), *self.caveats]

    @property
    def caveats(self) -> list[str]:
        """Return sentences on what the answer could not see, apart from `gaps`."""
        said = [*incompleteness([], self.truncated, self.pruned), *self.column_caveats]
        if any(is_id_step(pair.bad.id) for pair in self.steps if pair.bad):
            said.append("The values in lines and their fields were not compared. `why` does that.")
        if self.without_settings:
            said.append(f"Settings could not be compared. {SHARED_KEY_ADVICE}")
        return said

    @property
    def headline(self) -> str:
        steps = counted(len(self.steps), "step")
        if self.first:
            return f"They first part at {self.first.step}, of {steps}."
        if not self.steps:
            return "No step is known to have made either."
        but = ", but for what varies from run to run" if self.differences else ""
        return f"They are alike in {steps}{but}."


def are_same(store: Query, good: Asked, bad: Asked) -> bool:
    """Return whether both mean one generation of one vertex."""
    links = links_of(store)
    return links.current(good.ids[0], good.at) == links.current(bad.ids[0], bad.at)


def diff(database: Database, good: Asked | None, bad: Asked) -> Diff:
    """Compare two lineages. `good` defaults to the last run before the change that `why` finds."""
    good = good or earlier_output(database, bad)
    both = Sides(database, good, bad)
    sides = both.good, both.bad
    steps = _lined_up(*sides)
    comparison, found = Comparison(database, both), list[Difference]()
    matched = [(pair.good, pair.bad) for pair in steps if pair.good and pair.bad]
    runtimes = Runtimes(comparison.case, matched)
    of_pairs = [_differences(pair, comparison) for pair in steps]
    _add_runtimes(steps, of_pairs, runtimes)
    for pair, own in zip(steps, of_pairs, strict=True):
        found += own
        pair.differs = not all(each.usual for each in own)
    # How a job ended is an effect of what happened inside it, and a variable that no code names is
    # seldom a cause.
    jobs = both.bad.lineage.enclosing
    differences = sorted(
        _folded(found),
        key=lambda d: (
            d.usual,
            d.kind == INHERITED,
            bool(d.kind == "status" and d.bad and d.bad.id in jobs),
        ),
    )
    gaps = [gap for side in sides for gap in gaps_near(database.logs, side.lineage)]
    return Diff(
        both.good.start,
        both.bad.start,
        steps,
        differences,
        next((difference for difference in differences if not difference.usual), None),
        list(dict.fromkeys(gaps)),
        any(side.lineage.truncated for side in sides),
        may_be_pruned(database.logs, (step for side in sides for step in side.ordered)),
        link_of(
            view="diff",
            good=both.good.start.id,
            bad=both.bad.start.id,
            good_when=time_in_link(good.at),
            when=time_in_link(bad.at),
        ),
        [*good.choices, *bad.choices],
        any(runtimes.has_other_keys(*pair) for pair in matched),
        list(dict.fromkeys(text for side in sides for text in column_caveats(side.lineage))),
    )


def _differences(pair: Pair, comparison: Comparison) -> list[Difference]:
    good, bad = pair.good, pair.bad
    if good and bad:
        found = [] if good.id == bad.id else list(comparison.differences(good, bad))
    else:
        kind, side = ("missing", "good") if good else ("added", "bad")
        found = [Difference(kind, f"ran only in the {side} one")]
    return [_of_pair(pair, each) for each in found]


def _of_pair(pair: Pair, found: Difference) -> Difference:
    name = StepName.of(next(filter(None, (pair.bad, pair.good))))
    return replace(
        found, step=name.name, service=name.service or None, good=pair.good, bad=pair.bad
    )


def _add_runtimes(steps: list[Pair], of_pairs: list[list[Difference]], runtimes: Runtimes) -> None:
    """List each change of runtime once, first under the earliest step that also shows an effect."""
    having = defaultdict(list)
    for pair, own in zip(steps, of_pairs, strict=True):
        shows_effect = any(not each.usual and each.kind != "input" for each in own)
        for each in runtimes.differences(pair.good, pair.bad) if pair.good and pair.bad else ():
            having[each.kind, each.summary].append((not shows_effect, pair, own, each))
    for same in reversed(having.values()):
        _, pair, own, difference = min(same, key=itemgetter(0))
        own.insert(0, replace(_of_pair(pair, difference), count=len(same)))


def _lined_up(good: Side, bad: Side) -> list[Pair]:
    """Pair each step with its counterpart, if it has one, in the order of the bad lineage."""
    sides = good, bad

    def name(step: Vertex, side: int) -> StepName:
        return sides[side].names[step.id]

    def inputs(step: Vertex, side: int) -> frozenset[str]:
        return frozenset(entity.label for entity in sides[side].inputs_of(step))

    def after(step: Vertex, side: int) -> frozenset[StepName]:
        return sides[side].makers_of_inputs(step)

    pairs, _, _ = paired(
        good.ordered,
        bad.ordered,
        lambda step, _: step.id,
        lambda step, side: (name(step, side), inputs(step, side)),
        lambda step, side: (
            name(step, side),
            frozenset(map(template_of, inputs(step, side))),
            after(step, side),
        ),
        lambda step, side: (name(step, side), after(step, side)),
        name,
        # A name may hold a number or an id, and a step may have moved to another service.
        lambda step, side: template_of(name(step, side).name),
    )
    partner = {theirs.id: ours for ours, theirs in pairs}
    place = {step.id: at for at, step in enumerate(bad.ordered)}
    placed = [
        ((float(place[step.id]), 0), Pair(partner.get(step.id), step)) for step in bad.ordered
    ]
    # A missing step goes just before the next one that both have.
    partner_place = {ours.id: place[theirs.id] for ours, theirs in pairs}
    following = len(place)
    for at, step in reversed(list(enumerate(good.ordered))):
        if step.id in partner_place:
            following = partner_place[step.id]
        else:
            placed.append(((following - 0.5, at), Pair(step, None)))
    return [pair for _, pair in sorted(placed, key=lambda item: item[0])]


def _folded(differences: list[Difference]) -> list[Difference]:
    """Merge the same difference in many runs of one step into one, with a count."""
    alike = defaultdict(list)
    for each in differences:
        key = each.step, each.service, each.kind, each.usual, template_of(each.summary)
        alike[key].append(each)
    folded = []
    for same in alike.values():
        # Different things may read alike once their numbers are gone.
        first_pair = [each for each in same if (each.good, each.bad) == (same[0].good, same[0].bad)]
        count = len({(each.good, each.bad) for each in same})
        folded += [replace(each, count=max(count, each.count)) for each in first_pair]
    return folded

"""The answer to `why`, for an output or for an incident, which is a window of time."""

from dataclasses import dataclass, field
from datetime import UTC

from curator.analysis.advice import (
    ephemeral_advice,
    linking_advice,
    unsent_advice,
    unwatched_advice,
)
from curator.analysis.baseline.runs import Window
from curator.analysis.descriptions import Describer, counted
from curator.analysis.explorer_links import link_of, time_in_link
from curator.analysis.lineage.walk import links_of
from curator.analysis.names import Asked, Choice, UnknownName
from curator.analysis.reply import Reply, Row, row_time
from curator.analysis.reply_fields import Link, Time
from curator.analysis.trust.gaps import Gap, all_gaps, gaps_near, incompleteness
from curator.analysis.trust.pruned_lines import may_be_pruned
from curator.analysis.upstream import Upstream
from curator.analysis.why.case import Case
from curator.analysis.why.coverage import Coverage
from curator.analysis.why.finding import Finding
from curator.analysis.why.id_caveats import id_caveats
from curator.analysis.why.order import ranked
from curator.analysis.why.scores import add_plot, cite_lines
from curator.analysis.why.surroundings import Surroundings
from curator.model.errors import BadInput
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import SERVICE
from curator.model.times import SECOND, now
from curator.store import Database
from curator.store.collector import collector_paused

EARLIER_RUNS = 10
_MOST_STEPS = 50_000
# A span is reported when it ends, which may be after the window.
_REPORTED_AFTER = 60 * SECOND


@dataclass
class Why(Reply):
    cites = True
    columns = "rank", "kind", "step", "service", "summary", "extent", "usual"

    # What was asked about. It is empty for an incident.
    of: list[Vertex]
    steps: int
    # Whether everything that was found is usual.
    clean: bool
    findings: list[Finding]
    # How many findings the limit left out.
    more: int
    gaps: list[Gap]
    truncated: bool
    # Whether retention may have deleted lines of these steps.
    pruned: bool
    link: Link
    coverage: Coverage
    # What to do to see more.
    advice: list[str]
    names: list[Choice] = field(default_factory=list)
    # How many earlier runs were read, and whether this one builds on still earlier ones.
    earlier_runs: int = 0
    more_history: bool = False
    # An incident's window.
    since: Time | None = None
    until: Time | None = None
    headline: str = field(init=False)

    def __post_init__(self) -> None:
        self.headline = self._headline()

    @property
    def caveats(self) -> list[str]:
        """Return sentences on what the answer could not see, apart from `gaps` and `coverage`."""
        history = f"It builds on runs before the {self.earlier_runs:,} earlier ones that were read."
        unread = [history] if self.more_history else []
        return [*incompleteness([], self.truncated, self.pruned), *unread, *self.advice]

    def to_rows(self) -> list[Row]:
        """Return a row for each finding, the likeliest cause first."""
        words = Describer(self.namespaces, UTC)
        return [
            {
                "rank": rank,
                "kind": finding.kind,
                "step": finding.step.label,
                "step_id": finding.step.id,
                "service": finding.service,
                "summary": finding.summary,
                "extent": "; ".join(filter(None, (finding.standing, finding.extent(words)))),
                "usual": finding.usual,
                "score": finding.score,
                "value": finding.value,
                "usual_value": finding.usual_value,
                "since": row_time(finding.since),
            }
            for rank, finding in enumerate(self.findings, 1)
        ]

    def remarks(self) -> list[str]:
        account = self.coverage.account if self.clean else self.coverage.blind_spots
        more = [f"The limit has left out {self.more:,} more."] if self.more else []
        return [self.headline, *incompleteness(self.gaps), *self.caveats, *account, *more]

    def _headline(self) -> str:
        is_incident = self.since is not None
        steps = f"{counted(self.steps, 'step')} {'of that time' if is_incident else 'upstream'}"
        if not self.steps:
            return f"No step is known to have {'run then' if is_incident else 'made it'}."
        if self.clean and self.coverage.is_blind:
            return f"There is nothing to go on: no line or other run is known for the {steps}."
        if self.clean and self.coverage.has_no_baseline:
            return (
                f"Only failures and warnings could be looked for. None stands out in the {steps}."
            )
        if self.clean and 2 * len(self.coverage.without_baseline) > self.coverage.steps:
            return f"Nothing unusual was found, but most of the {steps} could not be compared."
        if self.clean:
            return f"Nothing unusual was found in the {steps}."
        if self.findings and self.findings[0].runs_back:
            own = counted(self.steps, "step")
            return f"Nothing unusual was found in this run's {own}. In the runs that it builds on:"
        return f"In the {steps}, likeliest cause first:"


@collector_paused()
def why(
    database: Database, asked: Asked, limit: int = 0, history: int = EARLIER_RUNS, plots: int = 0
) -> Why:
    """Return what is unusual upstream of these vertices, the likeliest cause first.

    The first `plots` findings get a plot, if they are about a number.
    """
    upstream = Surroundings(database.graph, asked, history)
    lineage, case = upstream.lineage, Case(database, upstream.steps, upstream, asked.at)
    found = ranked(case)
    kept = found[: limit or None]
    for each in kept[:plots]:
        add_plot(case, each)
    for each in kept:
        cite_lines(case, each)
        nearby = [each.first.step] if each.first.near else []
        each.finding.path = nearby + upstream.route(each.first.place)
    steps = [step for runs in case.runs.values() for step in runs]
    return Why(
        (upstream.of_columns or lineage).subjects,
        sum(step.id not in upstream.nearby for step in steps),
        all(each.finding.usual for each in found),
        [each.finding for each in kept],
        len(found) - len(kept),
        gaps_near(database.logs, lineage),
        lineage.truncated,
        may_be_pruned(database.logs, steps),
        link_of(view="why", id=asked.ids, when=time_in_link(asked.at)),
        Coverage.of(case),
        [
            *_advice(case, upstream, steps),
            *ephemeral_advice(lineage),
            *unsent_advice(lineage),
            *unwatched_advice(steps),
            *id_caveats(case),
        ],
        list(asked.choices),
        max(lineage.ages.values(), default=0),
        bool(lineage.folded),
    )


@collector_paused()
def why_in_window(
    database: Database,
    since: int,
    until: int | None,
    service: str | None = None,
    limit: int = 0,
    plots: int = 0,
) -> Why:
    """Compare the steps in a window with their runs outside it. `service` filters the findings."""
    window = Window(since, now() if until is None else until)
    if window.since > window.until:
        raise BadInput("The window ends before it begins. Give an earlier time for `since`.")
    read = database.graph.activities_between(since, window.until + _REPORTED_AFTER, _MOST_STEPS)
    steps = {step.id: step for step in read if window.holds(step)}
    services = {step.text(SERVICE) for step in steps.values()}
    if service and steps and service not in services:
        known = ", ".join(sorted(filter(None, services))[:20])
        raise UnknownName(f"No step of {service!r} ran at that time. These did: {known}.")
    case = Case(database, steps, window=window)
    every = ranked(case)
    found = [each for each in every if service in (None, each.finding.service)]
    kept, nesting = found[: limit or None], links_of(database.graph).nesting
    for each in kept[:plots]:
        add_plot(case, each)
    for each in kept:
        cite_lines(case, each)
        each.finding.path = [each.first.step, *nesting.enclosing(each.first.step)]
    own = [step for step in steps.values() if service in (None, step.text(SERVICE))]
    advice = linking_advice(database.logs, own, case.facts.with_lines) + id_caveats(case)
    if every and every[0] not in found and not (first := every[0].finding).usual:
        advice.append(f"Among all services, the likeliest cause is in {first.service}.")
    return Why(
        [],
        len(own),
        all(each.finding.usual for each in found),
        [each.finding for each in kept],
        len(found) - len(kept),
        [gap for gap in all_gaps(database.logs) if gap.service in services],
        len(read) == _MOST_STEPS,
        may_be_pruned(database.logs, own),
        link_of(
            view="why", since=time_in_link(since), until=time_in_link(window.until), service=service
        ),
        Coverage.of(case),
        advice,
        since=Time(window.since),
        until=Time(window.until),
    )


def _advice(case: Case, upstream: Upstream, steps: list[Vertex]) -> list[str]:
    """Return advice on linking lines, unless an earlier run or attempt shows that they are."""
    if not (needed := linking_advice(case.database.logs, steps, case.facts.with_lines)):
        return []
    attempts = (run for runs in upstream.attempts.values() for run in runs)
    wider = linking_advice(case.database.logs, [*upstream.steps.values(), *attempts])
    return [text for text in wider if text in needed]

"""Runs the rules over a store, once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from curator.analysis.checks.due_times import latest_by_name, never_seen, verdict_on
from curator.analysis.checks.rules import Rules
from curator.analysis.checks.verdicts import LATE, Fault, Judge, Pending
from curator.analysis.descriptions import counted
from curator.analysis.explorer_links import link_of
from curator.analysis.lineage.walk import Bounds, descendants, links_of
from curator.analysis.reply import Reply, Row, row_time
from curator.analysis.reply_fields import Link, Time
from curator.analysis.runs.steps import last_lines
from curator.analysis.trust.gaps import Gap, all_gaps, gaps_near
from curator.model.event import Event
from curator.model.prov.vertices import UNDESCRIBED, Vertex
from curator.model.times import END_OF_TIME, now
from curator.store import Database

ITEMS_AT_ONCE = 2000
MATCHING_ADVICE = (
    "`curator show` gives an item's attributes. "
    "A file's label is its whole path, so begin its pattern with */."
)
_LAST_LINES = 3
_NEAR = 1000


@dataclass
class Violation:
    rule: str
    item: Vertex
    kind: str
    summary: str
    step: Vertex | None
    # That step's last lines.
    events: list[Event]
    # Lost lines, which may be the only thing that is wrong.
    gaps: list[Gap]
    link: Link
    # The rest is set only for a server's finding. The state is open, late, dismissed or resolved.
    id: str | None = None
    state: str | None = None
    # When it was reported, when it was found to hold no longer, and when somebody dismissed it.
    opened: Time | None = None
    resolved: Time | None = None
    dismissed: Time | None = None

    def to_row(self) -> Row:
        plain = {name: getattr(self, name) for name in ("id", "state", "rule", "kind", "summary")}
        item = {"item": self.item.id, "label": self.item.label}
        return plain | item | {"opened": row_time(self.opened)}


@dataclass
class Tally:
    rule: str
    items: int = 0
    violations: int = 0
    # The items that still have time to meet the rule.
    pending: int = 0
    # How many of the violations are items that did arrive, but late.
    late: int = 0

    def __str__(self) -> str:
        if not (self.items or self.violations):
            return "no item matches its `each`"
        waiting = f", {self.pending:,} still in time" if self.pending else ""
        late = f" ({self.late:,} late)" if self.late else ""
        violations = counted(self.violations, "violation")
        return f"{counted(self.items, 'item')}, {violations}{late}{waiting}"


@dataclass
class Check(Reply):
    cites = True

    ok: bool
    rules: list[Tally]
    violations: list[Violation]


def check(
    database: Database,
    rules: Rules,
    since: int | None = None,
    until: int | None = None,
    limit: int = 0,
) -> Check:
    """Check the items that were first seen between these times, oldest first."""
    time, tallies, faults = now(), [], []
    for rule in rules.rules:
        judge = Judge(database, rule)
        # A name that has stopped recurring is found only among the older items.
        if since is None or rule.every is not None:
            matching = list(judge.is_item.in_store())
        else:
            last = END_OF_TIME if until is None else until
            matching = list(judge.is_item.first_seen_between(since, last))
        items = [item for item in matching if is_between(item, since, until)]
        items.sort(key=lambda item: (item.first_seen or 0, item.id))
        tallies.append(tally := Tally(rule.name, len(items)))
        for start in range(0, len(items), ITEMS_AT_ONCE):
            for item, verdict in judge.verdicts(items[start : start + ITEMS_AT_ONCE], time):
                tally.pending += isinstance(verdict, Pending)
                if isinstance(verdict, Fault):
                    tally.violations += 1
                    tally.late += verdict.kind == LATE
                    faults.append((rule.name, item.id, verdict))
        for id, fault in _overdue(judge, matching, min(until or time, time)):
            tally.violations += 1
            faults.append((rule.name, id, fault))
    return Check(not faults, tallies, cited(database, faults[: limit or None]))


def _overdue(judge: Judge, items: list[Vertex], time: int) -> Iterator[tuple[str, Fault]]:
    if (every := judge.rule.every) is None:
        return
    by_id, latest = {item.id: item for item in items}, latest_by_name(judge.store, items, time)
    if not latest:
        yield str(judge.is_item), never_seen(every)
    for last, id in sorted(latest.values()):
        if isinstance(fault := verdict_on(by_id[id], last, every, time), Fault):
            yield id, fault


def is_between(item: Vertex, since: int | None, until: int | None) -> bool:
    time = item.first_seen or 0
    return (since is None or time >= since) and (until is None or time <= until)


def cited(database: Database, faults: Sequence[tuple[str, str, Fault]]) -> list[Violation]:
    """Make a violation of each (rule, item, fault), with its vertices, lines and gaps."""
    store, steps = database.graph, {fault.step for _, _, fault in faults if fault.step}
    vertices = store.subgraph(steps | {item for _, item, _ in faults}, frozenset()).vertices
    lines = last_lines(database.logs, steps, _LAST_LINES)
    has_gaps, links = bool(faults and all_gaps(database.logs)), links_of(store)

    def gaps(*ids: str | None) -> list[Gap]:
        near = descendants(links, list(filter(None, ids)), Bounds(limit=_NEAR))
        return gaps_near(database.logs, near)

    return [
        Violation(
            rule,
            vertices.get(item) or Vertex(item, UNDESCRIBED, {}),
            fault.kind,
            fault.summary,
            vertices.get(fault.step or ""),
            lines.get(fault.step or "", []),
            gaps(item, fault.step) if has_gaps else [],
            link_of(id=item, dir="both", sel=fault.step or item),
        )
        for rule, item, fault in faults
    ]

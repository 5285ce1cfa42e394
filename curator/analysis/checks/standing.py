"""How the live checks stand, so that having no findings is not mistaken for health."""

from collections.abc import Iterator
from dataclasses import dataclass

from curator.analysis.checks.census import Census, read_census
from curator.analysis.checks.live import is_checked, lag
from curator.analysis.checks.reported import Reported, count_by_rule
from curator.analysis.checks.violations import MATCHING_ADVICE
from curator.analysis.descriptions import counted
from curator.analysis.reply_fields import Time
from curator.model.times import to_datetime
from curator.store import LogStore

_START = "Start the server with --rules FILE."


@dataclass
class RuleStanding:
    rule: str
    each: str
    # How many items match `each`, or None if they have not been counted yet.
    items: int | None
    open: int
    late: int
    dismissed: int

    @property
    def is_idle(self) -> bool:
        """Return whether the rule has had nothing to judge."""
        return self.items == 0 and not (self.open or self.late or self.dismissed)

    def __str__(self) -> str:
        items = "items not counted yet" if self.items is None else counted(self.items, "item")
        return f"{items}, {_findings_text(self)}"


@dataclass
class Standing:
    rules: list[RuleStanding]
    # When the rules' items were counted.
    counted: Time | None
    # How many findings are in each of these states.
    open: int
    late: int
    dismissed: int
    # Each reason why something may be wrong though there is no finding.
    caveats: list[str]

    @property
    def headline(self) -> str:
        if self.open or self.late or self.dismissed or not all(r.is_idle for r in self.rules):
            return f"{_findings_text(self)}."
        return "Nothing has been checked." if self.rules else "Nothing is being checked."


def standing_of(logs: LogStore, holding: list[Reported]) -> Standing:
    """Return the standing of the checks, given all the findings that still hold."""
    census, counts = read_census(logs), count_by_rule(holding)
    rules = [
        RuleStanding(
            each.rule,
            each.each,
            each.items,
            counts[each.rule, "open"],
            counts[each.rule, "late"],
            counts[each.rule, "dismissed"],
        )
        for each in (census.rules if census else ())
    ]
    states = [each.state for each in holding]
    return Standing(
        rules,
        Time(census.counted) if census and census.counted else None,
        states.count("open"),
        states.count("late"),
        states.count("dismissed"),
        list(_caveats(logs, census, rules)),
    )


def _caveats(logs: LogStore, census: Census | None, rules: list[RuleStanding]) -> Iterator[str]:
    if not is_checked(logs):
        yield f"No rules have run here. {_START}"
        return
    if not census:
        yield f"No server of this release has run rules here. {_START}"
    elif census.is_abandoned:
        since = f"{to_datetime(census.heard):%Y-%m-%d %H:%M} UTC"
        yield f"No server has run these rules since {since}. {_START}"
    if behind := lag(logs):
        yield f"{counted(behind, 'event has', 'events have')} not been checked yet."
    if idle := [f"“{rule.rule}”" for rule in rules if rule.is_idle]:
        yield f"No item matches the `each` of {', '.join(idle)}. {MATCHING_ADVICE}"


def _findings_text(counts: RuleStanding | Standing) -> str:
    others = {"late": counts.late, "dismissed": counts.dismissed}
    more = (f"{count:,} {state}" for state, count in others.items() if count)
    return ", ".join([counted(counts.open, "open finding"), *more])

"""The findings as people see them: open, late, dismissed or resolved."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

import msgspec

from curator.analysis.checks.findings import (
    DISMISSED,
    NOTICE,
    OPEN,
    RESOLVED,
    StoredFinding,
    key_as,
    read_findings,
)
from curator.analysis.checks.verdicts import LATE
from curator.analysis.checks.violations import Violation, cited
from curator.analysis.reply_fields import Time
from curator.model.errors import NotFound
from curator.model.times import now
from curator.store import Database
from curator.store.log_store import State, StateStore

FindingState = Literal["open", "late", "dismissed", "resolved"]
STATES: tuple[FindingState, ...] = get_args(FindingState)


@dataclass
class Dismissal:
    """It is stored apart from its finding, so that the checks never overwrite it."""

    time: int
    # These say which finding was dismissed, and what was wrong then.
    opened: int | None
    kind: str

    def covers(self, finding: StoredFinding) -> bool:
        """Return whether the fault is still the one that was dismissed, or has ended as late."""
        return self.opened == finding.opened and finding.kind in (self.kind, LATE)


class Reported(NamedTuple):
    key: str
    finding: StoredFinding
    dismissed: int | None

    @property
    def id(self) -> str:
        """Return an id that lasts as long as the finding. One that opens again has a new id."""
        _, rule, item = self.key.split(":")
        return f"{item[:20]}-{rule}-{self.finding.opened}"

    @property
    def state(self) -> FindingState:
        if self.finding.resolved:
            return "resolved"
        if self.dismissed:
            return "dismissed"
        return "late" if self.finding.kind == LATE else "open"

    @property
    def position(self) -> tuple[int, str, str]:
        """Return the key by which findings are sorted and paged, newest first."""
        return -(self.finding.opened or 0), self.finding.rule, self.finding.item


def read_reported(logs: StateStore, keys: Collection[str]) -> list[Reported]:
    stored = logs.states([key_as(DISMISSED, key) for key in keys])
    dismissals = msgspec.convert(stored, dict[str, Dismissal])

    def dismissed(key: str, finding: StoredFinding) -> int | None:
        dismissal = dismissals.get(key_as(DISMISSED, key))
        return dismissal.time if dismissal and dismissal.covers(finding) else None

    found = read_findings(logs, keys).items()
    return [Reported(key, finding, dismissed(key, finding)) for key, finding in found]


def all_reported(logs: StateStore, resolved: bool = False) -> list[Reported]:
    """Return the findings that still hold, or else those that were resolved lately."""
    return read_reported(logs, logs.state_keys(RESOLVED if resolved else OPEN))


def count_by_rule(reported: Iterable[Reported]) -> Counter[tuple[str, FindingState]]:
    return Counter((each.finding.rule, each.state) for each in reported)


def dismiss(logs: StateStore, ids: Collection[str], undo: bool) -> list[Reported]:
    """Dismiss these findings, or undo that, and return them. An unknown id changes nothing."""
    known = {each.id: each for each in all_reported(logs)}
    if unknown := [id for id in ids if id not in known]:
        raise NotFound(f"No finding has the id {unknown[0]!r:.80}. It may have been resolved.")
    chosen, time = [known[id] for id in ids], now()
    changes: dict[str, Dismissal | None] = {}
    for key, finding, dismissed in chosen:
        if undo:
            changes[key_as(DISMISSED, key)] = None
        elif not dismissed:
            changes[key_as(DISMISSED, key)] = Dismissal(time, finding.opened, finding.kind)
            # Somebody has seen it, so the webhook need not be tried again.
            changes[key_as(NOTICE, key)] = None
    with logs.transaction() as transaction:
        transaction.set_states([State(key, value) for key, value in changes.items()])
    return read_reported(logs, [each.key for each in chosen])


def as_violations(database: Database, reported: list[Reported]) -> list[Violation]:
    findings = [each.finding for each in reported]
    violations = cited(database, [(f.rule, f.item, f.fault) for f in findings if f.fault])
    for violation, each in zip(violations, reported, strict=True):
        violation.id, violation.state = each.id, each.state
        violation.opened = Time(each.finding.opened or 0)
        violation.resolved = Time(each.finding.resolved) if each.finding.resolved else None
        violation.dismissed = Time(each.dismissed) if each.dismissed else None
    return violations

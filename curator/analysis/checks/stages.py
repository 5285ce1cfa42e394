"""How a verdict moves a finding on: from waiting to open, and from open to resolved."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from curator.analysis.checks.findings import (
    DISMISSED,
    NOTICE,
    OPEN,
    RESOLVED,
    WAITING,
    StoredFinding,
    key_as,
)
from curator.analysis.checks.verdicts import Fault, Pending, Verdict
from curator.model.times import DAY
from curator.store.log_store import State

_RESOLVED_ARE_KEPT = 30 * DAY


class Seen(NamedTuple):
    """What the store holds of one item under one rule."""

    waiting_key: str
    waiting: StoredFinding | None
    opened: StoredFinding | None
    is_due: bool


class Stages(NamedTuple):
    settle: int
    # Whether each new finding leaves a notice.
    notifies: bool
    time: int

    def next(self, seen: Seen, new: StoredFinding, verdict: Verdict) -> Iterator[State]:
        """Yield the changes of state that this verdict calls for."""

        def state(kind: str, value: object, due: int | None = None) -> State:
            return State(key_as(kind, seen.waiting_key), value, due)

        time, waiting, opened = self.time, seen.waiting, seen.opened
        if not isinstance(verdict, Fault):
            if opened:
                yield from (state(OPEN, None), state(NOTICE, None), state(DISMISSED, None))
                yield state(RESOLVED, replace(opened, resolved=time), time + _RESOLVED_ARE_KEPT)
            if isinstance(verdict, Pending):
                yield state(WAITING, new, verdict.deadline + self.settle)
            elif waiting:
                yield state(WAITING, None)
        elif opened:
            if opened.fault != verdict:
                yield state(OPEN, replace(new, fault=verdict, opened=opened.opened))
        elif seen.is_due and waiting and waiting.fault in (None, verdict):
            yield from (state(WAITING, None), state(RESOLVED, None))
            yield state(OPEN, replace(new, fault=verdict, opened=time))
            if self.notifies:
                yield state(NOTICE, 0, time)
        elif not waiting or waiting.fault != verdict:
            # The fault is new or has changed, so records that put it right may yet arrive.
            yield state(WAITING, replace(new, fault=verdict), time + self.settle)

"""The rules that a server runs, and how many items each one matches.

A count may scan the whole graph. So the server that runs the rules counts now and then, and stores
the result for every reader.
"""

import time
from dataclasses import dataclass, replace

import msgspec

from curator.analysis.checks.rules import Rules
from curator.analysis.checks.selectors import Selector
from curator.model.times import SECOND, now
from curator.store import Database
from curator.store.log_store import StateStore

_CENSUS = "checks:census"
# At most this fraction of the time is spent on counting.
_COUNTING_SHARE = 1 / 50
_HEARTBEAT = 60 * SECOND
# Retention removes items without adding an event, so even a quiet store is counted again.
_RECOUNT = 3600 * SECOND


@dataclass
class RuleCount:
    rule: str
    each: str
    # None until the first count is done.
    items: int | None = None


@dataclass
class Census:
    fingerprint: str
    rules: list[RuleCount]
    # When a server that runs these rules last showed that it was alive.
    heard: int
    counted: int | None = None

    @property
    def is_abandoned(self) -> bool:
        return now() - self.heard > 5 * _HEARTBEAT


def read_census(logs: StateStore) -> Census | None:
    return msgspec.convert(logs.states([_CENSUS]).get(_CENSUS), Census | None)


class CensusTaker:
    def __init__(self, database: Database, rules: Rules) -> None:
        self._logs, self._graph, self._rules = database.logs, database.graph, rules
        self._counted_id, self._rests_until = -1, 0.0

    def adopt(self) -> None:
        """List the rules at once, unless they are listed already."""
        census = read_census(self._logs)
        if not census or census.fingerprint != self._rules.fingerprint:
            listed = [RuleCount(rule, str(each)) for rule, each in self._selectors().items()]
            with self._logs.transaction() as transaction:
                transaction.set_state(_CENSUS, Census(self._rules.fingerprint, listed, now()))

    def work(self) -> bool:
        """Count the items if that is due. Return False, since there is never more to do at once."""
        census, last_id = read_census(self._logs), self._logs.last_id()
        if not census or census.fingerprint != self._rules.fingerprint:
            return False
        is_stale = last_id != self._counted_id or now() - (census.counted or 0) > _RECOUNT
        if is_stale and (started := time.monotonic()) >= self._rests_until:
            self._store(replace(census, counted=now(), rules=self._count()))
            self._counted_id = last_id
            self._rests_until = started + (time.monotonic() - started) / _COUNTING_SHARE
        elif now() - census.heard > _HEARTBEAT:
            self._store(census)
        return False

    def _selectors(self) -> dict[str, Selector]:
        return {rule.name: Selector(self._graph, rule.each) for rule in self._rules.rules}

    def _count(self) -> list[RuleCount]:
        return [
            RuleCount(rule, str(each), sum(1 for _ in each.in_store()))
            for rule, each in self._selectors().items()
        ]

    def _store(self, census: Census) -> None:
        with self._logs.transaction() as transaction:
            # A server with other rules may have started meanwhile.
            stored = transaction.states([_CENSUS]).get(_CENSUS, {})
            if stored.get("fingerprint") == census.fingerprint:
                transaction.set_state(_CENSUS, replace(census, heard=now()))

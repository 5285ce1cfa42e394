"""Judges the items that new records touch, and those whose time has come."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import msgspec

from curator.analysis.checks.findings import (
    DISMISSED,
    NOTICE,
    OPEN,
    RESOLVED,
    WAITING,
    StoredFinding,
    finding_key,
    read_findings,
    rule_key,
)
from curator.analysis.checks.journey import MOST_HOPS
from curator.analysis.checks.overdue import overdue_changes, restart
from curator.analysis.checks.rules import Rules
from curator.analysis.checks.stages import Seen, Stages
from curator.analysis.checks.verdicts import Judge
from curator.analysis.checks.violations import ITEMS_AT_ONCE
from curator.analysis.lineage.walk import Bounds, ancestors_of_all, descendants, links_of
from curator.analysis.namesakes import times_made
from curator.formats.statements import statement_of
from curator.model.errors import CuratorError
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import DATA_RELATIONS
from curator.model.times import DAY, now
from curator.store import Database, LogFilter, LogStore
from curator.store.log_store import State, StateStore

_PLACE = "checks:place"
_EVENTS_AT_ONCE = 10_000


class OtherRules(CuratorError):
    pass


@dataclass
class _Place:
    fingerprint: str
    # The events up to this id have been judged.
    last_id: int
    # Of two servers that judge at once, only one can commit the next turn.
    turn: int


def _place_in(states: dict[str, object]) -> _Place:
    return msgspec.convert(states[_PLACE], _Place) if _PLACE in states else _Place("", 0, 0)


def is_checked(logs: StateStore) -> bool:
    """Return whether a server has ever run rules on this store."""
    return bool(logs.states([_PLACE]))


def lag(logs: LogStore) -> int:
    """Return how many events the checks have yet to look at."""
    judged = _place_in(logs.states([_PLACE])).last_id
    return logs.last_id() - judged


class LiveChecks:
    """Runs a server's rules as the log grows. With `notifies`, each new finding leaves a notice."""

    def __init__(self, database: Database, rules: Rules, notifies: bool) -> None:
        self._database, self._graph, self._logs = database, database.graph, database.logs
        self._rules, self._notifies = rules, notifies

    def adopt(self) -> None:
        """Restart from the beginning of the log if the rules are new or have changed.

        Open findings stay open, unless their rule has gone.
        """
        ours = {rule_key(rule.name) for rule in self._rules.rules}
        kinds = WAITING, OPEN, NOTICE, DISMISSED
        keys = [key for kind in kinds for key in self._logs.state_keys(kind)]
        restarted = [
            state for rule in self._rules.rules for state in restart(Judge(self._database, rule))
        ]
        with self._logs.transaction() as transaction:
            place = _place_in(transaction.states([_PLACE]))
            if place.fingerprint == self._rules.fingerprint:
                return
            transaction.set_states([State(k, None) for k in keys if k.split(":")[1] not in ours])
            transaction.set_states(restarted)
            transaction.set_state(_PLACE, _Place(self._rules.fingerprint, 0, place.turn + 1))

    def work(self) -> bool:
        """Judge one batch of new events and due items. Return whether more work remains."""
        logs, time = self._logs, now()
        place, last_id = _place_in(logs.states([_PLACE])), logs.last_id()
        if place.fingerprint != self._rules.fingerprint:
            raise OtherRules("A server that started later has other rules, so it does the checks.")
        until = min(last_id, place.last_id + _EVENTS_AT_ONCE)
        due = logs.due_states(WAITING, time, ITEMS_AT_ONCE)
        changes = [State(key, None) for key in logs.due_states(RESOLVED, time, ITEMS_AT_ONCE)]
        if until == place.last_id and not due and not changes:
            return False
        due_items = defaultdict[str, set[str]](set)
        for waiting in read_findings(logs, due).values():
            if waiting.last is None:
                due_items[waiting.rule].add(waiting.item)
        causes, effects = self._touched(place.last_id, until)
        stages = Stages(self._rules.settle, self._notifies, time)
        for rule in self._rules.rules:
            judge = Judge(self._database, rule)
            items = self._items(judge, causes, effects)
            changes += self._changes(judge, items, due_items[rule.name], stages)
            # A run that seems overdue may be among the events that are still to be read.
            changes += overdue_changes(judge, causes | effects, due, until == last_id, stages)
        # An item that no longer matches its rule stops waiting.
        settled = {state.key: state for state in (*(State(key, None) for key in due), *changes)}
        with logs.transaction() as transaction:
            if _place_in(transaction.states([_PLACE])) == place:
                settled[_PLACE] = State(_PLACE, replace(place, last_id=until, turn=place.turn + 1))
                transaction.set_states(settled.values())
        return until < last_id or len(due) == ITEMS_AT_ONCE

    def _touched(self, after: int, until: int) -> tuple[set[str], set[str]]:
        """Return the vertices with new records downstream, and those with new ones upstream."""
        causes, effects = set[str | None](), set[str | None]()
        for event in self._logs.events_since(after, LogFilter(only_provenance=True, as_of=until)):
            for record in statement_of(event).document.records if event.records else ():
                if isinstance(record, Vertex):
                    causes.add(record.id)
                    if record.status:
                        effects.add(record.id)
                elif record.relation in DATA_RELATIONS:
                    causes.add(record.target)
                    effects.add(record.source)
        return set(filter(None, causes)), set(filter(None, effects))

    def _items(self, judge: Judge, causes: set[str], effects: set[str]) -> dict[str, Vertex]:
        """Return the rule's items whose verdict the new records may have changed."""
        links, starts = links_of(self._graph), causes | effects if judge.rule.has else causes
        bounds = Bounds(depth=MOST_HOPS, is_end=judge.is_end)
        near = ancestors_of_all(links, starts, bounds).vertices
        if judge.rule.function:  # The function sees an item's ancestors too.
            near |= descendants(links, effects, Bounds(depth=MOST_HOPS)).vertices
        elif judge.rule.nothing_unusual:  # A step may end long after it made the item.
            near |= descendants(links, effects, Bounds(depth=1)).vertices
        return {id: vertex for id, vertex in near.items() if judge.is_item(vertex)}

    def _changes(
        self, judge: Judge, items: dict[str, Vertex], due: set[str], stages: Stages
    ) -> Iterator[State]:
        more = self._graph.subgraph(due - items.keys(), frozenset()).vertices
        if not (items := items | more):
            return
        rule = judge.rule.name
        keys = {id: [finding_key(kind, rule, id) for kind in (WAITING, OPEN)] for id in items}
        stored = read_findings(self._logs, [key for pair in keys.values() for key in pair])
        judged = [id for id in items if not judge.rule.nothing_unusual or keys[id][1] in stored]
        # `why` is asked once an output's lines have had time to arrive.
        for id in self._new([items[id] for id in items.keys() - judged], stages.time):
            if id in due:
                judged.append(id)
            elif keys[id][0] not in stored:
                yield State(keys[id][0], StoredFinding(rule, id), stages.time + stages.settle)
        for item, verdict in judge.verdicts([items[id] for id in judged], stages.time):
            waiting, opened = map(stored.get, keys[item.id])
            verdict = verdict if judge.is_item(item) else None
            if verdict or waiting or opened:
                seen = Seen(keys[item.id][0], waiting, opened, item.id in due)
                yield from stages.next(seen, StoredFinding(rule, item.id), verdict)

    def _new(self, items: list[Vertex], time: int) -> list[str]:
        """Return the items made in the log's last day, so that nobody is alerted to old ones."""
        if not items:
            return []
        lines = self._logs.events(LogFilter(provenance=True, until=time), newest_first=True)
        newest = next((line.time or time for line in lines), time)
        made = times_made(self._graph, items)
        return [id for id, times in made.items() if max(times) >= newest - DAY]

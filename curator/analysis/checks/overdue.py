"""A rule's `every` on a server, which keeps one state for each name, however often it recurs."""

from collections.abc import Collection, Iterator

from curator.analysis.checks import findings
from curator.analysis.checks.due_times import Latest, latest_by_name, never_seen, verdict_on
from curator.analysis.checks.stages import Seen, Stages
from curator.analysis.checks.verdicts import Judge, Pending, Verdict
from curator.model.prov.vertices import UNDESCRIBED, Vertex
from curator.model.times import END_OF_TIME, now
from curator.store.log_store import State


def restart(judge: Judge) -> Iterator[State]:
    """Yield the states with which a new or changed rule begins.

    They have its open findings judged again, and start a timer in case nothing ever matches.
    """
    logs = judge.database.logs
    keys = _own(judge, logs.state_keys(findings.OPEN))
    for key, opened in findings.read_findings(logs, keys).items():
        if opened.last is not None:
            yield State(findings.key_as(findings.WAITING, key), opened, now())
    if (every := judge.rule.every) is not None:
        finding = findings.StoredFinding(judge.rule.name, str(judge.is_item), last=now())
        yield State(_key(judge, None), finding, now() + every)


def overdue_changes(
    judge: Judge, touched: set[str], due: Collection[str], is_caught_up: bool, stages: Stages
) -> Iterator[State]:
    """Yield the changes of state for the names that have recurred or fallen due."""
    rule, store, latest = judge.rule, judge.store, {}
    if rule.every is not None:
        vertices = store.subgraph(touched, frozenset()).vertices.values()
        by_name = latest_by_name(store, list(filter(judge.is_item, vertices)), END_OF_TIME)
        latest = {_key(judge, name): each for name, each in by_name.items()}
    anything = _key(judge, None)
    keys = {*latest, *_own(judge, due), *([anything] if latest else [])}
    stored = findings.read_findings(judge.database.logs, [*keys, *map(_open_key, keys)])
    ids = {each.item for each in stored.values()} | {each.item for each in latest.values()}
    known = store.subgraph(ids, frozenset()).vertices
    for key in keys:
        seen = Seen(key, stored.get(key), stored.get(_open_key(key)), key in due)
        earlier = [Latest(f.last, f.item) for f in (seen.waiting, seen.opened) if f and f.last]
        if not (found := [*earlier, *filter(None, [latest.get(key)])]):
            continue
        last, id = max(found)
        finding = findings.StoredFinding(rule.name, id, last=last)
        verdict = _verdict(judge, key, id, last, known, stages.time)
        verdict = None if key == anything and latest else verdict
        if verdict and not (is_caught_up or seen.opened):
            yield State(key, finding, stages.time + stages.settle)
        else:
            yield from stages.next(seen, finding, verdict)


def _verdict(
    judge: Judge, key: str, id: str, last: int, known: dict[str, Vertex], time: int
) -> Verdict:
    if (every := judge.rule.every) is None or (id in known and not judge.is_item(known[id])):
        return None
    if key == _key(judge, None):
        return never_seen(every) if time >= last + every else Pending(last + every)
    # Retention may have deleted the last run or version, but the next is still overdue.
    return verdict_on(known.get(id) or Vertex(id, UNDESCRIBED, {}), last, every, time)


def _own(judge: Judge, keys: Collection[str]) -> list[str]:
    own = findings.rule_key(judge.rule.name)
    return [key for key in keys if key.split(":")[1] == own]


def _key(judge: Judge, name: str | None) -> str:
    """Return the key of a name's waiting state. None stands for anything that the rule matches."""
    # No id begins with a line break, so these keys never clash with those of the rule's items.
    return findings.finding_key(findings.WAITING, judge.rule.name, f"\n{name or ''}")


def _open_key(waiting_key: str) -> str:
    return findings.key_as(findings.OPEN, waiting_key)

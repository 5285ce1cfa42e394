"""Something that had been stable, and changed: code, a setting, a schema, an input, the host."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from itertools import chain
from typing import Any, NamedTuple

from curator.analysis.baseline.numbers import is_no_measure
from curator.analysis.baseline.runs import onset
from curator.analysis.baseline.values import (
    INPUT,
    OUTPUT,
    Plain,
    Subject,
    Values,
    content_id,
    plain_text,
)
from curator.analysis.baseline.volumes import may_be_setting
from curator.analysis.descriptions import differing_parts, short_label, short_version
from curator.analysis.runs.steps import StepName
from curator.analysis.why.case import Case
from curator.analysis.why.detectors.duplicates import duplicates_in
from curator.analysis.why.detectors.tables import TableSuspects
from curator.analysis.why.suspect import Suspect
from curator.analysis.why.weights import WEIGHTS
from curator.formats.openlineage.terms import JOB
from curator.model.prov import vocabulary as term
from curator.model.prov.vertices import Vertex

_ABSENT = "absent"
# If a value changes as often as this, a change says nothing.
_UNSTABLE = 0.5
# Such an attribute tells how a call ended. It is no setting, and a caller often repeats it.
_is_outcome = re.compile(r"(?:^|[._])status_code$|^(?:error|exception)\.").search


class _Change(NamedTuple):
    run: Vertex
    # The last run that had another value.
    before: str
    alike: set[str]
    chance: float
    among: Mapping[str, object]

    def suspect(self, summary: str, form: object, values: tuple[str, str]) -> Suspect:
        found = Suspect("changed", summary, self.run, WEIGHTS["changed"], repr(form), self.alike)
        found.among, found.chance, found.values, found.time = self.among, self.chance, values, 0
        return found


def changes(case: Case) -> Iterator[Suspect]:
    for name, runs in case.compared():
        values = case.values(name)
        yield from _hosts(case, name, runs)
        yield from _attributes(case, name, runs, values)
        yield from _versions(case, name, runs, values)
        yield from (copies := list(duplicates_in(case, name, runs)))
        # The copy is what such a run also used.
        doubled = {suspect.step.id for suspect in copies}
        yield from (each for each in _inputs(case, runs, values) if each.step.id not in doubled)


def changes_in(case: Case, runs: list[Vertex], column: Mapping[str, Hashable]) -> Iterator[_Change]:
    """Yield the runs whose value is not the one that the baseline had settled on."""
    having = defaultdict(set)
    for id, value in column.items():
        having[value].add(id)
    if len(having) == 1 or len(having) > len(column) * _UNSTABLE + 1:
        return
    known: dict[Hashable, tuple[str, float] | None] = {}
    for run in (run for run in runs if run.id in column):
        value = column[run.id]
        if (key := (value, case.baseline.lanes.get(run.id))) not in known:
            earlier, later = ([r.id for r in side] for side in case.baseline.of(run).only(column))
            begun = onset([column[id] == value for id in earlier])
            before = earlier[:begun]
            if len(earlier) < 2:
                before += [id for id in later if id != run.id]
            others = [id for id in before if column[id] != value]
            rate = (len({column[id] for id in others}) - 1) / max(len(before), 1)
            chance = 1 - (1 - rate) ** (len(earlier) - begun + 1)
            known[key] = (others[-1], chance) if len(others) >= 2 else None
        if (found := known[key]) and found[1] < _UNSTABLE:
            yield _Change(run, found[0], having[value], found[1], column)


def _hosts(case: Case, name: StepName, runs: list[Vertex]) -> Iterator[Suspect]:
    column = {run.id: host for run in case.facts.runs(name) if (host := run.text(term.HOST))}
    for change in changes_in(case, runs, column):
        new, old = column[change.run.id], column[change.before]
        suspect = change.suspect(f"ran on {new}, not {old}", new, (new, old))
        suspect.weight = WEIGHTS["changed host"]
        yield suspect


def _attributes(
    case: Case, name: StepName, runs: list[Vertex], values: Values
) -> Iterator[Suspect]:
    reported: dict[tuple[object, ...], Suspect] = {}
    ended_well = {run.id: None for run in case.facts.runs(name) if _has_all_attributes(run)}
    for subject, given in sorted(values.columns.items()):
        is_number = isinstance(next(iter(given.values())), float)
        entities = values.entities[subject.side, subject.role] if subject.side else {}
        is_setting = may_be_setting(subject, chain.from_iterable(entities.values()))
        if subject.is_listed_by_role or (
            is_number and (not is_setting or is_no_measure(subject.name))
        ):
            continue
        # A measure that is missing has not changed.
        possible = () if is_number else entities if subject.side else ended_well
        column = dict.fromkeys(possible, _ABSENT) | given
        for change in changes_in(case, runs, column):
            own, is_outcome = entities.get(change.run.id, []), _is_outcome(subject.attribute)
            # The failure is a finding already.
            if is_outcome and change.run.status == "failed":
                continue
            if (is_number and change.chance) or (
                subject.side == INPUT and not case.any_in_lineage(own)
            ):
                continue
            # The parts of one attribute often change together.
            if (key := (change.run.id, *subject[:3])) not in reported:
                reported[key] = _of_attribute(subject, change, column, own)
            elif reported[key].column != subject.column:
                reported[key].column = None
    yield from reported.values()


def _has_all_attributes(run: Vertex) -> bool:
    """Return whether the run succeeded and, if it is from OpenLineage, its START event arrived."""
    return run.status == "ok" and (JOB not in run.attributes or term.START_TIME in run.attributes)


def _of_attribute(
    subject: Subject, change: _Change, column: Mapping[str, Plain], entities: list[Vertex]
) -> Suspect:
    old, new = differing_parts(plain_text(column[change.before]), plain_text(column[change.run.id]))
    said, verb = f"had {subject.name} =", "used" if subject.side == INPUT else "made"
    if entities:
        said = f"{verb} {short_label(entities[0])}, whose {subject.name} is"
    form = subject.role, subject.attribute, subject.part, new
    suspect = change.suspect(f"{said} {new}, not {old}", form, (new, old))
    suspect.related, suspect.column = entities[:1], subject.column
    if _is_outcome(subject.attribute):
        suspect.time = None
    return suspect


def _versions(case: Case, name: StepName, runs: list[Vertex], values: Values) -> Iterator[Suspect]:
    tables = TableSuspects(case, name)
    for (side, role), entities in sorted(values.entities.items()):
        sole = {id: own[0] for id, own in entities.items() if len(own) == 1}
        for change in changes_in(case, runs, {id: content_id(each) for id, each in sole.items()}):
            old, new = sole[change.before], sole[change.run.id]
            if not case.any_in_lineage([new]) or (
                side == OUTPUT and change.run.id in case.enclosing
            ):
                continue
            # The statistics say how it changed, which is more than its version can.
            if tables.of(change.run, side, role):
                continue
            verb, shown = "used" if side == INPUT else "made", _told_apart(old, new)
            is_version = shown is short_version
            used = f"version {shown(new)} of {short_label(new)}" if is_version else shown(new)
            summary = f"{verb} {used}, not {shown(old)}"
            suspect = change.suspect(summary, new.id, (shown(new), shown(old)))
            suspect.related = [old, new]
            yield suspect


def _inputs(case: Case, runs: list[Vertex], values: Values) -> Iterator[Suspect]:
    used = defaultdict[str, dict[str, Vertex]](dict)
    for (side, role), entities in values.entities.items():
        for id, own in entities.items() if side == INPUT else ():
            used[id][role] = own[0]
    every = case.facts.runs(StepName.of(runs[0]))
    column = {r.id: frozenset(used[r.id]) for r in case.whole(every) if r.id in case.facts.touched}
    for change in changes_in(case, runs, column):
        old, new = used[change.before], used[change.run.id]
        lacking, added = (
            [a[role] for role in sorted(a.keys() - b)] for a, b in ((old, new), (new, old))
        )
        said = [
            f"{words} {', '.join(map(short_label, own[:3]))}"
            for words, own in (("did not use", lacking), ("also used", added))
            if own
        ]
        shown: Any = tuple(
            ", ".join(map(short_label, each.values())) or "none" for each in (new, old)
        )
        suspect = change.suspect(", and ".join(said), sorted(old.keys() ^ new.keys()), shown)
        suspect.related = [*lacking, *added]
        yield suspect


def _told_apart(old: Vertex, new: Vertex) -> Callable[[Vertex], str]:
    """Return the function that shows how two entities differ: by version or by name."""
    return short_version if short_label(old) == short_label(new) else short_label

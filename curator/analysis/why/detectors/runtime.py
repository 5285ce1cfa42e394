"""A step ran changed code, another version of a package, or with another environment."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from curator.analysis.baseline.runtimes import PARTS, Part, Runtime, named_further_in
from curator.analysis.runs.steps import StepName
from curator.analysis.runtime_descriptions import change_summary, unnamed_summary
from curator.analysis.why.case import Case
from curator.analysis.why.detectors.changes import _changes
from curator.analysis.why.suspect import Suspect
from curator.analysis.why.weights import WEIGHTS
from curator.model.prov.vertices import Vertex


@dataclass(slots=True)
class RuntimeSuspect(Suspect):
    # What changed. Another step that has no more than this has the same fault.
    changed: frozenset[tuple[Part, str, str | None]] = frozenset()
    # How many of the step's files name the variables that changed.
    mentions: int = 0

    @property
    def is_unnamed(self) -> bool:
        """Return whether this is about variables that no step's code names."""
        return self.weight == WEIGHTS["unnamed variable"]


class _Departure(NamedTuple):
    """Some files, packages or variables that changed together, and the runs that have that."""

    runs: list[Vertex]
    part: Part
    names: list[str]
    old: Runtime
    new: Runtime
    # These are as in `Suspect`.
    alike: set[str]
    among: set[str]
    chance: float

    def agrees_with(self, other: "_Departure") -> bool:
        """Return whether every run that loaded both has both changes, or neither."""
        return not (self.alike ^ other.alike) & self.among & other.among

    def suspects(self, names: list[str], is_unnamed: bool = False) -> Iterator[RuntimeSuspect]:
        part, old, new = self.part, self.old, self.new
        if is_unnamed:
            summary, weight = unnamed_summary(names, old, new), WEIGHTS["unnamed variable"]
        else:
            summary, weight = change_summary(part, names, old, new), WEIGHTS["changed"]
        changed = [(part, name, new.versions(part).get(name)) for name in names]
        form, shared = repr(changed), frozenset(changed)
        places = ({**old.named, **new.named}.get(name, ()) for name in names)
        mentions = sum(map(len, places)) if part == "environment" else 0
        for run in self.runs:
            found = RuntimeSuspect("changed", summary, run, weight, form, self.alike)
            found.among, found.chance, found.time = self.among, self.chance, 0
            found.changed, found.mentions = shared, mentions
            if part == "packages":
                found.values = new.packages[names[0]], old.packages[names[0]]
            yield found


def runtime_changes(case: Case) -> Iterator[Suspect]:
    variables = []
    for name, runs in case.compared():
        for part in PARTS:
            for departure in _departures(case, name, runs, part):
                if part == "environment":
                    variables.append(departure)
                else:
                    yield from departure.suspects(departure.names)
    if variables:
        yield from _blame_variables(case, variables)


def _blame_variables(case: Case, departures: list[_Departure]) -> Iterator[Suspect]:
    """Blame a variable on the steps that name it, since all of a job's steps inherit it."""
    runtimes = case.facts.runtimes
    compared = [run for _, runs in case.compared() for run in runs if run.id in runtimes]
    named = {run.id: set(runtimes[run.id].named) for run in compared}
    for each in departures:
        for run in each.runs:
            # Only the variables that a run has are listed as named, so add those that it has lost.
            named[run.id].update(each.old.named.keys() - each.new.environment.keys())
    passed_on = named_further_in(case.steps, runtimes, named)
    in_service = defaultdict[str, set[str]](set)
    for run in compared:
        in_service[StepName.of(run).service] |= named[run.id]
    for each in departures:
        run = each.runs[0]
        own = named[run.id] - passed_on.get(run.id, set())
        if names := [name for name in each.names if name in own]:
            yield from each.suspects(names)
        if names := [n for n in each.names if n not in in_service[StepName.of(run).service]]:
            yield from each.suspects(names, is_unnamed=True)


def _departures(case: Case, name: StepName, runs: list[Vertex], part: Part) -> list[_Departure]:
    """Return the step's changes in one part of its runtime, joining those that came together."""
    known = case.facts.runtimes
    runtimes = {run.id: known[run.id] for run in case.facts.runs(name) if run.id in known}
    # A service has thousands of runs with one runtime, so only the first of them is looked at.
    same = defaultdict(list)
    for run in (run for run in runs if run.id in runtimes):
        same[runtimes[run.id], case.baseline.lanes.get(run.id)].append(run)
    represented = {own[0].id: own for own in same.values()}
    found = defaultdict[str, list[_Departure]](list)
    for names, column in _columns(runtimes, {runtime.key for runtime, _ in same}, part):
        for change in _changes(case, [own[0] for own in same.values()], column):
            id = change.run.id
            old, new, among = runtimes[change.before], runtimes[id], set(column)
            departure = _Departure(
                represented[id], part, names, old, new, change.alike, among, change.chance
            )
            _add(found[id], departure)
    return [departure for own in found.values() for departure in own]


def _add(departures: list[_Departure], new: _Departure) -> None:
    for at, other in enumerate(departures):
        # The summary takes the earlier versions of all the names from one run.
        olds = (r for r in (other.old, new.old) if _differs_in(r, new, [*other.names, *new.names]))
        if other.agrees_with(new) and (old := next(olds, None)):
            departures[at] = other._replace(
                names=sorted(other.names + new.names),
                old=old,
                alike=other.alike | new.alike,
                among=other.among | new.among,
                chance=min(other.chance, new.chance),
            )
            return
    departures.append(new)


def _differs_in(old: Runtime, departure: _Departure, names: list[str]) -> bool:
    return set(departure.new.differences(old, departure.part)).issuperset(names)


def _columns(
    runtimes: Mapping[str, Runtime], keys: Collection[str | None], part: Part
) -> Iterator[tuple[list[str], dict[str, int]]]:
    """Yield the names that vary in the same runs, with a number for each run's version of them."""
    groups = [runtimes]
    if part == "environment":
        # Digests under different keys always differ.
        groups = [
            {id: each for id, each in runtimes.items() if each.key == key}
            for key in sorted(filter(None, keys))
        ]
    for group in groups:
        distinct = list(dict.fromkeys(group.values()))
        for pattern, names in _patterns(distinct, part).items():
            numbers = dict(zip(distinct, pattern, strict=True))
            yield names, {id: n for id, each in group.items() if (n := numbers[each]) is not None}


def _patterns(runtimes: list[Runtime], part: Part) -> dict[tuple[int | None, ...], list[str]]:
    """Group the names by which of the runtimes agree on them. None means that it was not loaded."""
    listings, patterns = [each.versions(part) for each in runtimes], defaultdict(list)
    for name in sorted(set[str]().union(*listings)) if len(listings) > 1 else ():
        numbers: dict[str | None, int] = {}
        pattern = tuple(
            numbers.setdefault(listing.get(name), len(numbers))
            if name in listing or part == "environment"
            else None
            for listing in listings
        )
        if len(numbers) > 1:
            patterns[pattern].append(name)
    return patterns

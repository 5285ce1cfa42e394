"""Differences in the code, packages and environment that two runs had."""

from collections.abc import Iterator, Mapping

from curator.analysis.baseline.runtimes import PARTS, Part, named_further_in, read_runtimes
from curator.analysis.diff.attributes import varies
from curator.analysis.diff.difference import Difference
from curator.analysis.runs.steps import StepName
from curator.analysis.runtime_descriptions import change_summary, unnamed_summary
from curator.analysis.why.case import Case
from curator.model.prov.vertices import Vertex

# The kind of a difference in variables that no step's code names.
INHERITED = "environment"
_KINDS: Mapping[Part, str] = {"code": "code", "packages": "package", "environment": "setting"}


class Runtimes:
    """Compares the runtimes of all the pairs of runs, since a variable is blamed on only one."""

    def __init__(self, case: Case, pairs: list[tuple[Vertex, Vertex]]) -> None:
        self._case = case
        self._runtimes = known = read_runtimes(case.database.graph, (r for p in pairs for r in p))
        self._named = {
            bad.id: known[good.id].named.keys() | known[bad.id].named.keys()
            for good, bad in pairs
            if good.id in known and bad.id in known
        }
        self._named_anywhere = set[str]().union(*self._named.values())
        self._passed_on = named_further_in(case.steps, known, self._named)

    def differences(self, good: Vertex, bad: Vertex) -> Iterator[Difference]:
        old, new = self._runtimes.get(good.id), self._runtimes.get(bad.id)
        if not old or not new or old is new:
            return
        for part in PARTS:
            names = new.differences(old, part)
            lasting = [name for name in names if not self._varies(bad, part, name)]
            if part != "environment":
                if names:
                    summary = change_summary(part, lasting or names, old, new)
                    yield Difference(_KINDS[part], summary, usual=not lasting)
                continue
            own = self._named[bad.id] - self._passed_on.get(bad.id, set())
            if names := [name for name in lasting if name in own]:
                yield Difference(_KINDS[part], change_summary(part, names, old, new))
            if names := [name for name in lasting if name not in self._named_anywhere]:
                yield Difference(INHERITED, unnamed_summary(names, old, new))

    def has_other_keys(self, good: Vertex, bad: Vertex) -> bool:
        """Return whether the two environments were digested with different keys."""
        keys = {each.key for run in (good, bad) if (each := self._runtimes.get(run.id))}
        return len(keys - {None}) > 1

    def _varies(self, bad: Vertex, part: Part, name: str) -> bool:
        """Return whether most runs of the step have a version of their own."""
        facts, step, key = self._case.facts, StepName.of(bad), self._runtimes[bad.id].key
        runs = facts.runs(step) if step in self._case.runs else []
        runtimes = (facts.runtimes[run.id] for run in runs if run.id in facts.runtimes)
        comparable = (each for each in runtimes if part != "environment" or each.key == key)
        return varies(
            [version for each in comparable if (version := each.versions(part).get(name))]
        )

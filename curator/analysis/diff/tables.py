"""Differences in the statistics of the tables that two runs read or wrote."""

from collections.abc import Iterator

from curator.analysis.baseline.runs import Others
from curator.analysis.baseline.tables import Tables
from curator.analysis.baseline.values import INPUT
from curator.analysis.descriptions import counted
from curator.analysis.diff.difference import Difference
from curator.analysis.runs.steps import StepName
from curator.analysis.why.case import Case
from curator.analysis.why.detectors.tables import TableSuspects
from curator.model.prov.vertices import Vertex


class TableDifferences:
    def __init__(self, case: Case) -> None:
        self._case = case
        self._suspects: dict[StepName, TableSuspects] = {}

    def of(
        self, side: str, role: str, good: tuple[Vertex, Vertex], bad: Vertex
    ) -> list[Difference]:
        """Return how the bad run's tables in a role differ from the good run's.

        `good` is that run and one of its entities, which serves if the baseline lacks the run.
        """
        case, name, good_run = self._case, StepName.of(bad), good[0]
        of_runs = case.values(name).entities[side, role]
        if bad.id not in of_runs or (good_run.id not in of_runs and len(of_runs[bad.id]) > 1):
            return []
        old = of_runs.get(good_run.id, [good[1]])
        pair = Tables({good_run.id: old, bad.id: of_runs[bad.id]}, case.baseline.starts)
        direct = list(_direct(pair, side, good_run, bad))
        baseline = case.baseline.of(bad).only(of_runs).all
        if sum(run.id not in (good_run.id, bad.id) for run in baseline) >= 2:
            if name not in self._suspects:
                self._suspects[name] = TableSuspects(case, name)
            suspects = self._suspects[name]
            found = [s for s in suspects.of(bad, side, role) if good_run.id not in s.alike]
            if found:
                return [Difference(side, each.summary, related=each.related) for each in found]
            # The run that it is compared with may be the odd one.
            is_usual = good_run.id in of_runs and not suspects.of(good_run, side, role)
            for each in direct:
                each.usual = is_usual
        for each in direct:
            each.related = [old[0], of_runs[bad.id][0]]
        return direct or list(_rows(pair, side, good_run, bad, of_runs[bad.id]))


def _direct(pair: Tables, side: str, good: Vertex, bad: Vertex) -> Iterator[Difference]:
    """Yield what stands out when the good run is the whole baseline."""
    verb = "used" if side == INPUT else "made"
    for at, group in enumerate(pair.oddities(bad.id, Others([good], []))):
        if first := next((each for each in group if good.id not in each.alike), None):
            said = first.said.replace("; usually in", "; in the good one, in")
            yield Difference(side, f"{verb} {pair.title(bad.id, first)}{said}")
            if at == 0:
                return


def _rows(
    pair: Tables, side: str, good: Vertex, bad: Vertex, entities: list[Vertex]
) -> Iterator[Difference]:
    """Yield a usual difference for a file that has a few rows more or less."""
    tables = pair.by_name.get("", {})
    old, new = (tables[run.id].rows if run.id in tables else None for run in (good, bad))
    if old is not None and new is not None and old != new:
        verb = "used" if side == INPUT else "made"
        summary = f"{verb} {pair.title(bad.id)} with {counted(new, 'row')}, not {old:,}"
        yield Difference(side, summary, usual=True, related=entities[:1])

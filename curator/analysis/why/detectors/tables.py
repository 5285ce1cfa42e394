"""A table that is not as usual: empty, cut off, or with other rows, columns, types or nulls."""

from curator.analysis.baseline.oddity import Oddity
from curator.analysis.baseline.tables import Tables
from curator.analysis.baseline.values import INPUT, OUTPUT, content_id
from curator.analysis.runs.steps import StepName
from curator.analysis.why.case import Case
from curator.analysis.why.scores import weigh
from curator.analysis.why.suspect import Suspect
from curator.analysis.why.weights import WEIGHTS
from curator.model.prov.vertices import Vertex

_CHANGES = ("no table", "no column", "new column", "type")
# A new column seldom does harm.
_NEW_COLUMN = 0.8


class TableSuspects:
    """The suspects among the tables of one step's runs."""

    def __init__(self, case: Case, name: StepName) -> None:
        self._case, self._name, self._values = case, name, case.values(name)
        self._tables: dict[tuple[str, str], Tables] = {}

    def of(self, run: Vertex, side: str, role: str) -> list[Suspect]:
        """Return one suspect for a file that is wrong as a whole, or else one for each table."""
        if run.id not in self._values.entities.get((side, role), ()):
            return []
        tables, found = self.tables(side, role), []
        groups = tables.oddities(run.id, self._case.baseline.of(run))
        for at, group in enumerate(groups):
            own = (each for each in group if not self._is_told_elsewhere(run, side, role, each))
            suspects = (self._suspect(run, side, role, each) for each in own)
            # What is common in this step must not hide what is not.
            if first := next((each for each in suspects if weigh(self._case, [each])), None):
                found.append(first)
                if at == 0:
                    break
        return found

    def tables(self, side: str, role: str) -> Tables:
        if (side, role) not in self._tables:
            entities, tries = self._values.entities[side, role], len(self._case.runs[self._name])
            is_read = side == OUTPUT and self._values.entities.get((INPUT, role))
            read = self.tables(INPUT, role) if is_read else None
            self._tables[side, role] = Tables(entities, self._case.baseline.starts, tries, read)
        return self._tables[side, role]

    def _suspect(self, run: Vertex, side: str, role: str, oddity: Oddity) -> Suspect:
        kind = "changed" if oddity.sort in _CHANGES else "number"
        # A fault in an input comes from outside. One in an output may be the effect of a change.
        verb, weight = (
            ("used", WEIGHTS["changed"]) if side == INPUT else ("made", WEIGHTS["number"])
        )
        weight *= _NEW_COLUMN if oddity.sort == "new column" else oddity.strength
        summary = f"{verb} {self.tables(side, role).title(run.id, oddity)}{oddity.said}"
        # A change to a column is one finding, in however many files it is passed on.
        place = () if kind == "changed" else (side, role, oddity.table)
        form = repr((*place, oddity.sort, oddity.form))
        suspect = Suspect(kind, summary, run, weight, form, oddity.alike)
        suspect.among, suspect.chance, suspect.values = oddity.among, oddity.chance, oddity.values
        suspect.related = [oddity.entity or self._values.entities[side, role][run.id][0]]
        suspect.column = oddity.column and ".".join(filter(None, (oddity.table, oddity.column)))
        suspect.time = 0 if side == INPUT else None
        return suspect

    def _is_told_elsewhere(self, run: Vertex, side: str, role: str, oddity: Oddity) -> bool:
        entities = self._values.entities[side, role]
        # An empty file has been judged as a whole.
        if oddity.sort == "no rows" and not oddity.table:
            return True
        # A file that is the same as last time is stale, which says more than that it has not grown.
        if oddity.sort == "growth" and oddity.values[0] == "0":
            earlier = [r.id for r in self._case.baseline.of(run).earlier if r.id in entities]
            if [*map(content_id, entities[earlier[-1]])] == [*map(content_id, entities[run.id])]:
                return True
        return side == OUTPUT and self._only_passes_on(run, role, oddity.table)

    def _only_passes_on(self, run: Vertex, role: str, table: str) -> bool:
        """Return whether the step leaves this table of a database alone, in this run and most."""
        if not table or not self._values.entities.get((INPUT, role)):
            return False
        before, after = (self.tables(side, role).by_name.get(table, {}) for side in (INPUT, OUTPUT))
        same = {id for id in after if before.get(id) == after[id]}
        return run.id in same and 2 * len(same) > len(after)

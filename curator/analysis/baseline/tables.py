"""Finds what is unusual about the tables that a step's run read or wrote in one role."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, partial

from curator.analysis.baseline.columns import UsualColumns
from curator.analysis.baseline.oddity import Oddity
from curator.analysis.baseline.row_counts import UsualRows
from curator.analysis.baseline.runs import Others
from curator.analysis.baseline.values import MANY_FILES, folder_of, is_empty
from curator.analysis.descriptions import first_line, short_label
from curator.model.prov.vertices import Vertex
from curator.model.statistics.tables import NO_LINE_BREAK, TRUNCATED, Column, Table, tables_in

_ENDINGS = {
    TRUNCATED: ", which is cut off before its end",
    NO_LINE_BREAK: ", which may be cut off: its last line has no line break, as it usually does",
}


class Tables:
    """The tables of one role, in each of a step's runs. A run's several files count as one."""

    def __init__(
        self,
        entities: Mapping[str, list[Vertex]],
        starts: Mapping[str, int],
        tries: int = 1,
        read: "Tables | None" = None,
    ) -> None:
        """For outputs, `read` has the inputs in the same role, which a run may change in place."""
        self._read = read
        self._entities, self._starts, self._tries = entities, starts, tries
        self._of_entity = {
            each.id: tables_in(each.attributes) for own in entities.values() for each in own
        }
        # By a table's name, that table in each run.
        self.by_name: dict[str, dict[str, Table]] = {}
        for id, own in entities.items():
            found = [self._of_entity[each.id] for each in own]
            for name in (name for name in found[0] if all(name in each for each in found)):
                self.by_name.setdefault(name, {})[id] = _combined([each[name] for each in found])
        self._usual: dict[tuple[str, tuple[str, ...]], tuple[UsualRows, UsualColumns]] = {}

    def oddities(self, id: str, others: Others) -> Iterator[list[Oddity]]:
        """Yield what is unusual in this run, in groups of which only one needs to be told.

        The first of a group explains the rest, as an empty file explains its missing columns.
        """
        whole = [
            *self._emptiness(id, others),
            *self._endings(id),
            *self._missing_tables(id, others),
        ]
        yield whole
        # A step's many runs mostly share one baseline.
        baseline = tuple(run.id for run in others.all)
        for name, tables in self.by_name.items():
            if id not in tables:
                continue
            if (key := (name, baseline)) not in self._usual:
                self._usual[key] = (
                    self._usual_rows(name, others),
                    UsualColumns(tables, others),
                )
            rows, columns = self._usual[key]
            found = [*rows.oddities(id), *columns.oddities(id)]
            yield [each._replace(table=name) for each in sorted(found, key=Oddity.precedence)]

    def title(self, id: str, oddity: Oddity | None = None) -> str:
        """Return the name of what is unusual: a file, several files, or a table in a file."""
        own = [oddity.entity] if oddity and oddity.entity else self._entities[id]
        name = short_label(own[0])
        if len(own) > MANY_FILES and (folder := folder_of(own[0])):
            name = f"{len(own):,} files in {first_line(folder, 80)}"
        elif len(own) > 1:
            name = f"{len(own):,} files like {name}"
        table = oddity and oddity.table
        return f"table {first_line(table, 80)} in {name}" if table else name

    def rows_at(self, name: str, id: str, time: float, before: str) -> int | None:
        """Return how many rows the run's table had at a time before it, if that is known.

        The first run after that time may have read it. If not, the run before that one left it so,
        unless that run is older than `before`.
        """
        files, starts, read = self._files(id), self._starts, self._read
        runs = self._runs_by_files[files]
        at = bisect_right(runs, time, key=starts.__getitem__)
        table = None
        if read and at < len(runs) and read._files(runs[at]) == files:
            table = read.by_name.get(name, {}).get(runs[at])
        elif at and starts[runs[at - 1]] >= starts[before]:
            table = self.by_name[name].get(runs[at - 1])
        return table.rows if table and not table.estimated else None

    def _files(self, id: str) -> frozenset[str]:
        return frozenset(each.label for each in self._entities.get(id, ()))

    @cached_property
    def _runs_by_files(self) -> dict[frozenset[str], list[str]]:
        found = defaultdict(list)
        for id in sorted(self._entities, key=self._starts.__getitem__):
            found[self._files(id)].append(id)
        return found

    def _usual_rows(self, name: str, others: Others) -> UsualRows:
        tables, rows_at = self.by_name.get(name, {}), partial(self.rows_at, name)
        return UsualRows(tables, others, self._starts, self._tries, rows_at)

    @cached_property
    def _empty(self) -> dict[str, Vertex]:
        """Return an empty file of each run that has one. Among very many, one is no news."""
        found = {}
        for id, own in self._entities.items():
            empty = list(filter(is_empty, own))
            if empty and (len(own) <= MANY_FILES or len(empty) == len(own)):
                found[id] = empty[0]
        return found

    def _emptiness(self, id: str, others: Others) -> Iterator[Oddity]:
        rows = self._usual_rows("", others)
        if id in self._empty and not rows.may_be_none_by_chance():
            said, values = ", which is empty", ("0", "not empty")
            found = Oddity("empty", "", said, set(self._empty), self._entities, values)
            yield found._replace(entity=self._empty[id])

    def _endings(self, id: str) -> Iterator[Oddity]:
        for ending, said in _ENDINGS.items():
            if entity := self._ending_so(id, ending):
                alike = {run for run in self._entities if self._ending_so(run, ending)}
                among = self.by_name.get("", {}).keys() | alike
                rows = self._of_entity[entity.id][""].rows
                said += f", after {rows:,} rows" if rows and ending == TRUNCATED else ""
                found = Oddity(ending, "", said, alike, among, (ending, "whole"))
                yield found._replace(entity=entity)

    def _ending_so(self, id: str, ending: str) -> Vertex | None:
        tables = ((each, self._of_entity[each.id].get("")) for each in self._entities[id])
        return next((each for each, table in tables if table and table.ending == ending), None)

    def _missing_tables(self, id: str, others: Others) -> Iterator[Oddity]:
        among = {run for name, tables in self.by_name.items() if name for run in tables}
        first = [run.id for run in others.all if run.id in among and run.id != id][:3]
        for name, tables in self.by_name.items() if id in among and first else ():
            if name and id not in tables and all(run in tables for run in first):
                said = f", which has no table {first_line(name, 80)}"
                alike = among - tables.keys()
                yield Oddity("no table", name, said, alike, among, ("absent", "present"))


def _combined(tables: Sequence[Table]) -> Table:
    """Return several files as one table, which has the columns that they all have."""
    if len(tables) == 1:
        return tables[0]
    counts = [table.rows for table in tables if table.rows is not None]
    filled = [table for table in tables if table.rows]
    by_name = [{column.name: column for column in table.columns} for table in filled]
    columns = []
    for name in by_name[0] if by_name else ():
        if len(same := [each[name] for each in by_name if name in each]) == len(filled):
            types = " and ".join(sorted({each.type for each in same if each.type}))
            nulls = [each.nulls for each in same if each.nulls is not None]
            total = sum(nulls) if len(nulls) == len(same) else None
            columns.append(Column(name, types or None, total, any(c.optional for c in same)))
    is_sampled = any(table.sampled for table in tables)
    return Table(
        sum(counts) if len(counts) == len(tables) else None,
        columns,
        any(table.estimated for table in tables),
        sum(table.sampled or table.rows or 0 for table in tables) if is_sampled else 0,
        max(table.omitted for table in tables),
    )

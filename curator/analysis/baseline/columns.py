"""Whether a table has its usual columns, with their usual types and shares of nulls."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from math import asin, sqrt
from statistics import fmean, median
from typing import NamedTuple

from curator.analysis.baseline.oddity import Oddity
from curator.analysis.baseline.ranges import student
from curator.analysis.baseline.runs import Others
from curator.analysis.descriptions import counted, first_line
from curator.model.statistics.tables import Column, Table

# What is usual is taken from the oldest runs, since a fault may have lasted through the newest.
_OLDEST = 5
# One column in a hundred thousand is this many standard errors out by chance, so that a day with
# hundreds of columns stays clean.
_DEVIATIONS = 4.4
# A share of nulls that moves by less than this is no finding, however many rows show it.
_LEAST_MOVE = 0.01
_NAMED = 3


class _Nulls(NamedTuple):
    share: float
    # The arcsine of the share's root, whose variance depends only on how many rows were seen.
    angle: float
    variance: float

    @classmethod
    def of(cls, nulls: int, rows: int, sampled: int) -> "_Nulls":
        share = min(nulls / rows, 1)
        return cls(share, asin(sqrt(share)), 1 / (4 * (sampled or rows)))


class _Spread(NamedTuple):
    """Where the share of nulls lay in some runs, and how far it varied between them."""

    share: float
    angle: float
    by_chance: float
    observed: float
    runs: int

    @classmethod
    def of(cls, runs: Sequence[_Nulls]) -> "_Spread":
        share, angle, by_chance = map(fmean, zip(*runs, strict=True))
        observed = sum((run.angle - angle) ** 2 for run in runs) / max(len(runs) - 1, 1)
        return cls(share, asin(sqrt(share)), by_chance, observed, len(runs))

    def distance(self, run: _Nulls) -> float:
        """Return how far the run lies from these, where 1 is as far as chance would take it."""
        if abs(run.share - self.share) < _LEAST_MOVE:
            return 0
        by_chance = _DEVIATIONS * sqrt(run.variance + self.by_chance / self.runs)
        # Nulls often come in bursts, and then vary more from day to day than chance would have it.
        observed = student(_DEVIATIONS, self.runs + 2) * sqrt(self.observed * (1 + 1 / self.runs))
        return abs(run.angle - self.angle) / max(by_chance, observed)


class UsualColumns:
    def __init__(self, tables: Mapping[str, Table], others: Others) -> None:
        self._tables = tables
        self._columns = {
            id: {column.name: column for column in table.columns}
            for id, table in tables.items()
            if table.rows != 0 and table.columns
        }
        self._others = [run.id for run in others.all if run.id in self._columns]
        self._nulls: dict[str, dict[str, _Nulls]] = {}
        self._spreads: dict[str, _Spread] = {}

    def oddities(self, id: str) -> Iterator[Oddity]:
        oldest = [run for run in self._others[: _OLDEST + 1] if run != id][:_OLDEST]
        if id not in self._columns or not oldest:
            return
        own = self._columns[id]
        counts = Counter(name for run in oldest for name in self._columns[run])
        usual = [name for name, count in counts.items() if 2 * count > len(oldest)]
        # A header is recorded only on evidence, so a day without names shows only how many.
        if len(own) != len(usual) or _are_numbered(list(own)) == _are_numbered(usual):
            yield from self._names(id, usual)
        shared = [own[name] for name in usual if name in own]
        yield from self._types(id, shared, oldest)
        yield from self._shares(id, shared)

    def _names(self, id: str, usual: list[str]) -> Iterator[Oddity]:
        own = self._columns[id]
        lacking = [name for name in usual if name not in own and name not in self._optional]
        added = [name for name in own if name not in self._optional and name not in usual]
        # In a table that is too wide to list, a new column pushes the last one out.
        if self._tables[id].omitted:
            lacking = [name for name in lacking if name not in usual[len(usual) - len(added) :]]
        for sort, names in (("no column", lacking), ("new column", added)):
            # A column that has come or gone in other runs too must not hide one that never has.
            alike = {
                name: {run for run, has in self._columns.items() if (name in has) == (name in own)}
                for name in names
            }
            fewest = min(map(len, alike.values()), default=0)
            if not (names := [name for name in names if len(alike[name]) == fewest]):
                continue
            if sort == "new column":
                said, values = f", which has the new {_columns(names)}", ("present", "absent")
            else:
                said, values = f", which has no {_columns(names)}", ("absent", "present")
                new = [n for n in added if not any(n in self._columns[r] for r in self._others)]
                said += f", but has the new {_columns(new)}" if new else ""
            found = Oddity(sort, names[0], said, alike[names[0]], self._columns, values)
            yield found._replace(chance=self._churn, column=None if names[1:] else names[0])

    @cached_property
    def _optional(self) -> set[str]:
        return {name for own in self._columns.values() for name in own if own[name].optional}

    @cached_property
    def _churn(self) -> float:
        """Return the share of runs that brought a column of their own, as a pivot's may."""
        firsts: dict[str, int] = {}
        for at, id in enumerate(self._others):
            for name in self._columns[id]:
                firsts.setdefault(name, at)
        changes = len({at for name, at in firsts.items() if at and name not in self._optional})
        # One change may be the very one that is being judged.
        return max(changes - 1, 0) / len(self._others)

    def _types(self, id: str, columns: list[Column], oldest: list[str]) -> Iterator[Oddity]:
        found = []
        for name, new, *_ in columns:
            old = Counter(filter(None, (self._type(run, name) for run in oldest)))
            if new and old and new != (usual := max(old, key=old.__getitem__)):
                among = {run for run in self._columns if self._type(run, name)}
                alike = {run for run in among if self._type(run, name) == new}
                said = f", whose column {first_line(name, 80)} has the type {new}, not {usual}"
                found.append(Oddity("type", name, said, alike, among, (new, usual), column=name))
        yield from _as_one(found)

    def _type(self, id: str, name: str) -> str | None:
        return column.type if (column := self._columns[id].get(name)) else None

    def _shares(self, id: str, columns: list[Column]) -> Iterator[Oddity]:
        found = [each for column in columns if (each := self._share(id, column))]
        yield from _as_one(sorted(found, key=lambda each: (each.precedence(), -each.strength)))

    def _share(self, id: str, column: Column) -> Oddity | None:
        nulls = self._nulls_of(column.name)
        others = [run for run in self._others if run in nulls]
        if id not in nulls or others in ([], [id]):
            return None
        if column.name not in self._spreads:
            self._spreads[column.name] = _Spread.of([nulls[run] for run in others])
        own, spread = nulls[id], self._spreads[column.name]
        start = median(nulls[run].angle for run in others[:_OLDEST])
        middle = (own.angle + start) / 2
        alike = {run for run in nulls if (nulls[run].angle - middle) * (own.angle - start) > 0}
        if spread.distance(own) <= 1:
            # Runs with the same fault widen the spread. Leaving them out needs a wide margin.
            rest = [nulls[run] for run in others if run not in alike]
            if not 2 <= len(rest) < len(others) or (spread := _Spread.of(rest)).distance(own) <= 2:
                return None
        table, count = self._tables[id], column.nulls or 0
        about = "about " if table.sampled else ""
        said = (
            f", whose column {first_line(column.name, 80)} is null in {about}{count:,} of "
            f"{counted(table.rows or 0, 'row')}; usually in {_share_text(spread.share)}"
        )
        values = f"{count:,}", _share_text(spread.share)
        strength = 0.75 + 0.25 * min(2 * abs(own.share - spread.share), 1)
        form = f"{column.name} {own.share > spread.share}"
        sort = "all null" if own.share == 1 else "nulls"
        return Oddity(sort, form, said, alike, nulls, values, strength, column=column.name)

    def _nulls_of(self, name: str) -> dict[str, _Nulls]:
        if name not in self._nulls:
            self._nulls[name] = {
                id: _Nulls.of(count, rows, self._tables[id].sampled)
                for id, own in self._columns.items()
                if name in own
                and (count := own[name].nulls) is not None
                and (rows := self._tables[id].rows)
            }
        return self._nulls[name]


def _as_one(found: list[Oddity]) -> Iterator[Oddity]:
    """Yield the rarest of some columns' oddities, with a count of those that are as rare."""
    if found:
        fewest = min(len(each.alike) for each in found)
        first, *rest = (each for each in found if len(each.alike) == fewest)
        more = f" ({counted(len(rest), 'other column')} changed too)" if rest else ""
        yield first._replace(said=first.said + more, column=None if found[1:] else first.column)


def _are_numbered(names: list[str]) -> bool:
    return all(map(str.isdigit, names))


def _columns(names: list[str]) -> str:
    shown = ", ".join(first_line(name, 80) for name in names[:_NAMED])
    more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    return f"{'column' if len(names) == 1 else 'columns'} {shown}{more}"


def _share_text(share: float) -> str:
    if share in (0, 1):
        return "all" if share else "none"
    return "under 0.1%" if share < 0.001 else f"about {share:.{0 if 0.1 < share < 0.99 else 1}%}"

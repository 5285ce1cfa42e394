"""Differences in the attributes of two steps, or of two entities."""

import re
from collections.abc import Iterator, Sequence

from curator.analysis.baseline.numbers import Series, is_no_measure
from curator.analysis.baseline.values import (
    Plain,
    Subject,
    is_folder_role,
    parts_of,
)
from curator.analysis.baseline.volumes import is_size_telling
from curator.analysis.descriptions import differing_parts
from curator.analysis.diff.difference import Difference
from curator.analysis.diff.sides import Sides
from curator.analysis.diff.tables import TableDifferences
from curator.analysis.runs.steps import StepName
from curator.analysis.why.case import Case
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import SIZE

# With no other runs to learn a range from, a size or a count that differs by less is usual.
_LARGER_TIMES = 1.5
# A value with more distinct values than this share of the runs differs between any two.
_OWN_SHARE = 0.5
_PARTS_REPORTED = 3

_ids = re.compile(r"(?i)\b[0-9a-f]{16,}\b")


class Attributes:
    """Compares the attributes of one pair of runs, and of their inputs and outputs."""

    def __init__(self, sides: Sides, case: Case, good: Vertex, bad: Vertex) -> None:
        self._sides, self._case, self._good, self._bad = sides, case, good, bad
        self._tables = TableDifferences(case)
        # By side and role, how the tables differ.
        self._of_tables: dict[tuple[str, str], list[Difference]] = {}

    def of_steps(self) -> Iterator[Difference]:
        for summary, is_usual in self._unequal("", self._good, self._bad):
            yield Difference("attribute", summary, is_usual)

    def of_tables(self, side: str, good: Vertex, bad: Vertex) -> Iterator[Difference]:
        """Yield how the statistics differ, once for all the entities that share a role."""
        role = self._role(side, bad)
        if role and good.id != bad.id and (side, role) not in self._of_tables:
            self._of_tables[side, role] = self._tables.of(side, role, (self._good, good), self._bad)
            yield from self._of_tables[side, role]

    def of_entities(self, side: str, good: Vertex, bad: Vertex, title: str) -> Iterator[Difference]:
        if self.is_in_a_crowd(side, bad):
            return
        for summary, is_usual in self._unequal(side, good, bad):
            yield Difference(side, f"its {side} {title}: {summary}", is_usual, related=[good, bad])

    def is_in_a_crowd(self, side: str, entity: Vertex) -> bool:
        """Return whether the entity is one of many in a folder, which are compared as a whole."""
        return is_folder_role(self._role(side, entity))

    def is_new_each_time(self, side: str, entity: Vertex) -> bool:
        """Return whether most runs of the step have had a version of their own."""
        values = self._case.values(StepName.of(self._bad))
        of_runs = values.entities[side, self._role(side, entity)].values()
        return varies([frozenset(each.id for each in own) for own in of_runs])

    def _unequal(self, side: str, good: Vertex, bad: Vertex) -> Iterator[tuple[str, bool]]:
        if good.attributes == bad.attributes:
            return
        old, new = ({(name, part): value for name, part, value in parts_of(v)} for v in (good, bad))
        reported: list[tuple[str, bool]] = []
        for key in sorted(key for key in old.keys() | new.keys() if old.get(key) != new.get(key)):
            subject = Subject(side, side and self._role(side, bad), *key)
            # The rows say more than the size does.
            if key[0] == SIZE and (self._of_tables.get(subject[:2]) or not is_size_telling([bad])):
                continue
            is_usual = self._is_usual(subject, old.get(key), new.get(key))
            # The parts of one attribute often change together.
            if is_usual is not None and reported.count((key[0], is_usual)) < _PARTS_REPORTED:
                reported.append((key[0], is_usual))
                was, now = differing_parts(_text(old.get(key)), _text(new.get(key)))
                yield f"{_title(subject)} is {now}, not {was}", is_usual

    def _is_usual(self, subject: Subject, old: Plain | None, new: Plain | None) -> bool | None:
        """Return whether the difference is usual, or None if it is only an id or an item's name."""
        bad, baseline = self._bad, self._case.baseline
        column = self._case.values(StepName.of(bad)).columns.get(subject, {})
        others = [value for id, value in column.items() if id not in (bad.id, self._good.id)]
        if isinstance(old, float) and isinstance(new, float):
            if len(others) < 2:
                is_near = max(abs(old), abs(new)) <= _LARGER_TIMES * min(abs(old), abs(new))
                return (is_near and bool(subject.side)) or bool(is_no_measure(subject.name))
            if not subject.side and len({old, *others}) <= 2 < len(others) + 1:
                return False
            numbers = {id: value for id, value in column.items() if isinstance(value, float)}
            if is_no_measure(subject.name) or bad.id not in numbers:
                return True
            series, good = Series(numbers, baseline.starts, 1), self._good
            if found := series.judge(bad.id, baseline.of(bad)):
                return good.id in found.alike
            # The run that it is compared with may be the odd one.
            return good.id not in numbers or not series.judge(good.id, baseline.of(bad))
        # A number may vary, but its lack is news if all the other runs have it.
        if subject.side and isinstance(old, float) and new is None:
            runs = self._case.values(StepName.of(bad)).entities[subject.side, subject.role]
            if len(others) >= max(len(runs) - 2, 2):
                return False
        texts = [self._sides.without_names(_text(value)) for value in (old, new)]
        # A hash that many runs share is not an id: it may be the version of the code.
        is_id = _ids.sub("", _text(old)) == _ids.sub("", _text(new))
        if texts[0] == texts[1] or (is_id and (len(others) < 2 or varies([old, new, *others]))):
            return None
        return varies([old, new, *others]) and len(others) >= 2

    def _role(self, side: str, entity: Vertex) -> str:
        return self._case.values(StepName.of(self._bad)).roles.get((side, entity.id), "")


def _title(subject: Subject) -> str:
    """Return the subject's name. A facet of one of the run's inputs is named after that input."""
    dataset, found, name = subject.part.partition(".facets.")
    return f"its input {dataset}: {name}" if subject.is_listed_by_role and found else subject.name


def varies(values: Sequence[object]) -> bool:
    return len(values) > 2 and len(set(values)) > _OWN_SHARE * len(values) + 1


def _text(value: Plain | None) -> str:
    return "absent" if value is None else value if isinstance(value, str) else f"{value:.15g}"

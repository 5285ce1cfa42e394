"""Which of a step's values count a dataset's rows or bytes, and what follows for comparing them.

OpenLineage states how much a run wrote on the version, as `outputStatistics`, and how much it read
on the run, as `inputStatistics`. So one change in a dataset can show in several numbers.
"""

from collections.abc import Iterable, Sequence

from curator.analysis.baseline.values import INPUT, Subject, Values
from curator.formats.openlineage.terms import FACET
from curator.model.prov import vocabulary as term
from curator.model.prov.vertices import Vertex

_READ, _WRITTEN = "inputStatistics", "outputStatistics"


def is_row_count(subject: Subject) -> bool:
    return _statistic(subject) == "rowCount"


def is_size(subject: Subject) -> bool:
    return subject.attribute == term.SIZE or _statistic(subject) == "size"


def is_size_telling(entities: Sequence[Vertex]) -> bool:
    """Return whether the size follows the data. A database grows in pages, and keeps freed ones."""
    return not any(term.TABLES in each.attributes for each in entities)


def repeats_its_maker(values: Values, subject: Subject, run: str) -> bool:
    """Return whether this number of an input is one that the input's maker stated too.

    It is not if the run read only a part of what was written.
    """
    if not subject.is_read:
        return True
    written = Subject(INPUT, subject.role, FACET + _WRITTEN, _statistic(subject) or "")
    return values.columns.get(written, {}).get(run) == values.columns[subject][run]


def may_be_setting(subject: Subject, entities: Iterable[Vertex]) -> bool:
    """Return whether any change in this number matters, if it had never varied.

    It does for a run's own, and for the size of an input that has no versions to show a change.
    """
    return not subject.side or (subject.is_read and all(e.id == e.label for e in entities))


def _statistic(subject: Subject) -> str | None:
    """Return which of OpenLineage's statistics this is, such as `rowCount`, if it is one."""
    facet, _, name = subject.name.rpartition(".")
    return name if facet.rpartition(".")[2] in (_READ, _WRITTEN) else None

"""The runs at which a step's code, packages or settings changed."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, TypeAlias, TypeVar

from curator.analysis.baseline.numbers import is_no_measure
from curator.analysis.baseline.runtimes import PARTS, Part, read_runtimes
from curator.analysis.baseline.values import INPUT, Values, content_id, plain_text
from curator.analysis.descriptions import differing_parts, short_label
from curator.analysis.runtime_descriptions import change_summary
from curator.model.prov import vocabulary as term
from curator.model.prov.vertices import Vertex
from curator.store import Query

T = TypeVar("T")
Kind: TypeAlias = Literal["code", "packages", "settings", "schema"]

_KINDS: dict[Part, Kind] = {"code": "code", "packages": "packages", "environment": "settings"}
# A value that changes in a larger share of the runs is no setting.
_STEADY = 0.25
_is_code = re.compile(r"sql\.query|sourceCode").match
_is_package = re.compile(r"(?:processing_engine|dbt_version)\.").match
# These tell how a run went, and not how it was set up.
_is_outcome = re.compile(
    r"(?:^|[._])(?:status_code|exit_status|state|try_number)$|^(?:error|exception)\."
    r"|^openlineage:input|^extractionError|^airflowState"
).search


@dataclass(frozen=True)
class Change:
    kind: Kind
    summary: str


def changes_of(
    graph: Query, runs: Sequence[Vertex], values: Values, lanes: Mapping[str, Hashable]
) -> dict[str, list[Change]]:
    """Return, for each of a step's runs, how it differs from the one before in the same lane."""
    by_lane, found = defaultdict(list), defaultdict(list)
    for run in runs:
        by_lane[lanes.get(run.id)].append(run)
    for own in by_lane.values():
        ids = [run.id for run in own]
        for id, change in (*_runtimes(graph, own), *_settings(ids, values), *_files(ids, values)):
            found[id].append(change)
    return found


def _runtimes(graph: Query, runs: Sequence[Vertex]) -> Iterator[tuple[str, Change]]:
    known = read_runtimes(graph, runs)
    ids = [run.id for run in runs if run.id in known]
    pairs = [(id, known[before], known[id]) for before, id in pairwise(ids)]
    for part in PARTS:
        changed = {id: new.differences(old, part) for id, old, new in pairs if old is not new}
        # Some variables differ in every run, as one that holds the job's number does.
        counts = Counter(name for names in changed.values() for name in names)
        for id, old, new in pairs:
            names = changed.get(id, [])
            if part == "environment":
                names = [name for name in names if _is_steady(counts[name], len(ids))]
            if names:
                yield id, Change(_KINDS[part], change_summary(part, names, old, new))


def _settings(ids: list[str], values: Values) -> Iterator[tuple[str, Change]]:
    for subject, column in sorted(values.columns.items()):
        name = subject.name
        is_measure = isinstance(next(iter(column.values())), float)
        if subject.side or _is_outcome(name) or (is_measure and is_no_measure(name)):
            continue
        kind: Kind = "code" if _is_code(name) else "packages" if _is_package(name) else "settings"
        for id, before in _moves(ids, column):
            old, new = differing_parts(plain_text(column[before]), plain_text(column[id]))
            yield id, Change(kind, f"had {name} = {new}, not {old}")


def _files(ids: list[str], values: Values) -> Iterator[tuple[str, Change]]:
    """Yield the changes of a file that is mostly the same, as a configuration file is."""
    for (side, _), entities in sorted(values.entities.items()):
        sole = {id: own[0] for id, own in entities.items() if len(own) == 1}
        if side == INPUT and all(term.VERSION in each.attributes for each in sole.values()):
            for id, _ in _moves(ids, {id: content_id(each) for id, each in sole.items()}):
                yield id, Change("settings", f"used another version of {short_label(sole[id])}")


def _moves(ids: list[str], column: Mapping[str, T]) -> list[tuple[str, str]]:
    """Return each run whose value is not that of the run before, with that run, if few are so."""
    having = [id for id in ids if id in column]
    moves = [(id, before) for before, id in pairwise(having) if column[id] != column[before]]
    return moves if _is_steady(len(moves), len(having)) else []


def _is_steady(changes: int, runs: int) -> bool:
    # A change and its reversal are two, even in a short history.
    return changes <= max(_STEADY * runs, min(2, (runs - 1) // 2))

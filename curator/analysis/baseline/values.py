"""The values that a step's runs can be compared by: their attributes, and their entities'."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

from curator.analysis.baseline.facts import Touched
from curator.formats.openlineage.columns import json_values
from curator.formats.openlineage.events import dig
from curator.formats.openlineage.terms import FACET, READ_FACETS
from curator.model.prov import vocabulary as term
from curator.model.prov.values import JSON_TEXT, Literal, value_text
from curator.model.prov.vertices import Vertex
from curator.store.search_terms import last_part

Plain: TypeAlias = str | float
INPUT, OUTPUT = "input", "output"
# A name that is in fewer runs is specific to an item, so it is grouped by its extension.
_RUNS_OF_A_ROLE = 3
_MOST_PARTS = 2000
# A folder from which a run takes more files than this is one role, whatever their names.
MANY_FILES = 20
# Curator and OpenLineage's producers set these. They tell nothing of the work, or they are compared
# in a way of their own, as a table's statistics are.
_is_bookkeeping = re.compile(
    r"curator:(?!size$)|prov:(?!type$|value$|location$)|(?:trace|span)_id$"
    r"|openlineage:(?!facet\.|input$)"
    r"|openlineage:facet\.(?:run\.(?:parent|nominalTime|errorMessage|spark\.exception|test)"
    r"|columnLineage|version|dataQualityAssertions)"
).match
# Tests have a detector of their own, and Spark's id for an application is new each time.
_UNCOMPARED_PARTS = "dataQualityAssertions", "applicationId"
_times_and_ids = re.compile(
    r"(?<!\d)(?:19|20)\d\d-?[01]\d-?[0-3]\d(?:[T _]?\d\d:?\d\d(?::?\d\d)?(?:\.\d+)?)?(?!\d)"
    r"|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b"
).sub
_of_a_column = re.compile(r"(?:^schema\.fields|\.columnMetrics)\.([^.]+)\.").search
_variable_in_name = re.compile(r"[0-9a-f]{8}[0-9a-f-]{8,}|\d+").sub


class Subject(NamedTuple):
    """What a value belongs to: the run itself, or its input or output in some role."""

    side: str
    role: str
    # The attribute, and the path to a part of it if it is JSON.
    attribute: str
    part: str = ""

    @property
    def name(self) -> str:
        if self.is_read:
            return self.part
        name = self.attribute.removeprefix(FACET).removeprefix("curator:")
        name = name.removeprefix("run.").removeprefix("job.") if FACET in self.attribute else name
        return f"{name}.{self.part}" if self.part else name

    @property
    def is_read(self) -> bool:
        """Return whether the run stated this of its read of an input."""
        return self.side == INPUT and self.attribute == READ_FACETS

    @property
    def is_listed_by_role(self) -> bool:
        """Return whether this is the run's own copy of a value that its input's role has too."""
        return not self.side and self.attribute == READ_FACETS

    @property
    def column(self) -> str | None:
        """Return the column that this describes, if it is part of a schema or of its metrics."""
        return found[1] if (found := _of_a_column(self.name)) else None


class Values:
    """The values of one step's runs, as a column for each subject."""

    def __init__(self, runs: Sequence[Vertex], touched: Mapping[str, Touched]) -> None:
        # By subject, each run's value. The numbers of several entities in one role are added up.
        self.columns = defaultdict[Subject, dict[str, Plain]](dict)
        # By side and role, each run's entities.
        self.entities = defaultdict[tuple[str, str], dict[str, list[Vertex]]](dict)
        # By side and entity, its role.
        self.roles: dict[tuple[str, str], str] = {}
        for run in runs:
            for attribute, part, value in parts_of(run):
                self.columns[Subject("", "", attribute, part)][run.id] = value
        for at, side in enumerate((INPUT, OUTPUT)):
            self._add(side, {run.id: touched[run.id][at] for run in runs if run.id in touched})
        for run in runs:
            if READ_FACETS in run.attributes and run.id in touched:
                self._add_reads(run, touched[run.id].inputs)

    def _add_reads(self, run: Vertex, inputs: list[Vertex]) -> None:
        """Add what the run states of its reads, by role, since its inputs' names may vary."""
        roles = {entity.label: self.roles[INPUT, entity.id] for entity in inputs}
        # Each event of a run states its reads again, and the last has the highest counts.
        stated: dict[tuple[str, str], Plain] = {}
        for read in json_values(run, READ_FACETS):
            if (dataset := str(dig(read, "dataset"))) in roles:
                for part, value in _json_parts((json.dumps(dig(read, "facets")),)):
                    known = stated.setdefault((dataset, part), value)
                    if isinstance(known, float) and isinstance(value, float):
                        stated[dataset, part] = max(known, value)
        for (dataset, part), value in stated.items():
            if _tells_of_the_work(FACET + part):
                column = self.columns[Subject(INPUT, roles[dataset], READ_FACETS, part)]
                column[run.id] = _joined(column[run.id], value) if run.id in column else value

    def _add(self, side: str, of_runs: dict[str, list[Vertex]]) -> None:
        roles = _roles(list(of_runs.values()))
        counts = Counter(role for own in of_runs.values() for role in {roles[e.id] for e in own})
        least = min(_RUNS_OF_A_ROLE, len(of_runs))
        for run, own in of_runs.items():
            for entity in own:
                if counts[role := roles[entity.id]] < least:
                    is_file = "." in role and not is_folder_role(role)
                    role = f"*.{role.rpartition('.')[2]}" if is_file else "*"
                self.roles[side, entity.id] = role
                self.entities[side, role].setdefault(run, []).append(entity)
                for attribute, part, value in parts_of(entity):
                    column = self.columns[Subject(side, role, attribute, part)]
                    column[run] = _joined(column[run], value) if run in column else value


def content_id(entity: Vertex) -> str:
    """Return an id that entities with the same content share, even if their names differ."""
    version = entity.text(term.VERSION) or ""
    return version if version.startswith("sha256:") else entity.id


def plain_text(value: Plain) -> str:
    return value if isinstance(value, str) else f"{value:.15g}"


def size_of(entity: Vertex) -> int | None:
    size = entity.attributes.get(term.SIZE, [None])[0]
    return size if type(size) is int else None


def is_empty(entity: Vertex) -> bool:
    """Return whether the entity is a file with no bytes, or a table with no rows."""
    return size_of(entity) == 0 or entity.attributes.get(term.ROWS) == [0]


def folder_of(entity: Vertex) -> str:
    """Return the name of a file's folder, or "" if the entity is no file, or has no folder."""
    if term.SIZE not in entity.attributes:
        return ""
    return entity.label.replace("\\", "/").rpartition("/")[0].rpartition("/")[2]


def is_folder_role(role: str) -> bool:
    return role.endswith("/*")


def _roles(of_runs: list[list[Vertex]]) -> dict[str, str]:
    """Return each entity's role. A folder that is crowded in any run is one role in all."""
    entities = {each.id: each for own in of_runs for each in own}
    if all(len(own) <= MANY_FILES for own in of_runs):
        return _told_apart(of_runs, {id: role_of(each) for id, each in entities.items()})
    names = {id: folder_of(each) for id, each in entities.items()}
    masks = {name: _variable_in_name("0", name) for name in set(names.values())}
    crowded = {
        masks[name]
        for own in of_runs
        for name, count in Counter(names[each.id] for each in own).items()
        if name and count > MANY_FILES
    }
    return {
        id: f"{masks[names[id]]}/*" if masks[names[id]] in crowded else role_of(each)
        for id, each in entities.items()
    }


def _told_apart(of_runs: list[list[Vertex]], roles: dict[str, str]) -> dict[str, str]:
    """Add its folder to the role of a file that has a namesake, if both come back run after run.

    `eu/data.csv` and `us/data.csv` are two datasets, and their sum would hide a fault in one.
    """
    twins = [e for own in of_runs if len({roles[each.id] for each in own}) < len(own) for e in own]
    if not twins:
        return roles
    paths = {
        each.id: _variable_in_name("0", _last_folders(each.label))
        for own in of_runs
        for each in own
    }
    counts = Counter(path for own in of_runs for path in {paths[each.id] for each in own})
    by_role = defaultdict(set)
    for each in twins:
        by_role[roles[each.id]].add(paths[each.id])
    least = min(_RUNS_OF_A_ROLE, len(of_runs))
    apart = {
        r
        for r, own in by_role.items()
        if len(own) > 1 and min(map(counts.__getitem__, own)) >= least
    }
    return {id: paths[id] if role in apart else role for id, role in roles.items()}


def _last_folders(label: str) -> str:
    return "/".join(label.replace("\\", "/").split("/")[-3:])


def role_of(entity: Vertex) -> str:
    """Return the entity's name with numbers and ids masked, to match it across runs."""
    return _variable_in_name("0", last_part(entity.label) or entity.label)


def parts_of(vertex: Vertex) -> Iterator[tuple[str, str, Plain]]:
    """Yield each attribute, or each part of one that is JSON. Text loses its times and ids."""
    for name, values in vertex.attributes.items():
        if not _tells_of_the_work(name):
            continue
        first = values[0]
        if isinstance(first, Literal) and first.datatype == JSON_TEXT:
            texts = tuple(map(value_text, values))
            yield from ((name, part, value) for part, value in _json_parts(texts))
        elif len(values) == 1 and type(first) in (int, float):
            yield name, "", float(value_text(first))
        else:
            yield name, "", _times_and_ids("…", ", ".join(map(value_text, values)))


@lru_cache(maxsize=1024)
def _tells_of_the_work(name: str) -> bool:
    return name not in term.ARGUMENTS and not _is_bookkeeping(name)


@lru_cache(maxsize=1024)
def _json_parts(texts: tuple[str, ...]) -> list[tuple[str, Plain]]:
    try:
        values = [json.loads(text) for text in texts]
        # A read's facets name their dataset, however many of them there are.
        is_whole = len(values) == 1 and not _key_of(values[0], ("dataset",))
        return list(_leaves("", values[0] if is_whole else values))[:_MOST_PARTS]
    except (ValueError, RecursionError, OverflowError):
        return [("", ", ".join(texts))]


def _leaves(path: str, value: Any) -> Iterator[tuple[str, Plain]]:
    if isinstance(value, list) and value and all(map(_key_of, value)):
        value = {_times_and_ids("…", last_part(_key_of(each))): each for each in value}
    if isinstance(value, dict):
        for key, inner in value.items():
            if key not in _UNCOMPARED_PARTS and not key.startswith("_"):
                yield from _leaves(f"{path}.{key}" if path else key, inner)
    elif type(value) in (int, float):
        yield path, float(value)
    elif value not in (None, []):
        yield path, _times_and_ids("…", value if isinstance(value, str) else json.dumps(value))


def _key_of(item: Any, keys: tuple[str, ...] = ("name", "key", "dataset")) -> str:
    """Return what an item of a list is known by, as a schema's column is by its name."""
    names = (item.get(key) for key in keys) if isinstance(item, dict) else ()
    return next((name for name in names if isinstance(name, str)), "")


def _joined(one: Plain, other: Plain) -> Plain:
    if isinstance(one, float) and isinstance(other, float):
        return one + other
    return min(str(one), str(other))

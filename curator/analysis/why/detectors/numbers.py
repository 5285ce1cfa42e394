"""A number outside its usual range: of an entity or its table, in an attribute, or in a line."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import islice
from typing import TypeAlias

from curator.analysis.baseline.line_kinds import shape_of
from curator.analysis.baseline.numbers import Departure, Series, is_no_measure
from curator.analysis.baseline.values import INPUT, OUTPUT, Subject, folder_of, is_folder_role
from curator.analysis.baseline.volumes import (
    is_row_count,
    is_size,
    is_size_telling,
    may_be_setting,
    repeats_its_maker,
)
from curator.analysis.descriptions import first_line, number_text, short_label
from curator.analysis.runs.steps import StepName
from curator.analysis.why.case import Case
from curator.analysis.why.detectors.duplicates import duplicates_in
from curator.analysis.why.detectors.request_times import is_a_duration
from curator.analysis.why.detectors.tables import TableSuspects
from curator.analysis.why.suspect import Suspect
from curator.analysis.why.weights import EFFECT, WEIGHTS
from curator.model.prov.vertices import Vertex
from curator.store.log_store import LineStart

# A run's id, a side and a role.
_Place: TypeAlias = tuple[str, str, str]

_COUNT = -1
_MOST_NUMBERS = 6
# A number that stands alone, or with a unit of size. The word before it may say what it is.
_numbers = re.compile(
    r"(?:([A-Za-z_]++)[=:]? ?|(?<=[ (\[]))(?<![\w.,#/+-])"
    r"(-?\d{1,3}(?:,\d{3})++|-?\d{1,12}+(?:\.\d++)?)"
    r"(?=[kKMGT]i?B\b|[,.:;]?(?: |$)|[%)\]])(?! ?(?:[mnµu]?s|secs?|seconds?|min\w*|hours?)\b)"
).finditer
_is_number = re.compile(r"-?\d{1,12}(?:\.\d+)?", re.ASCII).fullmatch
# dbt and others number their steps, whose order may vary.
_place_among_steps = re.compile(r" \d+ of \d+ ").match


def numbers(case: Case) -> Iterator[Suspect]:
    made = {id for id in case.steps if id in case.facts.touched}
    made = {entity.id for id in made for entity in case.facts.touched[id].outputs}
    for name, runs in case.compared():
        # A copy among a run's inputs explains their number and their sizes.
        doubled = {suspect.step.id for suspect in duplicates_in(case, name, runs)}
        counts = list(_counts(case, name, runs, doubled))
        explained = {(id, INPUT, role) for id in doubled for _, role in case.values(name).entities}
        explained.update((suspect.step.id, INPUT, role) for role, suspect in counts)
        yield from (suspect for _, suspect in counts)
        yield from _tables(case, name, runs, made, explained)
        yield from _attributes(case, name, runs, made, explained)


def _counts(
    case: Case, name: StepName, runs: list[Vertex], doubled: set[str]
) -> Iterator[tuple[str, Suspect]]:
    """Yield each role of which a run had an unusual number of inputs, with its suspect."""
    for (side, role), entities in case.values(name).entities.items():
        column = {id: float(len(own)) for id, own in entities.items() if side == INPUT}
        for run, departure in _departures(case, runs, column):
            own = entities[run.id]
            if run.id in doubled or run.id in case.ends or not case.any_in_lineage(own):
                continue
            folder = first_line(folder_of(own[0]), 80)
            what = (
                f"files in {folder}"
                if is_folder_role(role)
                else f"inputs like {short_label(own[0])}"
            )
            said, form = f"used {len(own):,} {what}", repr(Subject(side, role, ""))
            suspect = _suspect(said, run, "number", form, column, departure)
            suspect.related, suspect.time = own[:1], 0
            yield role, suspect


def _tables(
    case: Case, name: StepName, runs: list[Vertex], made: set[str], explained: set[_Place]
) -> Iterator[Suspect]:
    """Yield the suspects among the runs' tables, and add their places to `explained`."""
    values, tables = case.values(name), TableSuspects(case, name)
    with_odd_inputs = {id for id, _, _ in explained}
    # The inputs sort before the outputs.
    for (side, role), entities in sorted(values.entities.items()):
        for run in (run for run in runs if run.id in entities):
            own, place = entities[run.id], (run.id, side, role)
            if place in explained or not case.any_in_lineage(own):
                continue
            # If a step here made the input, it is reported on that step.
            if side == INPUT and made.issuperset(each.id for each in own):
                continue
            found = tables.of(run, side, role)
            # What a step changes in place is as an earlier run left it, and is that run's matter.
            is_in_place = side == INPUT and run.id in values.entities.get((OUTPUT, role), ())
            if found:
                explained.add(place)
            if found and is_in_place and _has_maker(case, own[0]):
                continue
            for suspect in found:
                if side == INPUT:
                    with_odd_inputs.add(run.id)
                elif run.id in with_odd_inputs:
                    suspect.weight *= EFFECT
                yield suspect


def _has_maker(case: Case, entity: Vertex) -> bool:
    edges = case.database.graph.edges_of([entity.id], upstream=True)
    return any(edge.relation == "wasGeneratedBy" for edge in edges)


def _attributes(
    case: Case, name: StepName, runs: list[Vertex], made: set[str], explained: set[_Place]
) -> Iterator[Suspect]:
    values = case.values(name)
    for subject, given in sorted(values.columns.items()):
        column = {id: value for id, value in given.items() if isinstance(value, float)}
        if is_no_measure(subject.name) or subject.name.endswith("status_code"):
            continue
        if subject.is_listed_by_role:
            continue
        entities = values.entities[subject.side, subject.role] if subject.side else {}
        for run, departure in _departures(case, runs, column):
            own = entities.get(run.id, [])
            place = run.id, subject.side, subject.role
            if is_size(subject) and (place in explained or not is_size_telling(own)):
                continue
            # If a step here made the input, its number is reported on that step.
            is_made = made.issuperset(each.id for each in own)
            is_made &= repeats_its_maker(values, subject, run.id)
            if subject.side == INPUT and (is_made or not case.any_in_lineage(own)):
                continue
            if may_be_setting(subject, own) and _is_setting(column, departure, case, run):
                continue
            # The rows say more than the size does, and they sort before it.
            if is_row_count(subject):
                explained.add(place)
            said = _said_of(subject, own, column[run.id])
            suspect = _suspect(said, run, "number", repr(subject), column, departure)
            suspect.related, suspect.time = own[:1], 0 if subject.side == INPUT else None
            suspect.column = subject.column
            yield suspect


def logged_numbers(case: Case) -> Iterator[Suspect]:
    lines = case.facts.lines
    for name, runs in case.compared():
        kinds, whole = case.facts.kinds(name), case.whole(case.facts.runs(name))
        # A column is known by a kind of line, and a number's place in it or its field's name.
        columns = defaultdict[tuple[str, int, str], dict[str, float]](dict)
        firsts: dict[tuple[str, str], LineStart] = {}
        counters = set()
        for id in (run.id for run in whole if run.id in lines):
            for line in lines[id]:
                text = line.text
                firsts.setdefault((id, kind := kinds[text]), line)
                column = columns[kind, _COUNT, ""]
                column[id] = column.get(id, 0.0) + 1
                for at, field, number in _numbers_in(case, line):
                    column = columns[kind, at, field]
                    # A number that goes up by one from line to line is only a counter.
                    if (total := column.get(id)) == number - 1:
                        counters.add((kind, at, field))
                    column[id] = (total or 0) + number
        reported = set()
        for key, column in sorted(columns.items()):
            kind, at, field = key
            for run, departure in () if key in counters else _departures(case, runs, column):
                line, value = firsts[run.id, kind], number_text(column[run.id])
                if line.id in reported:
                    continue
                reported.add(line.id)
                is_sum = columns[kind, _COUNT, ""][run.id] > 1
                what = f"{value} lines" if at == _COUNT else f"{value} in all" if is_sum else value
                what = f"{field} = {what}" if field else what
                where = "like" if at == _COUNT else "in"
                said = f'logged {what} {where} "{first_line(line.text, 120)}"'
                suspect = _suspect(
                    said, run, "logged number", f"{kind} {field or at}", column, departure
                )
                suspect.events, suspect.time = [line.id], line.time
                yield suspect


def _numbers_in(case: Case, line: LineStart) -> Iterator[tuple[int, str, float]]:
    """Yield the place, field and value of each number in the line's text or fields, except ids."""
    text, ids = line.text, case.facts.ids.get(line.id, ())
    for at, digits in _measures(shape_of(text)):
        if text[digits] not in ids:
            yield at, "", float(text[digits].replace(",", ""))
    for field, value in case.facts.fields.get(line.id, {}).items():
        # In logfmt, a number is text.
        if _is_number(str(value)) and not (is_no_measure(field) or is_a_duration(field)):
            yield 0, field, float(value)


@lru_cache(maxsize=4096)
def _measures(shape: str) -> list[tuple[int, slice]]:
    """Return where the numbers stand in lines that differ only in their digits."""
    line = " " + shape.partition("\n")[0]
    place = _place_among_steps(line)
    found = enumerate(islice(_numbers(line, place.end() if place else 0), _MOST_NUMBERS))
    return [
        (at, slice(number.start(2) - 1, number.end(2) - 1))
        for at, number in found
        if not (number[1] and is_no_measure(number[1]))
    ]


def _departures(
    case: Case, runs: list[Vertex], column: Mapping[str, float]
) -> Iterator[tuple[Vertex, Departure]]:
    if len(set(column.values())) > 1:
        series = Series(column, case.baseline.starts, len(runs))
        for run in runs:
            if run.id in column and (found := series.judge(run.id, case.baseline.of(run))):
                yield run, found


def _is_setting(column: Mapping[str, float], found: Departure, case: Case, run: Vertex) -> bool:
    """Return whether the attribute had never varied, in which case `changes` reports it."""
    others = (r.id for r in case.baseline.of(run).all if r.id != run.id and r.id not in found.alike)
    return len({column[id] for id in others if id in column}) == 1


def _said_of(subject: Subject, entities: list[Vertex], value: float) -> str:
    if not entities:
        return f"had {subject.name} = {number_text(value)}"
    name = short_label(entities[0])
    verb = "used" if subject.side == INPUT else "made"
    several = f"{len(entities):,} {subject.side}s like " if len(entities) > 1 else ""
    return f"{verb} {several}{name}, whose {subject.name} is {number_text(value)}"


def _suspect(
    said: str, run: Vertex, weight: str, form: str, column: Mapping[str, float], found: Departure
) -> Suspect:
    value, usual = column[run.id], found.usual
    is_whole = value.is_integer() and abs(usual.expected) >= 2
    expected = number_text(float(round(usual.expected)) if is_whole else usual.expected)
    about = "" if usual.expected in column.values() else "about "
    summary = f"{said}; it is usually {about}{expected}{found.caveat}"
    strength = found.strength(value)
    suspect = Suspect("number", summary, run, WEIGHTS[weight] * strength, form, found.alike)
    suspect.form += f" {usual.side_of(value)}"
    suspect.among, suspect.values = column, (number_text(value), expected)
    suspect.chance = found.chance
    return suspect

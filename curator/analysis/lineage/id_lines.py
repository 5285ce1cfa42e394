"""The lines of the steps that were made from ids, and which of them bear on one entity."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain
from typing import TypeAlias

from curator.analysis.runs.steps import end_of, start_of
from curator.formats.id_values import ids_in_field
from curator.model import id_vertices as ids
from curator.model.event import KEY_PREFIX, Event
from curator.model.prov.values import value_text
from curator.model.prov.vertices import Vertex
from curator.store import Database, LogFilter
from curator.store.log_store import EventReader

# The values that a question is about, by their kind, such as `{"order": {"o-42"}}`.
Subjects: TypeAlias = Mapping[str, Collection[str]]


def subjects_of(asked: Iterable[str]) -> Subjects:
    """Return the entities that were asked about, or none if anything else was asked about too."""
    found = defaultdict[str, set[str]](set)
    for id in asked:
        if not (entity := ids.kind_and_value(id)):
            return {}
        found[entity[0]].add(entity[1])
    return found


def other_links(step: Vertex) -> list[str]:
    """Return the activities to which some of the step's lines were already linked."""
    return list(map(value_text, step.attributes.get(ids.OTHER_LINKS, ())))


def id_fields(step: Vertex) -> list[str]:
    return list(map(value_text, step.attributes.get(ids.ID_FIELDS, ())))


def lines_of(
    logs: EventReader, steps: Collection[Vertex], level: str | None = None
) -> Iterator[tuple[Vertex | None, Event]]:
    """Yield each line that is linked to these steps or their other links, with its step.

    A line of another link that has none of these steps' ids comes with no step.
    """
    own = {step.id: step for step in steps}
    by_key = defaultdict[str, list[Vertex]](list)
    for step in filter(other_links, steps):
        by_key[ids.key_of(step.text(ids.REQUEST_KEY) or "")].append(step)
    sharing = list(chain(*by_key.values()))
    links = {link for step in sharing for link in other_links(step)}
    fields = {name for step in sharing for name in id_fields(step)}
    for event in logs.events(LogFilter(activities={*own, *links}, level=level)) if own else ():
        if found := own.get(event.activity or ""):
            yield found, event
        else:
            candidates = (step for key in _keys(event, fields) for step in by_key.get(key, ()))
            yield next((step for step in candidates if _holds(step, event)), None), event


def events_of(
    logs: EventReader,
    steps: Mapping[str, Vertex],
    ends: Mapping[str, int],
    subjects: Subjects,
    level: str | None = None,
) -> Iterator[Event]:
    """Yield the lines of any steps that bear on the subjects, with the step as `activity`."""
    if stated := [id for id in steps if not ids.is_id_step(id)]:
        yield from logs.events(LogFilter(activities=stated, ends=ends, level=level))
    for step, event in lines_of(logs, [s for id, s in steps.items() if ids.is_id_step(id)], level):
        if step and not is_about_others(event, step, subjects):
            yield replace(event, activity=step.id)


def named_in(event: Event, step: Vertex, kinds: Collection[str]) -> set[tuple[str, str]]:
    """Return the kind and value of each entity of these kinds that a line of the step names."""
    fields = ((kind, name) for name in id_fields(step) if (kind := ids.kind_of(name)) in kinds)
    return {(kind, value) for kind, name in fields for value in ids_in_field(event.fields, name)}


def is_about_others(event: Event, step: Vertex, subjects: Subjects) -> bool:
    """Return whether the line names only other entities, as a batch's line for another order."""
    named = named_in(event, step, subjects)
    return bool(named) and not any(value in subjects[kind] for kind, value in named)


def with_id_lines(database: Database, where: LogFilter, asked: Iterable[str]) -> LogFilter:
    """Add the lines that the filter's steps share with other links, less those about others."""
    if not (wanted := list(filter(ids.is_id_step, where.activities or ()))):
        return where
    steps = database.graph.subgraph(wanted, frozenset()).vertices.values()
    activities, subjects = set(where.activities or ()), subjects_of(asked)
    to_read = [step for step in steps if subjects or other_links(step)]
    without = {
        event.id or 0
        for step, event in lines_of(database.logs, to_read)
        if (is_about_others(event, step, subjects) if step else event.activity not in activities)
    }
    links = {link for step in steps for link in other_links(step)}
    return replace(where, activities=activities | links, without=without)


def _keys(event: Event, fields: Collection[str]) -> list[str]:
    """Return the keys that the line's step may have, with those of requests first."""
    found = [(name, own) for name in sorted(fields) if (own := ids_in_field(event.fields, name))]
    return [
        *(ids.request_key(name, own[0]) for name, own in found),
        *(ids.about_key(ids.kind_of(name), own) for name, own in found),
    ]


def _holds(step: Vertex, event: Event) -> bool:
    # A line that is linked by a key is read with its run's id in place of that key.
    is_linked = any(k == event.activity or k.startswith(KEY_PREFIX) for k in other_links(step))
    return is_linked and start_of(step) <= (event.time or 0) <= (end_of(step) or 0)

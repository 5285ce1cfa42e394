"""Links a batch's lines to steps, and makes the documents that state those steps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import msgspec

from curator.formats.documents import FORMAT_FIELD, ID_STEP
from curator.formats.id_steps import KeptStep, records_of
from curator.formats.link_rules import LineIds, LinkRule, ids_of
from curator.ingest.ids.requests import Request, Requests, Sighting
from curator.ingest.ids.services import service_of
from curator.ingest.ids.step_names import name_by_text, route_of
from curator.ingest.redaction import Redactor, masked_id
from curator.model.event import Event, EventKind
from curator.model.id_vertices import ROUTED_AT, about_key, is_id_step, kind_of, request_key
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import START_TIME
from curator.model.times import now, to_iso
from curator.store import Query
from curator.store.packed import PackedGraph, Packer

_encode = msgspec.json.Encoder().encode


class Line(NamedTuple):
    event: Event
    ids: LineIds
    service: str


class Steps(NamedTuple):
    """The documents to store, the ids that each names, and the graph that they state."""

    documents: list[Event]
    stated: list[tuple[str, ...]]
    graph: PackedGraph


def lines_with_ids(
    events: Sequence[Event], rules: Sequence[LinkRule], last_line: str | None = None
) -> list[Line]:
    """Return the events in which the rules find ids.

    `last_line` is their text if no line break ended it. An id at its end may be cut short, and is
    not taken, since `o-4` is another order than `o-42`.
    """
    lines = []
    for event in events:
        if event.kind or event.continues or not (ids := ids_of(event, rules)):
            continue
        if text := (event.message if "curator:unfinished" in event.fields else last_line):
            ids = _without_last(ids, text)
        if ids.values:
            lines.append(Line(event, ids, service_of(event)))
    return lines


def _without_last(ids: LineIds, text: str) -> LineIds:
    whole = {name: [v for v in own if not text.endswith(v)] for name, own in ids.values.items()}
    values = {name: own for name, own in whole.items() if own}
    return LineIds(
        ids.step_field if ids.step_field in values else None,
        [name for name in ids.about_fields if name in values],
        values,
        [name for name in ids.captured if name in values],
    )


def redacted(line: Line, rules: Sequence[LinkRule], redactor: Redactor) -> Line:
    """Return the line with a digest for each id that redaction has just taken out of its event."""
    left, values, captured = ids_of(line.event, rules), {}, list(line.ids.captured)
    for name, own in line.ids.values.items():
        kept = set(left.values.get(name, ())) if left else set()
        values[name] = [
            value if value in kept and redactor.text(value, name) == value else masked_id(value)
            for value in own
        ]
        if values[name] != own and name not in captured:
            captured.append(name)
    ids = line.ids._replace(values=values, captured=captured)
    return Line(line.event, ids, redactor.id(line.service))


def add_fields(line: Line) -> None:
    """Store the ids that came from the text as fields, so that answers need no pattern."""
    if captured := line.ids.captured:
        found = ((name, line.ids.values[name]) for name in captured)
        more = {name: own[0] if len(own) == 1 else own for name, own in found}
        line.event.fields = line.event.fields | more


def link(lines: Sequence[Line], graph: Query) -> Steps:
    """Link each line to its step, unless it already has a link, and return those steps."""
    for line in lines:
        add_fields(line)
        if line.event.time is None:
            line.event.time = now()
    lines = sorted(lines, key=lambda line: line.event.time or 0)
    sightings = list(_sightings(lines))
    requests = Requests(graph, sightings)
    steps: dict[tuple[str, str], _Step] = {}
    for line, sighting in zip(lines, sightings, strict=True):
        request = requests.of(sighting)
        if not (step := steps.get((request.name, line.service))):
            step = steps[request.name, line.service] = _Step.begun_by(line, request, sighting.id)
        step.add(line)
    packer, documents, stated = Packer(), [], []
    for step in steps.values():
        kept = step.finished(requests.steps.get(step.id))
        stated.append(packer.add(records := records_of(kept)))
        documents.append(_document(kept, step.first.event, len(records)))
    return Steps(documents, stated, packer.pack())


def _sightings(lines: Sequence[Line]) -> Iterator[Sighting]:
    # A request's lines share one digest.
    key_of_request = cache(request_key)
    for event, (step_field, about_fields, values, _), _ in lines:
        if step_field and step_field not in about_fields:
            id = values[step_field][0]
            yield Sighting(key_of_request(step_field, id), event.time or 0, id)
        else:
            name = step_field or about_fields[0]
            yield Sighting(about_key(kind_of(name), values[name]), event.time or 0, None)


@dataclass(slots=True)
class _Step:
    """Gathers one step's lines, in the order of time."""

    id: str
    kept: KeptStep
    first: Line
    fields: set[str] = field(default_factory=set)
    hosts: set[str] = field(default_factory=set)
    other_links: set[str] = field(default_factory=set)
    # The times of the first and last lines that name each entity, by its kind and value.
    about: dict[tuple[str, str], list[int]] = field(default_factory=dict)

    @classmethod
    def begun_by(cls, line: Line, request: Request, request_id: str | None) -> "_Step":
        time = line.event.time or 0
        kept = KeptStep(request.indexed_key, request.name, line.service, "", time, time)
        kept.request_id = request_id
        return cls(kept.id, kept, line)

    def add(self, line: Line) -> None:
        event, ids, kept = line.event, line.ids, self.kept
        kept.end = time = event.time or 0
        if event.activity and not is_id_step(event.activity):
            self.other_links.add(event.activity)
        else:
            event.activity = self.id
        self.fields.update(ids.values)
        if event.host:
            self.hosts.add(event.host)
        for name in ids.about_fields:
            for value in ids.values[name]:
                self.about.setdefault((kind_of(name), value), [time, time])[1] = time
        if not kept.name and (route := route_of(event, _values(ids))):
            kept.name, kept.routed_at = route, time

    def finished(self, stored: Vertex | None) -> KeptStep:
        kept = self.kept
        kept.name = kept.name or name_by_text(self.first.event, _values(self.first.ids))
        if stored and self._ties_with(stored):
            kept.name = stored.label
        kept.fields, kept.hosts = sorted(self.fields), sorted(self.hosts)
        kept.other_links = sorted(self.other_links)
        kept.about = [(*entity, first, last) for entity, (first, last) in self.about.items()]
        return kept

    def _ties_with(self, stored: Vertex) -> bool:
        """Return whether the stored name is from a line of the same time, which came before."""
        if self.kept.routed_at is not None:
            return stored.text(ROUTED_AT) == to_iso(self.kept.routed_at)
        is_by_text = ROUTED_AT not in stored.attributes
        return is_by_text and stored.text(START_TIME) == to_iso(self.kept.start)


def _values(ids: LineIds) -> set[str]:
    return {value for own in ids.values.values() for value in own}


def _document(step: KeptStep, first: Event, records: int) -> Event:
    return Event(
        _encode(step).decode(),
        step.end,
        service=first.service,
        host=first.host,
        fields={FORMAT_FIELD: ID_STEP},
        log=first.log,
        kind=EventKind.DOCUMENT,
        origin=first.origin,
        line=first.line,
        records=records,
    )

"""Erases chosen vertices with their lines and linked events, and leaves an audit event."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import chain

import msgspec

from curator.analysis.descriptions import counted
from curator.analysis.lineage.id_lines import with_id_lines
from curator.analysis.lineage.logs import Scope, is_linked, logs_of
from curator.analysis.names import Asked, UnknownName, entities_from_ids, resolve
from curator.formats.openlineage.terms import JOB
from curator.ingest.openlineage.timelines import drawn_for
from curator.ingest.openlineage.version_joins import datasets_touched_by, join
from curator.maintenance.audit import SeqRanges, add_seq_ranges, audit_event
from curator.maintenance.lease import Lease
from curator.maintenance.mentions import Mentions, names_of, own_names_of, whole_words
from curator.maintenance.segment_files import clear_loose, loose_files
from curator.maintenance.store_match import check_store_match
from curator.maintenance.vertex_removal import chunks, erase_events, erase_vertices, state_again
from curator.model.datasets.records import NAMESPACE
from curator.model.errors import CuratorError
from curator.model.event import Event
from curator.model.fields import field_texts
from curator.model.id_vertices import kind_and_value
from curator.model.notations.names import encode_name
from curator.model.prov.vertices import Vertex
from curator.model.text.jsontext import storable_text
from curator.model.times import now
from curator.store import Database, LogFilter
from curator.store.log_store import LogTransaction, State, StateStore, state_key

_UNFINISHED = "forgetting"
_EXAMPLES = 5


@dataclass
class Plan:
    """What forgetting some vertices would erase, mask and keep."""

    ids: list[str]
    edges: int = 0
    provenance: int = 0
    events: int = 0
    segments: int = 0
    # The lines that are kept of the steps that used or made the vertices.
    staying: int = 0
    examples: list[Event] = field(default_factory=list)
    # The other lines and documents in which the vertices' names are masked.
    masked: int = 0
    # The neighbours that are kept, although their ids mention an erased vertex.
    mentioned_by: list[str] = field(default_factory=list)


@dataclass
class _Job:
    """A forget in progress. It is stored, so that a later run can finish it after a crash."""

    ids: list[str]
    # The state keys that record when each name and id was forgotten.
    keys: list[str]
    # OpenLineage runs whose edges must find another version, and the datasets that they are on.
    readers: list[str]
    datasets: list[str] = field(default_factory=list)
    provenance: int = 0
    events: int = 0
    numbers: SeqRanges = field(default_factory=dict)
    # The names to mask, and the vertices that had one of them in an attribute.
    names: list[str] = field(default_factory=list)
    masked: list[str] = field(default_factory=list)


def choose(
    database: Database, names: list[str], at: int | None
) -> tuple[list[str], dict[str, int]]:
    """Resolve names to ids. Also return, for each name that is already forgotten, when that was.

    A partial or ambiguous name is refused, and a forgotten one is not resolved again, so that
    repeating a command never erases a different vertex.
    """
    ids, earlier = [], {}
    for name in map(storable_text, names):
        if database.graph.vertex(name) or is_linked(database.logs, name):
            # Masking the name would leave a rule's entity of that name with no lines, but its id.
            ids += [name, *(each.id for each in entities_from_ids(database.graph, name))]
        elif time := database.logs.states([_forgotten_key(name)]).get(_forgotten_key(name)):
            earlier[name] = time
        else:
            vertex, others, is_by_part, *_ = resolve(database.graph, name, at)
            if is_by_part:
                raise UnknownName(f"{name!r} is only part of an id. Give the whole: {vertex.id}")
            # A request may have the same number as an order, and is another thing.
            others = [] if kind_and_value(vertex.id) else others
            if others and at is None:
                listed = "".join(f"\n  {each.id}" for each in (vertex, *others)[:_EXAMPLES])
                raise UnknownName(
                    f"{len(others) + 1:,} vertices have the name {name!r}. Give their ids, or "
                    f"choose with --at, or pipe in `curator find`.{listed}"
                )
            ids.append(vertex.id)
    return list(dict.fromkeys(ids)), earlier


def plan_forgetting(database: Database, ids: list[str]) -> Plan:
    """Return what forgetting these vertices would do, without changing anything."""
    check_store_match(database, is_half_erased=is_unfinished(database.logs))
    found = Plan(_with_versions(database, ids))
    graph, segments, erased = database.graph, set[int | None](), set[int | None]()
    edges = {edge for upstream in (True, False) for edge in graph.edges_of(found.ids, upstream)}
    found.edges = len(edges)
    for event in _events(database, found.ids, None):
        segments.add(event.segment)
        erased.add(event.id)
        found.provenance += bool(event.kind)
        found.events += not event.kind
        if not event.kind and len(found.examples) < _EXAMPLES:
            found.examples.append(event)
    for mention in Mentions(database, own_names_of(graph, found.ids)):
        segments.add(mention.event.segment)
        found.masked += mention.event.id not in erased
    found.segments = len(segments - {None})
    beside = _near(database, found.ids, None)
    found.staying = sum(event.id not in erased for event in database.logs.events(beside))
    near = {id for edge in edges for id in (edge.source, edge.target) if id} - set(found.ids)
    mentions = _mentions(database, found.ids).search
    found.mentioned_by = sorted(filter(mentions, near))
    return found


def forget_vertices(lease: Lease, ids: list[str], names: Collection[str]) -> bool:
    """Erase the vertices of a plan, and remember that their ids and `names` were forgotten.

    Return False if the database may still hold their bytes in freed space.
    """
    readers = set(filter(None, map(drawn_for, lease.graph.edges_of(ids, False)))) - set(ids)
    keys = [_forgotten_key(storable_text(name)) for name in {*names, *ids}]
    job = _Job(ids, keys, sorted(readers), sorted(datasets_touched_by(lease.graph, ids)))
    job.names = own_names_of(lease.graph, ids)
    with lease.transaction() as transaction:
        transaction.set_state(_UNFINISHED, job)
    return _finish(lease, job)


def finish_earlier(lease: Lease) -> bool:
    """Finish a forget that was interrupted, and return whether there was one."""
    if stored := lease.logs.states([_UNFINISHED]).get(_UNFINISHED):
        _finish(lease, msgspec.convert(stored, _Job))
    return bool(stored)


def is_unfinished(logs: StateStore) -> bool:
    return bool(logs.states([_UNFINISHED]))


def _finish(lease: Lease, job: _Job) -> bool:
    def save_progress(transaction: LogTransaction, events: list[Event]) -> None:
        job.provenance += sum(bool(event.kind) for event in events)
        job.events += sum(not event.kind for event in events)
        add_seq_ranges(job.numbers, events)
        transaction.set_state(_UNFINISHED, job)

    as_of = lease.logs.last_id()
    erase_events(lease, _events(lease.database, job.ids, as_of), set(job.ids), save_progress)
    erase_vertices(lease, job.ids, as_of)
    _mask_mentions(lease, job)
    state_again(lease, job.readers)
    join(lease.graph, set(job.ids), set(job.datasets))
    clear_loose(lease, needed=loose_files(lease))
    message = (
        f"Forgot {counted(len(job.ids), 'vertex', 'vertices')}, "
        f"{counted(job.provenance, 'provenance line')} and {counted(job.events, 'event')}."
    )
    digests = [sha256(id.encode()).hexdigest() for id in job.ids]
    with lease.transaction() as transaction:
        transaction.append([audit_event(message, sha256=digests, lines=job.numbers)], {})
        transaction.set_states([State(_UNFINISHED, None), *(State(key, now()) for key in job.keys)])
    return lease.logs.scrub()


def _mask_mentions(lease: Lease, job: _Job) -> None:
    def save_progress(transaction: LogTransaction, vertices: set[str]) -> None:
        arriving = lease.graph.edges_of(vertices, upstream=False)
        job.readers = sorted({*job.readers, *filter(None, map(drawn_for, arriving))})
        job.datasets = sorted({*job.datasets, *datasets_touched_by(lease.graph, vertices)})
        job.masked = sorted({*job.masked, *vertices})
        transaction.set_state(_UNFINISHED, job)

    mentions = Mentions(lease.database, job.names)
    mentions.mask(lease, save_progress)
    mentions.mask_findings(lease)
    # Attributes only ever merge, so these vertices are rebuilt from their masked lines.
    for some in chunks(job.masked):
        with lease.timing_write():
            lease.graph.remove_vertices(some)
        state_again(lease, some)


def _events(database: Database, ids: list[str], as_of: int | None) -> Iterator[Event]:
    """Yield each event that must be erased with these vertices, once."""
    logs, seen, mentions = database.logs, set[int | None](), _mentions(database, ids).search
    own = LogFilter(activities=ids, stating=ids, provenance=True, as_of=as_of)
    own = with_id_lines(database, own, ids)
    near = _near(database, ids, as_of)
    # A rejected line states nothing, but it may still hold the id.
    names_one = whole_words({form for id in ids for form in (id, encode_name(id))}).search
    refused = logs.events(LogFilter(only_rejected=True, as_of=as_of))
    for event in chain(
        logs.events(own),
        (e for e in logs.events(near) if any(map(mentions, field_texts([e.message, e.fields])))),
        (e for e in refused if e.kind and not e.records and names_one(e.message)),
    ):
        if event.id not in seen:
            seen.add(event.id)
            yield event


def _near(database: Database, ids: list[str], as_of: int | None) -> LogFilter:
    """Return a filter for the lines of the steps that touched these vertices."""
    where = logs_of(database.graph, Asked(ids), LogFilter(as_of=as_of), Scope()).where
    return with_id_lines(database, where, ids)


def _mentions(database: Database, ids: list[str]) -> re.Pattern[str]:
    return whole_words(names_of(database.graph, ids))


def _with_versions(database: Database, ids: list[str]) -> list[str]:
    """Return the ids, and the OpenLineage versions that must be erased with them.

    Those are all the versions of a dataset, and the outputs of a run that no line states directly.
    """
    graph = database.graph

    def below(has: str, relation: str) -> set[str]:
        theirs = [vertex.id for vertex in asked if has in vertex.attributes]
        return {e.source or "" for e in graph.edges_of(theirs, False) if e.relation == relation}

    asked: Collection[Vertex] = graph.subgraph(ids, frozenset()).vertices.values()
    outputs = below(JOB, "wasGeneratedBy")
    every = [*ids, *sorted(below(NAMESPACE, "specializationOf") | _unstated(database, outputs))]
    for edge in graph.edges_of(_unstated(database, set(every)), upstream=True):
        is_made = edge.relation == "wasGeneratedBy" and edge.target and edge.target not in every
        if is_made and (run := graph.vertex(edge.target or "")) and JOB in run.attributes:
            raise CuratorError(
                f"{edge.source} follows from the events of the run {run.id}, so `rebuild` would "
                "make it again. Forget that run too."
            )
    return list(dict.fromkeys(every))


def _unstated(database: Database, ids: set[str]) -> set[str]:
    """Return the ids that no stored line or document names."""
    return ids - database.logs.stated(ids)


def _forgotten_key(name: str) -> str:
    return state_key("forgotten", name)

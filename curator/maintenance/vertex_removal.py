"""Removes vertices from the log and then from the graph, so that `rebuild` gives the same graph."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import AbstractContextManager
from itertools import islice
from typing import TypeVar

from xxhash import xxh3_64_hexdigest as digest_of

from curator.analysis.checks.findings import keys_about
from curator.formats import remainders
from curator.formats.documents import FORMAT_FIELD
from curator.formats.remainders import Remainder, ids_in
from curator.formats.statements import format_of_kept, statement_of
from curator.ingest.batch_provenance import read_again
from curator.maintenance.lease import UPKEEP, Lease
from curator.maintenance.rebuild import restate
from curator.maintenance.segment_files import replacing
from curator.model.event import Event, EventKind
from curator.model.prov.edges import Edge
from curator.model.prov.vertices import Vertex
from curator.store import LogFilter
from curator.store.log_store import LogTransaction, State, StateStore, state_key

_ERASURES = f"{UPKEEP}:erasures"
_AT_ONCE = 1000
T = TypeVar("T")

# Called inside each transaction with the events that it removes, to record their removal.
OnRemoval = Callable[[LogTransaction, list[Event]], None]


def erase_events(
    lease: Lease, events: Iterable[Event], erased: Collection[str], on_removal: OnRemoval
) -> None:
    """Remove the events, and keep what they state of vertices outside `erased` as remainders."""
    live, archived = dict[int, Event](), defaultdict[int, set[int | None]](set)

    def flush() -> None:
        _commit(lease, lease.transaction(), list(live.values()), erased, on_removal)
        live.clear()

    for event in events:
        if event.segment:
            archived[event.segment].add(event.id)
        else:
            live[event.id or 0] = event
        if len(live) == _AT_ONCE:
            flush()
    if live:
        flush()
    for segment in (each for each in lease.logs.segments() if each.id in archived):
        rows, ids = lease.logs.segment_rows(segment.id), archived[segment.id]
        kept = [row for row in rows if (row.continues or row.id) not in ids]
        gone = [row for row in rows if row.id in ids]
        _commit(lease, replacing(lease, segment, kept), gone, erased, on_removal)


def erase_vertices(lease: Lease, ids: list[str], as_of: int) -> None:
    """Remove vertices whose lines up to `as_of` are already erased.

    A vertex that a later line names is created again from that line.
    """
    about = keys_about(lease.logs, set(ids))
    for some in chunks(ids):
        with lease.transaction() as transaction:
            transaction.release(some, as_of)
            keys = [*about, *map(_restated_key, some)]
            transaction.set_states([State(key, None) for key in keys])
            _count_erasure(transaction)
        about = []
        with lease.timing_write():
            lease.graph.remove_vertices(some)
        state_again(lease, some)
        lease.rest()


def erasures(logs: StateStore) -> int:
    """Return a counter that rises whenever provenance is erased."""
    return int(logs.states([_ERASURES]).get(_ERASURES, 0))


def state_again(lease: Lease, ids: Collection[str]) -> None:
    """Replay into the graph the stored lines that name these ids."""
    for some in chunks(lease.logs.events(stating(ids))):
        restate(lease.database, read_again(some)[1])


def stating(ids: Collection[str], as_of: int | None = None) -> LogFilter:
    """Return a filter for the provenance lines and documents that name these ids."""
    return LogFilter(stating=ids, provenance=True, as_of=as_of)


def chunks(items: Iterable[T]) -> Iterator[list[T]]:
    rest = iter(items)
    while some := list(islice(rest, _AT_ONCE)):
        yield some


def _commit(
    lease: Lease,
    committing: AbstractContextManager[LogTransaction],
    events: list[Event],
    erased: Collection[str],
    on_removal: OnRemoval,
) -> None:
    """Remove the events and add their remainders, in one transaction."""
    said = [(event, statement_of(event).document) for event in events if event.is_accepted]
    named = {e.id or 0: {id for r in document.records for id in ids_in(r)} for e, document in said}
    left, restated = _needed_remainders(
        lease, [(e, Remainder.of(document, erased)) for e, document in said]
    )
    with committing as transaction:
        transaction.remove([event.id or 0 for event in events if not event.segment])
        transaction.unstate(named)
        if left:
            documents = [_in_place_of(event, remainder) for event, remainder in left]
            transaction.append(documents, {at: each.ids for at, (_, each) in enumerate(left)})
        transaction.set_states(restated)
        _count_erasure(transaction)
        on_removal(transaction, events)


def _count_erasure(transaction: LogTransaction) -> None:
    transaction.set_state(_ERASURES, transaction.states([_ERASURES]).get(_ERASURES, 0) + 1)


def _needed_remainders(
    lease: Lease, candidates: list[tuple[Event, Remainder]]
) -> tuple[list[tuple[Event, Remainder]], list[State]]:
    """Return the remainders that are worth storing, and the states that record their facts.

    Most repeat one another: every step's line names its service, which need be kept only once.
    """
    keys = {id: _restated_key(id) for _, remainder in candidates for id in remainder.ids}
    vertices = lease.graph.subgraph(keys, frozenset()).vertices
    stored = lease.logs.states(keys.values())
    known = {id: set(stored.get(key, ())) for id, key in keys.items()}
    needed, changed = [], set[str]()
    for event, remainder in candidates:
        facts = {
            fact for r in remainder.records if isinstance(r, Vertex) for fact in _facts(r, event)
        }
        for id, time in _sightings(remainder, event):
            vertex = vertices.get(id)
            if vertex is None or time in (vertex.first_seen, vertex.last_seen):
                facts.add((id, str(time)))
        is_only_copy = format_of_kept(event) == remainders.FORMAT and remainder.records
        has_edges = any(isinstance(record, Edge) for record in remainder.records)
        if is_only_copy or has_edges or any(fact not in known[id] for id, fact in facts):
            needed.append((event, remainder))
            for id, fact in facts:
                known[id].add(fact)
                changed.add(id)
    return needed, [State(keys[id], sorted(known[id])) for id in changed]


def _sightings(remainder: Remainder, event: Event) -> Iterator[tuple[str, int | None]]:
    """Yield each id with the times at which the remainder says that it was seen."""
    timed = {r.id: r for r in remainder.records if isinstance(r, Vertex) and r.first_seen}
    for id in remainder.ids:
        times = (timed[id].first_seen, timed[id].last_seen) if id in timed else (event.time,)
        yield from ((id, time) for time in times)


def _facts(vertex: Vertex, event: Event) -> Iterator[tuple[str, str]]:
    """Yield the vertex's id and a digest of what the event declares about it, if anything."""
    if vertex.declarations:
        said = sorted(vertex.declarations), vertex.attributes, vertex.stated_at(event.time).exit
        yield vertex.id, digest_of(ascii(said).encode())


def _in_place_of(event: Event, remainder: Remainder) -> Event:
    """Return the document that stores a remainder in place of the erased event."""
    return Event(
        remainder.text(),
        event.time,
        service=event.service,
        host=event.host,
        fields={FORMAT_FIELD: remainders.FORMAT},
        log=event.log,
        kind=EventKind.DOCUMENT,
        origin=event.origin,
        line=event.line,
        records=len(remainder.records),
    )


def _restated_key(id: str) -> str:
    return state_key("restated", id)

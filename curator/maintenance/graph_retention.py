"""Deletes the vertices that nothing recent descends from, and the lines that stated them."""

from collections.abc import Collection, Iterator
from itertools import groupby
from operator import itemgetter

from curator.analysis.baseline.runtimes import runtime_id
from curator.analysis.descriptions import counted
from curator.formats.openlineage.terms import PLANNED
from curator.maintenance.audit import add_seq_ranges, audit_event
from curator.maintenance.lease import UPKEEP, Lease
from curator.maintenance.prune import Pruned
from curator.maintenance.store_match import check_store_match
from curator.maintenance.vertex_removal import chunks, erase_events, erase_vertices, stating
from curator.maintenance.windows import OnProgress
from curator.model.event import Event
from curator.model.prov.values import value_text
from curator.model.prov.vocabulary import PARENT, RUNTIME
from curator.model.times import DAY, to_iso
from curator.store import Database, Query
from curator.store.log_store import LogTransaction
from curator.store.upkeep import Partition

# While this state is set, the graph may have vertices whose lines are already erased.
_BEGUN = f"{UPKEEP}:pruning"
_BATCH = 10_000
_USERS_READ = 100
# A producer that has not closed may only be idle. If removed, its next line would show a gap.
_MAY_RETURN = 30 * DAY


def prune_graph(lease: Lease, before: int) -> Pruned:
    """Delete the vertices last seen before this time, unless a newer vertex depends on them."""
    check_store_match(lease.database, is_half_erased=bool(lease.logs.states([_BEGUN])))
    done, expired = Pruned(), _expired(lease.graph, before, lease.progress)

    def record_removal(transaction: LogTransaction, events: list[Event]) -> None:
        done.provenance += len(events)
        for partition in set(map(Partition.of, events)):
            transaction.note_removal(
                partition, max(e.id or 0 for e in events if Partition.of(e) == partition)
            )
        if numbers := add_seq_ranges({}, events):
            lines = counted(len(events), "provenance line")
            message = f"Pruned {lines} from before {to_iso(before)}."
            transaction.append([audit_event(message, lines=numbers)], {})
        transaction.set_state(_BEGUN, True)

    total = len(expired)
    for batch in _batches(expired):
        as_of = lease.logs.last_id()
        _spare(lease.graph, _named_since(lease.graph, batch, before), expired)
        if ids := [id for id in batch if id in expired]:
            erase_events(lease, lease.logs.events(stating(ids, as_of)), set(ids), record_removal)
            erase_vertices(lease, ids, as_of)
        done.vertices += len(ids)
        lease.progress("Pruning the graph", done.vertices, total)
    erase_events(lease, lease.logs.empty_lines(before), (), record_removal)
    retired = [
        producer.src
        for producer in lease.logs.producers()
        if producer.last_heard < before - (0 if producer.is_closed else _MAY_RETURN)
    ]
    with lease.transaction() as transaction:
        transaction.remove_producers(retired)
        transaction.set_state(_BEGUN, None)
    return done


def preview(database: Database, before: int) -> Pruned:
    """Return what `prune_graph` would delete, without changing anything."""
    expired = _expired(database.graph, before, lambda *_: None)
    lines = {event.id for ids in chunks(expired) for event in database.logs.events(stating(ids))}
    lines |= {event.id for event in database.logs.empty_lines(before)}
    return Pruned(vertices=len(expired), provenance=len(lines))


def _expired(graph: Query, before: int, on_progress: OnProgress) -> dict[str, int]:
    """Return the ids to delete, each with the time that it was last seen, oldest first."""
    old = graph.seen_before(before)
    needed, looked_at = set[str](), 0
    for ids in chunks(old):
        arriving = graph.edges_of(ids, upstream=False)
        needed |= {e.target for e in arriving if e.source and e.target and e.source not in old}
        on_progress("Looking for ancestors", looked_at := looked_at + len(ids), len(old))
    _spare(graph, needed | _runtimes_in_use(graph, old), old)
    return old


def _runtimes_in_use(graph: Query, old: Collection[str]) -> set[str]:
    """Return the old runtimes that newer activities name, which they do without an edge."""
    prefix = f"{RUNTIME}/"
    digests = [id.removeprefix(prefix) for id in old if id.startswith(prefix)]
    users = graph.samples(RUNTIME, digests, _USERS_READ) if digests else {}
    # A runtime with too many activities to read goes in the next pruning after they have gone.
    return {
        prefix + digest
        for digest, own in users.items()
        if len(own) == _USERS_READ or any(run.id not in old for run in own)
    }


def _spare(graph: Query, ids: set[str], expired: dict[str, int]) -> None:
    """Remove these ids from `expired`, with every id that their lineage and its logs need."""
    while ids := {id for id in ids if expired.pop(id, None) is not None}:
        ids = {id for some in chunks(ids) for id in _needs(graph, some)}


def _needs(graph: Query, ids: Collection[str]) -> Iterator[str]:
    """Yield the ids that must be kept if these vertices are kept."""
    vertices = graph.subgraph(ids, frozenset()).vertices.values()
    for edge in graph.edges_of(ids, upstream=True):
        yield edge.target or ""
        yield from map(value_text, edge.attributes.get("prov:activity", ()))
    yield from (value_text(id) for vertex in vertices for id in vertex.attributes.get(PARENT, ()))
    yield from filter(None, map(runtime_id, vertices))
    # Keep an OpenLineage run's outputs, since replaying its events would create them again.
    runs = [vertex.id for vertex in vertices if PLANNED in vertex.attributes]
    arriving = graph.edges_of(runs, upstream=False)
    yield from (edge.source or "" for edge in arriving if edge.relation == "wasGeneratedBy")


def _named_since(graph: Query, ids: list[str], before: int) -> set[str]:
    """Return the ids that have been seen again at or after `before`."""
    vertices = (
        v for some in chunks(ids) for v in graph.subgraph(some, frozenset()).vertices.values()
    )
    return {vertex.id for vertex in vertices if (vertex.last_seen or 0) >= before}


def _batches(expired: dict[str, int]) -> Iterator[list[str]]:
    """Yield batches of ids. Those seen at one time stay together, so a document is read once."""
    batch: list[str] = []
    for _, same_time in groupby(list(expired.items()), itemgetter(1)):
        batch += [id for id, _ in same_time]
        if len(batch) >= _BATCH:
            yield batch
            batch = []
    yield batch

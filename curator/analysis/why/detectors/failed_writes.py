"""The runs that failed to write a lineage's tables, and so left them stale or half written."""

from collections.abc import Iterator
from typing import NamedTuple

from curator.analysis.names import current_version, labels_of
from curator.analysis.namesakes import made_next, times_made
from curator.analysis.runs.steps import start_of
from curator.analysis.upstream import Upstream
from curator.formats.openlineage.terms import PLANNED, was_skipped
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import STATUS
from curator.model.times import END_OF_TIME
from curator.store import Query

_MOST_TABLES = 200


class FailedWrite(NamedTuple):
    run: Vertex
    # The version in the lineage that the run should have replaced.
    table: Vertex


def failed_writes(upstream: Upstream, at: int | None) -> Iterator[FailedWrite]:
    """Yield, for each table, the last run that failed after the lineage's version was made."""
    store = upstream.links.cache.store
    for table in tables_of(upstream):
        made = _made_at(store, table)
        failed = [(PLANNED, table.label), (STATUS, "failed")]
        batches = store.last_active((), failed, made, END_OF_TIME, 1)
        runs = [run for batch in batches for run in batch.vertices if run.id not in upstream.steps]
        if not (runs := [run for run in runs if not was_skipped(run)]):
            continue
        until = matters_until(upstream, table, at)
        if during := [run for run in runs if made < start_of(run) <= until]:
            yield FailedWrite(max(during, key=start_of), table)


def tables_of(upstream: Upstream) -> list[Vertex]:
    """Return the datasets of the lineage's latest run, the nearest first."""
    lineage = upstream.lineage
    # Only OpenLineage says what a run was going to write, and each of its datasets has a scheme.
    return [
        vertex
        for id, vertex in lineage.vertices.items()
        if "://" in vertex.label and id not in upstream.steps and not lineage.age(id)
    ][:_MOST_TABLES]


def matters_until(upstream: Upstream, table: Vertex, at: int | None) -> int:
    """Return the last time at which a failure to replace this version bears on the lineage."""
    store = upstream.links.cache.store
    return min(
        _replaced_at(store, table, _made_at(store, table)), _last_moment(upstream, table, at)
    )


def _made_at(store: Query, table: Vertex) -> int:
    # A bare dataset comes before all its versions.
    return max(times_made(store, [table])[table.id]) if table.id != table.label else 0


def _replaced_at(store: Query, table: Vertex, made: int) -> int:
    """Return when the next version after this one was made."""
    later = made_next(store, labels_of(store, table), 1, made, keep=lambda v: v.id != v.label)
    times = times_made(store, later.vertices)
    return min((min(own) for own in times.values() if min(own) > made), default=END_OF_TIME)


def _last_moment(upstream: Upstream, table: Vertex, at: int | None) -> int:
    """Return the last time at which a failed write matters.

    If the output is still the newest, a later failure may be the reason.
    """
    store, starts = upstream.links.cache.store, upstream.lineage.starts
    outputs = [upstream.vertices[node.id] for node in starts]
    if all(current_version(store, output, at) in (output, None) for output in outputs):
        return at or END_OF_TIME
    readers = (upstream.vertices[id] for id, ids in upstream.inputs.items() if table.id in ids)
    return max(map(start_of, readers), default=0)

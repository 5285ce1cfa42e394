"""Finds the edges that a new version can put out of place, without reading the dataset's history.

Those point at the version before it, or at the version itself if its time has been corrected.
"""

from collections.abc import Collection, Iterable
from itertools import chain

from curator.ingest.openlineage.timelines import DatasetVersion, Timeline
from curator.ingest.openlineage.wanted_edges import UNTIL
from curator.model.prov.edges import Edge
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import END_TIME, INFERRED
from curator.model.times import END_OF_TIME, from_iso
from curator.store import Query

# A version with more readers than this is searched by time.
FEW_READERS = 256


def add_neighbours(store: Query, timeline: Timeline, changed: Collection[str]) -> set[str]:
    """Put into the timeline the edges that these versions may have displaced.

    Return these versions and the ones just after them, all of which a stream should have read.
    """
    writes = [write for id in changed for write in timeline.written.get(id, ())]
    # Each entity that may have lost readers, and the earliest time of those reads.
    superseded, later, needed = dict[str, int](), set[str](), set[str]()
    for write in sorted(writes, reverse=True):
        before, is_first = _beside(timeline, write, earlier=True)
        after, _ = _beside(timeline, write, earlier=False)
        # A version that only readers name is never joined to a write that states another number,
        # so its edge waits at the dataset.
        if is_first or any(map(timeline.is_numbered, {write.id, *before})):
            before |= timeline.names
        superseded |= dict.fromkeys(before, write.moment.time)
        later |= after
        if after:
            # A stream that began before the first version has only the later ones to be found by.
            needed |= {write.id, *after} if is_first else {write.id}
    own = {write.id for write in writes}
    numbers = set(map(timeline.number, own))
    timeline.add_drawn_from({*own, *later, *chain(*map(timeline.ids_with_number, numbers))})

    hubs = store.hubs(superseded.keys() - needed, FEW_READERS) if superseded else set()
    needed |= superseded.keys() - hubs
    edges = store.edges_of(needed, upstream=False) if needed else []
    edges += chain(*(_arriving_since(store, id, superseded[id]) for id in hubs))
    if any(UNTIL in edge.attributes for edge in edges):
        edges += store.edges_of((own | later) - needed, upstream=False)
    timeline.add_arriving(edges)
    timeline.add_drawn_from({e.source or "" for e in edges if e.relation == "wasDerivedFrom"})
    return own | later


def _beside(timeline: Timeline, write: DatasetVersion, earlier: bool) -> tuple[set[str], bool]:
    """Return the versions next to a write on one side, and whether the timeline ends among them.

    A run does not read its own version, so those of one more run are needed for that reader.
    """
    ids, runs = set[str](), set[str]()
    for each in timeline.beside(write, earlier):
        ids.add(each.id)
        runs.add(each.run)
        if ids != {write.id} and (len(runs) > 1 or write.run in runs):
            return ids, False
    return ids, True


def _arriving_since(store: Query, id: str, since: int) -> Iterable[Edge]:
    """Return the edges drawn to a hub, or at least those of the runs that were active since then.

    Either list may be the long one, so both are read by turns until one is complete.
    """
    limit, runs = FEW_READERS + 1, list[Vertex]()
    batches = store.last_active((), (), since, END_OF_TIME, limit)
    while True:
        some = [store.some_arriving([id], each, limit) for each in ("used", "wasDerivedFrom")]
        if all(len(edges) < limit for edges in some):
            return chain(*some)
        found, horizon = next(batches)
        runs += found
        if horizon is None:
            break
        limit = 2 * max(limit, len(runs))
    active = [*store.unfinished_activities(), *(run for run in runs if _last_time(run) >= since)]
    leaving = store.edges_of({run.id for run in active}, upstream=True)
    reads = [edge for edge in leaving if edge.relation == "used"]
    stated = {edge.target or "" for edge in reads if INFERRED not in edge.attributes}
    return (edge for edge in (*reads, *store.edges_of(stated, upstream=True)) if edge.target == id)


def _last_time(run: Vertex) -> int:
    return max(run.last_seen or 0, 0, *(from_iso(t) or 0 for t in run.attributes.get(END_TIME, ())))

"""Tells which events of a stream say only that it still reads what it read before.

A stream has an edge to every version written since it began, so checking them all is slow.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from curator.formats.openlineage import terms
from curator.ingest.openlineage.neighbours import FEW_READERS
from curator.ingest.openlineage.timelines import Moment, Timeline
from curator.ingest.openlineage.wanted_edges import Read
from curator.model.datasets.records import IDENTITY, REPLACES
from curator.model.prov.edges import Edge
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import END_TIME, INFERRED, START_TIME
from curator.model.times import END_OF_TIME
from curator.store import Query
from curator.store.aliases import alias_groups
from curator.store.packed import PackedGraph

# With any of these, one event can change the edges that the stream's earlier events gave it.
_FAR_REACHING = END_TIME, REPLACES, terms.PAIR


def repeated_reads(
    store: Query, graph: PackedGraph, runs: Mapping[str, Vertex]
) -> Iterator[tuple[str, list[Edge]]]:
    """Yield each stream of which the graph holds only heartbeats, with the reads in those."""
    streams = {
        id
        for id, run in runs.items()
        if terms.CONTINUOUS in run.attributes and run.attributes.keys().isdisjoint(_FAR_REACHING)
    }
    reads = defaultdict[str, list[Edge]](list)
    for record in graph.records() if streams else ():
        if isinstance(record, Vertex):
            if START_TIME in record.attributes:
                streams.discard(record.id)
        elif record.relation == "used" and record.source in streams:
            reads[record.source].append(record)
    for id in streams & reads.keys():
        by_dataset = defaultdict[str, list[Edge]](list)
        for edge in reads[id]:
            by_dataset[edge.target or ""].append(edge)
        if all(INFERRED in edge.attributes for edge in reads[id]) and all(
            _has_read_before(store, id, dataset, min(Read.of(edge).moment.time for edge in own))
            for dataset, own in by_dataset.items()
        ):
            yield id, reads[id]


def _has_read_before(store: Query, stream: str, dataset: str, time: int) -> bool:
    """Return whether the dataset's latest version has the stream's read, from before this time."""
    [names] = alias_groups(store, [dataset], IDENTITY)
    timeline = Timeline(store, names)
    latest = timeline.current(Moment(END_OF_TIME, END_OF_TIME), stream) or timeline.dataset
    readers = store.some_arriving([latest], "used", FEW_READERS)
    own = (Read.of(edge) for edge in readers if edge.source == stream)
    return any(read.until == END_OF_TIME and read.moment.reported < time for read in own)

"""Notices when an event gives a dataset another name, which may merge two timelines into one."""

from collections.abc import Iterator
from contextlib import contextmanager

from curator.model.datasets.records import IDENTITY
from curator.model.prov.graph import Graph
from curator.model.prov.relations import WasInfluencedBy
from curator.model.prov.values import value_text
from curator.store import GraphStore
from curator.store.packed import PackedGraph
from curator.store.search_terms import term

# Until a merge is complete, the dataset has an edge to nothing with this attribute.
_MERGING = "openlineage:merging"


@contextmanager
def merging(store: GraphStore, graph: PackedGraph) -> Iterator[set[str]]:
    """Yield the datasets to which the graph gives a new identity. Add and join it in the block.

    After a crash in the block the identity is no longer new, so an edge tells the retry of it.
    """
    identities, positions = graph.terms.get(IDENTITY, ([], []))
    stated = {(graph.ids[at], identity) for identity, at in zip(identities, positions, strict=True)}
    ids = {id for id, _ in stated}
    stored = store.subgraph(ids, frozenset()).vertices if ids else {}
    new = stated - {
        (id, term(value_text(value)))
        for id, dataset in stored.items()
        for value in dataset.attributes.get(IDENTITY, ())
    }
    marks = {
        pair: WasInfluencedBy(pair[0], None, attributes={_MERGING: pair[1]}) for pair in stated
    }
    leaving = set(store.edges_of(stored, upstream=True)) if stored else set()
    due = {mark for pair, mark in marks.items() if pair in new or mark in leaving}
    if new:
        # A vertex that was never seen would spoil the index of times for all those beside it.
        _, _, first_seen, *_ = graph.vertices
        times, marked = {graph.ids[at]: first_seen[at] for at in positions}, Graph()
        for mark in due:
            marked.add([mark], times[mark.source or ""])
        store.add(marked)
    yield {mark.source or "" for mark in due}
    if due:
        store.remove_edges(due)

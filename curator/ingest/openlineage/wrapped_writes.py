"""Makes one version of a write that Spark reports twice.

A command such as `saveAsTable` is a wrapper around a query that does the write, and both report it.
Only the query says whether it appended or failed, so the version is the query's. But Spark does not
always run or report such a query, and then the version is the wrapper's.
"""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

import msgspec

from curator.formats.openlineage import terms
from curator.formats.openlineage.spark import SPARK
from curator.formats.openlineage.writes import Write
from curator.ingest.openlineage.timelines import earliest
from curator.model.datasets.records import generation, version_of
from curator.model.prov.graph import Graph
from curator.model.prov.values import value_text
from curator.model.prov.vertices import Entity, Vertex
from curator.model.prov.vocabulary import END_TIME, PARENT, START_TIME
from curator.store import GraphStore

_EXPECTED_RUNS = 4


def add_unrepeated_writes(store: GraphStore, runs: Iterable[Vertex]) -> None:
    """Add the writes of those of these runs that are wrappers around no known query."""
    graph = Graph()
    for run in runs:
        for write in _wrapped_writes(run):
            if not _has_query(store, run, write.dataset):
                entity, link = version_of(write.dataset, write.version)
                described = Entity(entity.id, write.attributes)
                made = generation(entity, run.id, write.time)
                graph.add([entity, described, link, made], write.time)
    if graph.vertices:
        store.add(graph)


def retract_repeated_writes(store: GraphStore, runs: Iterable[Vertex]) -> set[str]:
    """Take back each wrapper's write whose query was reported later, and return those versions.

    Move the edges that point at them, and then call `remove_unstated`.
    """
    retracted = set()
    for wrapper in _wrappers_among_or_around(store, runs):
        for write in _wrapped_writes(wrapper):
            id = Entity.version(write.dataset, write.version).id
            leaving = store.edges_of([id], upstream=True)
            made = [edge for edge in leaving if edge.relation == "wasGeneratedBy"]
            own = [edge for edge in made if edge.target == wrapper.id]
            # A version that nothing made may be left from an attempt that was interrupted.
            if leaving and (own or not made) and _has_query(store, wrapper, write.dataset):
                store.remove_edges(own)
                retracted.add(id)
    return retracted


def remove_unstated(store: GraphStore, versions: Collection[str]) -> None:
    """Remove these versions, except those whose number another run says that it wrote or read."""
    leaving = store.edges_of(versions, upstream=True)
    stated = {edge.source for edge in leaving if edge.relation == "wasGeneratedBy"}
    stated |= {edge.target for edge in store.edges_of(versions, upstream=False)}
    if unstated := set(versions) - stated:
        store.remove_vertices(unstated)


def _wrapped_writes(run: Vertex) -> Iterator[Write]:
    for value in run.attributes.get(terms.WRAPPED_WRITE, ()):
        # Any provenance line can state this attribute, with any value.
        with suppress(msgspec.DecodeError):
            yield msgspec.json.decode(value_text(value), type=Write)


def _wrappers_among_or_around(store: GraphStore, runs: Iterable[Vertex]) -> Iterable[Vertex]:
    found = {}
    for run in runs:
        if terms.WRAPPED_WRITE in run.attributes:
            found[run.id] = run
        elif run.text(terms.INTEGRATION) == SPARK:
            for dataset in map(value_text, run.attributes.get(terms.PLANNED, ())):
                others = _writers_during(store, run, dataset)
                found |= {
                    each.id: each for each in others if terms.WRAPPED_WRITE in each.attributes
                }
    return found.values()


def _has_query(store: GraphStore, wrapper: Vertex, dataset: str) -> bool:
    """Return whether another query of the application wrote the dataset while the wrapper ran."""
    start, end = _period(wrapper)
    return any(
        terms.COMPLETED in run.attributes
        and terms.WRAPPED_WRITE not in run.attributes
        and start <= _period(run)[0] <= _period(run)[1] <= end
        for run in _writers_during(store, wrapper, dataset)
    )


def _writers_during(store: GraphStore, run: Vertex, dataset: str) -> Iterator[Vertex]:
    """Yield at least those runs of this one's application that wrote the dataset while it ran."""
    start, end = _period(run)
    if start and end and (application := run.text(PARENT)):
        wanted = [(terms.PLANNED, dataset), (PARENT, application)]
        for batch in store.last_active((), wanted, start, end, _EXPECTED_RUNS):
            yield from batch.vertices


def _period(run: Vertex) -> tuple[int, int]:
    """Return when the run began and ended, with 0 for a time that is not known."""
    return earliest(run, START_TIME) or 0, earliest(run, END_TIME) or 0

"""Reads only the end of a dataset's timeline, for a table that a service uses all day.

Such a table gains a version or a reader with each request. Reading them all for each batch would
make ingest ever slower. Nothing before a batch's earliest read or write can move, so the timeline
begins two versions before that: a run does not read its own version, and may need the one before.
"""

from bisect import bisect_left
from collections.abc import Collection, Mapping

from curator.formats.openlineage import terms
from curator.ingest.openlineage.timelines import Timeline, earliest, writes_of
from curator.ingest.openlineage.wanted_edges import UNTIL, OpenLineageRun
from curator.model.datasets.records import IDENTITY, OBSERVED, REPLACES
from curator.model.prov.edges import Edge
from curator.model.prov.vertices import Entity
from curator.model.prov.vocabulary import INFERRED, LABEL, START_TIME, TIME
from curator.store import Query
from curator.store.graph_store import Sizes

_SAMPLE = Sizes(near=8, far=24)
_LOOK_BACK = 2


def observed_groups(store: Query, groups: list[set[str]]) -> list[set[str]]:
    """Return the datasets that a service uses, but not those whose timelines a symlink merges."""
    vertices = store.subgraph(set[str]().union(*groups), frozenset()).vertices
    found = []
    for names in groups:
        described = [vertices[name].attributes for name in names if name in vertices]
        identities = {value for each in described for value in each.get(IDENTITY, ())}
        if len(identities) == 1 and any(OBSERVED in each for each in described):
            found.append(names)
    return found


def recent_timeline(
    store: Query, names: set[str], runs: Mapping[str, OpenLineageRun], edges: Collection[Edge]
) -> Timeline | None:
    """Return the part of a timeline that these runs can change, or None if it takes the whole.

    `edges` are the runs' reads and writes, of any dataset.
    """
    reads = [e for e in edges if e.relation == "used" and _is_of(e.target, names)]
    writes = [e for e in edges if e.relation != "used" and _is_of(e.source, names)]
    own = [(e.source or "", e) for e in reads] + [(e.target or "", e) for e in writes]
    times = [(_first_moment(runs[id], edge), id) for id, edge in own if id in runs]
    if not times:
        return Timeline(names)
    if any({terms.PAIR, terms.CONTINUOUS} & runs[id].vertex.attributes.keys() for _, id in times):
        return None
    written = {edge.source or "" for edge in writes}
    ids, first = _versions_from(store, names, *min(times))
    leaving = store.edges_of(ids | written, upstream=True)
    timeline = Timeline(names)
    timeline.add_versions(store, leaving)
    # The version before the first one was not read, so the first one's append must stay as it is.
    for version in timeline.written.get(first or "", ()):
        timeline.by_run[version.run].remove(version)
    appends = [edge for edge in leaving if terms.is_append(edge) and edge.source != first]
    found = [*reads, *appends, *store.edges_of(_superseded(timeline, written), upstream=False)]
    is_numbered = any(timeline.number(each.id) != each.run for each in timeline.versions)
    if is_numbered or any(map(_needs_the_whole, found)):
        return None
    timeline.add_arriving(found)
    return timeline


def _is_of(id: str | None, names: set[str]) -> bool:
    """Return whether this is the id of the dataset, or of one of its versions."""
    return any(f"{id}@".startswith(f"{name}@") for name in names)


def _first_moment(run: OpenLineageRun, edge: Edge) -> int:
    """Return the earliest time at which this read or write may count."""
    times = [earliest(edge, TIME)]
    if OBSERVED not in run.vertex.attributes:
        times += [earliest(run.vertex, START_TIME), run.ended_by]
    return min(filter(None, times), default=0)


def _versions_from(
    store: Query, names: set[str], since: int, run: str
) -> tuple[set[str], str | None]:
    """Return all the versions from a little before `since`, and the first if it has others before.

    Each version either replaces the dataset or derives from the one before. So any old version
    leads to all the later ones, and a sample of those that arrived before the run gives a start.
    """
    places = [Entity(run, {LABEL: name}) for name in names]
    sample = {each.id for each in store.runs_beside(places, earlier=True, sizes=_SAMPLE)}
    replacers = [each.id for each in store.find_any(REPLACES, names)]
    made = (e for e in store.edges_of(replacers, False) if e.relation == "wasGeneratedBy")
    sample |= {edge.source or "" for edge in made if _is_of(edge.source, names)}
    known = sorted(writes_of(store, store.edges_of(sample, upstream=True)))
    start = bisect_left(known, since, key=lambda version: version.moment.time) - _LOOK_BACK
    if start < 0:
        return {each.id for each in store.find_any(LABEL, names)} - names, None
    later = store.descendants([each.id for each in known[start:]], relations={"wasDerivedFrom"})
    return {id for id in later.vertices if _is_of(id, names)}, known[start].id


def _superseded(timeline: Timeline, written: set[str]) -> set[str]:
    """Return the entities whose readers may have read one of the `written` versions instead."""
    ids = [version.id for version in timeline.versions]
    at = next((at for at, id in enumerate(ids) if id in written), None)
    if at is None:
        return set()
    return set(ids[at - _LOOK_BACK :] if at >= _LOOK_BACK else timeline.dataset_of)


def _needs_the_whole(edge: Edge) -> bool:
    """Return whether the edge is of a stream's read, or of a read that states its version."""
    if edge.relation == "used":
        return INFERRED not in edge.attributes or UNTIL in edge.attributes
    return terms.SAME_VERSION in edge.attributes.get(terms.BASIS, ())

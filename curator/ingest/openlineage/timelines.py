"""A dataset's versions in the order that they were written, and the edges that point at them."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from curator.formats.openlineage import terms
from curator.model.prov.edges import Edge
from curator.model.prov.values import value_text
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import INFERRED, LABEL, TIME
from curator.model.times import EARLIEST, END_OF_TIME, from_iso
from curator.store import Query
from curator.store.graph_store import Term

# A dataset with no more versions than this, and no more readers of each, is read whole.
FEW_EDGES = 32


class Moment(NamedTuple):
    time: int
    # When the event was sent, which orders the queries that a task reports after its end.
    reported: int


class DatasetVersion(NamedTuple):
    """One run's write of a version of a dataset."""

    moment: Moment
    id: str
    run: str


class Timeline:
    """The versions of one dataset, under all its names. They are read as they are needed."""

    def __init__(self, store: Query, datasets: Collection[str], is_whole: bool = False) -> None:
        """`is_whole` says that the caller will add every version."""
        self._store, self.names = store, set(datasets)
        # The dataset itself stands for its content before the first known version.
        self.dataset = min(datasets)
        self.dataset_of = {id: id for id in datasets}
        self.written: dict[str, list[DatasetVersion]] = {}
        self.by_run = defaultdict[str, list[DatasetVersion]](list)
        # The versions that have a write with no time.
        self.timeless: set[str] = set()
        # By run: the versions that it said it read, and the edges that Curator drew for it.
        self.stated_reads = defaultdict[str, set[str]](set)
        self.drawn = defaultdict[str, set[Edge]](set)
        self._is_whole, self._versions = is_whole, list[DatasetVersion]()
        # The edges that leave each entity that has been read.
        self._leaving: dict[str, list[Edge]] = {id: [] for id in datasets}
        # The first and last time of each period whose writes have all been read.
        self._periods = [(EARLIEST, END_OF_TIME)] if is_whole else []

    def add_versions(self, leaving: Iterable[Edge]) -> None:
        """Take in some versions, given all the edges that leave them."""
        new = [edge for edge in leaving if edge.source not in self._leaving]
        for edge in new:
            self._leaving.setdefault(id := edge.source or "", []).append(edge)
            if edge.relation == "specializationOf" and edge.target in self.names:
                self.dataset_of[id] = edge.target
            elif edge.relation == "wasGeneratedBy" and TIME not in edge.attributes:
                self.timeless.add(id)
        writes = sorted(v for v in writes_of(self._store, new) if v.id in self.dataset_of)
        for version in writes:
            self.written.setdefault(version.id, []).append(version)
            self.by_run[version.run].append(version)
        if writes:
            self._versions = sorted(self._versions + writes)

    def add_arriving(self, edges: Iterable[Edge]) -> None:
        """Take in edges that point at the dataset or at its versions."""
        for edge in edges:
            if run := drawn_for(edge):
                self.drawn[run].add(edge)
            elif edge.relation == "used" and edge.source and edge.target:
                self.stated_reads[edge.source].add(edge.target)

    def add_drawn_from(self, ids: Collection[str]) -> None:
        """Take in the edges that join these versions to others of the dataset."""
        self.read(ids)
        own = (edge for id in ids if id in self.dataset_of for edge in self._leaving[id])
        self.add_arriving(filter(terms.is_within_table, own))

    def read(self, ids: Iterable[str]) -> None:
        """Read those of these entities that have not been read, in case they are versions."""
        if not self._is_whole and (new := {id for id in ids if id not in self._leaving}):
            self.add_versions(self._store.edges_of(new, upstream=True))
            self._leaving |= {id: [] for id in new if id not in self._leaving}

    def current(self, moment: Moment, reader: str) -> str | None:
        """Return the version that a run read. A run that updates it has not read its own."""
        earlier = self._outwards(moment.time, earlier=True)
        return next((v.id for v in earlier if v.moment <= moment and v.run != reader), None)

    def written_between(self, moment: Moment, until: int, reader: str) -> list[str]:
        """Return the versions that other runs wrote after `moment`, up to the time `until`."""
        later = takewhile(lambda v: v.moment.time <= until, self._outwards(moment.time, False))
        return [v.id for v in later if v.moment > moment and v.run != reader]

    def before(self, version: DatasetVersion) -> str | None:
        """Return the id of the version that came before this one, if there is one."""
        return next((each.id for each in self.beside(version, True) if each.id != version.id), None)

    def beside(self, version: DatasetVersion, earlier: bool) -> Iterator[DatasetVersion]:
        """Yield the writes before this one, or else after it, the nearest first."""
        return self._outwards(version.moment.time, earlier, version)

    def number(self, version: str) -> str:
        """Return the part of a version's id that follows its dataset's."""
        return version.removeprefix(f"{self.dataset_of[version]}@")

    def is_numbered(self, version: str) -> bool:
        """Return whether a written version has a number that its writer stated."""
        return self.number(version) != self.written[version][0].run

    def ids_with_number(self, number: str) -> list[str]:
        return [f"{name}@{number}" for name in self.names]

    def written_as(self, number: str) -> str | None:
        """Return the last version written with this number, under any of the dataset's names."""
        self.read(ids := self.ids_with_number(number))
        writes = [write for id in ids for write in self.written.get(id, ())]
        return max(writes).id if writes else None

    def _outwards(
        self, time: int, earlier: bool, past: DatasetVersion | None = None
    ) -> Iterator[DatasetVersion]:
        """Yield the writes from this time on or back, or only those beyond the write `past`."""
        while EARLIEST <= time <= END_OF_TIME:
            first, last = self._period_around(time)
            versions = self._versions
            start = bisect_left(versions, first if earlier else time, key=_time_of)
            end = bisect_right(versions, time if earlier else last, key=_time_of)
            if past and earlier:
                end = min(end, bisect_left(versions, past))
            elif past:
                start = max(start, bisect_right(versions, past))
            yield from map(versions.__getitem__, range(start, end)[:: -1 if earlier else 1])
            time = first - 1 if earlier else last + 1

    def _period_around(self, time: int) -> tuple[int, int]:
        """Return a period that holds this time, and whose writes have all been read."""
        for first, last in reversed(self._periods):
            if first <= time <= last:
                return first, last
        self._periods.append((self._read_from(time, True), self._read_from(time, False)))
        return self._periods[-1]

    def _read_from(self, time: int, earlier: bool) -> int:
        """Read the writes on one side of this time, and return how far they are complete."""
        for found, horizon in self._store.nearest_made(self._labels, time, earlier, 1):
            self.read(vertex.id for vertex in found)
            if horizon is not None and (horizon < time if earlier else horizon > time):
                return horizon + 1 if earlier else horizon - 1
        return EARLIEST if earlier else END_OF_TIME

    @cached_property
    def _labels(self) -> set[Term]:
        """Return the labels of the versions. They are the datasets' own, even after redaction."""
        datasets = self._store.subgraph(self.names, frozenset()).vertices.values()
        labels = (
            value_text(label) for each in datasets for label in each.attributes.get(LABEL, ())
        )
        return {(LABEL, label) for label in (*self.names, *labels)}


def _time_of(version: DatasetVersion) -> int:
    return version.moment.time


def busy_datasets(store: Query, ids: Collection[str]) -> set[str]:
    """Return those of these datasets that have many versions, or a version with many readers."""
    busy = store.hubs(ids, FEW_EDGES)
    arriving = store.edges_of(set(ids) - busy, upstream=False) if len(busy) < len(ids) else []
    links = [(e.source or "", e.target or "") for e in arriving if e.relation == "specializationOf"]
    much_read = store.hubs([version for version, _ in links], FEW_EDGES) if links else set()
    return busy | {dataset for version, dataset in links if version in much_read}


def whole_timelines(store: Query, groups: Iterable[set[str]]) -> list[Timeline]:
    """Return the timeline of each dataset, with all its edges. A group holds the names of one."""
    timelines = [Timeline(store, names, is_whole=True) for names in groups]
    if not (owners := {id: timeline for timeline in timelines for id in timeline.names}):
        return []
    to_datasets = store.edges_of(owners, upstream=False)
    links = (edge for edge in to_datasets if edge.relation == "specializationOf")
    versions = {edge.source: owners[edge.target or ""] for edge in links if edge.source}
    owners |= versions
    leaving, arriving = (defaultdict[Timeline, list[Edge]](list) for _ in range(2))
    for edge in store.edges_of(versions, upstream=True):
        leaving[owners[edge.source or ""]].append(edge)
    for edge in (*to_datasets, *store.edges_of(versions, upstream=False)):
        arriving[owners[edge.target or ""]].append(edge)
    for timeline in timelines:
        timeline.add_versions(leaving[timeline])
        timeline.add_arriving(arriving[timeline])
    return timelines


def add_runs(store: Query, timelines: Collection[Timeline], ids: Collection[str]) -> None:
    """Put into the timelines all that these runs read and wrote, and the edges drawn for them."""
    if not (timelines and ids):
        return
    reads = [edge for edge in store.edges_of(ids, upstream=True) if edge.relation == "used"]
    made = {edge.source or "" for edge in generations(store, ids)}
    leaving = store.edges_of(entities := made | {edge.target or "" for edge in reads}, True)
    pairs = [e for e in leaving if drawn_for(e) in ids and not terms.is_within_table(e)]
    if others := {edge.target or "" for edge in pairs} - entities:
        leaving += store.edges_of(others, upstream=True)
    owners = {id: timeline for timeline in timelines for id in timeline.names}
    links = (edge for edge in leaving if edge.relation == "specializationOf")
    owners |= {edge.source or "": owners[edge.target] for edge in links if edge.target in owners}
    own = defaultdict[Timeline | None, list[Edge]](list)
    for edge in leaving:
        own[owners.get(edge.source or "")].append(edge)
    stated = {edge.target for edge in reads if INFERRED not in edge.attributes}
    for timeline in timelines:
        timeline.add_versions(own[timeline])
        timeline.add_drawn_from({edge.source or "" for edge in own[timeline]} & (made | stated))
    for edge in (*reads, *pairs):
        if edge.target in owners:
            owners[edge.target].add_arriving([edge])


def generations(store: Query, runs: Collection[str]) -> Iterator[Edge]:
    arriving = store.edges_of(runs, upstream=False) if runs else []
    return (edge for edge in arriving if edge.relation == "wasGeneratedBy")


def drawn_for(edge: Edge) -> str | None:
    """Return the run for which Curator drew this edge to a dataset, if it did."""
    if terms.BASIS in edge.attributes:
        return next(map(value_text, edge.attributes.get("prov:activity", ())), None)
    return edge.source if edge.relation == "used" and INFERRED in edge.attributes else None


def earliest(record: Vertex | Edge, name: str) -> int | None:
    """Return the earliest time among the values of an attribute."""
    times = (from_iso(value) for value in record.attributes.get(name, ()))
    return min((time for time in times if time is not None), default=None)


def writes_of(store: Query, leaving: Iterable[Edge]) -> Iterator[DatasetVersion]:
    """Yield the writes of the versions that these edges leave.

    A version that a continuous job is still writing counts from when it was first named.
    """
    made = [edge for edge in leaving if edge.relation == "wasGeneratedBy"]
    timeless = {edge.source or "" for edge in made if TIME not in edge.attributes}
    named = store.subgraph(timeless, frozenset()).vertices if timeless else {}
    stated, inferred = (defaultdict[tuple[str, str], list[int]](list) for _ in range(2))
    for edge in made:
        id = edge.source or ""
        time = earliest(edge, TIME) if TIME in edge.attributes else named[id].first_seen
        if time is not None:
            by_write = inferred if INFERRED in edge.attributes else stated
            by_write[id, edge.target or ""].append(time)
    for (id, run), times in stated.items():
        moment = Moment(min([*times, *inferred.get((id, run), ())]), min(times))
        yield DatasetVersion(moment, id, run)

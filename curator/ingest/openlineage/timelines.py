"""A dataset's versions in the order that they were written, and the edges that point at them."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from curator.formats.openlineage import terms
from curator.model.prov.edges import Edge
from curator.model.prov.values import value_text
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import INFERRED, TIME
from curator.model.times import from_iso
from curator.store import Query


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
    """The versions of one dataset, under all its names."""

    def __init__(self, datasets: Collection[str]) -> None:
        # The dataset itself stands for its content before the first known version.
        self.dataset = min(datasets)
        self.dataset_of = {id: id for id in datasets}
        self.versions: list[DatasetVersion] = []
        self.written: dict[str, list[DatasetVersion]] = {}
        self.by_run = defaultdict[str, list[DatasetVersion]](list)
        # By run: the versions that it said it read, and the edges that Curator drew for it.
        self.stated_reads = defaultdict[str, set[str]](set)
        self.drawn = defaultdict[str, set[Edge]](set)

    def add_versions(self, store: Query, leaving: Collection[Edge]) -> None:
        """Take in the versions, given the edges that leave them. Call this once."""
        self.dataset_of |= {
            edge.source or "": edge.target
            for edge in leaving
            if edge.relation == "specializationOf" and edge.target in self.dataset_of
        }
        self.versions = sorted(v for v in writes_of(store, leaving) if v.id in self.dataset_of)
        for version in self.versions:
            self.written.setdefault(version.id, []).append(version)
            self.by_run[version.run].append(version)

    def add_arriving(self, edges: Iterable[Edge]) -> None:
        """Take in edges that point at the dataset or at its versions."""
        for edge in edges:
            if run := drawn_for(edge):
                self.drawn[run].add(edge)
            elif edge.relation == "used" and edge.source and edge.target:
                self.stated_reads[edge.source].add(edge.target)

    def current(self, moment: Moment, reader: str) -> str | None:
        """Return the version that a run read. A run that updates it has not read its own."""
        count = bisect_right(self.versions, moment, key=lambda version: version.moment)
        earlier = (self.versions[at] for at in reversed(range(count)))
        return next((version.id for version in earlier if version.run != reader), None)

    def written_between(self, moment: Moment, until: int, reader: str) -> list[str]:
        """Return the versions that other runs wrote after `moment`, up to the time `until`."""
        first = bisect_right(self.versions, moment, key=lambda version: version.moment)
        return [v.id for v in self.versions[first:] if v.moment.time <= until and v.run != reader]

    def before(self, version: DatasetVersion) -> str | None:
        """Return the id of the version that came before this one, if there is one."""
        earlier = (self.versions[at] for at in reversed(range(bisect_left(self.versions, version))))
        return next((each.id for each in earlier if each.id != version.id), None)

    def number(self, version: str) -> str:
        """Return the part of a version's id that follows its dataset's."""
        return version.removeprefix(f"{self.dataset_of[version]}@")


def whole_timelines(store: Query, groups: Iterable[set[str]]) -> list[Timeline]:
    """Return the timeline of each dataset. A group holds all the names of one."""
    timelines = [Timeline(names) for names in groups]
    owners = {id: timeline for timeline in timelines for id in timeline.dataset_of}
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
        timeline.add_versions(store, leaving[timeline])
        timeline.add_arriving(arriving[timeline])
    return timelines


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

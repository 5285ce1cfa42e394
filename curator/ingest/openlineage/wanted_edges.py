"""The edges that Curator draws from a run, and from its outputs, to the versions of a dataset."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import product
from typing import NamedTuple

from curator.formats.openlineage import terms
from curator.ingest.openlineage.timelines import DatasetVersion, Moment, Timeline, earliest
from curator.model.datasets.records import OBSERVED, REPLACES
from curator.model.prov.edges import Edge
from curator.model.prov.relations import Used, WasDerivedFrom
from curator.model.prov.values import value_text
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import END_TIME, INFERRED, START_TIME, TIME
from curator.model.times import END_OF_TIME, to_iso

# A read's edge keeps the times that decide its version, so it can be checked without the run.
_REPORTED, UNTIL = "openlineage:reported", "openlineage:until"
_NO_END = "open"


class OpenLineageRun(NamedTuple):
    """An OpenLineage run or a step that logged its tables, with the facts that decide its edges."""

    vertex: Vertex
    # The versions that it made, of any dataset.
    outputs: Collection[str]
    # For a run that was reported late, when its parent ended.
    ended_by: int | None


class Read(NamedTuple):
    """When a run read a dataset."""

    moment: Moment
    # A continuous run also reads what is written until then.
    until: int | None

    @classmethod
    def of(cls, edge: Edge) -> "Read":
        time = earliest(edge, TIME) or 0
        until = (earliest(edge, UNTIL) or END_OF_TIME) if UNTIL in edge.attributes else None
        return cls(Moment(time, earliest(edge, _REPORTED) or time), until)


class WantedEdges:
    """Works out which inferred edges should point at the versions in one timeline."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        # For each version that only readers name, the (time, run) pairs that joined it to a write.
        self._claims = defaultdict[str, list[tuple[int, str]]](list)
        for run, edges in timeline.drawn.items():
            for edge in _based_on(terms.SAME_VERSION, edges):
                self._claims[edge.source or ""].append((earliest(edge, TIME) or 0, run))

    def of(self, run: OpenLineageRun) -> set[Edge]:
        """Return the edges that the run should have for this dataset."""
        timeline, id = self._timeline, run.vertex.id
        stated = timeline.stated_reads.get(id, set())
        reads = {
            edge
            for read in self._reads_of(run)
            for edge in self._reads(id, read, self._versions_read(id, read))
        }
        started = earliest(run.vertex, START_TIME) or run.vertex.first_seen or 0
        replaced = set(map(value_text, run.vertex.attributes.get(REPLACES, ())))
        # A run that failed may not have replaced anything. A step logs only what it committed.
        if run.vertex.status == "failed" and OBSERVED not in run.vertex.attributes:
            replaced.clear()
        appends = (
            self._append(version)
            for version in timeline.by_run.get(id, ())
            if timeline.dataset_of[version.id] not in replaced
        )
        return {
            *reads,
            *appends,
            *self._pairs(run, {*stated, *(edge.target or "" for edge in reads)}),
            *filter(None, (self._same_version(id, version, started) for version in stated)),
        }

    def of_stream(self, run: OpenLineageRun, versions: Collection[str]) -> set[Edge] | None:
        """Return the edges that a continuous run should have for these new versions.

        Return None if edges that it has may have to move, which takes all of them to tell.
        """
        timeline, id, attributes = self._timeline, run.vertex.id, run.vertex.attributes
        drawn = timeline.drawn.get(id, set())
        used = {edge for edge in drawn if edge.relation == "used"}
        writes = [write for version in versions for write in timeline.written[version]]
        wanted = {self._append(write) for write in writes if write.run == id}
        reads = self._reads_of(run)
        if (
            terms.CONTINUOUS not in attributes
            or (wanted and REPLACES in attributes)
            or reads != set(map(Read.of, used))
            or not self._fit(id, drawn - used)
        ):
            return None
        for read in reads:
            known = {version for version in (*versions, *(e.target for e in used)) if version}
            later = {
                write.id
                for version in known
                for write in timeline.written.get(version, ())
                if write.moment > read.moment
                and write.moment.time <= (read.until or 0)
                and write.run != id
            }
            is_before = any(write.moment <= read.moment for write in writes)
            if is_before or not {edge.target for edge in used} <= later:
                return None
            later.intersection_update(versions)
            wanted.update(self._reads(id, read, later), self._pairs(run, later))
        return wanted

    def runs_out_of_place(self, other_than: Collection[str] = ()) -> Iterator[str]:
        """Yield the runs whose edges no longer fit the versions that are known."""
        timeline = self._timeline
        for run, edges in timeline.drawn.items():
            if run not in other_than and not self._fit(run, edges):
                yield run
        for run, versions in timeline.stated_reads.items():
            if any(self._is_unwritten(id) and id not in self._claims for id in versions):
                yield run

    def _fit(self, run: str, edges: set[Edge]) -> bool:
        """Return whether the edges drawn for a run still point at the right versions."""
        timeline = self._timeline
        targets = defaultdict(set)
        for edge in (edge for edge in edges if edge.relation == "used"):
            targets[Read.of(edge)].add(edge.target)
        for read, drawn in targets.items():
            if run in timeline.stated_reads or drawn != set(self._versions_read(run, read)):
                return False
        for edge in _based_on(terms.APPEND, edges):
            own = [each for each in timeline.written.get(edge.source or "", ()) if each.run == run]
            if not own or edge.target != (timeline.before(own[0]) or timeline.dataset):
                return False
        return all(
            edge == self._same_version(run, edge.source or "", earliest(edge, TIME) or 0)
            for edge in _based_on(terms.SAME_VERSION, edges)
        )

    def _reads_of(self, run: OpenLineageRun) -> set[Read]:
        """Return when the run read the dataset, unless it stated the version.

        A step logs the time of each read. An OpenLineage run is taken to read at its start, or else
        when it first said so.
        """
        vertex = run.vertex
        edges = (e for e in self._timeline.drawn.get(vertex.id, ()) if e.relation == "used")
        reads = set(map(Read.of, edges))
        if not reads or OBSERVED in vertex.attributes:
            return reads
        if vertex.id in self._timeline.stated_reads:
            return set()
        times = [read.moment.reported for read in reads]
        reported = min([*times, earliest(vertex, START_TIME) or END_OF_TIME])
        until = None
        if terms.CONTINUOUS in vertex.attributes:
            until = earliest(vertex, END_TIME) or END_OF_TIME
        return {Read(Moment(min(reported, run.ended_by or END_OF_TIME), reported), until)}

    def _versions_read(self, run: str, read: Read) -> list[str]:
        timeline = self._timeline
        later = timeline.written_between(read.moment, read.until, run) if read.until else []
        return [*filter(None, [timeline.current(read.moment, run)]), *later] or [timeline.dataset]

    def _reads(self, run: str, read: Read, versions: Iterable[str]) -> Iterator[Edge]:
        attributes: dict[str, object] = {INFERRED: True}
        if read.moment.reported != read.moment.time:
            attributes[_REPORTED] = to_iso(read.moment.reported)
        if read.until:
            attributes[UNTIL] = _NO_END if read.until == END_OF_TIME else to_iso(read.until)
        for version in versions:
            yield Used(run, version, to_iso(read.moment.time), attributes=attributes)

    def _append(self, version: DatasetVersion) -> Edge:
        return self._guess(terms.APPEND, version.id, self._timeline.before(version), version.run)

    def _same_version(self, run: str, version: str, time: int) -> Edge | None:
        """Join a version that only readers name to what was current when the first one began."""
        timeline = self._timeline
        rivals = (claim for claim in self._claims.get(version, ()) if claim[1] != run)
        if not self._is_unwritten(version) or any(claim < (time, run) for claim in rivals):
            return None
        same = timeline.written_as(timeline.number(version))
        if not same and (current := timeline.current(Moment(time, time), run)):
            # A write that states another version is not the one that was read.
            same = None if timeline.is_numbered(current) else current
        return self._guess(terms.SAME_VERSION, version, same, run, time)

    def _is_unwritten(self, id: str) -> bool:
        """Return whether this is a version that no known run wrote."""
        timeline = self._timeline
        return id not in timeline.written and timeline.dataset_of.get(id, id) != id

    def _guess(
        self, basis: str, version: str, source: str | None, run: str, time: int | None = None
    ) -> Edge:
        """Return an inferred derivation from `source`, or from the dataset if that is unknown."""
        attributes = {
            INFERRED: True,
            terms.BASIS: basis,
            terms.PLACEHOLDER: None if source else True,
            TIME: time and to_iso(time),
        }
        return WasDerivedFrom(version, source or self._timeline.dataset, run, attributes=attributes)

    def _pairs(self, run: OpenLineageRun, read: set[str]) -> Iterator[Edge]:
        """Yield a derivation for each pair of an output and an input that the run stated."""
        attributes = {terms.BASIS: terms.STATED_PAIR}
        for output, source in _stated_pairs(run.vertex):
            if source in self._timeline.dataset_of:
                made = [id for id in run.outputs if id.startswith(f"{output}@")]
                for id, version in product(made, read.difference(made)):
                    yield WasDerivedFrom(id, version, run.vertex.id, attributes=attributes)


def _based_on(basis: str, edges: Iterable[Edge]) -> list[Edge]:
    return [edge for edge in edges if basis in edge.attributes.get(terms.BASIS, ())]


def _stated_pairs(run: Vertex) -> Iterator[tuple[str, str]]:
    for value in run.attributes.get(terms.PAIR, ()):
        # Any provenance line can state this attribute, with any value.
        with suppress(LookupError, TypeError, ValueError):
            pair = json.loads(value_text(value))
            yield str(pair["output"]), str(pair["input"])

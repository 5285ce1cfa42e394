"""The times that a store's index of times must cover, so that a search by time misses nothing.

Stored bounds follow these rules, so a change that adds a time needs a migration.
"""

from dataclasses import dataclass, field

from curator.model.prov.edges import Edge
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import END_TIME, START_TIME, TIME
from curator.model.times import from_iso

# An edge of these relations says when its source was made, or when it began.
DATING_RELATIONS = frozenset({"wasGeneratedBy", "wasStartedBy"})


@dataclass(slots=True)
class StatedTimes:
    """The times in some records. Each vertex is known by a number."""

    # Each (vertex, time) at which a vertex began or was generated, and at which one ended.
    begins: list[tuple[int, int]] = field(default_factory=list)
    ends: list[tuple[int, int]] = field(default_factory=list)
    # Each (entity, maker) of a generation that has no time, and so takes its maker's.
    untimed: list[tuple[int, int]] = field(default_factory=list)
    # The time that each vertex would give such a generation.
    as_maker: dict[int, int] = field(default_factory=dict)

    def add_vertex(self, number: int, vertex: Vertex) -> None:
        for name, found in ((START_TIME, self.begins), (END_TIME, self.ends)):
            latest = None
            for value in vertex.attributes.get(name, ()):
                if (time := from_iso(value)) is not None:
                    found.append((number, time))
                    latest = time if latest is None else max(latest, time)
            if latest:
                self.as_maker[number] = latest

    def add_edge(self, source: int, target: int, edge: Edge) -> None:
        """Add an edge of one of the `DATING_RELATIONS`."""
        is_timed = False
        for value in edge.attributes.get(TIME, ()):
            if time := from_iso(value):
                self.begins.append((source, time))
                is_timed = True
        if not is_timed and edge.relation == "wasGeneratedBy":
            self.untimed.append((source, target))

    def from_makers(self) -> list[tuple[int, int]]:
        """Return the (entity, time) of each untimed generation whose maker has a time."""
        known = self.as_maker
        return [(entity, known[maker]) for entity, maker in self.untimed if maker in known]

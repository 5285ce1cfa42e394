"""One thing in one run that may explain a wrong output."""

from collections.abc import Collection
from dataclasses import dataclass, field

from curator.model.event import Event
from curator.model.prov.vertices import Vertex

CITED_LINES = 3


@dataclass(slots=True)
class Suspect:
    kind: str
    summary: str
    step: Vertex
    # How bad it is, if it is rare.
    weight: float
    # Suspects that have the same kind and form are one finding.
    form: str
    # The ids of the step's other runs that have the same suspect.
    alike: Collection[str]
    # The lines that show it, or their ids.
    events: list[Event] | list[int] = field(default_factory=list)
    related: list[Vertex] = field(default_factory=list)
    count: int = 1
    # For a step that is not in the lineage, the vertex of the lineage that it is near.
    near: str | None = None
    # The runs that could have had it, if not all could. For a number, it maps each to its own.
    among: Collection[str] | None = None
    # How likely any run is to have something new of this sort.
    chance: float = 0
    # What this run has, and what the others have.
    values: tuple[str, str] | None = None
    # When the run departed from the usual, if not at its end.
    time: int | None = None
    # The service at fault, if it is not the step's.
    service: str | None = None
    # The column of the first `related` entity, if it is about one column alone.
    column: str | None = None

    @property
    def place(self) -> str:
        """Return the id of the vertex at which the suspect touches the lineage."""
        return self.near or self.step.id

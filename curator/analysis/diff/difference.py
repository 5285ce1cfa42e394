"""One way in which the bad run of a step is not like the good one."""

from dataclasses import dataclass, field

from curator.model.event import Event
from curator.model.prov.vertices import Vertex

# A host or line is usual if this share of enough other runs has it.
_USUAL_SHARE, ENOUGH_RUNS = 0.15, 10


@dataclass
class Difference:
    # One of the kinds in docs/answers.md: missing, added, status, retried, input, output, code,
    # package, setting, environment, attribute, host, duration or line.
    kind: str
    summary: str
    # Whether any two runs may differ in this way.
    usual: bool = False
    events: list[Event] = field(default_factory=list)
    related: list[Vertex] = field(default_factory=list)
    step: str = ""
    service: str | None = None
    good: Vertex | None = None
    bad: Vertex | None = None
    # How many runs of the step have it.
    count: int = 1


def is_usual(count: int, runs: int) -> bool:
    return runs >= ENOUGH_RUNS and count >= _USUAL_SHARE * runs

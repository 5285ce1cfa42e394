"""What a map is made of: a node for each step and dataset, and the alerts on them."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias, get_args

from curator.analysis.reply_fields import Internal, Link, Time
from curator.analysis.why.finding import Finding
from curator.analysis.why.weights import LINE_KINDS, SEVERE_KINDS
from curator.model.prov.vertices import Vertex

# These run from worst to best. `unknown` is for what states no outcome, as a source does not.
State: TypeAlias = Literal[
    "failed", "overdue", "unusual", "stale", "unfinished", "running", "ok", "unknown"
]
STATES: tuple[State, ...] = get_args(State)
TROUBLED = STATES[:5]


@dataclass(kw_only=True)
class MapNode:
    key: str
    kind: Literal["step", "dataset"]
    name: str
    # A dataset has the service that writes it, or else one that reads it.
    service: str | None
    # The job that encloses it, such as an Airflow DAG. A dataset has that of its writer.
    job: str | None = None
    state: State
    # The latest run or version, and when it began or was made. A source has no such time.
    latest: Vertex
    time: Time | None
    # The keys of the nodes that it reads, is written by, or calls.
    causes: list[str] = field(default_factory=list)
    # How many times a step ran in the range, and whether it ran more often than was counted.
    runs: int | None = None
    more_runs: bool = False
    # The statuses of a step's last runs in the range, oldest first.
    statuses: list[str] = field(default_factory=list)
    # How long the latest run took, and the rows and bytes that it wrote or the version has.
    seconds: float | None = None
    rows: int | None = None
    size: int | None = None
    # This opens its history.
    link: Link

    def worsen(self, state: State) -> None:
        self.state = min(self.state, state, key=STATES.index)


@dataclass
class Alert:
    """Something that is wrong or unusual now."""

    # The key of its step, and then those of the datasets that it is about.
    nodes: list[str]
    # One of the kinds of `why`, `overdue`, or `earlier` for trouble in a run that it builds on.
    kind: str
    summary: str
    time: Time
    # This opens its `why`, or the history of a step that is overdue.
    link: Link
    finding: Internal[Finding | None] = None

    @property
    def state(self) -> State:
        """Return the state that it gives its nodes, unless they are in a worse one."""
        own: dict[str, State] = {"overdue": "overdue", "unfinished": "unfinished"}
        return own.get(self.kind, "unusual")

    @property
    def is_severe(self) -> bool:
        return self.kind in SEVERE_KINDS

    @property
    def said(self) -> str:
        """Return the words that follow its step's name."""
        return f"logged: {self.summary}" if self.kind in LINE_KINDS else self.summary

"""What `why` reports: the same suspect in one or more runs, with its evidence."""

from dataclasses import dataclass

from curator.analysis.baseline.plots import Plot
from curator.analysis.descriptions import Describer, counted
from curator.analysis.reply_fields import Internal, Time
from curator.model.event import Event
from curator.model.prov.vertices import Vertex


@dataclass
class Finding:
    # One of the kinds in docs/why.md: test, failed, unfinished, error, warning, retried, outdated,
    # changed, stale, number, new, short or slow.
    kind: str
    summary: str
    step: Vertex
    # The service at fault. For time lost in a call, that may be the one called.
    service: str | None
    # How often it is in this lineage or window, and in how many runs of its steps.
    count: int
    steps: int
    # How many other runs were compared, and how many of them have the same. Where it began some
    # runs ago, these are the runs from before that.
    runs: int
    runs_alike: int
    usual: bool
    score: float
    events: list[Event]
    # Earlier attempts, or the entities or calls that it is about.
    related: list[Vertex]
    # The path from the step to what was asked about.
    path: list[Vertex]
    # Whether the step is not upstream, but is of the same job or tested a table of the lineage.
    nearby: bool
    # How many runs back it lies, where this run built on earlier ones. This run is 0.
    runs_back: int
    # What this run has, and what the others have.
    value: str | None
    usual_value: str | None
    # When the first run that has it began, if earlier runs lack it.
    since: Time | None
    # How many of the earlier runs that were read came since then, and how many of those have it.
    runs_since: int
    alike_since: int
    # The nearest of the runs compared.
    compared: list[Vertex]
    # How many runs of the step are in the lineage or window.
    runs_here: int
    # Whether a column was asked about, and this is not known to bear on that one.
    other_columns: bool = False
    # For a number that left its range, that number in the step's runs.
    plot: Internal[Plot | None] = None

    @property
    def standing(self) -> str:
        """Say where the step stands, unless it is simply upstream in this run."""
        earlier = f"{counted(self.runs_back, 'run')} earlier" if self.runs_back else ""
        aside = "of other columns" if self.other_columns else ""
        return ", ".join(filter(None, ("nearby" if self.nearby else "", earlier, aside)))

    def extent(self, words: Describer) -> str:
        """Say how often it is here, since when, and how rare it is elsewhere."""
        parts = []
        if self.runs_here > self.steps:
            parts.append(f"in {self.steps:,} of its {self.runs_here:,} runs here")
        elif self.count > 1:
            in_runs = f" in {self.steps:,} runs" if self.steps > 1 else ""
            parts.append(f"{self.count:,} times{in_runs} here")
        alike = self.runs_alike or "none"
        if self.since and self.runs_since:
            is_every = self.alike_since == self.runs_since
            some = f"{self.alike_since + 1:,} of the {self.runs_since + 1:,} runs read"
            parts.append(f"in {'every run' if is_every else some} since {words.day(self.since)}")
            parts.append(f"in {alike} of the {self.runs:,} before")
        elif self.runs:
            parts.append(f"in {alike} of {counted(self.runs, 'other run')} compared")
        else:
            parts.append("no other run to compare with")
        return "; ".join(parts)

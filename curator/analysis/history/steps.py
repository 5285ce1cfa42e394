"""One step's recent runs, with all that a history shows of them."""

from collections.abc import Hashable, Mapping, Sequence

from curator.analysis.baseline.facts import read_recent_touched
from curator.analysis.baseline.lanes import lanes_of
from curator.analysis.baseline.values import Values
from curator.analysis.history.changes import changes_of
from curator.analysis.runs.imported import with_stated_times
from curator.analysis.runs.steps import request_or_trace
from curator.analysis.system_map.outcomes import outcomes_of
from curator.model.prov.vertices import Vertex
from curator.store import Database, LogFilter


class StepRuns:
    def __init__(self, database: Database, runs: Sequence[Vertex]) -> None:
        """`runs` are of one step, oldest first."""
        self.runs = runs = with_stated_times(database.graph, runs)
        self.states = outcomes_of(database, runs)
        troubled = LogFilter(activities=[run.id for run in runs], level="WARNING")
        self.levels = database.logs.count_by_activity(troubled)
        self.touched = read_recent_touched(database.graph, [runs])
        self.values = Values(runs, self.touched)
        # A service's requests are many and come in no order, so they have no lanes.
        self.lanes: Mapping[str, Hashable] = {}
        if not request_or_trace(runs[0].id):
            self.lanes = lanes_of(self.values, [run.id for run in runs])
        self.changes = changes_of(database.graph, runs, self.values, self.lanes)

    def ended_well(self, run: Vertex) -> bool:
        """Return whether its numbers are whole. A run that states no outcome counts as such."""
        return self.states[run.id] in ("ok", "")

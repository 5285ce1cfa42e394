"""What the detectors look at: a lineage or a window of time, and its steps' baselines."""

from collections.abc import Collection, Iterator, Mapping

from curator.analysis.baseline.facts import Facts
from curator.analysis.baseline.lanes import lanes_of
from curator.analysis.baseline.other_names import other_names
from curator.analysis.baseline.runs import Baseline, Window
from curator.analysis.baseline.values import Values
from curator.analysis.lineage.id_lines import subjects_of
from curator.analysis.runs.steps import StepName
from curator.analysis.upstream import Upstream
from curator.analysis.why.surroundings import Surroundings
from curator.model.id_vertices import is_id_step
from curator.model.prov.vertices import Vertex
from curator.model.span_ids import is_span_activity
from curator.store import Database


class Case:
    def __init__(
        self,
        database: Database,
        steps: Mapping[str, Vertex],
        upstream: Upstream | None = None,
        at: int | None = None,
        window: Window | None = None,
    ) -> None:
        self.database, self.upstream, self.at, self.window = database, upstream, at, window
        # The steps include those of the earlier runs that this one builds on.
        self.steps, lineage = steps, upstream and upstream.lineage
        self.ends: Mapping[str, int] = lineage.ends if lineage else {}
        self.enclosing: Collection[str] = lineage.enclosing if lineage else ()
        self.subjects = subjects_of(node.id for node in lineage.starts) if lineage else {}
        current = [step for id, step in steps.items() if not (lineage and lineage.age(id))]
        self.baseline = Baseline(database.graph, current, window, other_names(database, current))
        # `diff` compares two lineages as they are, with no steps beside them.
        around = upstream if isinstance(upstream, Surroundings) else None
        self.missing_writes = around.missing_writes if around else []
        self.nearby: Collection[str] = around.nearby if around else ()
        # The steps that are compared in full.
        self.runs = dict(self.baseline.examined)
        self.read_again()

    def read_again(self) -> None:
        """Discard the cached facts and values. Call this when the baseline has grown."""
        self.facts = Facts(self.database, self.baseline, self.runs, self.ends, self.subjects)
        self._values: dict[StepName, Values] = {}
        starts = self.baseline.starts
        for name, runs in self.runs.items():
            # A service's requests are many and come in no order, so they have no lanes.
            if not (is_span_activity(runs[0].id) or name.is_from_ids):
                ids = sorted((run.id for run in self.facts.runs(name)), key=starts.__getitem__)
                self.baseline.lanes.update(lanes_of(self.values(name), ids))

    def values(self, name: StepName) -> Values:
        if name not in self._values:
            self._values[name] = Values(self.facts.runs(name), self.facts.touched)
        return self._values[name]

    def compared(self) -> Iterator[tuple[StepName, list[Vertex]]]:
        """Yield the steps that have a baseline, each with its runs."""
        for name, runs in self.runs.items():
            # A window's runs may all be wrong, so they are no baseline for each other.
            if len(self.baseline.pools[name]) + (1 if self.window else len(runs)) > 2:
                yield name, runs

    def whole(self, runs: list[Vertex]) -> list[Vertex]:
        """Return the runs that succeeded, and that count in full and not only up to some time.

        A step from ids has no status, and always counts.
        """
        return [r for r in runs if (r.status == "ok" or is_id_step(r.id)) and r.id not in self.ends]

    def any_in_lineage(self, entities: Collection[Vertex]) -> bool:
        """Return whether any of these inputs is in the lineage. A batch has other inputs too."""
        return not self.upstream or any(each.id in self.upstream.vertices for each in entities)

"""What is upstream of something, with the steps that usually are and this time wrote nothing."""

from collections import defaultdict

from curator.analysis.lineage.walk import Bounds, ancestors
from curator.analysis.names import Asked
from curator.analysis.runs.steps import StepName
from curator.analysis.upstream import MOST_VERTICES, Upstream
from curator.analysis.why.missing_writes import MissingWrites
from curator.store import Query


class Surroundings(Upstream):
    """The lineage goes on through each such step to its inputs, so that all are compared."""

    def __init__(self, store: Query, asked: Asked, history: int) -> None:
        super().__init__(store, asked.ids, asked.at, history)
        self.missing_writes = list(MissingWrites(self.lineage, asked.at))
        # The ids of the steps that are not upstream in fact.
        self.nearby: set[str] = set()
        detours = defaultdict(set)
        for write in self.missing_writes:
            if write.step and write.step.id not in self.steps:
                for reader in write.readers:
                    detours[reader].add(write.step.id)
        if detours:
            bounds = Bounds(limit=MOST_VERTICES, history=history, detours=detours)
            self.lineage = wider = ancestors(self.links, self.starts, asked.at, bounds)
            self.nearby = wider.steps.keys() - self.steps.keys()
            self.vertices, self.steps = wider.vertices, wider.steps
            self.names = {id: StepName.of(step) for id, step in self.steps.items()}
            self.inputs = {id: {node.id for node in nodes} for id, nodes in wider.inputs.items()}

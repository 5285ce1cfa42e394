"""What the server and its writer process tell each other, besides deliveries and outcomes."""

from collections import Counter
from dataclasses import dataclass
from datetime import tzinfo

from curator.formats.logs.reading_rules import ReadingRules
from curator.ingest.named_logs import NamedLogs
from curator.ingest.pipeline import Batch, Counts
from curator.maintenance.policies import UpkeepSettings
from curator.model.errors import RejectReason
from curator.model.signatures import Keys
from curator.model.times import SECOND, now


@dataclass(frozen=True)
class Setup:
    db: str
    graph: str | None
    reading_rules: ReadingRules
    zone: tzinfo | None
    keys: Keys | None
    logs: NamedLogs
    upkeep: UpkeepSettings


@dataclass(frozen=True)
class Health:
    """The store's health. It is sent every few seconds, so silence means that the store hangs."""

    failure: str | None


@dataclass(frozen=True)
class Commit:
    """The statistics of one commit, for the metrics."""

    counts: Counts
    rejected: dict[RejectReason, int]
    seconds: float
    age: float | None

    @classmethod
    def of(cls, batch: Batch) -> "Commit":
        rejected = Counter(event.reject_reason for event in batch.events if event.rejected)
        newest = max([event.time for event in batch.events if event.time], default=None)
        age = None if newest is None else (now() - newest) / SECOND
        return cls(batch.counts(), rejected, batch.seconds, age)

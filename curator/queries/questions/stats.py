"""`stats`, and the overview on the explorer's start page."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from curator.analysis.reply import Reply
from curator.analysis.reply_fields import Internal, Time
from curator.analysis.space import measure
from curator.maintenance.policies import UpkeepSettings
from curator.maintenance.schedule import last_runs
from curator.queries.context import Context
from curator.queries.request import Request
from curator.store.log_store import LogSummary
from curator.store.upkeep import IndexProgress, Partition, PartitionTally


@dataclass
class LogStats:
    name: str
    events: int
    size: Annotated[
        int, Meta(description="In bytes, of its ordinary events that are not archived.")
    ]
    provenance_size: int
    archived_events: int
    archive_size: int
    filtered: int
    first_time: Time | None
    last_time: Time | None
    policy: dict[str, str | int | None] | None


@dataclass
class StatsReply(Reply):
    vertices: int
    edges: int
    entity: int
    activity: int
    agent: int
    events: int
    provenance: int
    rejected: int
    first_time: Time | None
    last_time: Time | None
    levels: dict[str, int]
    services: dict[str, int]
    hosts: dict[str, int]
    logs: dict[str, int]
    named_logs: list[LogStats]
    index: Internal[IndexProgress]
    # The store's bytes, and the room that is left if that is known.
    used: Internal[int]
    free: Internal[int | None]
    upkeep: Internal[UpkeepSettings]
    warnings: Internal[list[str]]


class StatsRequest(Request[StatsReply]):
    """Show what the store holds."""

    def answer(self, context: Context) -> StatsReply:
        summary, upkeep = context.logs.summary(), context.setup.upkeep
        space, low_space = measure(context.logs, upkeep.quota)
        warnings = [
            f"The scheduled {task} failed: {run['failure']}"
            for task, run in last_runs(context.logs).items()
            if run["failure"]
        ]
        totals = {name: value for name, value in vars(summary).items() if name != "spans"}
        totals |= {name: _time(totals[name]) for name in ("first_time", "last_time")}
        totals |= context.graph.counts()
        return StatsReply(
            **totals,
            named_logs=list(_named_logs(context, summary)),
            index=context.logs.index_progress(),
            used=space.used,
            free=space.free,
            upkeep=upkeep,
            warnings=[*warnings, low_space] if low_space else warnings,
        )


def _named_logs(context: Context, summary: LogSummary) -> Iterator[LogStats]:
    tallies = context.logs.tallies()
    segments = context.logs.segments()
    declared = context.setup.logs
    for name in sorted({*summary.logs, *declared}):
        ordinary, provenance = (
            tallies.get(Partition(name, kind), PartitionTally()) for kind in (False, True)
        )
        archived = [segment for segment in segments if segment.partition.log == name]
        first_time, last_time = summary.spans.get(name, (None, None))
        yield LogStats(
            name,
            summary.logs.get(name, 0),
            ordinary.size,
            provenance.size,
            sum(segment.events for segment in archived),
            sum(segment.size for segment in archived),
            ordinary.filtered,
            _time(first_time),
            _time(last_time),
            declared[name].policy() if name in declared else None,
        )


def _time(micros: int | None) -> Time | None:
    return None if micros is None else Time(micros)


@dataclass
class OverviewReply(Reply):
    has_graph: bool
    has_lines: bool


class OverviewRequest(Request[OverviewReply]):
    """Say whether the store holds any vertex, and any line."""

    def answer(self, context: Context) -> OverviewReply:
        return OverviewReply(bool(context.graph.ids_containing("", 1)), context.logs.last_id() > 0)

"""`runs` and `producers`: what has run, and who is writing?"""

from dataclasses import dataclass
from itertools import islice
from typing import Annotated

from msgspec import Meta

from curator.analysis.reply import Reply, Row
from curator.analysis.reply_fields import Internal
from curator.analysis.runs.activities import Run, RunFilter, Status, runs
from curator.analysis.trust.producers import ProducerStatus, State, producers
from curator.queries.context import Context
from curator.queries.request import Between, Next, Paged, Request, cursor_at


@dataclass
class RunsReply(Reply):
    cites = True
    columns = "started", "name", "status", "seconds", "service", "host", "failure", "lines"

    runs: list[Run]
    next: Next

    def to_rows(self) -> list[Row]:
        return [run.to_row() for run in self.runs]

    def remarks(self) -> list[str]:
        return ["There are more. Raise the limit."] if self.next else []


class RunsRequest(Request[RunsReply], Between, Paged):
    """List activities, the one last seen first."""

    name: str | None = None
    service: str | None = None
    host: str | None = None
    status: Status | None = None
    under: Annotated[str, Meta(description="This activity, and those nested in it.")] | None = None
    partial: Annotated[
        bool, Meta(description="`name`, `service` and `host` match any part, in any letter case.")
    ] = False
    # With `under`, list the earliest started first.
    as_timeline: Internal[bool] = False

    def answer(self, context: Context) -> RunsReply:
        since, until = context.window()
        where = RunFilter(
            name=self.name,
            service=self.service,
            host=self.host,
            partial=self.partial,
            status=self.status,
            since=since,
            until=until,
            under=context.resolve([self.under], at=None).ids[0] if self.under else None,
            as_timeline=self.as_timeline and bool(self.under),
            after=self.position(tuple[int, str]),
        )
        page, last = runs(context.database, where, self.page_size or 0)
        return RunsReply(page, cursor_at(last) if last else None)


@dataclass
class ProducersReply(Reply):
    cites = True

    producers: list[ProducerStatus]
    next: Next


class ProducersRequest(Request[ProducersReply], Paged):
    """List who is writing provenance, the one last heard first."""

    state: State | None = None
    service: str | None = None

    def answer(self, context: Context) -> ProducersReply:
        found = producers(
            context.database, self.state, self.service, self.position(tuple[int, str])
        )
        some = islice(found, self.page_size and self.page_size + 1)
        return ProducersReply(*self.page(some, lambda p: (-p.last_heard, p.src), tuple[int, str]))

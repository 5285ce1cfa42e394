"""The explorer's log list, which can be opened at any position, and its histogram."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Annotated

from msgspec import Meta

from curator.analysis.event_list import Listing, Order
from curator.analysis.reply import Reply
from curator.queries.context import Context, StoreSetup
from curator.queries.questions.log_selection import LogSelection
from curator.queries.questions.logs import EventId, EventList, advice_on, labels_of
from curator.queries.request import Count, R


class _ListRequest(LogSelection[R]):
    # The list shows the log as it was at this id, or positions would shift as events come.
    as_of: EventId
    order: Order = "oldest"

    def _listing(self, context: Context) -> Listing:
        """Return the list. It is remembered, because its histogram is slow to count."""
        shared = HistogramRequest(**self.selection(), as_of=self.as_of, order=self.order)
        # The list of `since=15s` is another list a moment later, even if no event has come.
        shared = shared.with_fixed_times(context.setup.zone)
        listing: Listing = context.setup.remembered(_open_listing, context.setup, shared)
        return listing


def _open_listing(setup: StoreSetup, request: "HistogramRequest") -> Listing:
    where = replace(request.select(Context(setup, request)).where, as_of=request.as_of)
    return Listing(setup.database.logs, where, request.order)


@dataclass(kw_only=True)
class RowsReply(EventList):
    advice: list[str]


class RowsRequest(_ListRequest[RowsReply]):
    """List `count` events from the position `start`."""

    start: Count
    count: Annotated[int, Meta(ge=1, le=1000)]

    def answer(self, context: Context) -> RowsReply:
        listing = self._listing(context)
        events = listing.page(self.start, self.count)
        advice = [] if events else advice_on(context, listing.where)
        return RowsReply(events=events, labels=labels_of(context.graph, events), advice=advice)


@dataclass
class Bucket:
    start: int
    # The next bucket starts here.
    end: int
    # The keys are levels, with "" for the events that have none.
    counts: dict[str, int]
    # It holds the few events that lie far before or after the rest, and so is wider than others.
    has_strays: bool


@dataclass
class HistogramReply(Reply):
    buckets: list[Bucket]
    total: int
    # A bucket may reach past these, even out of the calendar.
    first_time: int
    last_time: int


class HistogramRequest(_ListRequest[HistogramReply]):
    """Count the events by time and level."""

    def answer(self, context: Context) -> HistogramReply:
        found = self._listing(context).histogram
        counts = [{level or "": n for level, n in each.items()} for each in found.counts]
        buckets = [
            Bucket(start, end, counts[index], index in found.strays)
            for index, (start, end) in enumerate(pairwise(found.edges))
        ]
        return HistogramReply(buckets, found.total, found.first_time, found.last_time)


@dataclass
class PositionReply(Reply):
    position: int


class PositionRequest(_ListRequest[PositionReply]):
    """Give the position of an event, or else that of the first event from a time on."""

    event: EventId = 0
    jump_to: str | None = None

    def answer(self, context: Context) -> PositionReply:
        listing = self._listing(context)
        if event := context.logs.event(self.event):
            return PositionReply(listing.position(event.time or 0, event.id or 0))
        time = context.time("jump_to")
        return PositionReply(0 if time is None else listing.position(time))

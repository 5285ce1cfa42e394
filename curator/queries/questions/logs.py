"""`logs` and `rejects`: pages of events, new events, and the kinds of line."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Annotated, NamedTuple

from msgspec import Meta

from curator.analysis.advice import linking_advice
from curator.analysis.descriptions import counted
from curator.analysis.reply import Reply, Row
from curator.analysis.reply_fields import Internal
from curator.model.errors import NotFound
from curator.model.event import Event
from curator.model.patterns.counting import Pattern
from curator.model.prov.vertices import Vertex
from curator.queries.context import Context, StoreSetup
from curator.queries.questions.lineage import NameChoice, name_choices
from curator.queries.questions.log_selection import LogSelection, Selected
from curator.queries.request import Next, Paged, Request, Sized, cursor_at
from curator.store import LogFilter, Query
from curator.store.cursors import read_page
from curator.store.log_store import EventReader

MAX_ID = 2**63 - 1
EventId = Annotated[int, Meta(ge=0, le=MAX_ID)]
Stored = Annotated[int, Meta(ge=-MAX_ID, le=MAX_ID)]
_PAGE_LETTERS = 8 << 20
_LEVELS_SAMPLED = 1000


class _Position(NamedTuple):
    """A page's cursor: its last event's time and id, and the log's last id at the first page."""

    time: Stored
    id: Stored
    as_of: Stored


@dataclass(kw_only=True)
class EventList(Reply):
    columns = "time", "level", "service", "step", "message"

    events: list[Event]
    # The label of each activity that these events are linked to, in a reply for display.
    labels: Internal[dict[str, str]] = field(default_factory=dict)

    def to_rows(self) -> list[Row]:
        return [e.to_row() | {"step": self.labels.get(e.activity or "")} for e in self.events]


@dataclass(kw_only=True)
class EventPage(EventList):
    next: Next
    last_id: Annotated[int, Meta(description="Give this to `/events/new` for what comes later.")]

    @property
    def count(self) -> int:
        return len(self.events)


@dataclass(kw_only=True)
class EventsReply(EventPage):
    names: list[NameChoice]
    # The rest is given with the first page. These are the ids that the names meant.
    start: Internal[list[str] | None] = None
    # The lineage whose lines these are, which `NewEventsRequest` takes as `known`.
    activities: Internal[list[str] | None] = None
    is_folded: Internal[bool] = False
    # Why there are no lines, or where a column was not followed exactly, in sentences.
    advice: Internal[list[str]] = field(default_factory=list)
    # No event matched, and the level has left out some that have none.
    hides_unlevelled: Internal[bool] = False

    def remarks(self) -> list[str]:
        return [*self.advice, "There are more. Raise the limit."] if self.next else self.advice


class EventsRequest(LogSelection[EventsReply], Paged):
    """List log events, oldest first. Every page shows the log as it was at the first."""

    # Show the log as it was at this id instead.
    as_of: Internal[EventId | None] = None

    def answer(self, context: Context) -> EventsReply:
        if position := self.position(_Position):
            as_of, unpaged = position.as_of, replace(self, cursor=None, page_size=None)
            unpaged = unpaged.with_fixed_times(context.setup.zone)
            selected = context.setup.remembered(_selected, context.setup, unpaged, as_of)
        else:
            # The id is read first. The graph is written before the log, so it is never behind.
            as_of = context.logs.last_id() if self.as_of is None else self.as_of
            selected = self.select(context)
        where, asked = selected.where, selected.asked
        events, next = _page(context.logs, where, position, as_of, self.page_size)
        reply = EventsReply(
            events=events,
            labels=labels_of(context.graph, events) if self.for_display else {},
            next=next,
            last_id=as_of,
            names=name_choices(asked) if asked else [],
        )
        if asked and not position:
            reply.start, reply.activities = asked.ids, list(where.activities or ())
            reply.is_folded, reply.advice = selected.is_folded, list(selected.caveats)
        if self.for_display and not (events or position):
            reply.advice += advice_on(context, where)
            any_level = islice(context.logs.events(replace(where, level=None)), _LEVELS_SAMPLED)
            reply.hides_unlevelled = bool(where.level) and any(not e.level for e in any_level)
        return reply


def _selected(setup: StoreSetup, request: EventsRequest, _as_of: int) -> Selected:
    return request.select(Context(setup, request))


class RejectsRequest(Request[EventPage], Paged):
    """List the events that were kept but refused. `rejected` is the reason."""

    def answer(self, context: Context) -> EventPage:
        position = self.position(_Position)
        as_of = position.as_of if position else context.logs.last_id()
        where = LogFilter(only_rejected=True)
        events, next = _page(context.logs, where, position, as_of, self.page_size)
        return EventPage(events=events, next=next, last_id=as_of)


def _page(
    logs: EventReader, where: LogFilter, position: _Position | None, as_of: int, size: int | None
) -> tuple[list[Event], Next]:
    events = logs.events(replace(where, as_of=as_of, after=position[:2] if position else None))
    page, letters = [], 0
    for event in events:
        page.append(event)
        letters += len(event.message) + (len(str(event.fields)) if event.fields else 0)
        if len(page) == size or letters > _PAGE_LETTERS:
            return page, cursor_at([event.time, event.id, as_of]) if next(events, None) else None
    return page, None


@dataclass(kw_only=True)
class NewEventsReply(EventList):
    last_id: Annotated[int, Meta(description="The `after` of the next call.")]
    has_more: Internal[bool]
    activities: Internal[list[str] | None]
    # Retention has removed events that were not yet read. `removals` is the serial of its last run.
    overtaken: Internal[bool]
    removals: Internal[int]


class NewEventsRequest(LogSelection[NewEventsReply], Sized):
    """List what has committed since, in that order. Poll this to follow the log."""

    after: Annotated[EventId, Meta(description="`last_id` from the reply before.")]
    # The lineage at the last call. The earlier lines of steps that have joined it come first.
    known: Internal[Sequence[str] | None] = None
    # A stream gives `removals` from the reply before, and then takes a page even if it is empty.
    removals: Internal[int | None] = None

    def answer(self, context: Context) -> NewEventsReply:
        logs, size = context.logs, self.page_size or MAX_ID
        as_of = logs.last_id()
        where, after = replace(self.select(context).where, as_of=as_of), min(self.after, as_of)
        page = read_page(logs, where, after, self.removals or 0, size)
        while page.has_more and not page.events and self.removals is None:
            page = read_page(logs, where, page.last_id, 0, size)
        events = [*self._newly_joined(logs, replace(where, as_of=after)), *page.events]
        return NewEventsReply(
            events=events,
            labels=labels_of(context.graph, events) if self.for_display else {},
            last_id=page.last_id,
            has_more=page.has_more,
            activities=None if self.known is None else list(where.activities or ()),
            overtaken=page.overtaken,
            removals=page.removals,
        )

    def _newly_joined(self, logs: EventReader, where: LogFilter) -> list[Event]:
        """A step often logs before it says what it made, which is when it joins a lineage."""
        known, stating = set(self.known or ()), set(where.stating or ())
        if self.known is None or not (joined := set(where.activities or ()) - known):
            return []
        # One provenance line can state both an old vertex and a new one.
        before = replace(where, activities=known, stating=stating & known)
        shown = {event.id for event in logs.events(before)} if where.provenance else set()
        earlier = logs.events(replace(where, activities=joined, stating=stating - known))
        return [event for event in earlier if event.id not in shown]


@dataclass
class PatternsReply(Reply):
    patterns: list[Pattern]
    truncated: bool
    unlisted: Annotated[
        int, Meta(description="Events in no pattern, where there are too many kinds to hold.")
    ]
    total: Internal[int]
    is_folded: Internal[bool]
    advice: Internal[list[str]]

    def remarks(self) -> list[str]:
        if not self.unlisted:
            return []
        return [
            f"There are too many kinds of line to hold, so {counted(self.unlisted, 'line')} "
            "are in no pattern. Narrow the time or choose a service to see them."
        ]


class PatternsRequest(LogSelection[PatternsReply], Sized):
    """List the kinds of line among these events, the commonest first.

    In a `template`, `<*>` is a variable, `<_>` a word that varies, and `<...>` any text. Give it as
    `pattern`, with the same filters, to list the events that it counts.
    """

    def answer(self, context: Context) -> PatternsReply:
        selected = self.select(context)
        found = context.logs.patterns(selected.where)
        page = found[: self.page_size]
        advice = advice_on(context, selected.where) if self.for_display and not found else []
        truncated = len(page) < len(found) or found.unlisted > 0
        return PatternsReply(
            page,
            truncated,
            found.unlisted,
            len(found),
            selected.is_folded,
            [*selected.caveats, *advice],
        )


@dataclass
class EventReply(Reply):
    event: Event
    activity: Vertex | None


class EventRequest(Request[EventReply]):
    """Show one event, with the lines that continue it."""

    id: EventId

    def answer(self, context: Context) -> EventReply:
        if not (event := context.logs.event(self.id)):
            raise NotFound(f"There is no event {self.id}.")
        is_wanted = self.for_display and event.activity
        return EventReply(event, context.graph.vertex(event.activity or "") if is_wanted else None)


@dataclass
class LastEventReply(Reply):
    id: int


class LastEventRequest(Request[LastEventReply]):
    """Give an id that is lower than that of any event yet to commit. It is cheap to poll."""

    def answer(self, context: Context) -> LastEventReply:
        return LastEventReply(context.logs.last_id())


def labels_of(graph: Query, events: Iterable[Event]) -> dict[str, str]:
    linked = {event.activity for event in events if event.activity}
    vertices = graph.subgraph(linked, frozenset()).vertices if linked else {}
    return {id: vertex.label for id, vertex in vertices.items()}


def advice_on(context: Context, where: LogFilter) -> list[str]:
    """Say how to link lines to the filter's steps, if none of them has any."""
    if not (ids := where.activities) or any(context.logs.events(LogFilter(activities=ids))):
        return []
    vertices = context.graph.subgraph(ids, frozenset()).vertices.values()
    return linking_advice(context.logs, (each for each in vertices if "activity" in each.kinds))

"""`logs --then`: lines that follow one another."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, NamedTuple

from msgspec import Meta

from curator.analysis.explorer_links import link_of, time_in_link
from curator.analysis.reply import Reply, Row
from curator.analysis.reply_fields import Internal, Link
from curator.analysis.sequences.groups import By, group_of
from curator.analysis.sequences.search import Resume, SequenceQuery, duration_of, find_matches
from curator.formats.typed_times import read_duration
from curator.model.errors import BadRequest
from curator.model.event import Event
from curator.model.times import SECOND
from curator.queries.context import Context
from curator.queries.questions.lineage import NameChoice, name_choices
from curator.queries.questions.log_selection import LogSelection
from curator.queries.questions.logs import Stored, advice_on, labels_of
from curator.queries.request import Count, Next, Paged, blamed_on, cursor_at


class _Position(NamedTuple):
    """A page's cursor: a `Resume`, and the log's last id at the first page."""

    anchor: Count
    since: Stored
    after: tuple[Stored, Stored]
    as_of: Stored


@dataclass
class Match:
    by: Annotated[By, Meta(description="What its lines have in common.")]
    name: Annotated[str, Meta(description="The step's id, the origin or the service.")] | None
    seconds: Annotated[float, Meta(description="From its first line to its last.")]
    events: Annotated[list[Event], Meta(description="One for `grep`, and one for each `then`.")]
    link: Annotated[Link, Meta(description="Its lines and those between them, in the explorer.")]


@dataclass(kw_only=True)
class SequencesReply(Reply):
    cites = True
    columns = "match", "time", "level", "service", "step", "message"

    matches: list[Match]
    next: Next
    names: list[NameChoice]
    # The label of each activity that the lines are linked to, in a reply for display.
    labels: Internal[dict[str, str]] = field(default_factory=dict)
    is_folded: Internal[bool] = False
    advice: Internal[list[str]] = field(default_factory=list)

    @property
    def count(self) -> int:
        return len(self.matches)

    def to_rows(self) -> list[Row]:
        """Return a row for each line, with the number of its match."""
        return [
            {"match": number, **event.to_row(), "step": self.labels.get(event.activity or "")}
            for number, match in enumerate(self.matches, 1)
            for event in match.events
        ]

    def remarks(self) -> list[str]:
        return [*self.advice, "There are more. Raise the limit."] if self.next else self.advice


class SequencesRequest(LogSelection[SequencesReply], Paged):
    """List where a line that holds `grep` is followed by a line for each `then`, in order.

    Every line must pass the other filters. Matches come in the order of their last lines, and
    every page shows the log as it was at the first.
    """

    then: Annotated[Sequence[str], Meta(description="Plain text, in any case.", max_length=10)]
    within: Annotated[str, Meta(description="The longest match, such as `1m`.")] | None = None
    by: Annotated[By, Meta(description="Lines with no step or service go by source.")] = "step"

    def validate(self) -> None:
        super().validate()
        if not self.grep:
            raise BadRequest("A sequence needs `grep`, the text of its first line.", "grep")
        if not (self.then and all(self.then)):
            raise BadRequest("A sequence needs some text for each `then`.", "then")
        self._longest()

    def answer(self, context: Context) -> SequencesReply:
        position = self.position(_Position)
        if position and position.anchor > len(self.then):
            raise BadRequest("The cursor is from another sequence.", "cursor")
        # The id is read first. The graph is written before the log, so it is never behind.
        as_of = position.as_of if position else context.logs.last_id()
        selected = self.select(context)
        where = replace(selected.where, as_of=as_of)
        query = SequenceQuery(where, [self.grep or "", *self.then], self.by, self._longest())
        resume = Resume(*position[:3]) if position else None
        page = find_matches(context.logs, query, self.page_size, resume)
        reply = SequencesReply(
            matches=[self._match(lines) for lines in page.matches],
            next=cursor_at([*page.next, as_of]) if page.next else None,
            names=name_choices(selected.asked) if selected.asked else [],
            is_folded=selected.is_folded,
            advice=list(selected.caveats),
        )
        if self.for_display:
            reply.labels = labels_of(context.graph, (e for lines in page.matches for e in lines))
        if self.for_display and not (page.matches or position):
            reply.advice += advice_on(context, where) or [self._why_none(context, query)]
        return reply

    def _longest(self) -> int | None:
        with blamed_on("within"):
            return None if self.within is None else read_duration(self.within)

    def _match(self, lines: list[Event]) -> Match:
        group = group_of(lines[0], self.by)
        parameter = {"step": "of", "source": "origin", "service": "service"}[group.kind]
        link = link_of(
            view="logs",
            **{parameter: group.name},
            host=group.host,
            since=time_in_link(lines[0].time),
            until=time_in_link(lines[-1].time),
            order="oldest",
            prov="1" if self.provenance else None,
        )
        return Match(group.kind, group.name, duration_of(lines) / SECOND, lines, link)

    def _why_none(self, context: Context, query: SequenceQuery) -> str:
        for term in query.terms:
            if not any(context.logs.events(replace(query.where, text=term))):
                return f"None of these lines holds {term!r}."
        within = f" within {self.within}" if self.within else ""
        return f"Each text is in some line, but no one {self.by} has them in this order{within}."

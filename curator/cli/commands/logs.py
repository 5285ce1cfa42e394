"""`curator logs`: log events, or the patterns or sequences among them."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import Annotated, Any

import typer

from curator.analysis.descriptions import length_of_time
from curator.cli.names import NAME_HELP, given_names
from curator.cli.options import AllEdges, At, History, Limit, Since, Until, shown_history
from curator.cli.output.answer_display import AnswerDisplay
from curator.cli.output.display import Display
from curator.cli.output.terminal import paint, print_json, say
from curator.cli.session import QuerySession
from curator.model.times import SECOND
from curator.queries.log_pages import event_pages, new_event_pages
from curator.queries.questions.logs import (
    EventList,
    EventsReply,
    EventsRequest,
    PatternsReply,
    PatternsRequest,
)
from curator.queries.questions.sequences import Match, SequencesReply, SequencesRequest


def logs(
    session: QuerySession,
    names: Annotated[list[str] | None, typer.Argument(metavar="ID", help=NAME_HELP)] = None,
    upstream: Annotated[
        bool, typer.Option("--upstream", help="The lines of every step that it came from.")
    ] = False,
    downstream: Annotated[
        bool, typer.Option("--downstream", help="The lines of every step that came from it.")
    ] = False,
    level: Annotated[
        str | None, typer.Option("--level", metavar="LEVEL", help="This level and above.")
    ] = None,
    service: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="This service, or NAME.anything. Can be repeated."),
    ] = None,
    host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="This host. Can be repeated.")
    ] = None,
    field: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KEY=VALUE", help="This field has this value. Repeat a KEY for either value."
        ),
    ] = None,
    log: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="This named log. Can be repeated.")
    ] = None,
    since: Since = None,
    until: Until = None,
    grep: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="Holds this text, in any case. It is not a pattern."),
    ] = None,
    then: Annotated[
        list[str] | None,
        typer.Option(
            metavar="TEXT", help="After --grep, a later line holds this. Can be repeated."
        ),
    ] = None,
    within: Annotated[
        str | None,
        typer.Option(metavar="LENGTH", help="The longest that a sequence may take, such as 1m."),
    ] = None,
    by: Annotated[
        str | None,
        typer.Option(
            metavar="GROUP", help="A sequence stays in one step (the default), source or service."
        ),
    ] = None,
    pattern: Annotated[
        str | None, typer.Option(metavar="TEMPLATE", help="Of this kind, as --patterns prints it.")
    ] = None,
    patterns: Annotated[
        bool, typer.Option("--patterns", help="One row for each kind of line, the commonest first.")
    ] = False,
    provenance: Annotated[
        bool, typer.Option("--provenance", help="Show provenance lines too.")
    ] = False,
    follow: Annotated[
        bool, typer.Option("--follow", "-f", help="Then show events as they commit, until stopped.")
    ] = False,
    limit: Limit = 0,
    history: History = None,
    all_edges: AllEdges = False,
    at: At = None,
) -> None:
    """Show log events, oldest first.

    With an ID, show those of that activity, or of the activities that generated or used that
    entity. With --then, show each sequence of lines that follow one another.
    """
    if patterns and (follow or provenance):
        raise typer.BadParameter("--patterns goes with neither --follow nor --provenance.")
    if then and (patterns or follow):
        raise typer.BadParameter("--then goes with neither --patterns nor --follow.")
    if not then and (within is not None or by is not None):
        raise typer.BadParameter("--within and --by need a sequence: --grep TEXT --then TEXT.")
    request = EventsRequest(
        id=given_names(names) if names else None,
        at=at,
        upstream=upstream,
        downstream=downstream,
        history=shown_history(history, session.as_json),
        all_edges=all_edges,
        level=level,
        service=service or (),
        host=host or (),
        field=field or (),
        log=log or (),
        since=since,
        until=until,
        grep=grep,
        pattern=pattern,
        provenance=provenance,
    )
    request = session.prepared(request)
    if patterns:
        _print_patterns(session, PatternsRequest(**request.selection(), page_size=limit or None))
    elif then:
        sequence: dict[str, Any] = {"then": then, "within": within, "by": by or "step"}
        _print_all(session, SequencesRequest(**request.selection(), **sequence), limit)
    elif follow:
        with suppress(KeyboardInterrupt):
            _follow(session, request, limit)
    else:
        _print_all(session, request, limit)


def _print_patterns(session: QuerySession, request: PatternsRequest) -> None:
    reply = session.ask(request)
    if session.as_json:
        for pattern in reply.patterns:
            print_json(pattern.to_dict())
    else:
        _print_pattern_table(session, reply)
    for remark in reply.remarks():
        say(remark, "dim")


def _print_pattern_table(session: QuerySession, reply: PatternsReply) -> None:
    for line in session.display(reply).patterns(reply.patterns):
        print(line)
    if not reply.total:
        say("No log event matches.", "dim")
    elif len(reply.patterns) < reply.total:
        say(f"These are the commonest {len(reply.patterns):,} of {reply.total:,}.", "dim")
    _say_what_is_left_out(reply)


def _print_all(
    session: QuerySession, request: EventsRequest | SequencesRequest, limit: int
) -> None:
    pages: Iterator[EventsReply | SequencesReply] = event_pages(session.ask, request, limit)
    last = first = next(pages)
    display = session.display(first)
    for last in chain([first], pages):
        if isinstance(last, SequencesReply):
            _print_matches(session, display, last)
        else:
            _print_page(session, display, last)
    if session.as_json:
        return
    if not first.count:
        say(f"No {'log event' if isinstance(first, EventsReply) else 'sequence'} matches.", "dim")
    if isinstance(first, EventsReply) and first.hides_unlevelled:
        say("Some events have no level, and --level leaves those out.", "dim")
    if last.next:
        say(f"These are the first {limit:,}. There are more.", "dim")
    _say_what_is_left_out(first)


def _print_matches(session: QuerySession, display: AnswerDisplay, page: SequencesReply) -> None:
    if session.as_json:
        session.print_cited(*page.matches)
    else:
        for match in page.matches:
            print(*_match_lines(display, match, page.labels), "", sep="\n")
    sys.stdout.flush()


def _match_lines(display: AnswerDisplay, match: Match, labels: dict[str, str]) -> Iterator[str]:
    """Yield a heading with the match's group and its link, and then its lines."""
    name = display.name(labels.get(match.name, match.name)) if match.name else "-"
    heading = paint(f"{match.by} {name}, in {length_of_time(match.seconds * SECOND)}", "bold")
    yield f"{heading}  {paint(display.url(match.link), 'dim')}"
    yield from (f"  {line}" for line in display.events(match.events, labels))


def _follow(session: QuerySession, request: EventsRequest, limit: int) -> None:
    pages = event_pages(session.ask, request, limit)
    first = next(pages)
    display, left = session.display(first), limit or sys.maxsize
    new = new_event_pages(session.service, request, first, lambda text: say(text, "yellow"))
    for page in chain([first], pages, new):
        page.events = page.events[:left]
        _print_page(session, display, page)
        if not (left := left - len(page.events)):
            return


def _print_page(session: QuerySession, display: Display, page: EventList) -> None:
    if session.as_json:
        for event in page.events:
            print_json(event.to_dict())
    else:
        for line in display.events(page.events, page.labels):
            print(line)
    sys.stdout.flush()


def _say_what_is_left_out(reply: EventsReply | PatternsReply | SequencesReply) -> None:
    if reply.is_folded:
        say("It builds on earlier runs. --history N adds the lines of N of them.", "dim")
    for advice in reply.advice:
        say(advice, "dim")

"""`curator why`: what was unusual upstream of something, or in an incident."""

from typing import Annotated

import typer

from curator.analysis.why.answer import EARLIER_RUNS, Why
from curator.analysis.why.evidence import traceback_in
from curator.analysis.why.weights import LINE_KINDS, QUOTING_KINDS, SEVERE_KINDS
from curator.cli.names import NAME_HELP, given_names
from curator.cli.options import At, limit_option, shown_limit
from curator.cli.output.answer_display import AnswerDisplay, say_more
from curator.cli.output.terminal import paint
from curator.cli.session import QuerySession
from curator.queries.questions.why import WhyRequest

_FINDINGS_SHOWN = 10


def why(
    session: QuerySession,
    names: Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help=NAME_HELP)] = None,
    since: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="With no ID: an incident began then, as in 20m."),
    ] = None,
    until: Annotated[str | None, typer.Option(metavar="TIME", help="It ended then.")] = None,
    service: Annotated[
        str | None, typer.Option(metavar="NAME", help="Of an incident, only this service's.")
    ] = None,
    limit: Annotated[int | None, limit_option(_FINDINGS_SHOWN)] = None,
    history: Annotated[
        int, typer.Option(min=0, metavar="N", help="Read N of the earlier runs that it builds on.")
    ] = EARLIER_RUNS,
    at: At = None,
) -> None:
    """Show what was unusual upstream of something, or in an incident, likeliest cause first."""
    request = WhyRequest(
        id=given_names(names) if names else None,
        at=at,
        since=since,
        until=until,
        service=service,
        limit=shown_limit(limit, session.as_json, _FINDINGS_SHOWN),
        history=history,
    )
    session.print_answer(session.ask(request), print_why)


def print_why(display: AnswerDisplay, answer: Why, has_link: bool = True) -> None:
    for vertex in answer.of[:3]:
        print(display.vertex(vertex))
    is_sure = answer.clean and not answer.coverage.has_no_baseline
    print(paint(answer.headline, "green" if is_sure else None))
    for number, finding in enumerate(answer.findings, 1):
        if finding.usual and (number == 1 or not answer.findings[number - 2].usual):
            print(f"\n{paint('Usual for these steps:', 'dim')}")
        style = "dim" if finding.usual else "red" if finding.kind in SEVERE_KINDS else "yellow"
        says = "logged: " if finding.kind in LINE_KINDS else ""
        step = display.step(finding.step) + (f" ({finding.standing})" if finding.standing else "")
        print(f"\n{number:2}. {step} {paint(says + finding.summary, style)}")
        print(f"    {paint(finding.extent(display), 'dim')}")
        for vertex in finding.related[:3]:
            print(f"    {display.label(vertex)}  {paint(display.handle(vertex), 'dim')}")
        for event in finding.events[:1]:
            print(f"    {display.cited(event, is_whole=finding.kind not in QUOTING_KINDS)}")
        for line in display.traceback(text) if (text := traceback_in(finding)) else ():
            print(f"      {line}")
        print(f"    {display.path(finding.path)}")
    say_more(answer.more)
    # If the answer is not clean, list only the blind spots and not all that was checked.
    account = answer.coverage.account if answer.clean else answer.coverage.blind_spots
    if account and answer.findings:
        print()
    for sentence in account:
        print(paint(sentence, "dim"))
    display.close(answer.link if has_link else None, answer.gaps, answer.caveats)

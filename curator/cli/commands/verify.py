"""`curator verify`: provenance lines that were lost, altered or forged."""

from functools import partial

import typer

from curator.analysis.trust.verify import Verification
from curator.cli.options import Shown, shown_limit
from curator.cli.output.answer_display import AnswerDisplay, say_more
from curator.cli.output.terminal import paint, say
from curator.cli.session import QuerySession
from curator.queries.questions.checks import VerifyRequest

_STYLES = {"yes": "green", "no": "red"}


def verify(session: QuerySession, limit: Shown = None) -> None:
    """Find provenance lines that were lost, altered or forged. It exits with 1 if there are any."""
    answer = session.ask(VerifyRequest())
    limit = shown_limit(limit, session.as_json)
    session.print_answer(answer, partial(_print_problems, limit=limit))
    raise typer.Exit(0 if answer.ok else 1)


def _print_problems(display: AnswerDisplay, answer: Verification, limit: int) -> None:
    entries = [
        f"{paint('missing', 'red')}   {paint(f'{gap} on {gap.host}' if gap.host else str(gap))}"
        for gap in answer.gaps
    ]
    for conflict in answer.conflicts:
        which = paint(f"{len(conflict.events)} different lines {conflict.seq} of {conflict.src}")
        places = "".join(f"\n  {display.cited(event, is_whole=False)}" for event in conflict.events)
        entries.append(f"{paint('conflict', 'red')}  {which}{places}")
    for event in answer.refused:
        place = display.cited(event, is_whole=False)
        entries.append(f"{paint('refused', 'red')}   {paint(event.rejected or '')}\n  {place}")
    for entry in entries[: limit or None]:
        print(entry)
    say_more(limit and len(entries) - limit)
    print(paint(answer.headline, _STYLES.get(answer.verdict, "yellow")))
    for note in answer.notes:
        say(note, "dim")

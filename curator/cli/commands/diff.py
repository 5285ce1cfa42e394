"""`curator diff`: where a bad run first diverges from a good one."""

from typing import Annotated

import typer

from curator.analysis.descriptions import counted
from curator.analysis.diff.answer import Diff
from curator.analysis.diff.difference import Difference
from curator.cli.names import given_name
from curator.cli.options import At
from curator.cli.output.answer_display import AnswerDisplay
from curator.cli.output.terminal import paint, print_table
from curator.cli.session import QuerySession
from curator.queries.questions.diff import DiffRequest


def diff(
    session: QuerySession,
    good: Annotated[
        str,
        typer.Argument(metavar="GOOD", help="A right output, named as for `show`. Or BAD alone."),
    ],
    bad: Annotated[str | None, typer.Argument(metavar="BAD", help="The wrong one.")] = None,
    good_at: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="GOOD means the version that was current then."),
    ] = None,
    at: At = None,
) -> None:
    """Line up how two things were made, and show where they first part.

    With one name, it compares with the last run before the change that `why` finds, or else with
    the run before.
    """
    right, wrong = (given_name(good), given_name(bad)) if bad else (None, given_name(good))
    answer = session.ask(DiffRequest(good=right, bad=wrong, good_at=good_at, at=at))
    session.print_answer(answer, _print_diff)


def _print_diff(display: AnswerDisplay, answer: Diff) -> None:
    print_table([("good", display.vertex(answer.good)), ("bad", display.vertex(answer.bad))])
    print(paint(answer.headline, None if answer.first else "green"))
    last = None
    for each in answer.differences:
        if each.usual and not (last and last.usual):
            print(f"\n{paint('As between any two runs:', 'dim')}")
        if not last or (each.good, each.bad, each.usual) != (last.good, last.bad, last.usual):
            print(f"\n{_heading(display, each)}")
        print(f"  {paint(each.summary, 'dim' if each.usual else 'yellow')}")
        for event in each.events:
            print(f"    {display.cited(event, is_whole=False)}")
        last = each
    display.close(answer.link, answer.gaps, answer.caveats)


def _heading(display: AnswerDisplay, difference: Difference) -> str:
    steps = [step for step in (difference.good, difference.bad) if step]
    handles = " / ".join(display.handle(step) or step.id for step in steps)
    many = f", and {counted(difference.count - 1, 'more run')}" if difference.count > 1 else ""
    return f"{display.step(steps[-1])}  {paint(handles + many, 'dim')}"

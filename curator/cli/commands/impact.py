"""`curator impact`: the final outputs that a bad input, run or agent led to."""

import sys
from functools import partial
from typing import Annotated

import typer

from curator.analysis.descriptions import counted
from curator.analysis.impact import Impact
from curator.cli.names import Names, given_names
from curator.cli.options import At, Since, Until
from curator.cli.output.answer_display import AnswerDisplay
from curator.cli.output.terminal import paint, print_table, safe, say
from curator.cli.session import QuerySession
from curator.queries.questions.impact import ImpactRequest

_STOPS_SHOWN = 10


def impact(
    session: QuerySession,
    names: Names,
    since: Since = None,
    until: Until = None,
    by_name: Annotated[
        bool, typer.Option("--names", help="Print only the outputs' names, each once.")
    ] = False,
    at: At = None,
) -> None:
    """List the final outputs that a bad input, run or agent led to.

    Into a pipe it prints their ids, one a line. --since and --until keep to the steps that took
    the input, or that the agent ran, between those times.
    """
    answer = session.ask(ImpactRequest(id=given_names(names), at=at, since=since, until=until))
    session.print_answer(answer, partial(_print_impact, by_name=by_name))


def _print_impact(display: AnswerDisplay, answer: Impact, by_name: bool) -> None:
    say(answer.headline)
    for service in answer.services:
        span = " to ".join(
            dict.fromkeys(display.time(t)[:19] for t in (service.first_time, service.last_time))
        )
        made = f"{service.outputs:,} from" if service.outputs else "in"
        say(f"  {made} {service.name or 'no known service'}, {span}", "dim")
    if by_name or not sys.stdout.isatty():
        vertices = [output.vertex for output in answer.outputs]
        for text in dict.fromkeys(vertex.label if by_name else vertex.id for vertex in vertices):
            print(paint(text))
    else:
        print_table(
            (
                paint(o.service or "-", "magenta"),
                paint(display.time(o.time), "dim"),
                display.vertex(o.vertex),
            )
            for o in answer.outputs
        )
    if answer.stops:
        steps = counted(len(answer.stops), "step")
        say(f"{steps} on the way did not end well, or not yet:", "yellow")
    for stop in answer.stops[:_STOPS_SHOWN]:
        say(f"  {stop.step.label}  {stop.status}  {display.handle(stop.step)}", "dim")
    if answer.versions:
        say("Final outputs of each version of that name:")
    for each in answer.versions:
        which = f"{display.name(each.vertex.label)}  {display.handle(each.vertex)}"
        taken = "  (this answer)" if each.taken else ""
        say(f"  {each.outputs:6,}  {display.time(each.time)}  {safe(which)}{taken}", "dim")
    display.close(answer.link, answer.gaps)

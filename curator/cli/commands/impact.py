"""`curator impact`: the final outputs that a bad input, run or agent led to."""

import sys
from functools import partial
from typing import Annotated

import typer

from curator.analysis.descriptions import counted
from curator.analysis.impact import Impact, Output, Stop
from curator.analysis.impact_list import impact_csv
from curator.cli.names import Names, given_names
from curator.cli.options import At, Since, Until
from curator.cli.output.answer_display import AnswerDisplay
from curator.cli.output.terminal import paint, print_table, safe, say
from curator.cli.session import QuerySession
from curator.queries.questions.impact import ImpactRequest

_SHOWN = 10


def impact(
    session: QuerySession,
    names: Names,
    since: Since = None,
    until: Until = None,
    by_name: Annotated[
        bool, typer.Option("--names", help="Print only the outputs' names, each once.")
    ] = False,
    show_all: Annotated[
        bool, typer.Option("--all", help="Also list what lies in between, and every stopped step.")
    ] = False,
    as_csv: Annotated[
        bool, typer.Option("--csv", help="Print all that was touched as CSV, with the steps.")
    ] = False,
    at: At = None,
) -> None:
    """List the final outputs that a bad input, run or agent led to.

    Into a pipe it prints their ids, one a line. --since and --until keep to the steps that took
    the input, or that the agent ran, between those times.
    """
    if as_csv and (session.as_json or by_name):
        raise typer.BadParameter("--csv cannot be given with --json or --names.")
    answer = session.ask(ImpactRequest(id=given_names(names), at=at, since=since, until=until))
    if as_csv:
        _print_csv(impact_csv(answer))
    else:
        session.print_answer(answer, partial(_print_impact, by_name=by_name, show_all=show_all))


def _print_csv(text: str) -> None:
    if sys.stdout.isatty():
        print("\n".join(map(safe, text.split("\r\n"))), end="")
    else:
        sys.stdout.buffer.write(text.encode())


def _print_impact(display: AnswerDisplay, answer: Impact, by_name: bool, show_all: bool) -> None:
    say(answer.headline)
    for service in answer.services:
        span = " to ".join(
            dict.fromkeys(display.time(t)[:19] for t in (service.first_time, service.last_time))
        )
        made = f"{service.outputs:,} from" if service.outputs else "in"
        say(f"  {made} {service.name or 'no known service'}, {span}", "dim")
    between = answer.between if show_all else []
    if by_name or not sys.stdout.isatty():
        vertices = [output.vertex for output in (*answer.outputs, *between)]
        for text in dict.fromkeys(vertex.label if by_name else vertex.id for vertex in vertices):
            print(paint(text))
    else:
        _print_outputs(display, answer.outputs)
        if between:
            say("In between:")
            _print_outputs(display, between)
    if answer.between and not show_all:
        entities = counted(len(answer.between), "entity lies", "entities lie")
        say(f"{entities} in between. --all lists everything.", "dim")
    _print_stops(display, answer.stops, None if show_all else _SHOWN)
    if answer.versions:
        say("Final outputs of each version of that name:")
    for each in answer.versions:
        which = f"{display.name(each.vertex.label)}  {display.handle(each.vertex)}"
        taken = "  (this answer)" if each.taken else ""
        say(f"  {each.outputs:6,}  {display.time(each.time)}  {safe(which)}{taken}", "dim")
    display.close(answer.link, answer.gaps, answer.caveats)


def _print_outputs(display: AnswerDisplay, outputs: list[Output]) -> None:
    print_table(
        (
            paint(each.service or "-", "magenta"),
            paint(display.time(each.time), "dim"),
            display.vertex(each.vertex),
        )
        for each in outputs
    )


def _print_stops(display: AnswerDisplay, stops: list[Stop], most: int | None) -> None:
    if stops:
        say(f"{counted(len(stops), 'step')} on the way did not end well, or not yet:", "yellow")
    for stop in stops[:most]:
        say(f"  {safe(stop.step.label)}  {stop.status}  {display.handle(stop.step)}", "dim")
        for each in stop.inputs[:most]:
            used = f"{display.name(each.label)}  {display.handle(each)}"
            say(f"    used {safe(used.rstrip())}", "dim")
        _say_rest("    ", len(stop.inputs), most)
    _say_rest("  ", len(stops), most)


def _say_rest(indent: str, total: int, most: int | None) -> None:
    if most and total > most:
        say(f"{indent}and {total - most:,} more, which --all lists", "dim")

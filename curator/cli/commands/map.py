"""`curator map`: the system's steps and datasets by name, and what is unusual now."""

import sys
from itertools import groupby
from typing import Annotated, Literal

import typer

from curator.analysis.descriptions import first_line, length_of_time
from curator.analysis.system_map.answer import SystemMap
from curator.analysis.system_map.export import map_graph
from curator.analysis.system_map.nodes import MapNode
from curator.analysis.system_map.wording import short_names, volume_text
from curator.cli.options import Service, Until, limit_option
from curator.cli.output.answer_display import AnswerDisplay, say_more
from curator.cli.output.display import STATUS_STYLES
from curator.cli.output.terminal import paint, print_table, say
from curator.cli.session import QuerySession
from curator.formats import documents
from curator.queries.questions.system_map import MapRequest

_ALERTS_SHOWN, _CAUSES_SHOWN = 10, 3


def map(
    session: QuerySession,
    since: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="From then. By default, a week before the latest run."),
    ] = None,
    until: Until = None,
    service: Service = None,
    format: Annotated[
        Literal["dot", "graphml"] | None, typer.Option(help="Export it for a drawing program.")
    ] = None,
    limit: Annotated[int | None, limit_option(_ALERTS_SHOWN)] = None,
) -> None:
    """Show the steps and datasets by name, with their latest status, and what is unusual now."""
    if format and session.as_json:
        raise typer.BadParameter("Give --format or --json, not both.")
    answer = session.ask(MapRequest(since=since, until=until, service=service))
    if format:
        # These formats are UTF-8, whatever the terminal is.
        sys.stdout.buffer.write(f"{documents.write(map_graph(answer), format)}\n".encode())
    elif session.as_json:
        session.print_cited(answer)
    else:
        _print_map(session.display(answer), answer, _ALERTS_SHOWN if limit is None else limit)


def _print_map(display: AnswerDisplay, answer: SystemMap, limit: int) -> None:
    names = short_names(answer.nodes, display)
    for service, nodes in groupby(answer.nodes, key=lambda node: node.service):
        print(paint(service or "(no service)", "magenta"))
        print_table((_row(node, names, answer.until) for node in nodes), indent="  ")
        print()
    span = f"From {display.time(answer.since)[:16]} to {display.time(answer.until)[:16]}."
    print(paint(f"{span} {answer.headline}"))
    shown = answer.alerts[: limit or None]
    for number, alert in enumerate(shown, 1):
        style = "red" if alert.is_severe else "yellow"
        print(f"{number:2}. {paint(names[alert.nodes[0]], 'cyan')} {paint(alert.said, style)}")
    say_more(len(answer.alerts) - len(shown))
    for caveat in answer.remarks()[1:]:
        say(caveat, "dim")
    display.close(answer.link, [])


def _row(node: MapNode, names: dict[str, str], now: int) -> list[str]:
    causes = [first_line(names.get(key, key), 40) for key in node.causes[:_CAUSES_SHOWN]]
    more = [f"{len(node.causes) - len(causes):,} more"] if len(node.causes) > len(causes) else []
    return [
        paint(first_line(names[node.key], 70), "cyan" if node.kind == "step" else "bold"),
        paint(node.kind, "dim"),
        paint("" if node.state == "unknown" else node.state, STATUS_STYLES.get(node.state)),
        "" if node.time is None else f"{length_of_time(max(now - node.time, 0))} ago",
        volume_text(node),
        paint(f"← {', '.join([*causes, *more])}" if causes else "", "dim"),
    ]

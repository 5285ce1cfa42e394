"""`curator history`: a step's runs or a dataset's versions, and what changed between them."""

from typing import Annotated

import typer

from curator.analysis.baseline.plots import Plot, PlotPoint, amount_text
from curator.analysis.history.answer import History
from curator.cli.names import NAME_HELP, given_name
from curator.cli.options import Since, Until
from curator.cli.output.answer_display import AnswerDisplay
from curator.cli.output.display import STATUS_STYLES
from curator.cli.output.terminal import paint, print_listing, print_table
from curator.cli.session import QuerySession
from curator.queries.questions.system_map import ENTRIES, MOST_ENTRIES, HistoryRequest


def history(
    session: QuerySession,
    name: Annotated[str, typer.Argument(metavar="ID", help=NAME_HELP)],
    since: Since = None,
    until: Until = None,
    limit: Annotated[
        int, typer.Option(min=1, max=MOST_ENTRIES, metavar="N", help="Show the last N.")
    ] = ENTRIES,
) -> None:
    """Show a step's runs or a dataset's versions, with their numbers and what changed."""
    request = HistoryRequest(id=given_name(name), since=since, until=until, limit=limit)
    session.print_answer(session.ask(request), _print_history)


def _print_history(display: AnswerDisplay, answer: History) -> None:
    service = paint(f" in {answer.service}", "magenta") if answer.service else ""
    print(paint(display.name(answer.name), "bold") + service)
    print(paint(answer.headline))
    points = [{point.run: point for point in plot.points} for plot in answer.plots]
    rows = [
        [
            paint(display.time(entry.time)[:19], "dim"),
            paint(entry.status or "", STATUS_STYLES.get(entry.status or "")),
            *(_cell(p, own.get(entry.key)) for p, own in zip(answer.plots, points, strict=True)),
            paint(entry.logged, "red" if entry.errors else "yellow"),
            paint(display.short_handle(entry.vertex), "dim"),
            paint("; ".join(f"{each.kind}: {each.summary}" for each in entry.changes)),
        ]
        for entry in answer.entries
    ]
    if rows:
        titles = [plot.title.upper() for plot in answer.plots]
        print_listing(["TIME", "STATUS", *titles, "LOGGED", "ID", "CHANGES"], rows, False, "")
    if answer.schema_columns:
        print(f"\n{paint('COLUMNS', 'dim')}")
    print_table(
        [
            paint(column.name, "dim" if column.dropped else None),
            paint(column.type or ""),
            paint(column.change or "", "yellow"),
            paint(display.time(column.changed)[:19] if column.changed else "", "dim"),
        ]
        for column in answer.schema_columns
    )
    display.close(answer.link, [])


def _cell(plot: Plot, point: PlotPoint | None) -> str:
    if not point:
        return ""
    text = amount_text(point.value, plot.unit)
    if not point.unusual:
        return text
    return paint(f"{text} ({'low' if point.value < (point.low or 0) else 'high'})", "yellow")

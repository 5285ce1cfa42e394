"""`curator show`: one vertex, with its edges and the lines that stated it."""

from collections.abc import Iterator
from typing import Annotated

import typer

from curator.analysis.descriptions import kinds_of
from curator.analysis.runs.tracebacks import holds_traceback
from curator.analysis.runtime_descriptions import other_attributes, runtime_rows
from curator.analysis.table_text import split_statistics
from curator.cli.names import NAME_HELP, given_names
from curator.cli.options import At
from curator.cli.output.display import Display
from curator.cli.output.terminal import paint, print_json, print_table
from curator.cli.session import QuerySession
from curator.model.prov.vocabulary import END_TIME, START_TIME
from curator.queries.questions.vertices import Neighbours, ShowRequest, VertexDetails

_LISTED = 12


def show(
    session: QuerySession,
    name: Annotated[str, typer.Argument(metavar="ID", help=NAME_HELP)],
    at: At = None,
) -> None:
    """Show one vertex: its attributes, its edges and the lines that stated it."""
    request = ShowRequest(id=given_names([name]), at=at, listed=0 if session.as_json else _LISTED)
    reply = session.ask(request)
    for details in reply.vertices:
        if session.as_json:
            print_json(details.vertex.to_dict())
        else:
            _print_details(details, session.display(reply))


def _print_details(details: VertexDetails, display: Display) -> None:
    vertex = details.vertex
    print(display.vertex(vertex))
    rows = [
        ("id", paint(vertex.id)),
        ("kind", kinds_of(vertex)),
        ("imported" if details.is_imported else "first seen", display.first_seen(vertex)),
    ]
    times = {"started": details.started, "ended": details.ended}
    rows += [(name, display.time(time)) for name, time in times.items() if time]
    rows += [("in bundle", paint(display.name(id))) for id in vertex.to_dict()["bundles"]]
    statistics, attributes = split_statistics(other_attributes(vertex))
    said = {START_TIME: details.started, END_TIME: details.ended}
    for name, stated in sorted(attributes.items()):
        # One start or end is shown above. Several are those of several attempts.
        is_above = len(stated) == 1 and said.get(name)
        if not (is_above or holds_traceback(name, vertex)):
            rows += _under(display.name(name), [paint(display.value(value)) for value in stated])
    rows += [(name, paint(text)) for name, text in runtime_rows(details.runtime or vertex)]
    for heading, lines in statistics:
        rows += _under(heading, list(map(paint, lines)))
    for words, neighbours in details.relations.items():
        rows += _under(words, list(_neighbour_lines(neighbours, display)))
    places = [paint(display.place(event)) for event in details.stated_by]
    if len(places) > _LISTED:
        places[_LISTED:] = ["and more"]
    rows += _under("stated at", places)
    print_table(((paint(name, "dim"), text) for name, text in rows), indent="  ")
    if details.traceback:
        print()
        for line in details.traceback.expandtabs(4).splitlines():
            print(f"  {paint(line)}")


def _neighbour_lines(neighbours: Neighbours, display: Display) -> Iterator[str]:
    yield from map(display.vertex, neighbours.listed)
    if neighbours.has_unstated:
        yield "(not stated)"
    if (more := neighbours.total - len(neighbours.listed)) > 0:
        yield f"and {more:,} more"


def _under(name: str, texts: list[str]) -> list[tuple[str, str]]:
    """Return table rows that have the name only beside the first text."""
    return [("" if position else name, text) for position, text in enumerate(texts)]

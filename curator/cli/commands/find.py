"""`curator find`: the vertices that have some attribute values."""

import sys
from typing import Annotated, Literal

import typer

from curator.analysis.descriptions import kinds_of
from curator.cli.options import Limit
from curator.cli.output.terminal import paint, print_json, print_table, say
from curator.cli.session import QuerySession
from curator.queries.questions.vertices import FindRequest


def find(
    session: QuerySession,
    conditions: Annotated[
        list[str],
        typer.Argument(
            metavar="KEY=VALUE",
            help="An attribute and its whole value. A key can leave out prov: or curator:.",
        ),
    ],
    kind: Annotated[
        Literal["entity", "activity", "agent"] | None, typer.Option(help="Only this kind.")
    ] = None,
    limit: Limit = 0,
) -> None:
    """List the vertices that have all these attribute values, oldest first."""
    reply = session.ask(FindRequest(where=conditions, kind=kind, page_size=limit or None))
    display, found = session.display(reply), reply.vertices
    if session.as_json:
        for vertex in found:
            print_json(vertex.to_dict())
    elif not found:
        say("No vertex matches.", "dim")
    elif sys.stdout.isatty():
        marks = dict.fromkeys(reply.imported, " (imported)")
        print_table(
            (display.first_seen(v) + marks.get(v.id, ""), kinds_of(v), display.vertex(v))
            for v in found
        )
    else:
        # The full id comes first, so that another command can read it from stdin with `-`.
        for v in found:
            print(paint(v.id), kinds_of(v), display.label(v), display.status(v), sep="\t")

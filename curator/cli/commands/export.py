"""`curator export`: the graph, or a lineage, as a document."""

import shutil
import sys
from tempfile import TemporaryFile
from typing import Annotated

import typer

from curator.cli.names import NAME_HELP, given_names
from curator.cli.options import At
from curator.cli.output.terminal import say
from curator.cli.session import QuerySession
from curator.formats import documents
from curator.queries.questions.export import ExportRequest


def export(
    session: QuerySession,
    names: Annotated[list[str] | None, typer.Argument(metavar="ID", help=NAME_HELP)] = None,
    format: Annotated[documents.Written, typer.Option(help="json is PROV-JSON.")] = "json",
    at: At = None,
) -> None:
    """Print the whole graph as a document, or these vertices and their ancestors."""
    request = ExportRequest(id=given_names(names) if names else None, at=at, format=format)
    # Nothing is printed until the document is whole, since the start of one could pass for it.
    with TemporaryFile() as file:
        reply = session.explained(session.service.export(session.prepared(request), file))
        file.seek(0)
        # These formats are UTF-8, whatever the terminal is.
        shutil.copyfileobj(file, sys.stdout.buffer)
    sys.stdout.buffer.write(b"\n")
    for loss in reply.losses:
        say(loss, "dim")

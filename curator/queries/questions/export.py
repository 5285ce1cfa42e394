"""`export`: the graph, or a lineage, as one document."""

from collections.abc import Iterable
from dataclasses import dataclass
from io import BytesIO
from typing import IO, Annotated

from msgspec import Meta

from curator.analysis.extract import as_stated, extract
from curator.analysis.reply import Reply
from curator.analysis.reply_fields import Internal
from curator.formats import documents
from curator.formats.sorted_graph import no_room, sorted_graph
from curator.model.prov.graph import Graph
from curator.queries.context import Context
from curator.queries.request import At, Names, Request


@dataclass
class ExportReply(Reply):
    # This is empty if the document was written to a file.
    document: str
    # What the format cannot hold, and where a column was not followed exactly, in sentences.
    losses: list[str]


class ExportRequest(Request[ExportReply], At):
    """Give one document: the whole graph, or these vertices and their ancestors."""

    id: Names | None = None
    format: Annotated[documents.Written, Meta(description="json is PROV-JSON.")] = "json"
    # `id` lists the ids of all the vertices to export, so nothing is resolved or followed.
    exactly: Internal[bool] = False

    def answer(self, context: Context) -> ExportReply:
        reply = self.write(context, file := BytesIO())
        reply.document = file.getvalue().decode()
        return reply

    def write(self, context: Context, file: IO[bytes]) -> ExportReply:
        """Write the document to a temporary file. The whole graph is never held in memory."""
        store, caveats = context.graph, list[str]()
        pages: Iterable[Graph]
        if self.id is None:
            pages = (page for _, page in store.pages())
        elif self.exactly:
            pages = [as_stated(store, store.subgraph(self.id, frozenset()).vertices.values())]
        else:
            lineage, caveats = extract(store, context.resolve(self.id))
            pages = [lineage]
        with sorted_graph(pages, store.namespaces()) as graph:
            try:
                file.writelines(map(str.encode, documents.pieces(graph, self.format)))
                file.flush()
            except OSError as error:
                raise no_room(error) from error
            return ExportReply("", [*documents.losses(graph, self.format), *caveats])

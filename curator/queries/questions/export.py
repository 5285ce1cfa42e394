"""`export`: the graph, or a lineage, as one document."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from curator.analysis.extract import as_stated, extract
from curator.analysis.reply import Reply
from curator.analysis.reply_fields import Internal
from curator.formats import documents
from curator.queries.context import Context
from curator.queries.request import At, Names, Request


@dataclass
class ExportReply(Reply):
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
        store, caveats = context.graph, list[str]()
        if self.id is None:
            graph = store.load()
        elif self.exactly:
            graph = as_stated(store, store.subgraph(self.id, frozenset()).vertices.values())
        else:
            graph, caveats = extract(store, context.resolve(self.id))
        losses = [*documents.losses(graph, self.format), *caveats]
        return ExportReply(documents.write(graph, self.format), losses)

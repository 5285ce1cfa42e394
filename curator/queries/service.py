"""Answers requests from a store that this process has open, or from a server."""

from collections.abc import Callable
from typing import IO, TYPE_CHECKING, Protocol

from curator.analysis.reply import choice_remark
from curator.model.errors import NotFound
from curator.queries.context import Context, StoreSetup
from curator.queries.request import R, Request
from curator.settings import Settings, is_server_url
from curator.store import connect
from curator.tokens import READ_TOKEN, read_secret

if TYPE_CHECKING:
    from curator.queries.questions.export import ExportReply, ExportRequest


class QueryService(Protocol):
    def ask(self, request: Request[R]) -> R: ...

    def export(self, request: "ExportRequest", file: IO[bytes]) -> "ExportReply":
        """Write the document to a temporary file. It is whole only if this returns."""

    def close(self) -> None: ...


class LocalService:
    def __init__(self, setup: StoreSetup) -> None:
        self._setup, self.zone = setup, setup.zone

    def ask(self, request: Request[R]) -> R:
        return self._answer(request, request.answer)

    def export(self, request: "ExportRequest", file: IO[bytes]) -> "ExportReply":
        return self._answer(request, lambda context: request.write(context, file))

    def _answer(self, request: Request[R], answer: Callable[[Context], R]) -> R:
        context = Context(self._setup, request)
        try:
            reply = answer(context)
        except NotFound as error:
            # Another version of the name may be the one that has an answer.
            remarks = map(choice_remark, context.choices)
            raise type(error)(" ".join([str(error), *remarks])) from None
        reply.choices = context.choices
        if request.for_display:
            reply.namespaces = context.graph.namespaces()
        return reply

    def close(self) -> None:
        self._setup.database.close()


def open_service(settings: Settings, token: str | None = None) -> QueryService:
    """Open the store that the settings name. An http(s) URL names a server."""
    if not is_server_url(settings.db):
        database = connect(*settings.store_urls, create=False)
        return LocalService(
            StoreSetup(database, settings.zone, settings.logs, settings.upkeep, is_private=True)
        )
    # The HTTP client is slow to import, and a local store does not need it.
    from curator.queries.remote import RemoteService

    return RemoteService(settings.db, token or read_secret(READ_TOKEN))

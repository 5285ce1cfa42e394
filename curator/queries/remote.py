"""Sends requests to another Curator's server."""

from typing import IO, TYPE_CHECKING

from curator.queries.request import R, Request
from curator.queries.wire import EXPORT_ROUTE, QUERY_ROUTE, decode, encode, reply_type
from curator.server_connection import ServerConnection
from curator.tokens import READ_TOKEN

if TYPE_CHECKING:
    from curator.queries.questions.export import ExportReply, ExportRequest


class RemoteService:
    def __init__(self, url: str, token: str | None) -> None:
        self._server = ServerConnection(url, READ_TOKEN, token)

    def ask(self, request: Request[R]) -> R:
        body = self._server.post(f"{QUERY_ROUTE}/{type(request).__name__}", encode(request))
        reply: R = decode(body, reply_type(type(request)))
        return reply

    def export(self, request: "ExportRequest", file: IO[bytes]) -> "ExportReply":
        line = bytearray()
        with self._server.stream(EXPORT_ROUTE, encode(request)) as response:
            for block in response.iter_bytes():
                if not line.endswith(b"\n"):
                    start, line_break, block = block.partition(b"\n")
                    line += start + line_break
                file.write(block)
        reply: ExportReply = decode(bytes(line), reply_type(type(request)))
        return reply

    def close(self) -> None:
        self._server.close()

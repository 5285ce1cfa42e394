"""Sends an export from a temporary file.

The document is whole before the reply begins. So a failure has its own status, a reply that is cut
short falls short of its Content-Length, and a slow client does not keep a turn at the store.
"""

from collections.abc import Iterator
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import IO

from fastapi import Response
from fastapi.responses import StreamingResponse

from curator.formats import documents
from curator.queries.questions.export import ExportRequest
from curator.queries.wire import encode
from curator.server.api.state import ServerState

_BLOCK_BYTES = 1 << 18


async def export_reply(state: ServerState, request: ExportRequest, with_reply: bool) -> Response:
    """Return the document. `with_reply` puts a line before it, which holds the service's reply."""
    with ExitStack() as on_failure:
        file = on_failure.enter_context(TemporaryFile())
        reply = await state.in_turn(lambda: state.queries.export(request, file))
        on_failure.pop_all()
    start = encode(reply) + b"\n" if with_reply else b""
    headers = {
        # A browser would show XML, and users' text is in it.
        "Content-Disposition": f'attachment; filename="lineage.{request.format}"',
        "Content-Length": str(len(start) + file.tell()),
    }
    media_type = documents.WRITERS[request.format].media_type
    return StreamingResponse(_blocks(start, file), headers=headers, media_type=media_type)


def _blocks(start: bytes, file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        yield start
        while block := file.read(_BLOCK_BYTES):
            yield block

"""Takes in a request's body, within the limits, and waits for its commit."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from fastapi import Request
from starlette.requests import ClientDisconnect

from curator.ingest.files.decoding import GZIP_MAGIC
from curator.ingest.intake import Outcome
from curator.ingest.sources.deliveries import Delivery
from curator.model.limits import MAX_REQUEST_BYTES
from curator.server import limits
from curator.server.api.replies import peer_of
from curator.server.api.state import ServerState
from curator.server.listeners.spool import ReadDeadline, Spool, gunzip
from curator.server.refusals import Reason, Refused, too_large

# A function that returns the key of a body's receipt. It runs in a thread, and may refuse the body.
ReceiptOf = Callable[[bytes], str]


async def commit(
    request: Request,
    state: ServerState,
    source: str,
    receipt_of: ReceiptOf | None = None,
    tag: str | None = None,
) -> Outcome:
    """Read the body, make it a delivery of this source, and wait until that has committed."""
    is_compressed = _is_compressed(request)

    def unpack(data: bytes) -> Delivery:
        if not is_compressed and data.startswith(GZIP_MAGIC):
            raise Refused(Reason.MALFORMED, "The body is gzip. Add `Content-Encoding: gzip`.")
        data = gunzip(data) if is_compressed else data
        receipt = receipt_of(data) if receipt_of else None
        return Delivery(source, data, tag, peer_of(request.scope), str(request.client), receipt)

    with Spool() as body:
        await _receive(request, body, MAX_REQUEST_BYTES)
        async with state.writer.turn(limits.QUEUE_WAIT_SECONDS):
            committed = state.writer.submit(await asyncio.to_thread(unpack, body.take()))
    outcome = await committed
    if outcome.failure:
        raise Refused(Reason.STORE_DOWN if outcome.is_temporary else Reason.FAULT, outcome.failure)
    return outcome


async def read_body(request: Request, limit: int) -> bytes:
    with Spool() as body:
        await _receive(request, body, limit)
        return body.take()


def _is_compressed(request: Request) -> bool:
    encoding = request.headers.get("content-encoding", "").lower()
    if encoding not in ("", "identity", "gzip", "x-gzip"):
        raise Refused(Reason.MALFORMED, "The only Content-Encoding that is read is gzip.")
    return encoding.endswith("gzip")


async def _receive(request: Request, body: Spool, limit: int) -> None:
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large(limit)
    blocks, deadline = request.stream(), ReadDeadline()
    with suppress(ClientDisconnect):
        while block := await deadline.wait(anext(blocks, b"")):
            body.add(block)
            if body.size > limit:
                raise too_large(limit)
        return
    raise Refused(Reason.MALFORMED, "It closed in the middle of a request.")

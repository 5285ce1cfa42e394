"""The routes that Curator's own commands and Python API use. They may change with each release."""

import gzip
from typing import TypeVar

import msgspec
from fastapi import APIRouter, Depends, Request, Response

from curator.ingest.sources.table import SOURCES
from curator.ingest.sources.upload_messages import POSITIONS_ROUTE, UPLOAD_ROUTE, PositionsQuery
from curator.model.errors import BadInput, NotFound
from curator.queries.catalog import REQUESTS
from curator.queries.questions.export import ExportRequest
from curator.queries.wire import EXPORT_ROUTE, QUERY_ROUTE, decode, encode
from curator.server import limits
from curator.server.api.downloads import export_reply
from curator.server.api.replies import json_reply
from curator.server.api.request_body import commit, read_body
from curator.server.api.state import State
from curator.server_connection import VERSION, VERSION_HEADER, is_same_release

T = TypeVar("T")
_WORTH_COMPRESSING = 16 << 10


async def _require_same_release(http: Request) -> None:
    if not is_same_release(http.headers.get(VERSION_HEADER, "")):
        raise BadInput(f"This route serves only the commands of Curator {VERSION}.")


router = APIRouter(include_in_schema=False, dependencies=[Depends(_require_same_release)])


@router.post(f"{QUERY_ROUTE}/{{name}}")
async def query(state: State, http: Request, name: str) -> Response:
    if name not in REQUESTS:
        raise NotFound(f"Curator {VERSION} does not answer this question.")
    body = await read_body(http, limits.QUERY_BYTES)

    def work() -> Response:
        data = encode(state.queries.ask(_decoded(body, REQUESTS[name])))
        if len(data) < _WORTH_COMPRESSING or "gzip" not in http.headers.get("accept-encoding", ""):
            return Response(data, media_type="application/json")
        headers = {"Content-Encoding": "gzip"}
        return Response(gzip.compress(data, 1), headers=headers, media_type="application/json")

    return await state.in_turn(work)


@router.post(EXPORT_ROUTE)
async def export(state: State, http: Request) -> Response:
    request = _decoded(await read_body(http, limits.QUERY_BYTES), ExportRequest)
    return await export_reply(state, request, with_reply=True)


@router.post(POSITIONS_ROUTE)
async def positions(state: State, http: Request) -> Response:
    """Tell a sender how far files with this first line have been read."""
    asked = _decoded(await read_body(http, limits.QUERY_BYTES), PositionsQuery)
    return json_reply(await state.in_turn(lambda: state.positions.known(asked)))


@router.post(f"{UPLOAD_ROUTE}/{{source}}")
async def upload(state: State, http: Request, source: str) -> Response:
    """Commit a document, or the next part of a log file."""
    if source not in SOURCES or not SOURCES[source].is_upload:
        raise NotFound(f"Curator {VERSION} does not take this kind of upload.")
    outcome = await commit(http, state, source)
    return json_reply(outcome.reply)


def _decoded(body: bytes, kind: type[T]) -> T:
    try:
        message: T = decode(body, kind)
    except (msgspec.DecodeError, RecursionError) as error:
        raise BadInput(f"The request cannot be read: {error}.") from None
    return message

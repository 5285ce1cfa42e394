"""The routes that ask the query service. Most are made from its catalog."""

from inspect import getdoc
from typing import Annotated, Any

from fastapi import APIRouter, Path, Query, Request, Response
from pydantic import Field, create_model

from curator.formats import documents
from curator.model.event import Event
from curator.model.prov.vertices import Vertex
from curator.queries.catalog import ROUTES
from curator.queries.public_json import to_json
from curator.queries.questions import cursors
from curator.queries.questions.checks import DismissRequest
from curator.queries.questions.export import ExportRequest
from curator.queries.questions.logs import MAX_ID, EventRequest
from curator.queries.questions.vertices import ShowRequest
from curator.queries.request import NAME
from curator.queries.wire import reply_type
from curator.server.api.downloads import export_reply
from curator.server.api.mounted import EXPLORER
from curator.server.api.replies import json_reply
from curator.server.api.schemas import Parameters, failures, parameters_model, schema_of
from curator.server.api.state import ServerState, State

NOT_FOUND = failures(
    {404: "No vertex, event, finding or cursor has that name, or it is ambiguous."}
)

router = APIRouter(tags=["Ask"], responses=NOT_FOUND)


def request_of(kind: Any, parameters: Parameters, **more: Any) -> Any:
    """Return the request that a query string asks for. An empty list counts as not given."""
    given = {name: value for name, value in parameters.model_dump().items() if value != []}
    return kind(**given, **more)


async def _answer(state: ServerState, request: Any, explorer: str | None = None) -> Response:
    def work() -> Response:
        reply = state.queries.ask(request)
        if isinstance(request, cursors.DeleteCursorRequest):
            return Response(status_code=204)
        return json_reply(to_json(reply, explorer if reply.cites else None))

    return await state.in_turn(work)


def _add_route(method: str, path: str, name: str, kind: Any) -> None:
    reply = reply_type(kind)
    query: Any = Annotated[parameters_model(kind, reply.cites), Query()]

    async def ask(state: State, http: Request, parameters: query) -> Response:
        explorer = state.explorer_url or f"{http.scope['root_path']}{EXPLORER}/"
        return await _answer(state, request_of(kind, parameters), explorer)

    async def ask_cursor(state: State, name: str, parameters: query) -> Response:
        return await _answer(state, request_of(kind, parameters, name=name))

    is_empty = method == "DELETE"
    router.add_api_route(
        f"/{path}",
        ask_cursor if "{name}" in path else ask,
        methods=[method],
        name=name,
        description=getdoc(kind),
        status_code=204 if is_empty else 200,
        response_model=None if is_empty else schema_of(reply, reply.cites),
    )


for _path, _kind in ROUTES.items():
    _add_route("GET", _path, _path.replace("/", "_"), _kind)
_add_route("POST", "findings/dismiss", "dismiss_findings", DismissRequest)
_add_route("PUT", "cursors/{name}", "open_cursor", cursors.OpenCursorRequest)
_add_route("GET", "cursors/{name}/events", "read_cursor", cursors.ReadCursorRequest)
_add_route("POST", "cursors/{name}/commit", "commit_cursor", cursors.CommitCursorRequest)
_add_route("POST", "cursors/{name}/seek", "seek_cursor", cursors.SeekCursorRequest)
_add_route("DELETE", "cursors/{name}", "delete_cursor", cursors.DeleteCursorRequest)


class _OneName(Parameters):
    id: str = Field(description=NAME)
    at: str | None = Field(None, description="A name means the version current then.")


_OTHERS = list[str], Field(description="Up to 100 more ids with this name, newest first.")
_NamedVertex = create_model("NamedVertex", __base__=schema_of(Vertex), others=_OTHERS)
_ExportQuery: Any = Annotated[parameters_model(ExportRequest), Query()]


@router.get("/vertex", response_model=_NamedVertex)
async def vertex(state: State, parameters: Annotated[_OneName, Query()]) -> Response:
    """Show one vertex. For its edges, ask `/connected` with `depth=1`."""
    request = ShowRequest(id=[parameters.id], at=parameters.at)
    reply = await state.ask(request)
    others = [other.id for choice in reply.choices for other in choice.others]
    return json_reply({**reply.vertices[0].vertex.to_dict(), "others": others})


@router.get("/events/{id}", response_model=schema_of(Event))
async def event(state: State, id: Annotated[int, Path(ge=0, le=MAX_ID)]) -> Response:
    """Show one event, with the lines that continue it."""
    reply = await state.ask(EventRequest(id=id))
    return json_reply(reply.event.to_dict())


@router.get(
    "/export",
    description=getdoc(ExportRequest),
    response_class=Response,
    responses={200: {"content": {each.media_type: {} for each in documents.WRITERS.values()}}},
)
async def export(state: State, parameters: _ExportQuery) -> Response:
    return await export_reply(state, request_of(ExportRequest, parameters), with_reply=False)

"""The routes' parameters and replies as OpenAPI describes them, made from the query types."""

from collections.abc import Sequence
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, is_typeddict

from msgspec import Meta
from pydantic import BaseModel, ConfigDict, Field, create_model

from curator.analysis.reply_fields import Link, Time
from curator.model.event import Event, EventJson
from curator.model.patterns.counting import Pattern, PatternJson
from curator.model.prov.edges import Edge, EdgeJson
from curator.model.prov.vertices import Vertex, VertexJson
from curator.queries.public_json import public_fields
from curator.queries.request import bare_type

# A route bounds what the Python API leaves open.
_ROUTE_FIELDS: dict[str, Any] = {
    "page_size": (int, Field(1000, ge=1, le=10_000, description="A page may hold fewer."))
}
_FINDINGS_BY_DEFAULT = 100
_LIMITS = "ge", "le", "min_length", "max_length", "description"
_JSON_TYPES: dict[Any, Any] = {
    Vertex: VertexJson,
    Edge: EdgeJson,
    Event: EventJson,
    Pattern: PatternJson,
    Link: str,
    Time: Annotated[str, "ISO 8601, in UTC."],
}


class Failure(BaseModel):
    detail: str


class Parameters(BaseModel):
    # A misspelt filter must not pass for no filter.
    model_config = ConfigDict(extra="forbid")


def parameters_model(request: Any, cites: bool = False) -> type[Parameters]:
    """Return the model of a request's query string. A reply that `cites` gets a default limit."""
    defaults = {each.name: each.default for each in fields(request)}
    if cites:
        defaults["limit"] = _FINDINGS_BY_DEFAULT
    parameters: dict[str, Any] = {
        name: _ROUTE_FIELDS.get(name) or _parameter(hint, defaults[name])
        for name, hint in public_fields(request).items()
    }
    return create_model(request.__name__, __base__=Parameters, **parameters)


def _parameter(hint: Any, default: Any) -> tuple[Any, Any]:
    kind, settings = bare_type(hint), _settings_in(hint)
    if get_origin(kind) is Sequence:
        return list[str], Field(... if default is MISSING else [], **settings)
    if default is MISSING:
        return kind, Field(**settings)
    return kind | None if default is None else kind, Field(default, **settings)


def _settings_in(hint: Any) -> dict[str, Any]:
    """Return the limits and the description that a type's annotations give, for pydantic."""
    if type(None) in get_args(hint):
        return _settings_in(get_args(hint)[0])
    settings: dict[str, Any] = {}
    for each in getattr(hint, "__metadata__", ()):
        meta = Meta(description=each) if isinstance(each, str) else each
        settings |= {n: getattr(meta, n) for n in _LIMITS if getattr(meta, n) is not None}
    return settings


def schema_of(kind: Any, cites: bool = False) -> Any:
    """Return the pydantic type of what `to_json` makes of a reply, or of a part of one."""
    if cites and kind in (Vertex, Event):
        return _CITED[kind]
    kind, origin = _JSON_TYPES.get(kind, kind), get_origin(_JSON_TYPES.get(kind, kind))
    if origin is Annotated:
        return Annotated[schema_of(get_args(kind)[0], cites), Field(**_settings_in(kind))]
    if origin and origin is not Literal:
        arguments = tuple(schema_of(each, cites) for each in get_args(kind))
        return (Union if origin is UnionType else origin)[arguments]
    return _model_of(kind, cites) if is_dataclass(kind) or is_typeddict(kind) else kind


@cache
def _model_of(kind: type, cites: bool) -> type[BaseModel]:
    keys: dict[str, Any] = {
        name: (schema_of(hint, cites), ...) for name, hint in public_fields(kind).items()
    }
    return create_model(kind.__name__.removesuffix("Json").removesuffix("Reply"), **keys)


_CITED: dict[type, Any] = {
    Vertex: create_model("CitedVertex", id=str, kinds=list[str], label=str, link=str),
    Event: create_model("CitedEvent", __base__=schema_of(Event), link=str),
}


def failures(meanings: dict[int, str]) -> dict[int | str, dict[str, Any]]:
    """Return the failures that a route documents: these, and those that any route can have."""
    common = {
        401: "The token is missing or wrong.",
        403: "The `Host` is foreign, or a page on another site sent it.",
        422: "A parameter is wrong.",
        503: "The server is overloaded or the store is down. Try again.",
    }
    return {
        status: {"model": Failure, "description": meaning}
        for status, meaning in sorted((common | meanings).items())
    }

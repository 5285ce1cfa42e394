"""Requests and replies as JSON that loses nothing, between two Curators of one release."""

from functools import cache
from typing import Any, get_type_hints

import msgspec

from curator.analysis.reply_fields import Link, Time
from curator.model.prov.edges import Edge
from curator.model.prov.values import Attributes
from curator.model.prov.vertices import Declarations, Vertex

QUERY_ROUTE = "/api/v1/query"
# This answers with the reply on one line, and then the document.
EXPORT_ROUTE = f"{QUERY_ROUTE}/export/document"

# Each of these travels as the arguments of its constructor.
_ARGUMENTS: dict[type, dict[str, Any]] = {
    Vertex: {
        "id": str,
        "declarations": Declarations,
        "attributes": Attributes,
        "first_seen": int | None,
        "last_seen": int | None,
        "exit": tuple[int, str] | None,
    },
    Edge: {
        "relation": str,
        "source": str | None,
        "target": str | None,
        "attributes": Attributes,
        "identifier": str | None,
        "bundles": frozenset[str],
        "id": str,
    },
}


def encode(message: object) -> bytes:
    return msgspec.json.encode(message, enc_hook=_to_builtins)


def decode(data: bytes, kind: Any) -> Any:
    return msgspec.json.decode(data, type=kind, dec_hook=_from_builtins)


def reply_type(request: Any) -> Any:
    return get_type_hints(request.answer)["return"]


def _to_builtins(value: Any) -> Any:
    if isinstance(value, Time | Link):
        return int(value) if isinstance(value, Time) else str(value)
    names = _ARGUMENTS[Vertex if isinstance(value, Vertex) else Edge]
    return [getattr(value, name) for name in names]


def _from_builtins(kind: type, value: Any) -> Any:
    if kind in (Time, Link):
        return kind(value)
    return kind(*msgspec.convert(value, _tuple_of(kind)))


@cache
def _tuple_of(kind: type) -> Any:
    return tuple.__class_getitem__(tuple(_ARGUMENTS[kind].values()))

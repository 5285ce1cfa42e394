"""A reply as the JSON that `--json` prints and the HTTP API gives."""

from dataclasses import is_dataclass
from functools import cache
from typing import Any, ClassVar, get_origin, get_type_hints

from curator.analysis.explorer_links import link_to
from curator.analysis.reply_fields import INTERNAL, Link, Time
from curator.model.event import Event
from curator.model.patterns.counting import Pattern
from curator.model.prov.edges import Edge
from curator.model.prov.vertices import Vertex
from curator.model.times import to_iso


def to_json(value: Any, explorer: str | None = None) -> Any:
    """With the explorer's URL, each vertex is cited in short, and it and each event has a link."""
    if explorer is not None and isinstance(value, Vertex):
        cited = {"id": value.id, "kinds": sorted(value.kinds), "label": value.label}
        return cited | {"link": explorer + link_to(value)}
    if explorer is not None and isinstance(value, Event):
        return {**value.to_dict(), "link": explorer + link_to(value)}
    if isinstance(value, Event | Vertex | Edge | Pattern):
        return value.to_dict()
    if is_dataclass(value):
        kind: Any = type(value)
        value = {name: getattr(value, name) for name in public_fields(kind)}
    if isinstance(value, dict):
        return {name: to_json(each, explorer) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [to_json(item, explorer) for item in value]
    if isinstance(value, Time):
        return to_iso(value)
    return f"{explorer}{value}" if isinstance(value, Link) else value


@cache
def public_fields(kind: type) -> dict[str, Any]:
    """Return the type of each field of a request or reply that is not internal."""
    return {
        name: hint
        for name, hint in get_type_hints(kind, include_extras=True).items()
        if get_origin(hint) is not ClassVar and INTERNAL not in getattr(hint, "__metadata__", ())
    }

"""Finds vertices by attributes, named the short way that people name them."""

from collections.abc import Sequence

from curator.analysis.naming import expansions
from curator.model.errors import BadInput
from curator.model.jsontext import storable_text
from curator.model.values import has_values
from curator.model.vertices import Vertex
from curator.store import Query


def read_pair(text: str) -> tuple[str, str]:
    name, equals, value = storable_text(text).partition("=")
    if not (name and equals):
        raise BadInput(f"{text!r} is not KEY=VALUE.")
    return name, value


def find_vertices(
    graph: Query, conditions: Sequence[tuple[str, str]], kind: str | None = None
) -> list[Vertex]:
    """Those that meet every (name, text), oldest first. `status` also means `curator:status`."""
    first, *others = [
        [
            (name, text)
            for name in _spellings(graph, key)
            for text in (given, *expansions(graph, given))
        ]
        for key, given in conditions
    ]
    found = {vertex.id: vertex for name, text in first for vertex in graph.find({name: text})}
    matching = (
        vertex
        for vertex in found.values()
        if (kind is None or kind in vertex.kinds)
        and all(
            any(has_values(vertex.attributes, {name: [text]}) for name, text in forms)
            for forms in others
        )
    )
    return sorted(matching, key=lambda vertex: (vertex.first_seen or 0, vertex.id))


def _spellings(graph: Query, name: str) -> list[str]:
    short = [] if ":" in name else [f"prov:{name}", f"curator:{name}"]
    return [name, *short, *expansions(graph, name)]

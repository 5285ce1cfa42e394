"""Finds vertices by attributes, named the short way that people name them."""

from collections.abc import Callable, Iterator, Sequence

from curator.analysis.descriptions import Describer, status_of
from curator.analysis.names import expansions
from curator.model.errors import BadInput
from curator.model.prov.values import has_values
from curator.model.prov.vertices import Vertex
from curator.model.text.jsontext import storable_text
from curator.store import Query

# No record states this status. It is inferred from the lack of an exit.
_UNFINISHED = ("status", "unfinished")


def is_pair(text: str) -> bool:
    name, equals, _ = text.partition("=")
    return bool(equals) and name.split() == [name]


def read_pair(text: str) -> tuple[str, str]:
    name, equals, value = storable_text(text).partition("=")
    if not (name and equals):
        raise BadInput(f"{text!r} is not KEY=VALUE.")
    return name, value


def find_vertices(
    graph: Query, conditions: Sequence[tuple[str, str]], kind: str | None = None
) -> list[Vertex]:
    """Return the vertices that meet every (name, text) condition, oldest first.

    A short name such as `status` also means `curator:status`.
    """
    stated = [forms_of(graph, *pair) for pair in conditions if pair != _UNFINISHED]
    first, *others = stated or [[]]
    found = {vertex.id: vertex for name, text in first for vertex in graph.find({name: text})}
    if _UNFINISHED in conditions:
        among = found.values() if stated else graph.unfinished_activities()
        found = {vertex.id: vertex for vertex in among if status_of(vertex) == "unfinished"}
    matching = (
        vertex
        for vertex in found.values()
        if (kind is None or kind in vertex.kinds)
        and all(_has_any(vertex, forms) for forms in others)
    )
    return sorted(matching, key=lambda vertex: (vertex.first_seen or 0, vertex.id))


def matcher(graph: Query, words: Describer, text: str) -> Callable[[Vertex], bool]:
    """Return a test for `KEY=VALUE`, or for text in a label or value, ignoring case."""
    key, equals, given = text.partition("=")
    if not (key and equals):
        return lambda vertex: any(text.lower() in each.lower() for each in _texts(words, vertex))
    forms = forms_of(graph, key, given)
    return lambda vertex: _has_any(vertex, forms) or (key, given) == ("status", status_of(vertex))


def forms_of(graph: Query, key: str, given: str) -> list[tuple[str, str]]:
    """Return the (name, text) pairs that `key=given` may stand for."""
    texts = given, *expansions(graph, given)
    return [(name, text) for name in _spellings(graph, key) for text in texts]


def _texts(words: Describer, vertex: Vertex) -> Iterator[str]:
    yield words.name(vertex.label)
    for values in vertex.attributes.values():
        yield from map(words.value, values)


def _has_any(vertex: Vertex, forms: list[tuple[str, str]]) -> bool:
    return any(has_values(vertex.attributes, {name: [text]}) for name, text in forms)


def _spellings(graph: Query, name: str) -> list[str]:
    short = [] if ":" in name else [f"prov:{name}", f"curator:{name}"]
    return [name, *short, *expansions(graph, name)]

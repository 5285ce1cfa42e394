"""The vertices that a rule's table of attributes stands for."""

import re
from collections.abc import Callable, Iterator
from fnmatch import translate

from curator.analysis.search import find_vertices, forms_of
from curator.model.prov.values import value_text
from curator.model.prov.vertices import Vertex
from curator.store import Query

# These are not read as attributes, since a vertex that has only an id has them too.
_NAMES = ("id", "label")


def glob(pattern: str) -> Callable[[str], object]:
    """Return a matcher in which `*` is any text and `?` is any one character."""
    return re.compile(translate(pattern.replace("[", "[[]"))).match


class Selector:
    def __init__(self, store: Query, wanted: dict[str, str]) -> None:
        self._store, self._wanted = store, wanted
        self._tests = {key: self._test(key, pattern) for key, pattern in wanted.items()}

    def __call__(self, vertex: Vertex) -> bool:
        """Return whether the vertex matches. An empty selector matches nothing."""
        for test in self._tests.values():
            if not test(vertex):
                return False
        return bool(self._tests)

    def __str__(self) -> str:
        return " ".join(f"{key}={pattern}" for key, pattern in self._wanted.items())

    def lacking(self, vertex: Vertex) -> list[str]:
        return [
            f"{key}={self._wanted[key]}" for key, test in self._tests.items() if not test(vertex)
        ]

    def in_store(self) -> Iterator[Vertex]:
        """Find the matches by the index if a value has no wildcard, or else by a full scan."""
        if plain := self._plain():
            return filter(self, find_vertices(self._store, [plain]))
        ids = {id for _, page in self._store.pages() for id, v in page.vertices.items() if self(v)}
        return iter(self._store.subgraph(ids, frozenset()).vertices.values())

    def first_seen_between(self, since: int, until: int) -> Iterator[Vertex]:
        terms = forms_of(self._store, *plain) if (plain := self._plain()) else []
        return filter(self, self._store.first_seen_between(since, until, terms))

    def _plain(self) -> tuple[str, str] | None:
        """Return an attribute and a value with no wildcard, by which the index can find matches."""
        pairs = (pair for pair in self._wanted.items() if pair[0] not in _NAMES)
        return next(((key, text) for key, text in pairs if not {"*", "?"} & set(text)), None)

    def _test(self, key: str, pattern: str) -> Callable[[Vertex], object]:
        if key in _NAMES:
            matches = glob(pattern)
            return lambda vertex: matches(vertex.id if key == "id" else vertex.label)
        forms = [(name, glob(text)) for name, text in forms_of(self._store, key, pattern)]

        def test(vertex: Vertex) -> bool:
            for name, matches in forms:
                for value in vertex.attributes.get(name, ()):
                    if matches(value_text(value)):
                        return True
            return False

        return test

"""The queries that a key-value store answers from a few kinds of lookup."""

import re
from abc import abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from heapq import nlargest
from itertools import chain, islice

from curator.model.prov.edges import Edge
from curator.model.prov.graph import Graph
from curator.model.prov.values import has_values, to_attributes, value_text
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import ALL_RELATIONS, LABEL
from curator.store.backends import Backend
from curator.store.errors import StoreError
from curator.store.graph_store import GraphStore, Term, one_of_each_label, spread
from curator.store.keyvalue.records import End, merged_edges
from curator.store.packed import RELATION_NAMES
from curator.store.search_terms import FILE_NAME, file_names, has_in_name, stated_title, term

_TERMS_AT_ONCE = 100
_is_edge_id = re.compile("[0-9a-fA-F]{32}").fullmatch


class KeyValueGraphStore(GraphStore):
    """A graph that is kept as sets: each vertex's statements and edges, and each term's ids.

    The lookups take and give vertex ids as UTF-8, and terms as the search index holds them.
    """

    # The newest version of its layout that the store can read.
    FORMAT: int

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _stored_format(self) -> int | None:
        """Return the version of the stored layout, or None if there is no graph."""

    @abstractmethod
    def _create(self) -> None:
        """Make an empty graph. Another process may be doing the same."""

    @abstractmethod
    def _vertices(self, ids: Iterable[bytes]) -> dict[str, Vertex]: ...

    @abstractmethod
    def _last_seen(self, ids: Iterable[bytes]) -> Mapping[bytes, float]:
        """Return a time for each of these ids that is a vertex."""

    @abstractmethod
    def _ends(self, ids: Collection[str], upstream: bool) -> list[End]:
        """Return the edges that leave or arrive at these ids. "" gives those with no source."""

    @abstractmethod
    def _source_of(self, digest: bytes) -> bytes | None:
        """Return the source of the edge that has this id, or None if there is no such edge."""

    @abstractmethod
    def _listed(self, terms: Sequence[Term]) -> list[set[bytes]]:
        """Return the ids that the search index lists under each term."""

    @abstractmethod
    def _terms_by_part(self, text: str) -> Iterator[Term]:
        """Yield the labels and titles that may hold the text, in any letter case."""

    @abstractmethod
    def _ids_by_part(self, text: str) -> Iterator[list[bytes]]:
        """Yield batches of the ids that may hold the text, in any letter case."""

    def opened(self, create: bool) -> Backend:
        """Check the stored format and return the open store, or else close it."""
        try:
            if (found := self._stored_format()) is None and not create:
                raise StoreError(
                    f"{self} holds no Curator graph. Make one with `curator ingest` or `rebuild`."
                )
            if found is None:
                self._create()
            elif found > self.FORMAT:
                raise StoreError(
                    f"{self} was written by a newer Curator: its format is {found}, and this "
                    f"version reads up to {self.FORMAT}. Upgrade Curator to open it."
                )
        except BaseException:
            self.close()
            raise
        return Backend(self, None, self.close)

    def subgraph(self, ids: Collection[str], relations: frozenset[str] = ALL_RELATIONS) -> Graph:
        graph = Graph()
        graph.vertices = self._vertices(map(str.encode, ids))
        for edge in self._edges(graph.vertices, upstream=True) if relations else ():
            if edge.relation in relations and edge.target in graph.vertices:
                graph.edges[edge.id] = edge
        return graph

    def edge(self, id: str) -> Edge | None:
        source = self._source_of(bytes.fromhex(id)) if _is_edge_id(id) else None
        leaving = [] if source is None else self._edges([source.decode()], upstream=True)
        return next((edge for edge in leaving if edge.id == id.lower()), None)

    def edges_of(self, ids: Collection[str], upstream: bool) -> list[Edge]:
        return self._edges(set(ids) - {""}, upstream)

    def find(self, attributes: Mapping[str, object]) -> list[Vertex]:
        wanted = to_attributes(attributes)
        pairs = [(name, value_text(value)) for name, values in wanted.items() for value in values]
        ids = self._candidates(pairs) if pairs else chain.from_iterable(self._ids_by_part(""))
        return [
            vertex for vertex in self._oldest_first(ids) if has_values(vertex.attributes, wanted)
        ]

    def find_any(self, name: str, texts: Collection[str]) -> list[Vertex]:
        return self._oldest_first(chain(*self._listed([(name, term(text)) for text in texts])))

    def find_edges(self, attributes: Mapping[str, object]) -> list[Edge]:
        wanted = to_attributes(attributes)
        return [edge for _, page in self.pages() for edge in page.find_edges(wanted)]

    def find_files(self, file_name: str) -> list[Vertex]:
        found = self.find_any(FILE_NAME, [file_name])
        return [vertex for vertex in found if file_name in file_names(vertex)]

    def find_titled(self, text: str) -> list[Vertex]:
        listed = self._listed([(name, term(text)) for name in self._title_attributes()])
        return [each for each in self._oldest_first(chain(*listed)) if stated_title(each) == text]

    def find_by_part(self, text: str, limit: int) -> list[Vertex]:
        batches = chain(self._ids_by_term(text), self._ids_by_part(text))
        candidates = (vertex for ids in batches for vertex in self._vertices(ids).values())
        found = (vertex for vertex in candidates if has_in_name(vertex, text))
        return list(islice(one_of_each_label(found, text), limit))

    def samples(self, name: str, texts: Collection[str], size: int) -> dict[str, list[Vertex]]:
        listed = self._to_sample([(name, term(text)) for text in texts], size)
        chosen = [spread(sorted(ids), size) for ids in listed]
        found = self._vertices(chain(*chosen))
        return {
            text: [found[id] for id in map(bytes.decode, ids) if id in found]
            for text, ids in zip(texts, chosen, strict=True)
        }

    def _neighbours(
        self, ids: Collection[str], relations: frozenset[str], upstream: bool
    ) -> Iterable[str]:
        ends = self._ends(ids, upstream)
        return [
            far for _, relation, far, _ in ends if far and RELATION_NAMES[relation] in relations
        ]

    def _edges(self, ids: Collection[str], upstream: bool) -> list[Edge]:
        return merged_edges(self._ends(ids, upstream), upstream)

    def _page(self, ids: Iterable[bytes], is_first: bool) -> Graph:
        """Return these vertices and the edges that leave them."""
        page = Graph()
        page.vertices = self._vertices(ids)
        # The edges that have no source come with the first page.
        page.add(self._edges([*page.vertices, ""] if is_first else page.vertices, upstream=True))
        return page

    def _candidates(self, pairs: Sequence[Term]) -> set[bytes]:
        """Return ids that include all that have every (attribute name, text)."""
        return set.intersection(*self._listed([(name, term(text)) for name, text in pairs]))

    def _to_sample(self, terms: Sequence[Term], size: int) -> list[set[bytes]]:
        """Return, for each term, enough of its ids to draw a fair sample of this size from."""
        return self._listed(terms)

    def _ids_by_term(self, text: str) -> Iterator[list[bytes]]:
        """Yield batches of ids whose title may hold the text, and the newest of each such label."""
        terms = self._terms_by_part(text)
        while some := list(islice(terms, _TERMS_AT_ONCE)):
            listed = self._listed(some)
            seen = self._last_seen(chain(*listed))
            yield [
                id
                for (name, _), ids in zip(some, listed, strict=True)
                for id in (
                    nlargest(1, ids & seen.keys(), seen.__getitem__) if name == LABEL else ids
                )
            ]

    def _oldest_first(self, ids: Iterable[bytes]) -> list[Vertex]:
        return sorted(self._vertices(ids).values(), key=lambda v: (v.first_seen or 0, v.id))

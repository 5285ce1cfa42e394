"""The graph store on SQL."""

import sys
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from heapq import nlargest
from itertools import chain, islice

from sqlalchemy import ColumnElement, delete, func, select

from curator.model.prov.edges import Edge
from curator.model.prov.graph import Graph
from curator.model.prov.values import has_values, to_attributes, value_text
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import ALL_RELATIONS, LABEL, SERVICE, STATUS
from curator.model.times import EARLIEST, END_OF_TIME
from curator.store.deadlocks import retried
from curator.store.graph_store import Batch, GraphStore, Sizes, Term, by_step, one_of_each_label
from curator.store.packed import KIND_BITS, RELATION_NUMBERS, PackedGraph
from curator.store.run_index import run_place
from curator.store.search_terms import (
    FILE_NAME,
    MAX_TERM_LENGTH,
    file_names,
    has_in_name,
    stated_title,
    term,
)
from curator.store.sql.counters import read_counter
from curator.store.sql.engine import SqlDatabase
from curator.store.sql.graph.listing import Listing, OutwardReader
from curator.store.sql.graph.name_search import keys_by_part, keys_titled
from curator.store.sql.graph.periods import BLOCK_SIZE, Search, find_blocks, key_ranges
from curator.store.sql.graph.queries import (
    ALL_EDGES,
    ALL_VERTICES,
    ARRIVING_FROM,
    LISTED_UNDER_ANY,
    SOME_ARRIVING,
    relation_mask,
)
from curator.store.sql.graph.reader import (
    assemble,
    key_list_of,
    named_edges,
    selected_vertices,
    vertices_by_key,
    vertices_where,
    with_edges,
)
from curator.store.sql.graph.runs import count_runs, latest_keys, recent_keys
from curator.store.sql.graph.samples import keys_beside, sample_keys
from curator.store.sql.graph.writer import read_sizes, remove_edges, remove_vertices, write_graph
from curator.store.sql.names import NONE, WHOLE_NAME, keys_of, names_of
from curator.store.sql.schema import (
    EDGES_ROW,
    MAX_ROWS,
    edges,
    graph_sizes,
    namespaces,
    periods,
    runs,
    terms,
    unfinished,
    vertices,
)

_PAGE_KEYS = 5000
_TERMS_AT_ONCE = 500
# A database passes over about this many rows in the time that one takes to be read and used.
_SKIPPED = 16


class SqlGraphStore(GraphStore):
    def __init__(self, database: SqlDatabase) -> None:
        self.database = database
        self._dialect, self._queries = database.dialect, database.queries

    def __str__(self) -> str:
        return self._dialect.shown

    def add_packed(self, graph: PackedGraph) -> None:
        if graph.ids or graph.edges or graph.namespaces:
            retried(partial(self._write, graph))

    def remove_edges(self, edges: Collection[Edge]) -> None:
        with self.database.writing() as session:
            remove_edges(session, edges)

    def remove_vertices(self, ids: Collection[str]) -> None:
        with self.database.writing() as session:
            remove_vertices(session, self._queries, ids)

    def clear(self) -> None:
        with self.database.writing() as session:
            for table in (
                edges,
                terms,
                runs,
                unfinished,
                periods,
                graph_sizes,
                vertices,
                namespaces,
            ):
                session.execute(delete(table))

    def check(self) -> list[str]:
        with self.database.scanning() as session:
            read_counter(session, "names")
        return []

    def subgraph(self, ids: Collection[str], relations: frozenset[str] = ALL_RELATIONS) -> Graph:
        with self.database.reading() as session:
            columns = session.fetch_columns(self._queries.vertices, keys=key_list_of(session, ids))
            return with_edges(session, self._queries, columns, relations)

    def edge(self, id: str) -> Edge | None:
        return next(iter(self._edges_where(edges.c.id == id.lower())), None)

    def edges_of(self, ids: Collection[str], upstream: bool) -> list[Edge]:
        with self.database.reading() as session:
            keys = key_list_of(session, ids)
            rows = session.fetch(self._queries.edges_of[upstream], keys=keys, relations=-1)
            return named_edges(session, self._queries, rows)

    def find(self, attributes: Mapping[str, object]) -> list[Vertex]:
        wanted = to_attributes(attributes)
        pairs = [(name, value_text(value)) for name, values in wanted.items() for value in values]
        return [vertex for vertex in self._indexed(pairs) if has_values(vertex.attributes, wanted)]

    def find_any(self, name: str, texts: Collection[str]) -> list[Vertex]:
        wanted, size = sorted(map(term, texts)), _TERMS_AT_ONCE
        with self.database.reading() as session:
            attribute, keys = keys_of(session, [name]).get(name), set[int]()
            for start in range(0, len(wanted) if attribute else 0, size):
                some = wanted[start : start + size]
                listed = session.scalars(LISTED_UNDER_ANY, {"attribute": attribute, "terms": some})
                keys.update(listed)
            return list(vertices_by_key(session, self._queries, keys).values()) if keys else []

    def find_edges(self, attributes: Mapping[str, object]) -> list[Edge]:
        wanted = to_attributes(attributes)
        candidates = self._edges_where(*([edges.c.detail != ""] if wanted else []))
        return [edge for edge in candidates if has_values(edge.attributes, wanted)]

    def find_files(self, file_name: str) -> list[Vertex]:
        return [v for v in self._indexed([(FILE_NAME, file_name)]) if file_name in file_names(v)]

    def find_titled(self, text: str) -> list[Vertex]:
        with self.database.reading() as session:
            found = vertices_where(session, vertices.c.key.in_(keys_titled(session, text)))
        return [vertex for vertex in found if stated_title(vertex) == text]

    def find_by_part(self, text: str, limit: int) -> list[Vertex]:
        with self.database.scanning() as session:
            selections = keys_by_part(session, text)
            candidates = (
                v
                for each in selections
                for v in selected_vertices(session, self._queries, each, limit)
            )
            found = (vertex for vertex in candidates if has_in_name(vertex, text))
            return list(islice(one_of_each_label(found, text), limit))

    def recent_activities(self, limit: int, status: str | None = None) -> list[Vertex]:
        having = [] if status is None else [(STATUS, status)]
        return _last_seen(self.last_active(having, (), EARLIEST, END_OF_TIME, limit), limit)

    def count_listed(self, terms: Collection[Term], most: int) -> int:
        with self.database.reading() as session:
            return Listing(session, terms).count(session, min(most, MAX_ROWS))

    def nearest_made(
        self, terms: Collection[Term], time: int, earlier: bool, size: int
    ) -> Iterator[Batch]:
        search = Search("latest", until=time) if earlier else Search("earliest", since=time)
        return self._outwards(search, terms, (), size) if terms else iter([Batch([], None)])

    def last_active(
        self, any_of: Collection[Term], all_of: Collection[Term], since: int, until: int, size: int
    ) -> Iterator[Batch]:
        for found, horizon in self._outwards(Search("active", since, until), any_of, all_of, size):
            yield Batch([vertex for vertex in found if "activity" in vertex.kinds], horizon)

    def first_seen_between(
        self, since: int, until: int, any_of: Collection[Term] = ()
    ) -> list[Vertex]:
        batches = self._outwards(Search("latest", since, until), any_of, (), BLOCK_SIZE)
        found = (vertex for batch in batches for vertex in batch.vertices)
        return [vertex for vertex in found if since <= (vertex.first_seen or 0) <= until]

    def unfinished_activities(self) -> list[Vertex]:
        with self.database.reading() as session:
            keys = session.scalars(select(unfinished.c.vertex)).all()
            return list(vertices_by_key(session, self._queries, keys).values())

    def arriving_between(self, id: str, since: int, until: int) -> list[Edge] | None:
        with self.database.reading() as session:
            blocks = [block for block, _ in find_blocks(session, Search("latest", since, until))]
            key, size = keys_of(session, [id]).get(id, NONE), len(blocks) * BLOCK_SIZE // _SKIPPED
            if not session.fetch(self._queries.hubs, keys=self._dialect.key_list([key]), size=size):
                return None
            fetch = partial(session.fetch, ARRIVING_FROM, key=key)
            rows = [row for a, z in key_ranges(blocks) for row in fetch(first=a, last=z)]
            return named_edges(session, self._queries, rows)

    def some_arriving(self, ids: Collection[str], relation: str, limit: int) -> list[Edge]:
        with self.database.reading() as session:
            number, keys = RELATION_NUMBERS[relation], keys_of(session, ids).values()
            fetch = partial(session.fetch, SOME_ARRIVING, relation=number, size=limit)
            return named_edges(
                session, self._queries, [row for key in keys for row in fetch(key=key)]
            )

    def samples(self, name: str, texts: Collection[str], size: int) -> dict[str, list[Vertex]]:
        with self.database.reading() as session:
            attribute = keys_of(session, [name]).get(name, NONE)
            chosen = {
                text: sample_keys(session, self._queries, attribute, term(text), size)
                for text in texts
            }
            found = vertices_by_key(session, self._queries, {*chain(*chosen.values())})
        return {text: [found[key] for key in own if key in found] for text, own in chosen.items()}

    def runs_beside(self, runs: Collection[Vertex], earlier: bool, sizes: Sizes) -> list[Vertex]:
        with self.database.reading() as session:
            keys, chosen = keys_of(session, [LABEL, SERVICE, *(run.id for run in runs)]), set[int]()
            for (label, service), own in by_step(run for run in runs if run.id in keys).items():
                key = (min if earlier else max)(keys[run.id] for run in own)
                fetch = partial(
                    session.fetch,
                    attribute=keys.get(LABEL, NONE),
                    term=term(label),
                    service=keys[SERVICE] if service else NONE,
                    service_name=term(service or ""),
                )
                chosen.update(keys_beside(session, self._queries, fetch, key, earlier, sizes))
            return list(vertices_by_key(session, self._queries, chosen).values())

    def latest_runs(self, until: int, limit: int) -> list[Vertex]:
        with self.database.reading() as session:
            keys = latest_keys(session, until, limit)
            found = vertices_by_key(session, self._queries, keys)
        return [found[key] for key in keys if key in found]

    def recent_runs(self, runs: Sequence[Vertex], until: int, size: int) -> list[list[Vertex]]:
        with self.database.reading() as session:
            keys = [recent_keys(session, run_place(run).step, until, size) for run in runs]
            found = vertices_by_key(session, self._queries, {*chain(*keys)})
        return [[found[key] for key in reversed(own) if key in found] for own in keys]

    def count_runs(self, runs: Sequence[Vertex], since: int, until: int, most: int) -> list[int]:
        with self.database.reading() as session:
            return [count_runs(session, run_place(run).step, since, until, most) for run in runs]

    def activities_between(self, since: int, until: int, limit: int) -> list[Vertex]:
        def is_then(run: Vertex) -> bool:
            first, last = run.first_seen, run.last_seen
            return first is not None and last is not None and first <= until and last >= since

        batches = self.last_active((), (), since, until, limit)
        then = (Batch(list(filter(is_then, found)), horizon) for found, horizon in batches)
        return _last_seen(then, limit)[::-1]

    def hubs(self, ids: Collection[str], size: int) -> set[str]:
        with self.database.reading() as session:
            rows = session.fetch(self._queries.hubs, keys=key_list_of(session, ids), size=size)
        return {id for (id,) in rows}

    def ids_containing(self, text: str, limit: int) -> list[str]:
        found = ALL_VERTICES.with_only_columns(WHOLE_NAME).limit(min(limit, MAX_ROWS))
        with self.database.scanning() as session:
            ids = session.scalars(found.where(self._dialect.contains(WHOLE_NAME, text)))
            return [id for id in ids if text in id]

    def labels_from(self, prefix: str, limit: int) -> list[str]:
        found: set[str] = set()
        some = select(terms.c.term).distinct().order_by(terms.c.term).limit(limit)
        some = some.where(terms.c.term.between(prefix, prefix + chr(0x10FFFF)))
        with self.database.reading() as session:
            for key in keys_of(session, [LABEL, FILE_NAME]).values():
                found.update(session.scalars(some.where(terms.c.attribute == key)))
        return sorted(label for label in found if len(label) < MAX_TERM_LENGTH)[:limit]

    def namespaces(self) -> set[tuple[str, str]]:
        with self.database.reading() as session:
            rows = session.execute(select(namespaces)).all()
            text = names_of(session, set(chain(*rows)))
        return {(text[prefix], text[iri]) for prefix, iri in rows}

    def counts(self) -> dict[str, int]:
        with self.database.scanning() as session:
            sizes = read_sizes(session)
        edge_count = sizes.pop(EDGES_ROW, 0)
        kinds = {
            kind: sum(count for bits, count in sizes.items() if bits & bit)
            for kind, bit in KIND_BITS.items()
        }
        return {"vertices": sum(sizes.values()), "edges": edge_count, **kinds}

    def pages(self, after: str | None = None) -> Iterator[tuple[str, Graph]]:
        with self.database.scanning() as session:
            last_key = read_counter(session, "names")
        start = int(after or NONE)
        while start <= last_key:
            end = min(start + _PAGE_KEYS - 1, last_key)
            with self.database.reading() as session:
                rows = session.execute(ALL_EDGES.where(edges.c.source.between(start, end))).all()
                page = Graph(vertices_where(session, vertices.c.key.between(start, end)))
                page.add(named_edges(session, self._queries, rows))
                later = select(func.min(vertices.c.key)).where(vertices.c.key > end)
                start = session.scalar(later) or last_key + 1
                self._dialect.drop_cached_pages(session.connection)
            yield str(end + 1), page

    def seen_before(self, time: int) -> dict[str, int]:
        last_seen = vertices.c.last_seen
        old = ALL_VERTICES.with_only_columns(WHOLE_NAME, last_seen).where(last_seen < time)
        with self.database.scanning() as session:
            return dict(session.execute(old.order_by(last_seen, vertices.c.key)).all())

    def load(self) -> Graph:
        with self.database.scanning() as session:
            # Read edges first, so that a concurrent write cannot leave an edge without its ends.
            edge_columns = session.fetch_columns(ALL_EDGES)
            vertex_columns = session.fetch_columns(ALL_VERTICES)
        graph = assemble(vertex_columns, edge_columns, keep_loose=True)
        graph.namespaces = self.namespaces()
        return graph

    def _write(self, graph: PackedGraph) -> None:
        with self.database.writing() as session:
            write_graph(session, self._queries, graph)

    def _lineage(
        self,
        starts: set[str],
        relations: frozenset[str],
        upstream: bool,
        depth: int | None,
        limit: int | None,
    ) -> Graph:
        if depth is None and (not limit or self._dialect.limit_ends_recursion):
            with self.database.reading() as session:
                reached = session.fetch_columns(
                    self._queries.reachable(upstream, bool(limit)),
                    keys=key_list_of(session, starts),
                    relations=relation_mask(relations),
                    limit=min((limit or 0) + 1, sys.maxsize),
                )
                if not limit or len(reached[0]) <= limit:
                    return with_edges(session, self._queries, reached, relations)
        return super()._lineage(starts, relations, upstream, depth, limit)

    def _neighbours(
        self, ids: Collection[str], relations: frozenset[str], upstream: bool
    ) -> Iterable[str]:
        with self.database.reading() as session:
            keys, mask = key_list_of(session, ids), relation_mask(relations)
            rows = session.fetch(self._queries.neighbours[upstream], keys=keys, relations=mask)
        return [id for (id,) in rows]

    def _agents(self, ids: Collection[str]) -> set[str]:
        with self.database.reading() as session:
            rows = session.fetch(self._queries.agents, keys=key_list_of(session, ids))
        return {id for (id,) in rows}

    def _outwards(
        self, search: Search, any_of: Collection[Term], all_of: Collection[Term], size: int
    ) -> Iterator[Batch]:
        """Yield the vertices that have these terms, block by block in the order of the search."""
        reader: OutwardReader | None = None
        while True:
            # No connection is held while the caller works.
            with self.database.reading() as session:
                reader = reader or OutwardReader(
                    Listing(session, any_of, all_of, search.order == "active"), search, size
                )
                keys, horizon = reader.next_keys(session)
                found = vertices_by_key(session, self._queries, keys)
            yield Batch([found[key] for key in sorted(found)], horizon)
            if horizon is None:
                return

    def _indexed(self, pairs: list[tuple[str, str]]) -> list[Vertex]:
        """Return the vertices that the search index lists under every (attribute name, text)."""
        with self.database.reading() as session:
            keys = keys_of(session, {name for name, _ in pairs})
            if any(name not in keys for name, _ in pairs):
                return []
            listed = (_is_listed_under(keys[name], text) for name, text in pairs)
            return vertices_where(session, *listed)

    def _edges_where(self, *conditions: ColumnElement[bool]) -> list[Edge]:
        with self.database.scanning() as session:
            return named_edges(
                session, self._queries, session.execute(ALL_EDGES.where(*conditions)).all()
            )


def _last_seen(batches: Iterable[Batch], limit: int) -> list[Vertex]:
    """Return the `limit` vertices that were seen last, newest first."""
    found: list[Vertex] = []
    for some, horizon in batches:
        found = nlargest(limit, found + some, key=lambda run: (run.last_seen or 0, run.id))
        if horizon is not None and sum((run.last_seen or 0) >= horizon for run in found) == limit:
            break
    return found


def _is_listed_under(attribute: int, text: str) -> ColumnElement[bool]:
    listed = terms.c.attribute == attribute, terms.c.term == term(text)
    return vertices.c.key.in_(select(terms.c.vertex).where(*listed))

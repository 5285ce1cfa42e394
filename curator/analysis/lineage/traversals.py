"""`ancestors`, `descendants`, `connected` and `paths`, as every front end asks them."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from typing import Any, TypeAlias

from curator.analysis.lineage import walk
from curator.analysis.lineage.column_caveats import column_caveats
from curator.analysis.lineage.column_graph import column_graph
from curator.analysis.lineage.lineage import Lineage
from curator.analysis.names import Asked
from curator.model.prov.graph import Graph
from curator.model.prov.traversal import followed_relations
from curator.model.prov.vocabulary import ALL_RELATIONS
from curator.store import Query
from curator.store.collector import collector_paused


@dataclass(frozen=True, kw_only=True)
class Options(walk.Bounds):
    """The limits of a traversal, and the edges that it follows."""

    relations: frozenset[str] | None = None
    # Follow the plain PROV traversal.
    all_edges: bool = False

    @property
    def plain(self) -> dict[str, Any]:
        """Return the keywords of the store's own traversals."""
        return {"depth": self.depth, "relations": self.relations, "limit": self.limit}


@dataclass(frozen=True)
class Found:
    graph: Graph
    # Where a tree of it begins, and which ways it goes from there. True is upstream.
    roots: list[str]
    directions: tuple[bool, ...]
    # The older versions whose earlier runs were left out.
    folded: Collection[str] = ()
    # For each step that only encloses others, the time after which its lines do not count.
    ends: dict[str, int] = field(default_factory=dict)
    # Where a column could not be followed exactly, in sentences.
    caveats: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, lineage: Lineage, roots: list[str]) -> "Found":
        graph, folded = column_graph(lineage), {node.shown_id for node in lineage.folded}
        caveats = column_caveats(lineage) if lineage.columns else []
        return cls(graph, roots, (lineage.upstream,), folded, lineage.ends, caveats)


Traversal: TypeAlias = Callable[[Query, Asked, Options], Found]


def read_relations(given: Iterable[str]) -> frozenset[str] | None:
    """Parse the names of relations. Each given text may list several, separated by commas."""
    names = [name for listed in given for name in listed.split(",")]
    return followed_relations(names) if names else None


@collector_paused()
def ancestors(store: Query, asked: Asked, options: Options) -> Found:
    if options.all_edges:
        return _plain(store, store.ancestors, asked, options, (True,))
    links = walk.links_of(store, options.relations)
    return Found.of(walk.ancestors(links, asked.ids, asked.at, options), asked.ids)


@collector_paused()
def descendants(store: Query, asked: Asked, options: Options) -> Found:
    if options.all_edges:
        return _plain(store, store.descendants, asked, options, (False,))
    links = walk.links_of(store, options.relations)
    return Found.of(walk.descendants(links, asked.ids, options), asked.ids)


def connected(store: Query, asked: Asked, options: Options) -> Found:
    """Return all that is joined to these vertices. This ignores causes, and follows every edge."""
    return _plain(store, store.connected, asked, options, (True, False))


def paths(store: Query, asked: Asked, options: Options) -> Found:
    """Return every route by which one of the two came from the other; with none, the two alone."""
    ids, caveats = whole_tables(store, asked.ids)
    if options.all_edges:
        graph = store.paths(ids[0], ids[-1], **options.plain)
    elif ids != asked.ids:
        return _column_routes(store, asked, options)
    else:
        graph = _routes(store, asked, options)
    effects = [id for id in ids if graph.edges_of([id], upstream=True)]
    return Found(graph, effects[:1] or ids, (True,), caveats=caveats)


def whole_tables(store: Query, ids: list[str]) -> tuple[list[str], list[str]]:
    """Return the ids with each column's table in its place, and a caveat if there is a column."""
    tables = {each.id: each.table for each in walk.links_of(store).columns.with_ids(ids)}
    caveats = ["Whole tables are followed, because plain PROV edges do not tell columns apart."]
    return list(dict.fromkeys(tables.get(id, id) for id in ids)), caveats if tables else []


def _plain(
    store: Query,
    traverse: Callable[..., Graph],
    asked: Asked,
    options: Options,
    directions: tuple[bool, ...],
) -> Found:
    ids, caveats = whole_tables(store, asked.ids)
    return Found(traverse(ids, **options.plain), ids, directions, caveats=caveats)


def _column_routes(store: Query, asked: Asked, options: Options) -> Found:
    """Walk from the end that is a column, since a walk from a whole table stays whole."""
    links, ends = walk.links_of(store, options.relations), (asked.ids[0], asked.ids[-1])
    graph, caveats = Graph(links.vertex(links.current(id)[0]) for id in ends), list[str]()
    for effect, cause in (ends, ends[::-1]):
        if links.columns.with_id(effect):
            near, far, lineage = effect, cause, walk.ancestors(links, [effect], asked.at, options)
        else:
            near, far, lineage = cause, effect, walk.descendants(links, [cause], options)
        if lineage.nodes_of(far):
            return Found.of(lineage.leading_to(far), [near])
        caveats += column_caveats(lineage)
        graph.truncated |= lineage.truncated
    return Found(graph, asked.ids, (True,), caveats=list(dict.fromkeys(caveats)))


def _routes(store: Query, asked: Asked, options: Options) -> Graph:
    links, ends = walk.links_of(store, options.relations), (asked.ids[0], asked.ids[-1])
    # The route may lead to an earlier generation than the latest.
    latest = partial(walk.ancestors, links, at=asked.at)
    walks: list[Callable[[list[str]], Lineage]] = [latest]
    walks += [] if asked.at else [partial(walk.ancestors_of_all, links)]
    for ancestors_of, (effect, cause) in product(walks, (ends, ends[::-1])):
        upstream: Lineage = ancestors_of([effect])
        if cause in upstream.vertices:
            routes = upstream.leading_to(cause).graph
            return routes.paths(
                effect, cause, depth=options.depth, limit=options.limit, relations=ALL_RELATIONS
            )
    return store.subgraph(ends, frozenset())

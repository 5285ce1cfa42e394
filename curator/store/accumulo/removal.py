"""Removes edges and vertices. Lookup keys go last, so an interrupted removal can be retried."""

from collections.abc import Callable, Collection, Iterable, Mapping

from curator.model.prov.edges import Edge
from curator.model.prov.vertices import Vertex
from curator.store.accumulo import layout
from curator.store.accumulo.cells import Changes, Key
from curator.store.accumulo.client import AccumuloClient
from curator.store.accumulo.layout import EDGES, edge_member, name_in, row_of, term_name
from curator.store.accumulo.places import Place
from curator.store.accumulo.reader import Reader, statements_in, vertices_in
from curator.store.accumulo.sets import discard_member
from curator.store.keyvalue.records import SUGGESTED, End, stated_edges
from curator.store.keyvalue.spreading import IS_SPREAD
from curator.store.search_terms import search_terms


def remove_edges(client: AccumuloClient, edges: Collection[Edge]) -> None:
    ids = {edge.id for edge in edges}
    ends = Reader(client).ends({edge.source or "" for edge in edges}, upstream=True)
    stated = zip(ends, stated_edges(ends, upstream=True), strict=True)
    _unlink(client, [(end, edge) for end, edge in stated if edge.id in ids], upstream=True)


def remove_vertices(client: AccumuloClient, ids: Collection[str]) -> None:
    reader, named = Reader(client), set(ids) - {""}
    for upstream in (True, False):
        ends = reader.ends(named, upstream)
        _unlink(client, zip(ends, stated_edges(ends, upstream), strict=True), upstream)
    # All that is left of the edges is the marks of the sets that were spread.
    cells = reader.cells(map(str.encode, named), [*layout.VERTEX, *EDGES.values()])
    vertices = vertices_in(cells).values()
    # A step from ids is also listed under the labels that merging has dropped.
    _unlist(client, [*vertices, *statements_in(cells)])
    places = {(name_in(c.row), Place.read(c.qualifier)) for c in cells if c.family == layout.PLACE}
    # A write that was interrupted may have listed an activity, and not recorded where.
    places |= {(each.id.encode(), Place.of(each)) for each in vertices if "activity" in each.kinds}
    entries, rows = Changes(), Changes()
    for key in {key for id, place in places for key in place.entries(id)}:
        entries.delete(*key)
    for cell in cells:
        rows.delete(cell.row, cell.family, cell.qualifier)
    client.write(entries)
    client.write(rows)


def _unlink(client: AccumuloClient, edges: Iterable[tuple[End, Edge]], upstream: bool) -> None:
    """Remove edges from their far ends first, so that a retry still finds them at the near end."""
    first, last = Changes(), Changes()
    for (near_id, relation, far_id, text), edge in edges:
        near, far, detail = near_id.encode(), far_id.encode(), text.encode()
        digest = bytes.fromhex(edge.id)
        first.delete(layout.edge_source_row(digest), layout.EDGE_SOURCE, digest)
        discard_member(first, EDGES[not upstream], far, edge_member(relation, detail, near))
        discard_member(last, EDGES[upstream], near, edge_member(relation, detail, far))
    client.write(first)
    client.write(last)


def _unlist(client: AccumuloClient, vertices: Iterable[Vertex]) -> None:
    """Remove the vertices from the search index, and then the terms that nothing else has."""
    listings = {(each.id.encode(), term) for each in vertices for term in search_terms(each)}
    members, sets = Changes(), Reader(client).terms
    for id, term in listings:
        discard_member(members, layout.TERM, term_name(term), id)
    client.write(members)
    terms = {term for _, term in listings}
    spread = sets.marked(list(map(term_name, terms)))
    marks = {name: (row_of(name), layout.TERM, IS_SPREAD) for name in spread}
    _delete_unused(client, marks, lambda names: {n for n in names if sets.in_parts(n, 1)})

    def used_labels(labels: Collection[bytes]) -> set[bytes]:
        asked = {term_name((name, each.decode())): each for each in labels for name in SUGGESTED}
        return {asked[name] for name, ids in sets.at_least(asked, 1).items() if ids}

    labels = {text.encode() for name, text in terms if name in SUGGESTED}
    keys = {label: (layout.label_row(label), layout.LABELS, label) for label in labels}
    _delete_unused(client, keys, used_labels)


def _delete_unused(
    client: AccumuloClient,
    keys: Mapping[bytes, Key],
    used: Callable[[Collection[bytes]], set[bytes]],
) -> None:
    """Delete the cells of the names that no vertex has, and restore those that one has just taken.

    A writer puts such a cell after its members. So it lands after the deletion, or else the second
    look finds those members.
    """
    unused, deleted, restored = keys.keys() - used(keys), Changes(), Changes()
    for name in unused:
        deleted.delete(*keys[name])
    client.write(deleted)
    for name in used(unused):
        restored.put(*keys[name])
    client.write(restored)

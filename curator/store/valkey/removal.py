"""Removes edges and vertices. Lookup keys go last, so an interrupted removal can be retried."""

from collections.abc import Collection, Iterable, Iterator

from curator.model.prov.edges import Edge
from curator.model.prov.vocabulary import KINDS, LABEL
from curator.store.keyvalue.records import End, stated_edges
from curator.store.keyvalue.spreading import IS_SPREAD, part_of
from curator.store.search_terms import FILE_NAME, search_terms
from curator.store.valkey.client import Command, ValkeyClient
from curator.store.valkey.layout import KeyLayout, bucket_of, in_bucket
from curator.store.valkey.reader import Reader


def remove_edges(client: ValkeyClient, keys: KeyLayout, edges: Collection[Edge]) -> None:
    reader, ids = Reader(client, keys), {edge.id for edge in edges}
    ends = reader.ends({edge.source or "" for edge in edges}, upstream=True)
    stated = zip(ends, stated_edges(ends, upstream=True), strict=True)
    _unlink(client, keys, [pair for pair in stated if pair[1].id in ids], upstream=True)


def remove_vertices(client: ValkeyClient, keys: KeyLayout, ids: Collection[str]) -> None:
    reader, members = Reader(client, keys), [id.encode() for id in ids if id]
    for upstream in (True, False):
        ends = reader.ends(set(ids) - {""}, upstream)
        _unlink(client, keys, list(zip(ends, stated_edges(ends, upstream), strict=True)), upstream)
    # A step from ids is also listed under the labels that merging has dropped.
    listings = {
        (vertex.id.encode(), name, term)
        for vertex in (*reader.vertices(members).values(), *reader.statements(members))
        for name, term in search_terms(vertex)
    }
    client.run([c for id, *term in listings for c in _discard(keys, keys.of_term(*term), id)])
    terms = {(name, term) for _, name, term in listings}
    labels = {term for name, term in terms if name in (LABEL, FILE_NAME)}
    asked = [*terms | {(name, label) for label in labels for name in (LABEL, FILE_NAME)}]
    sizes = dict(zip(asked, reader.sizes([keys.of_term(*term) for term in asked]), strict=True))
    unused = [
        label.encode() for label in labels if not sizes[LABEL, label] + sizes[FILE_NAME, label]
    ]
    emptied = [keys.of_term(*term) for term in terms if not sizes[term]]
    emptied += [start + id for id in members for start in keys.edges.values()]
    client.run(
        [
            *(("SREM", key, IS_SPREAD) for key in emptied),
            *(("ZREM", in_bucket(keys.labels, bucket_of(label)), label) for label in unused),
        ]
    )
    client.run([command for id in members for command in _delete_description(keys, id)])
    client.run([("ZREM", in_bucket(keys.last_seen, bucket_of(id)), id) for id in members])


def _delete_description(keys: KeyLayout, id: bytes) -> Iterator[Command]:
    """Yield the commands that delete a vertex's statements, first time and kinds."""
    yield "UNLINK", keys.statements + id
    yield "ZREM", in_bucket(keys.first_seen, bucket_of(id)), id
    yield from (("SREM", in_bucket(keys.kind(kind), bucket_of(id)), id) for kind in KINDS)


def _unlink(
    client: ValkeyClient, keys: KeyLayout, edges: Iterable[tuple[End, Edge]], upstream: bool
) -> None:
    """Remove edges from their far ends first, so that a retry still finds them at the near end."""
    first, last = list[Command](), list[Command]()
    for (near, relation, far, detail), edge in edges:
        start, digest = f"{relation}\n{detail}\n", bytes.fromhex(edge.id)
        first.append(("HDEL", in_bucket(keys.edge_sources, bucket_of(digest)), digest))
        first += _discard(keys, keys.edges[not upstream] + far.encode(), (start + near).encode())
        last += _discard(keys, keys.edges[upstream] + near.encode(), (start + far).encode())
    client.run(first)
    client.run(last)


def _discard(keys: KeyLayout, key: bytes, member: bytes) -> list[Command]:
    """Return the commands that remove a member from a set, whether or not the set is spread."""
    return [("SREM", key, member), ("SREM", keys.part(key, part_of(member)), member)]

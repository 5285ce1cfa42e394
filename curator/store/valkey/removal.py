"""Removes edges and vertices. Lookup keys go last, so an interrupted removal can be retried."""

from collections.abc import Collection, Iterable, Iterator
from itertools import compress
from operator import not_

from curator.model.prov.edges import Edge
from curator.model.prov.vocabulary import KINDS
from curator.store.keyvalue.records import SUGGESTED, End, stated_edges
from curator.store.keyvalue.spreading import IS_SPREAD, PARTS, part_of
from curator.store.search_terms import search_terms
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
    _unmark_emptied(client, keys, [keys.of_term(*term) for term in terms])
    _delete_unused_labels(client, keys, {term for name, term in terms if name in SUGGESTED})
    client.run([("SREM", start + id, IS_SPREAD) for id in members for start in keys.edges.values()])
    client.run([command for id in members for command in _delete_description(keys, id)])
    client.run([("ZREM", in_bucket(keys.last_seen, bucket_of(id)), id) for id in members])


def _unmark_emptied(client: ValkeyClient, keys: KeyLayout, sets: list[bytes]) -> None:
    """Take the mark from each spread set that is now empty, unless a writer has just added to it.

    A writer marks a set after it adds members. So its mark lands after the removal, or else the
    second look finds those members.
    """
    emptied = list(compress(sets, map(not_, Reader(client, keys).sizes(sets))))
    unmarked = list(compress(emptied, client.run([("SREM", key, IS_SPREAD) for key in emptied])))
    parts = [(key, keys.part(key, number)) for key in unmarked for number in PARTS]
    in_use = compress(parts, client.run([("EXISTS", part) for _, part in parts]))
    client.run([("SADD", key, IS_SPREAD) for key in {key for key, _ in in_use}])


def _delete_unused_labels(client: ValkeyClient, keys: KeyLayout, labels: set[str]) -> None:
    """Delete the labels that no vertex has, and restore those that one has just taken."""

    def used(among: set[str]) -> set[str]:
        asked = [(name, label) for label in among for name in SUGGESTED]
        sizes = Reader(client, keys).sizes([keys.of_term(*term) for term in asked])
        return {label for _, label in compress(asked, sizes)}

    def places(some: set[str]) -> list[tuple[bytes, bytes]]:
        return [(in_bucket(keys.labels, bucket_of(each)), each) for each in map(str.encode, some)]

    unused = labels - used(labels)
    client.run([("ZREM", key, label) for key, label in places(unused)])
    client.run([("ZADD", key, 0, label) for key, label in places(used(unused))])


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

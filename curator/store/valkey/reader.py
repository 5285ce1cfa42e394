"""Reads vertices, edges and sets by their ids, in a round trip or two for any number."""

from collections.abc import Collection, Iterable, Sequence
from itertools import compress

from curator.model.prov.vertices import UNDESCRIBED, Vertex
from curator.store.keyvalue.records import End, read_statements
from curator.store.keyvalue.spreading import IS_SPREAD, PARTS
from curator.store.valkey import layout
from curator.store.valkey.client import ValkeyClient


class Reader:
    def __init__(self, client: ValkeyClient, keys: layout.KeyLayout) -> None:
        self._run, self._keys = client.run, keys

    def sets(self, keys: Sequence[bytes]) -> list[set[bytes]]:
        """Return the members of each set, including those in its parts if it is spread."""
        found = list(map(set, self._run([("SMEMBERS", key) for key in keys])))
        spread = [at for at, members in enumerate(found) if IS_SPREAD in members]
        parts = [(at, self._keys.part(keys[at], number)) for at in spread for number in PARTS]
        replies = self._run([("SMEMBERS", key) for _, key in parts])
        for (at, _), members in zip(parts, replies, strict=True):
            found[at].update(members)
        for at in spread:
            found[at].discard(IS_SPREAD)
        return found

    def sizes(self, keys: Sequence[bytes]) -> list[int]:
        sizes = self._run([("SCARD", key) for key in keys])
        is_spread = self._run([("SISMEMBER", key, IS_SPREAD) for key in keys])
        for at in compress(range(len(keys)), is_spread):
            sizes[at] += (
                sum(self._run([("SCARD", self._keys.part(keys[at], n)) for n in PARTS])) - 1
            )
        return sizes

    def scores(self, start: bytes, ids: Iterable[bytes]) -> dict[bytes, float]:
        """Return the score of each of these ids that is in the sorted sets with prefix `start`."""
        grouped = layout.by_bucket(ids)
        replies = self._run([("ZMSCORE", layout.in_bucket(start, n), *grouped[n]) for n in grouped])
        return {
            id: float(score)
            for some, scores in zip(grouped.values(), replies, strict=True)
            for id, score in zip(some, scores, strict=True)
            if score is not None
        }

    def vertices(self, ids: Iterable[bytes]) -> dict[str, Vertex]:
        lasts = self.scores(self._keys.last_seen, set(ids))
        firsts = self.scores(self._keys.first_seen, lasts)
        found = dict[str, Vertex]()
        for id, last in lasts.items():
            vertex = Vertex(id.decode(), UNDESCRIBED, {})
            for score in (firsts.get(id, last), last):
                if abs(score) < layout.EXACT_SCORE:
                    vertex.see(int(score))
            found[vertex.id] = vertex
        for stated in self.statements(lasts):
            found[stated.id].merge(stated)
        return found

    def statements(self, ids: Collection[bytes]) -> list[Vertex]:
        """Return each distinct statement of these vertices, unmerged."""
        replies = self._run([("SMEMBERS", self._keys.statements + id) for id in ids])
        pairs = zip(ids, replies, strict=True)
        return read_statements((id, each) for id, statements in pairs for each in statements)

    def ends(self, ids: Collection[str], upstream: bool) -> list[End]:
        listed, found = list(ids), []
        sets = self.sets([self._keys.edges[upstream] + id.encode() for id in listed])
        for id, members in zip(listed, sets, strict=True):
            for member in members:
                relation, detail, far = member.decode().split("\n", 2)
                found.append((id, int(relation), far, detail))
        return found

"""The graph store on Valkey or Redis."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from heapq import nlargest
from itertools import chain, islice

from curator.model.prov.edges import Edge
from curator.model.prov.graph import Graph
from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import KINDS, LABEL, SERVICE, STATUS
from curator.store.backends import Backend
from curator.store.errors import StoreError
from curator.store.graph_store import Sizes, Term, beside, by_step
from curator.store.keyvalue.graph import KeyValueGraphStore
from curator.store.keyvalue.records import End, pack, unpack
from curator.store.locations import Location, read_location
from curator.store.packed import PackedGraph
from curator.store.valkey.client import ValkeyClient
from curator.store.valkey.layout import BUCKETS, FORMAT, KeyLayout, bucket_of, in_bucket, in_buckets
from curator.store.valkey.name_search import any_case, terms_by_part
from curator.store.valkey.reader import Reader
from curator.store.valkey.recent import activities_among, newest_activities
from curator.store.valkey.removal import remove_edges, remove_vertices
from curator.store.valkey.risks import risks_of
from curator.store.valkey.runs import StepRuns
from curator.store.valkey.writer import CommandBuilder

_SCANNED_AT_ONCE = 100
_is_prefix = re.compile(r"[\w.:-]+", re.ASCII).fullmatch


def open_store(url: str, *, create: bool, lock_wait: float) -> Backend:
    """Open the graph at this URL. `lock_wait` is unused, since no write takes a lock."""
    return ValkeyGraphStore(read_location(url)).opened(create)


class ValkeyGraphStore(KeyValueGraphStore):
    FORMAT = FORMAT

    def __init__(self, location: Location) -> None:
        prefix = location.options.get("prefix", "curator")
        if not _is_prefix(prefix):
            raise StoreError("A prefix may have only letters, digits and . : - _")
        self._shown = location.shown + (f"?prefix={prefix}" if "prefix" in location.options else "")
        self._client, self._keys = ValkeyClient(location, ["prefix"]), KeyLayout(prefix)
        self._reader, self._builder = Reader(self._client, self._keys), CommandBuilder(self._keys)
        self._runs = StepRuns(self._client, self._keys, self._reader)
        self._run = self._client.run
        self._marking = "SET", self._keys.format, FORMAT, "NX"

    def __str__(self) -> str:
        return self._shown

    def close(self) -> None:
        self._client.close()

    def add_packed(self, graph: PackedGraph) -> None:
        # Set the format key again, since the server may have been emptied. Write the vertices
        # before the edges, so that no reader meets an edge that lacks its ends.
        self._run([self._marking, *self._builder.vertex_commands(graph)])
        for commands in self._builder.index_commands(graph):
            self._run(commands)

    def remove_edges(self, edges: Collection[Edge]) -> None:
        remove_edges(self._client, self._keys, edges)

    def remove_vertices(self, ids: Collection[str]) -> None:
        remove_vertices(self._client, self._keys, ids)

    def clear(self) -> None:
        with self._client.primaries() as nodes:
            for node in nodes:
                found = node.scan_iter(self._keys.start + b"*", count=1000)
                while some := list(islice(found, 10_000)):
                    self._run([("UNLINK", key) for key in some if key != self._keys.format])
        self._create()

    def check(self) -> list[str]:
        with self._client.primaries() as nodes:
            risks = dict.fromkeys(risk for node in nodes for risk in risks_of(node))
        return [f"{self} {risk}" for risk in risks]

    def recent_activities(self, limit: int, status: str | None = None) -> list[Vertex]:
        if status is None:
            ids = newest_activities(self._client, self._keys, limit)
        else:
            ids = activities_among(self._client, self._keys, self._candidates([(STATUS, status)]))
        lasts = self._reader.scores(self._keys.last_seen, ids)
        recent = self._reader.vertices(nlargest(limit, lasts, key=lambda id: (lasts[id], id)))
        return sorted(recent.values(), key=lambda v: (v.last_seen or 0, v.id), reverse=True)

    def runs_beside(self, runs: Collection[Vertex], earlier: bool, sizes: Sizes) -> list[Vertex]:
        chosen: list[bytes] = []
        for (label, service), own in by_step(runs).items():
            ids = self._candidates([(LABEL, label), *([(SERVICE, service)] if service else [])])
            times = self._reader.scores(self._keys.first_seen, ids)
            chosen += beside(times, {run.id.encode() for run in own}, earlier, sizes)
        return list(self._reader.vertices(chosen).values())

    def latest_runs(self, until: int, limit: int) -> list[Vertex]:
        return self._runs.latest(until, limit)

    def recent_runs(self, runs: Sequence[Vertex], until: int, size: int) -> list[list[Vertex]]:
        return [self._runs.recent(run, until, size) for run in runs]

    def count_runs(self, runs: Sequence[Vertex], since: int, until: int, most: int) -> list[int]:
        return [self._runs.count(run, since, until, most) for run in runs]

    def activities_between(self, since: int, until: int, limit: int) -> list[Vertex]:
        asked = [("ZRANGEBYSCORE", key, since, "+inf") for key in in_buckets(self._keys.last_seen)]
        ids = activities_among(self._client, self._keys, chain(*self._run(asked)))
        firsts = self._reader.scores(self._keys.first_seen, ids)
        then = nlargest(limit, (id for id in firsts if firsts[id] <= until), key=firsts.__getitem__)
        return [v for v in self._reader.vertices(then).values() if (v.last_seen or 0) >= since]

    def first_seen_between(
        self, since: int, until: int, any_of: Collection[Term] = ()
    ) -> list[Vertex]:
        # A vertex with no time counts as seen at 0, and is in none of the sorted sets.
        if any_of or since <= 0:
            return super().first_seen_between(since, until, any_of)
        asked = [("ZRANGEBYSCORE", key, since, until) for key in in_buckets(self._keys.first_seen)]
        return list(self._reader.vertices(chain(*self._run(asked))).values())

    def hubs(self, ids: Collection[str], size: int) -> set[str]:
        sizes = self._reader.sizes([self._keys.edges[False] + id.encode() for id in ids])
        return {id for id, count in zip(ids, sizes, strict=True) if count > size}

    def ids_containing(self, text: str, limit: int) -> list[str]:
        pattern = b"*%s*" % re.sub(rb"([*?\[\\])", rb"\\\1", text.encode())
        found: set[bytes] = set()
        for ids in self._scan(pattern):
            found.update(ids)
            if len(found) >= limit:
                break
        return [id.decode() for id in sorted(found)[:limit]]

    def labels_from(self, prefix: str, limit: int) -> list[str]:
        span = b"[" + prefix.encode(), b"[" + prefix.encode() + b"\xff", "LIMIT", 0, limit
        replies = self._run([("ZRANGEBYLEX", key, *span) for key in in_buckets(self._keys.labels)])
        return sorted(label.decode() for label in chain(*replies))[:limit]

    def namespaces(self) -> set[tuple[str, str]]:
        (members,) = self._reader.sets([self._keys.namespaces])
        return {(prefix, iri) for prefix, iri in map(unpack, members)}

    def counts(self) -> dict[str, int]:
        keys = self._keys
        lists = {"vertices": ("ZCARD", keys.last_seen), "edges": ("HLEN", keys.edge_sources)}
        lists |= {kind: ("SCARD", keys.kind(kind)) for kind in KINDS}
        return {
            name: sum(self._run([(command, key) for key in in_buckets(start)]))
            for name, (command, start) in lists.items()
        }

    def pages(self, after: str | None = None) -> Iterator[tuple[str, Graph]]:
        cursors = (
            {int(n): at for n, at in unpack(after).items()} if after else dict.fromkeys(BUCKETS, 0)
        )
        for number, ids in enumerate(self._scan(cursors=cursors)):
            yield pack(cursors).decode(), self._page(ids, is_first=not (after or number))

    def seen_before(self, time: int) -> dict[str, int]:
        span = "(-inf", f"({time}", "BYSCORE", "WITHSCORES"
        replies = self._run([("ZRANGE", key, *span) for key in in_buckets(self._keys.last_seen)])
        old = (pair for r in replies for pair in zip(map(float, r[1::2]), r[::2], strict=True))
        return {id.decode(): int(seen) for seen, id in sorted(old)}

    def _stored_format(self) -> int | None:
        (found,) = self._run([("GET", self._keys.format)])
        return None if found is None else int(found)

    def _create(self) -> None:
        self._run([self._marking])

    def _vertices(self, ids: Iterable[bytes]) -> dict[str, Vertex]:
        return self._reader.vertices(ids)

    def _last_seen(self, ids: Iterable[bytes]) -> Mapping[bytes, float]:
        return self._reader.scores(self._keys.last_seen, ids)

    def _ends(self, ids: Collection[str], upstream: bool) -> list[End]:
        return self._reader.ends(ids, upstream)

    def _source_of(self, digest: bytes) -> bytes | None:
        key = in_bucket(self._keys.edge_sources, bucket_of(digest))
        source: bytes | None = self._run([("HGET", key, digest)])[0]
        return source

    def _listed(self, terms: Sequence[Term]) -> list[set[bytes]]:
        return self._reader.sets([self._keys.of_term(*each) for each in terms])

    def _terms_by_part(self, text: str) -> Iterator[Term]:
        return terms_by_part(self._client, self._keys, text)

    def _ids_by_part(self, text: str) -> Iterator[list[bytes]]:
        return self._scan(any_case(text))

    def _scan(
        self, pattern: bytes = b"*", cursors: dict[int, int] | None = None
    ) -> Iterator[list[bytes]]:
        """Yield batches of vertex ids, some perhaps twice. `cursors` tracks each bucket's scan."""
        cursors = dict.fromkeys(BUCKETS, 0) if cursors is None else cursors
        options = "MATCH", pattern, "COUNT", _SCANNED_AT_ONCE
        while asked := list(cursors):
            keys = {n: in_bucket(self._keys.last_seen, n) for n in asked}
            replies = self._run([("ZSCAN", keys[n], cursors.pop(n), *options) for n in asked])
            cursors.update((n, at) for n, (at, _) in zip(asked, replies, strict=True) if at)
            yield [id for _, scored in replies for id, _ in scored]

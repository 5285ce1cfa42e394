"""Turns a graph into the commands that merge it into the store."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from curator.store.keyvalue.records import NO_STATEMENT, pack, statement_text, suggested_labels
from curator.store.keyvalue.spreading import IS_SPREAD, Spreader, part_of
from curator.store.packed import KIND_BITS, PackedGraph
from curator.store.valkey.client import Command
from curator.store.valkey.layout import EXACT_SCORE, KeyLayout, bucket_of, by_bucket, in_bucket


class CommandBuilder:
    def __init__(self, keys: KeyLayout) -> None:
        self._keys = keys
        self._spreader = Spreader()

    def vertex_commands(self, graph: PackedGraph) -> list[Command]:
        keys, commands = self._keys, list[Command]()
        firsts, lasts = defaultdict[int, list[Any]](list), defaultdict[int, list[Any]](list)
        kinds = defaultdict[tuple[int, int], list[bytes]](list)
        rows = zip(map(str.encode, graph.ids), *graph.vertices, strict=True)
        for id, bits, attributes, first, last, detail in rows:
            bucket, statement = bucket_of(id), (bits, attributes, detail)
            is_exact = first is None or max(-first, last) < EXACT_SCORE
            if statement != NO_STATEMENT or not is_exact:
                times = () if is_exact else (first, last)
                commands.append(("SADD", keys.statements + id, statement_text(*statement, *times)))
            lasts[bucket] += "-inf" if last is None else last, id
            if first is not None:
                firsts[bucket] += first, id
            kinds[bits, bucket].append(id)
        for (bits, bucket), ids in kinds.items():
            declared = (kind for kind, bit in KIND_BITS.items() if bits & bit)
            commands += [("SADD", in_bucket(keys.kind(kind), bucket), *ids) for kind in declared]
        commands += [("ZADD", in_bucket(keys.first_seen, n), "LT", *firsts[n]) for n in firsts]
        commands += [("ZADD", in_bucket(keys.last_seen, n), "GT", *lasts[n]) for n in lasts]
        if graph.namespaces:
            commands.append(("SADD", keys.namespaces, *map(pack, graph.namespaces)))
        return commands

    def index_commands(self, graph: PackedGraph) -> tuple[list[Command], list[Command]]:
        """Return the commands that add the edges, in both directions, and the search terms.

        The second list has the marks of spread sets and the labels. It must be run after the first,
        since a removal that takes them away then looks for their members.
        """
        keys, sets = self._keys, defaultdict[bytes, list[bytes]](list)
        # A missing end is at -1.
        ids = [*map(str.encode, graph.ids), b""]
        leaving, arriving = keys.edges[True], keys.edges[False]
        sources = defaultdict[int, list[bytes]](list)
        for source, relation, target, _, id, detail in zip(*graph.edges, strict=True):
            start = b"%d\n%s\n" % (relation, detail.encode())
            sets[leaving + ids[source]].append(start + ids[target])
            if target >= 0:
                sets[arriving + ids[target]].append(start + ids[source])
            digest = bytes.fromhex(id)
            sources[bucket_of(digest)] += digest, ids[source]
        for name, (terms, positions) in graph.terms.items():
            for term, position in zip(terms, positions, strict=True):
                sets[keys.of_term(name, term)].append(ids[position])
        commands, marks = self._add_members(sets)
        commands += [("HSET", in_bucket(keys.edge_sources, n), *sources[n]) for n in sources]
        for bucket, labels in by_bucket(suggested_labels(graph)).items():
            scored = (part for label in labels for part in (0, label))
            marks.append(("ZADD", in_bucket(keys.labels, bucket), *scored))
        return commands, marks

    def _add_members(
        self, sets: Mapping[bytes, list[bytes]]
    ) -> tuple[list[Command], list[Command]]:
        """Return the commands that add these members, and those that mark large sets as spread."""
        self._spreader.forget_quiet_sets()
        commands, marks = list[Command](), list[Command]()
        for key, members in sets.items():
            if not self._spreader.is_busy(key, len(members)):
                commands.append(("SADD", key, *members))
                continue
            parts = defaultdict(list)
            for member in members:
                parts[part_of(member)].append(member)
            commands += [("SADD", self._keys.part(key, n), *parts[n]) for n in parts]
            # Mark the set every time, since the graph may have been cleared.
            marks.append(("SADD", key, IS_SPREAD))
        return commands, marks

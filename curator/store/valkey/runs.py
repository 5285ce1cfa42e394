"""Finds a step's runs by the search index, and orders them by when they were first seen."""

from heapq import nlargest
from itertools import chain

from curator.model.prov.vertices import Vertex
from curator.model.prov.vocabulary import LABEL, SERVICE, TYPE
from curator.store.run_index import run_place
from curator.store.search_terms import term
from curator.store.valkey.client import ValkeyClient
from curator.store.valkey.layout import KeyLayout, in_buckets
from curator.store.valkey.reader import Reader
from curator.store.valkey.recent import activities_among

_READ_AT_ONCE = 500


class StepRuns:
    def __init__(self, client: ValkeyClient, keys: KeyLayout, reader: Reader) -> None:
        self._client, self._keys, self._reader = client, keys, reader

    def latest(self, until: int, limit: int) -> list[Vertex]:
        """Read the newest activities, and pass over the other runs of each step that is met."""
        waiting = self._seen_by(self._all(), until)
        found: dict[int, Vertex] = {}
        while waiting and len(found) < limit:
            newest = nlargest(_READ_AT_ONCE, waiting, key=waiting.__getitem__)
            met = set(newest)
            for run in sorted(self._reader.vertices(newest).values(), key=_order, reverse=True):
                is_new = found.setdefault(run_place(run).step, run) is run
                if is_new and LABEL in run.attributes:
                    met |= self._candidates(run)
            waiting = {id: time for id, time in waiting.items() if id not in met}
        return list(found.values())[:limit]

    def recent(self, run: Vertex, until: int, size: int) -> list[Vertex]:
        times, step = self._seen_by(self._candidates(run), until), run_place(run).step
        ids, found = sorted(times, key=times.__getitem__, reverse=True), list[Vertex]()
        # Another step may have the same label, as one in no service does.
        for at in range(0, len(ids), size):
            read = self._reader.vertices(ids[at : at + size]).values()
            found += [each for each in read if run_place(each).step == step]
            if len(found) >= size:
                break
        return sorted(found, key=_order)[-size:]

    def count(self, run: Vertex, since: int, until: int, most: int) -> int:
        times = self._seen_by(self._candidates(run), until)
        if not (run.text(LABEL) and run.text(SERVICE)):
            return sum(run_place(each).start >= since for each in self.recent(run, until, most))
        return min(sum(time >= since for time in times.values()), most)

    def _candidates(self, run: Vertex) -> set[bytes]:
        """Return the activities that have the run's name and service, as far as it has them."""
        names = LABEL if LABEL in run.attributes else TYPE, SERVICE
        keys = [self._keys.of_term(name, term(text)) for name in names if (text := run.text(name))]
        if not keys:
            return self._all()
        listed = set.intersection(*self._reader.sets(keys))
        return set(activities_among(self._client, self._keys, listed))

    def _all(self) -> set[bytes]:
        buckets = in_buckets(self._keys.kind("activity"))
        return set(chain(*self._client.run([("SMEMBERS", key) for key in buckets])))

    def _seen_by(self, ids: set[bytes], until: int) -> dict[bytes, float]:
        times = dict.fromkeys(ids, 0.0) | self._reader.scores(self._keys.first_seen, ids)
        return {id: time for id, time in times.items() if time <= until}


def _order(run: Vertex) -> tuple[int, str]:
    return run_place(run).start, run.id

"""The pages' access to the query service, with caches for the slow queries."""

import time
from dataclasses import replace
from functools import lru_cache
from threading import Lock

from curator.analysis.descriptions import Describer
from curator.analysis.system_map.answer import SystemMap
from curator.analysis.why.answer import Why
from curator.model.prov.vertices import Vertex
from curator.queries.questions.drawing import DrawingReply
from curator.queries.questions.logs import LastEventRequest
from curator.queries.questions.stats import StatsReply, StatsRequest
from curator.queries.questions.system_map import MapRequest
from curator.queries.questions.vertices import ShowRequest
from curator.queries.questions.why import WhyRequest
from curator.queries.request import R, Request
from curator.queries.service import LocalService
from curator_viz.address import Address
from curator_viz.graph.lineage import DrawnLineage, drawing_request, drawn_lineage

# Counting a large store takes seconds, so at most this fraction of the time is spent on it.
_COUNTING_SHARE = 1 / 30
_FINDINGS, _READS_KEPT = 8, 6


class Explorer:
    def __init__(self, service: LocalService, store_name: str | None = None) -> None:
        """`store_name` is the store's `--db`, unless commands can reach it through this server."""
        self._service, self.zone, self.store_name = service, service.zone, store_name
        # Each read has a name, so that a selection is shown from what the page was drawn from.
        cached = lru_cache(maxsize=_READS_KEPT)
        self.lineage, self.system_map = cached(self._read_lineage), cached(self._read_map)
        self._drawing, self._why = cached(self._read_drawing), cached(self._read_why)
        self._counting = Lock()
        self._stats: StatsReply | None = None
        self._counted_at_id, self._fresh_until = 0, 0.0

    def ask(self, request: Request[R]) -> R:
        """Answer a request. Links hold ids, so here an id always means its own vertex."""
        return self._service.ask(replace(request, by_id=True))

    def last_id(self) -> int:
        return self.ask(LastEventRequest()).id

    def vertex(self, id: str | None) -> Vertex | None:
        found = self.ask(ShowRequest(id=[id] if id else [], exactly=True)).vertices
        return found[0].vertex if found else None

    def describer(self) -> Describer:
        return Describer(self.ask(ShowRequest(id=[], for_display=True)).namespaces, self.zone)

    def stats(self) -> StatsReply:
        """Return what the store holds. On a large and busy store, it may be a little old."""
        with self._counting:
            started, last_id = time.monotonic(), self.last_id()
            is_stale = last_id != self._counted_at_id and started > self._fresh_until
            if is_stale or not (self._stats and self._stats.events):
                self._stats, self._counted_at_id = self.ask(StatsRequest()), last_id
                self._fresh_until = started + (time.monotonic() - started) / _COUNTING_SHARE
            return self._stats

    def _read_lineage(self, address: Address, explain: bool, read: str) -> DrawnLineage:
        why = self._why(address.only("id", "when"), read) if explain else None
        return drawn_lineage(self._drawing(address, read), why, address)

    def _read_drawing(self, address: Address, _read: str) -> DrawingReply:
        return self.ask(drawing_request(address))

    def _read_why(self, subject: Address, _read: str) -> Why:
        names, when = subject.all("id"), subject.get("when")
        return self.ask(WhyRequest(id=names, at=when, limit=_FINDINGS, plots=_FINDINGS))

    def _read_map(self, span: Address, compare: bool, _read: str) -> SystemMap:
        return self.ask(MapRequest(**span.window(), compare=compare))

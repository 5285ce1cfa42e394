"""Which generation of an entity a step read, where the entity was generated more than once."""

from bisect import bisect_right
from operator import itemgetter
from typing import NamedTuple

from curator.analysis.lineage.cache import GraphCache
from curator.analysis.runs.steps import end_of, generation_time, stated_start, time_of
from curator.model.prov import vocabulary as term
from curator.model.prov.edges import Edge
from curator.model.prov.values import value_text
from curator.model.prov.vertices import Vertex
from curator.model.times import HOUR

# A clock that is set to the wrong zone is out by less than this.
_WORST_CLOCK = 15 * HOUR
_CYCLE_SEARCH = 1000


class Made(NamedTuple):
    """The generations of one entity. Each is known by its maker, the activity that generated it."""

    makers: list[str]
    # Each (time, maker), oldest first.
    timed: list[tuple[int, str]]
    untimed: list[str]
    # When each maker last generated it.
    times: dict[str | None, int]


_NEVER = Made([], [], [], {})


class Generations:
    def __init__(self, cache: GraphCache) -> None:
        self._cache = cache
        self._made: dict[str, Made] = {}
        self._owners: dict[Edge, list[str | None]] = {}

    def of(self, entity: str) -> Made:
        if entity not in self._made:
            edges = self._cache.edges(entity, upstream=True)
            generations = edges and [edge for edge in edges if edge.relation == "wasGeneratedBy"]
            self._made[entity] = self._read(generations) if generations else _NEVER
        return self._made[entity]

    def time(self, entity: str, maker: str | None) -> int | None:
        """Return when this maker last generated the entity, if the records say."""
        return self.of(entity).times.get(maker)

    def current(self, entity: str, at: int | None) -> list[str | None]:
        """Return the makers of the latest generation, or of the one that was current `at`."""
        made = self.of(entity)
        count = len(made.timed) if at is None else _count_until(made, at)
        return [*self._latest(made.timed[: count or 1]), *made.untimed] or [None]

    def read_by(
        self, reader: str | None, entity: str, time: int | None, may_be_own: bool
    ) -> list[str | None]:
        """Return the makers of what was read at this time. None is content with no known maker.

        With `may_be_own`, the reader can have read what it had generated itself.
        """
        made = self.of(entity)
        if not made.makers:
            return [None]
        if time is None:
            return [m for m in made.makers if may_be_own or m != reader] or [None]
        earlier = made.timed[: _count_until(made, time)]
        while earlier and earlier[-1][1] == reader and not may_be_own:
            earlier.pop()
        makers = self._latest(earlier) if earlier else self._earliest(reader, entity, time)
        return [*makers, *(maker for maker in made.untimed if maker != reader)] or [None]

    def stating(self, edge: Edge) -> list[str | None]:
        """Return the makers of the generations that an edge from an entity is about.

        A file that has the same bytes each day is derived from another input each day.
        """
        entity = edge.source or ""
        if not (makers := self.of(entity).makers):
            return [None]
        if edge not in self._owners:
            found: list[str | None] = [*self._makers_stating(edge, makers)]
            if not found:
                is_older = all(self._rewrites(maker, entity) for maker in makers)
                found = [*makers, None] if is_older else [*makers]
            self._owners[edge] = found
        return self._owners[edge]

    def _read(self, generations: list[Edge]) -> Made:
        cache = self._cache
        stated = {edge.target for edge in generations if time_of(edge) is not None}
        cache.load_vertices(e.target or "" for e in generations if e.target not in stated)
        timed, untimed = set[tuple[int, str]](), set[str]()
        for edge in generations:
            maker = edge.target or ""
            time = time_of(edge) if maker in stated else generation_time(edge, cache.find(maker))
            if time is not None:
                timed.add((time, maker))
            elif maker not in stated:
                untimed.add(maker)
        makers = sorted({edge.target or "" for edge in generations})
        in_order = sorted(timed)
        return Made(makers, in_order, sorted(untimed), {maker: time for time, maker in in_order})

    def _latest(self, timed: list[tuple[int, str]]) -> list[str]:
        """Return the last maker, with those that generated it at that time or inside that maker.

        A workflow engine says that both a step and the workflow around it made the output.
        """
        found: list[str] = []
        for time, maker in reversed(timed):
            if maker in found:
                continue
            if time != timed[-1][0] and not self._ran_inside(maker, time, found):
                break
            found.append(maker)
        return found

    def _ran_inside(self, inner: str, time: int, outers: list[str]) -> bool:
        cache = self._cache
        if time < min(stated_start(cache.vertex(outer)) or 0 for outer in outers):
            return False
        if cache.vertex(inner).text(term.PARENT) in outers:
            return True
        # A start with no trigger lacks an end, so the cache does not hold it.
        starts = (e for e in cache.store.edges_of([inner], True) if e.relation == "wasStartedBy")
        return any(
            value_text(starter) in outers
            for edge in starts
            for starter in edge.attributes.get("prov:starter", ())
        )

    def _earliest(self, reader: str | None, entity: str, time: int) -> list[str]:
        """Return the maker of an entity that was read before it was made, as clocks can differ."""
        for _, maker in self.of(entity).timed:
            if maker != reader and not self._rewrites(maker, entity):
                return [] if self._came_after(maker, reader, entity, time) else [maker]
        return []

    def _rewrites(self, maker: str, entity: str) -> bool:
        """Return whether the maker read the entity before it generated it, as a formatter does."""
        uses = [time_of(edge) for edge in self._cache.between(maker, "used", entity)]
        made = self.time(entity, maker) if uses else None
        return any(used is None or made is None or used <= made for used in uses)

    def _came_after(self, maker: str, reader: str | None, entity: str, time: int) -> bool:
        """Return whether the maker surely ran after the read, whatever the clocks."""
        making, reading = self._cache.vertex(maker), self._cache.vertex(reader or "")
        if (started := stated_start(making)) is None or started <= time:
            return False
        # The same bytes can be there before any step is seen to write them.
        is_content = (self._cache.vertex(entity).text(term.VERSION) or "").startswith("sha256:")
        has_one_clock = _share_a_clock(making, reading)
        latest = (end_of(reading) if has_one_clock else None) or time + _WORST_CLOCK
        if is_content and started > latest:
            return True
        if not (is_content or has_one_clock):
            return False
        # A step that depends on the entity cannot be the first to have made it.
        return entity in self._cache.store.ancestors(maker, limit=_CYCLE_SEARCH)

    def _makers_stating(self, edge: Edge, makers: list[str]) -> list[str]:
        named = map(value_text, edge.attributes.get("prov:activity", ()))
        if found := [maker for maker in named if maker in makers]:
            return found
        if len(makers) < 2 or edge.relation in term.RELATIONS_TO_AGENTS:
            return []
        cache, target = self._cache, edge.target or ""
        siblings = cache.edges(edge.source or "", upstream=True)
        cache.load_edges(makers, upstream=True)
        if found := [maker for maker in makers if cache.between(maker, "used", target)]:
            return found
        # The line that stated the edge named its target while the maker was writing lines.
        cache.load_vertices(each.target or "" for each in siblings)
        return [m for m in makers if _were_seen_together(cache.vertex(m), cache.vertex(target))]


def _count_until(made: Made, time: int) -> int:
    return bisect_right(made.timed, time, key=itemgetter(0))


def _share_a_clock(one: Vertex, other: Vertex) -> bool:
    places = {(step.text(term.HOST), step.text(term.SERVICE)) for step in (one, other)}
    return len(places) == 1 and term.HOST in one.attributes


def _were_seen_together(one: Vertex, other: Vertex) -> bool:
    first = max(one.first_seen or 0, other.first_seen or 0)
    return first <= min(one.last_seen or 0, other.last_seen or 0)

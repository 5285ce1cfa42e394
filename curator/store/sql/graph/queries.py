"""The graph store's fixed statements. `keys` is a key list; `relations` is a bit mask."""

from functools import cache, cached_property
from typing import Any

import sqlalchemy as sa

from curator.model.prov.vocabulary import RELATIONS_TO_AGENTS
from curator.store.packed import KIND_BITS, RELATION_NUMBERS
from curator.store.sql.dialects.dialect import Dialect
from curator.store.sql.names import NONE, WHOLE_NAME
from curator.store.sql.schema import edges, names, periods, terms, vertices

# Direction (upstream or not) -> the near end and the far end.
_ENDS = {True: (edges.c.source, edges.c.target), False: (edges.c.target, edges.c.source)}


@cache
def relation_mask(relations: frozenset[str]) -> int:
    return sum(1 << RELATION_NUMBERS[relation] for relation in relations)


def _constant(number: int) -> sa.ColumnElement[int]:
    return sa.literal_column(str(number), sa.Integer)


def _number(name: str) -> sa.BindParameter[int]:
    return sa.bindparam(name, 0, sa.BigInteger)


def _in_mask(mask: sa.ColumnElement[int]) -> sa.ColumnElement[bool]:
    return mask.bitwise_rshift(edges.c.relation).bitwise_and(_constant(1)) != _constant(0)


def is_kind(kind: str) -> sa.ColumnElement[bool]:
    return vertices.c.kinds.bitwise_and(_constant(KIND_BITS[kind])) != _constant(0)


_FOLLOWED = _in_mask(sa.bindparam("relations", 0, sa.Integer))

ALL_VERTICES = sa.select(vertices, WHOLE_NAME).join_from(
    vertices, names, names.c.key == vertices.c.key
)
ALL_EDGES = sa.select(edges.c.source, edges.c.relation, edges.c.target, edges.c.id, edges.c.detail)
SOME_ARRIVING = ALL_EDGES.where(
    edges.c.target == _number("key"), edges.c.relation == _number("relation")
).limit(_number("size"))
# The sum keeps the planner from the index of targets, which would read all of a hub's edges.
ARRIVING_FROM = ALL_EDGES.where(
    edges.c.source.between(_number("first"), _number("last")),
    edges.c.target + _constant(0) == _number("key"),
)

_LISTED = sa.select(terms.c.vertex).where(
    terms.c.attribute == sa.bindparam("attribute", 0), terms.c.term == sa.bindparam("term", "")
)
LISTED_UNDER_ANY = sa.select(terms.c.vertex).where(
    terms.c.attribute == sa.bindparam("attribute"),
    terms.c.term.in_(sa.bindparam("terms", expanding=True)),
)
FIRST_LISTED = _LISTED.order_by(terms.c.vertex).limit(_constant(1))
LATEST_LISTED = _LISTED.order_by(terms.c.vertex.desc()).limit(_number("size"))


_of_service = terms.alias("of_service")
# With EXISTS under the OR, PostgreSQL would first read all the service's vertices into a hash.
_IN_SERVICE = sa.select(_of_service.c.vertex).where(
    _of_service.c.attribute == _number("service"),
    _of_service.c.term == sa.bindparam("service_name", ""),
    _of_service.c.vertex == terms.c.vertex,
)
_RUNS = _LISTED.where(
    sa.or_(_number("service") == _constant(NONE), _IN_SERVICE.scalar_subquery().is_not(None))
)


def _runs_from(key: Any, earlier: bool) -> sa.Select[Any]:
    """Select the keys of a label's vertices in one service, from this key outwards."""
    if earlier:
        return _RUNS.where(terms.c.vertex <= key).order_by(terms.c.vertex.desc())
    return _RUNS.where(terms.c.vertex >= key).order_by(terms.c.vertex)


RUNS_FROM = {
    earlier: _runs_from(_number("key"), earlier).limit(_number("size")) for earlier in (True, False)
}


class GraphQueries:
    """The dialect's own statements. Each is built on first use, since most commands need few."""

    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self.reachable = cache(self._reachable)

    @cached_property
    def vertices(self) -> sa.Select[Any]:
        return ALL_VERTICES.where(self._dialect.among(vertices.c.key, "keys"))

    @cached_property
    def names(self) -> sa.Select[Any]:
        return sa.select(names.c.key, WHOLE_NAME).where(self._dialect.among(names.c.key, "keys"))

    @cached_property
    def edges_of(self) -> dict[bool, sa.Select[Any]]:
        return {
            upstream: self._dialect.keyed(ALL_EDGES, near, "keys").where(_FOLLOWED)
            for upstream, (near, _) in _ENDS.items()
        }

    @cached_property
    def arriving(self) -> sa.Select[Any]:
        """Select the edges of one relation, so that the index skips a hub's other edges."""
        found = ALL_EDGES.where(edges.c.relation == _number("relation"))
        return found.where(self._dialect.among(edges.c.target, "keys"))

    @cached_property
    def periods(self) -> sa.Select[Any]:
        return sa.select(periods).where(self._dialect.among(periods.c.block, "keys"))

    @cached_property
    def neighbours(self) -> dict[bool, sa.Select[Any]]:
        return {
            upstream: sa.select(WHOLE_NAME)
            .join_from(edges, names, names.c.key == far)
            .where(self._dialect.among(near, "keys"), _FOLLOWED)
            for upstream, (near, far) in _ENDS.items()
        }

    @cached_property
    def agents(self) -> sa.Select[Any]:
        # Use a list of relations, not a mask, so that the index skips a hub's other edges.
        to_agent = edges.c.relation.in_(
            [_constant(RELATION_NUMBERS[relation]) for relation in sorted(RELATIONS_TO_AGENTS)]
        )
        is_named_as_one = sa.exists().where(edges.c.target == vertices.c.key, to_agent)
        found = self.vertices.with_only_columns(WHOLE_NAME)
        return found.where(is_kind("agent") | is_named_as_one)

    @cached_property
    def listed_from(self) -> sa.Select[Any]:
        """Select, for each key, the first vertex from that key on that is listed under a term."""
        places = self._dialect.listed("keys")
        first = FIRST_LISTED.where(terms.c.vertex >= places.c.value).correlate(places)
        return sa.select(first.scalar_subquery()).select_from(places)

    @cached_property
    def run_from_each(self) -> dict[bool, sa.Select[Any]]:
        """Select, for each key, the first row that `RUNS_FROM` would give."""
        places = self._dialect.listed("keys")
        firsts = (_runs_from(places.c.value, way).limit(_constant(1)) for way in (False, True))
        return {
            bool(earlier): sa.select(first.correlate(places).scalar_subquery()).select_from(places)
            for earlier, first in enumerate(firsts)
        }

    @cached_property
    def hubs(self) -> sa.Select[Any]:
        arriving = sa.select(edges.c.relation).where(edges.c.target == names.c.key)
        one_more = arriving.limit(_constant(1)).offset(_number("size"))
        return sa.select(WHOLE_NAME).where(
            self._dialect.among(names.c.key, "keys"), one_more.scalar_subquery().is_not(None)
        )

    def _reachable(self, upstream: bool, is_limited: bool) -> sa.Select[Any]:
        """Select the rows of the vertices that can be reached from `keys`.

        The recursion carries only the key. If it carried a depth too, a cycle would never end.
        """
        near, far = _ENDS[upstream]
        starts = sa.select(self._dialect.listed("keys").c.value.label("key"))
        walk = starts.cte("walk", recursive=True)
        walk = walk.union(
            sa.select(far)
            .join_from(walk, edges, near == walk.c.key)
            .where(_FOLLOWED, far != _constant(NONE))
        )
        reached: sa.FromClause = walk
        if is_limited:
            reached = sa.select(walk).limit(_number("limit")).subquery("reached")
        found = sa.select(vertices, WHOLE_NAME).join_from(
            reached, vertices, vertices.c.key == reached.c.key
        )
        return found.join(names, names.c.key == reached.c.key)

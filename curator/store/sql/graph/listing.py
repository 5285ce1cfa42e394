"""Reads the keys of the vertices that have some terms, in the order of their blocks' times."""

from collections.abc import Collection, Iterator
from functools import cache
from typing import Any

import sqlalchemy as sa

from curator.store.graph_store import Term
from curator.store.search_terms import term
from curator.store.sql.graph.periods import Search, find_blocks, key_ranges
from curator.store.sql.graph.queries import FIRST_LISTED, LATEST_LISTED, is_kind
from curator.store.sql.names import NONE, keys_of
from curator.store.sql.schema import MAX_ROWS, terms, vertices
from curator.store.sql.session import Session

# With no more vertices than this, it is quicker to read them all.
_FEW = 32
_COUNTED_AT_ONCE = 8
_FIRST, _LAST, _SIZE = (sa.bindparam(name, 0, sa.BigInteger) for name in ("first", "last", "size"))
_ALL_KEYS = 0, 2**62


class Listing:
    """The vertices that have any of some terms, and all of some others."""

    def __init__(
        self,
        session: Session,
        any_of: Collection[Term],
        all_of: Collection[Term] = (),
        only_activities: bool = False,
    ) -> None:
        """With no terms it lists every vertex, or else every activity."""
        if all_of and not any_of:
            first, *all_of = all_of
            any_of = [first]
        keys = keys_of(session, {name for name, _ in (*any_of, *all_of)})
        self._has_terms, self._only_activities = bool(any_of), only_activities
        self._any_of = [{"attribute": keys[n], "term": term(t)} for n, t in any_of if n in keys]
        self._required, self._all_of = len(all_of), dict[str, object]()
        for at, (name, text) in enumerate(all_of):
            self._all_of |= {f"attribute{at}": keys.get(name, NONE), f"term{at}": term(text)}

    def count(self, session: Session, most: int) -> int:
        used = [each for each in self._any_of if session.fetch(FIRST_LISTED, **each)]
        if len(used) <= _COUNTED_AT_ONCE:
            named = {f"{k}{at}": v for at, each in enumerate(used) for k, v in each.items()}
            return int(session.fetch(_count(len(used)), size=most, **named)[0][0]) if used else 0
        keys = set[int]()
        for each in used:
            if len(keys) < most:
                keys.update(key for (key,) in session.fetch(LATEST_LISTED, size=most, **each))
        return min(len(keys), most)

    def survey(self, session: Session, few: int) -> tuple[set[int], tuple[int, int] | None]:
        """Read the terms that have `few` vertices at most, and leave only the others listed.

        Return those vertices' keys, and the range of the others' keys if there are any others.
        """
        if not self._has_terms:
            return set(), _ALL_KEYS
        found, common, ends = set[int](), [], list[int]()
        for each in self._any_of:
            latest = [key for (key,) in session.fetch(LATEST_LISTED, size=few + 1, **each)]
            if len(latest) > few:
                common.append(each)
                ends += latest[0], *(key for (key,) in session.fetch(FIRST_LISTED, **each))
            elif latest:
                found.update(self._under(session, each, _ALL_KEYS) if self._required else latest)
        self._any_of = common
        return found, (min(ends), max(ends)) if ends else None

    def between(self, session: Session, keys: tuple[int, int]) -> Iterator[int]:
        if not self._has_terms:
            statement = _ACTIVITIES if self._only_activities else _VERTICES
            yield from (key for (key,) in session.fetch(statement, first=keys[0], last=keys[1]))
        for each in self._any_of:
            yield from self._under(session, each, keys)

    def _under(self, session: Session, listed: dict[str, Any], keys: tuple[int, int]) -> list[int]:
        statement = _listed_between(self._required)
        rows = session.fetch(statement, first=keys[0], last=keys[1], **listed, **self._all_of)
        return [key for (key,) in rows]


class OutwardReader:
    """Reads a listing in batches that double in size, from the blocks that a search finds."""

    def __init__(self, listing: Listing, search: Search, size: int) -> None:
        self._listing, self._search, self._size = listing, search, min(size, MAX_ROWS - 1)
        self._blocks_read, self._keys_read = set[int](), set[int]()
        self._span: tuple[int, int] | None = None

    def next_keys(self, session: Session) -> tuple[set[int], int | None]:
        """Return more keys, and the bound of the nearest block that is still unread, if any is."""
        found, horizon, read = set[int](), None, self._blocks_read
        if not self._span:
            found, self._span = self._listing.survey(session, max(self._size, _FEW))
        while self._span:
            # A writer may reorder the blocks meanwhile, so each round lists them from the start.
            count = len(read) or 1
            blocks = find_blocks(session, self._search, len(read) + count + 1, self._span)
            unread = [(block, bound) for block, bound in blocks if block not in read]
            taken = [block for block, _ in unread[:count]]
            for keys in key_ranges(taken):
                found.update(self._listing.between(session, keys))
            read.update(taken)
            horizon = unread[count][1] if len(unread) > count else None
            if horizon is None or len(found) > self._size:
                break
        found -= self._keys_read
        self._keys_read |= found
        return found, horizon


_VERTICES = sa.select(vertices.c.key).where(vertices.c.key.between(_FIRST, _LAST))
_ACTIVITIES = _VERTICES.where(is_kind("activity"))


def _has_term(table: Any, suffix: object) -> sa.ColumnElement[bool]:
    return sa.and_(
        table.c.attribute == sa.bindparam(f"attribute{suffix}", 0),
        table.c.term == sa.bindparam(f"term{suffix}", ""),
    )


@cache
def _count(listed: int) -> sa.Select[Any]:
    """Count the vertices that have any of so many terms, and stop at `size`."""
    each = [sa.select(terms.c.vertex).where(_has_term(terms, at)) for at in range(listed)]
    found: Any = each[0]
    if listed > 1:
        found = sa.union(*(sa.select(own.limit(_SIZE).subquery()) for own in each))
    return sa.select(sa.func.count()).select_from(found.limit(_SIZE).subquery("listed"))


@cache
def _listed_between(required: int) -> sa.Select[Any]:
    """Select a term's vertices between two keys, which also have so many other terms."""
    found = sa.select(terms.c.vertex).where(
        _has_term(terms, ""), terms.c.vertex.between(_FIRST, _LAST)
    )
    for at in range(required):
        other = terms.alias(f"other{at}")
        # A scalar subquery cannot become a join that begins with all the other term's vertices.
        same = sa.select(other.c.vertex).where(
            _has_term(other, at), other.c.vertex == terms.c.vertex
        )
        found = found.where(same.scalar_subquery().is_not(None))
    return found

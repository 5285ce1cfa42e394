"""The tree of id ranges that have totals. A leaf is in tier 0, and each tier joins eight below."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import BigInteger, bindparam, func, select

from curator.store.sql.schema import events, totals
from curator.store.sql.session import Session
from curator.store.sql.totals.views import View

LEAF_IDS, _CHILDREN = 8192, 8
# An archived segment has its totals in this tier, under its own id.
SEGMENTS = -1

_NEXT_ID = select(func.min(events.c.id)).where(events.c.id >= bindparam("first", 0, BigInteger))


def ids_of(tier: int, number: int) -> range:
    size = LEAF_IDS * _CHILDREN**tier
    return range(number * size, (number + 1) * size)


def number_of(tier: int, id: int) -> int:
    return id // len(ids_of(tier, 0))


def children_of(number: int) -> range:
    return range(number * _CHILDREN, (number + 1) * _CHILDREN)


def top_tier(last_id: int) -> int:
    """Return the lowest tier whose first range holds every id."""
    tier = 0
    while last_id not in ids_of(tier, 0):
        tier += 1
    return tier


def next_live_id(session: Session, first: int) -> int | None:
    found: int | None = session.fetch(_NEXT_ID, first=first)[0][0]
    return found


def stored(session: Session, view: View, tier: int, numbers: Collection[int], *only: Any) -> Any:
    """Return the rows of these ranges, or `only` some of their columns."""
    found = select(*only or [totals]).where(totals.c.view == int(view), totals.c.tier == tier)
    return session.execute(found.where(session.dialect.among(totals.c.number, "numbers", numbers)))

"""Finds vertices by a part of a name, or by an attribute that stands in for a label."""

import re
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa

from curator.model.prov.vocabulary import LABEL
from curator.store.search_terms import MAX_TERM_LENGTH, is_title_attribute, term
from curator.store.sql.dialects.dialect import Dialect
from curator.store.sql.graph.queries import ALL_VERTICES
from curator.store.sql.names import NONE, WHOLE_NAME, keys_of
from curator.store.sql.schema import names, terms, vertices
from curator.store.sql.session import Session

# Finds runs of ASCII that JSON leaves unescaped. Every database lowers these in the same way.
_plain_runs = re.compile(r"[ !#-\[\]-~]+").findall
_OTHER_LETTERS = 8


def _attribute_names() -> sa.Select[Any]:
    """Select every indexed attribute's key and name, at one index seek for each."""
    first = sa.select(sa.func.min(terms.c.attribute).label("key")).cte("known", recursive=True)
    following = sa.select(sa.func.min(terms.c.attribute)).where(terms.c.attribute > first.c.key)
    known = first.union_all(sa.select(following.scalar_subquery()).where(first.c.key.is_not(None)))
    return sa.select(names.c.key, WHOLE_NAME).join_from(known, names, names.c.key == known.c.key)


_ATTRIBUTE_NAMES = _attribute_names()


def keys_titled(session: Session, text: str) -> sa.Select[Any]:
    """Select the vertices that have this value for a title attribute."""
    return sa.select(terms.c.vertex).where(_is_of_title(session), terms.c.term == term(text))


def keys_by_part(session: Session, text: str) -> Iterator[sa.Select[Any]]:
    """Yield selections of the vertices whose label, title or id may hold the text.

    Each label gives only the vertex that was stored last.
    """
    dialect = session.dialect
    # The index holds only the start of a long value.
    is_cut = sa.func.char_length(terms.c.term) == MAX_TERM_LENGTH
    in_vertex = sa.exists().where(
        vertices.c.key == terms.c.vertex, _may_hold(dialect, vertices.c.attributes, text)
    )
    may_hold = _may_hold(dialect, terms.c.term, text) | (is_cut & in_vertex)
    is_label = terms.c.attribute == keys_of(session, [LABEL]).get(LABEL, NONE)
    yield sa.select(sa.func.max(terms.c.vertex)).where(is_label, may_hold).group_by(terms.c.term)
    yield sa.select(terms.c.vertex).where(_is_of_title(session), may_hold)
    by_id = ALL_VERTICES.with_only_columns(vertices.c.key).order_by(vertices.c.key.desc())
    yield by_id.where(_may_hold(dialect, WHOLE_NAME, text))


def _is_of_title(session: Session) -> sa.ColumnElement[bool]:
    known = session.fetch(_ATTRIBUTE_NAMES)
    return terms.c.attribute.in_([key for key, name in known if is_title_attribute(name)])


def _may_hold(dialect: Dialect, column: sa.ColumnElement[str], text: str) -> sa.ColumnElement[bool]:
    """Return a condition that every value passes that holds the text in any letter case."""
    plain = max(_plain_runs(text.lower()), key=len, default="")
    # SQLite lowers only ASCII, so each other letter is looked for in both its cases.
    others = sorted(letter for letter in set(text) if not letter.isascii())[:_OTHER_LETTERS]
    cases = ({letter, letter.lower(), letter.upper()} for letter in others)
    return sa.and_(
        dialect.contains(dialect.lower(column), plain),
        *(sa.or_(*(dialect.contains(column, each) for each in own)) for own in cases),
    )

"""Adds the graph's periods, its unfinished activities and its sizes, and fills them."""

from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa
from alembic import op

from curator.store.packed import KIND_BITS, RELATION_NUMBERS, read_edges, read_vertices
from curator.store.run_index import is_unfinished
from curator.store.sql.graph.periods import Period, widen
from curator.store.time_index import DATING_RELATIONS, StatedTimes

revision = "0005"
down_revision = "0004"

_PAGE_KEYS = 5000
_VERTEX = "v.{key}, n.name, v.kinds, v.attributes, v.first_seen, v.last_seen, v.detail"
_NAMED = "curator_vertices v JOIN curator_names n ON n.{key} = v.{key}"
_DATING = "e.source BETWEEN :first AND :last AND e.relation IN " + str(
    tuple(sorted(RELATION_NUMBERS[relation] for relation in DATING_RELATIONS))
)
_VERTICES = f"SELECT {_VERTEX} FROM {_NAMED} WHERE v.{{key}} BETWEEN :first AND :last"
_EDGES = f"SELECT source, relation, target, id, detail FROM curator_edges e WHERE {_DATING}"
_MAKERS = f"""
    SELECT {_VERTEX} FROM {_NAMED}
    WHERE v.{{key}} IN (SELECT target FROM curator_edges e WHERE {_DATING})"""


def upgrade() -> None:
    connection, bounds = op.get_bind(), ("earliest", "latest", "active")
    unfinished = _new_table("unfinished", "vertex", has_row_id=True)
    periods = _new_table("periods", "block", *bounds, has_row_id=True)
    for bound in bounds:
        op.create_index(f"curator_periods_{bound}", "curator_periods", [bound])
    _new_table("graph_sizes", "kinds", "size", has_row_id=False)
    counted = "INSERT INTO curator_graph_sizes SELECT {}, count(*) FROM {}"
    op.execute(counted.format("kinds", "curator_vertices GROUP BY kinds"))
    op.execute(counted.format(-1, "curator_edges"))
    found: dict[int, Period] = {}
    for vertices, edges, makers in _pages(connection):
        if open_keys := _add_page(found, vertices, edges, makers):
            connection.execute(unfinished.insert(), [{"vertex": key} for key in open_keys])
    if rows := [period._asdict() | {"block": block} for block, period in found.items()]:
        connection.execute(periods.insert(), rows)


def _new_table(name: str, key: str, *others: str, has_row_id: bool) -> sa.Table:
    number = sa.BigInteger().with_variant(sa.Integer, "sqlite")
    # MySQL commits each statement, so a run that was killed may have left a part of the table.
    op.drop_table(f"curator_{name}", if_exists=True)
    return op.create_table(
        f"curator_{name}",
        *(sa.Column(each, number, nullable=False, autoincrement=False) for each in (key, *others)),
        sa.PrimaryKeyConstraint(key),
        sqlite_with_rowid=has_row_id,
    )


def _pages(connection: sa.Connection) -> Iterator[list[Any]]:
    """Yield the rows of some vertices, of the edges that date them, and of those edges' targets."""
    key = connection.dialect.identifier_preparer.quote("key")
    statements = [sa.text(each.format(key=key)) for each in (_VERTICES, _EDGES, _MAKERS)]
    following = sa.text(f"SELECT min({key}) FROM curator_vertices WHERE {key} > :last")
    last = 0
    while first := connection.scalar(following, {"last": last}):
        last = first + _PAGE_KEYS
        yield [connection.execute(s, {"first": first, "last": last}).all() for s in statements]


def _add_page(found: dict[int, Period], rows: Any, edge_rows: Any, maker_rows: Any) -> list[int]:
    """Widen the periods to cover one page, and return the keys of its unfinished activities."""
    times, open_keys = StatedTimes(), []
    for page in filter(None, (rows, maker_rows)):
        keys, ids, kinds, *columns = zip(*page, strict=True)
        for key, bits, vertex in zip(keys, kinds, read_vertices(ids, kinds, *columns), strict=True):
            times.add_vertex(key, vertex)
            times.begins.append((key, vertex.first_seen or 0))
            if bits & KIND_BITS["activity"]:
                times.ends.append((key, vertex.last_seen or 0))
                if page is rows and is_unfinished(vertex):
                    open_keys.append(key)
    edges = read_edges({}, *zip(*edge_rows, strict=True)) if edge_rows else []
    for (source, _, target, *_), edge in zip(edge_rows, edges, strict=True):
        times.add_edge(source, target, edge)
    widen(found, times.begins + times.from_makers(), times.ends)
    return open_keys

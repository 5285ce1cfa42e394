"""The tables of the graph."""

import sqlalchemy as sa

from curator.store.sql.schema.base import IndexedText, Int64, LongText, required, table

vertices = table(
    "vertices",
    required("key"),
    required("kinds", sa.SmallInteger),
    required("attributes", LongText),
    sa.Column("first_seen", Int64),
    sa.Column("last_seen", Int64),
    # JSON for what few vertices have: the latest exit, and declarations in bundles.
    required("detail", LongText),
    key=("key",),
    has_row_id=True,
)

edges = table(
    "edges",
    required("source"),
    required("relation", sa.SmallInteger),
    required("target"),
    # This tells apart edges with the same ends. It is 0 for a bare edge, or else the id's start.
    required("variant"),
    required("id", IndexedText),
    # JSON: attributes, own id and bundles.
    required("detail", LongText),
    sa.Index("curator_edges_target", "target", "relation"),
    key=("source", "relation", "target", "variant"),
)

terms = table(
    "terms",
    required("attribute"),
    required("term", IndexedText),
    required("vertex"),
    key=("attribute", "term", "vertex"),
)

# Each activity under its step and its start, as `run_place` gives them.
runs = table(
    "runs",
    required("step"),
    required("start"),
    required("vertex"),
    key=("step", "start", "vertex"),
)

# The activities that have not ended, as `is_unfinished` tells them.
unfinished = table("unfinished", required("vertex"), key=("vertex",), has_row_id=True)

# The bounds of the times in each block of vertex keys, as graph/periods.py explains.
periods = table(
    "periods",
    required("block"),
    required("earliest"),
    required("latest"),
    required("active"),
    sa.Index("curator_periods_earliest", "earliest"),
    sa.Index("curator_periods_latest", "latest"),
    sa.Index("curator_periods_active", "active"),
    key=("block",),
    has_row_id=True,
)

# How many vertices have each value of `kinds`. The row `EDGES_ROW` counts the edges.
graph_sizes = table("graph_sizes", required("kinds"), required("size"), key=("kinds",))
EDGES_ROW = -1

namespaces = table("namespaces", required("prefix"), required("iri"), key=("prefix", "iri"))

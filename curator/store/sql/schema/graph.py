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

namespaces = table("namespaces", required("prefix"), required("iri"), key=("prefix", "iri"))

"""The table of the log's totals."""

import sqlalchemy as sa

from curator.store.sql.schema.base import Bytes, required, table

# `totals/` explains the views and the tiers. A row with no `entries` had too many to keep.
totals = table(
    "totals",
    required("view", sa.SmallInteger),
    required("tier", sa.SmallInteger),
    required("number"),
    required("first_time"),
    required("last_time"),
    # The last id of its events, or of their continuation lines.
    required("last_id"),
    sa.Column("entries", Bytes),
    key=("view", "tier", "number"),
    has_row_id=True,
)

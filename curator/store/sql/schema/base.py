"""The types of columns, and the tables that both the graph and the log use."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

# The most characters that every database can index.
INDEXED_LENGTH = 400
# The most that every database takes as a LIMIT or an OFFSET.
MAX_ROWS = 2**31 - 1

# Some rows of a table, as one sequence of values for each column.
Columns = Sequence[Sequence[Any]]

metadata = sa.MetaData()

# Only INTEGER makes an SQLite primary key the row id.
Int64 = sa.BigInteger().with_variant(sa.Integer, "sqlite")
# Text compares byte by byte. On MySQL that is an option of the table.
Exact = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
LongText = Exact.with_variant(sa.Text(2**29), "mysql")
IndexedText = Exact.with_variant(sa.String(INDEXED_LENGTH), "mysql")
Bytes = sa.LargeBinary().with_variant(sa.LargeBinary(2**29), "mysql")


def required(name: str, type_: Any = Int64) -> sa.Column[Any]:
    return sa.Column(name, type_, nullable=False, autoincrement=False)


def table(name: str, *parts: Any, key: tuple[str, ...], has_row_id: bool = False) -> sa.Table:
    return sa.Table(
        f"curator_{name}",
        metadata,
        *parts,
        sa.PrimaryKeyConstraint(*key),
        sqlite_with_rowid=has_row_id,
    )


PRODUCER_COUNTERS = "numbered_producers", "open_producers"
# `releases` rises when names are deleted, and `moves` when the archive changes. `moves` also
# numbers the segments and blocks.
COUNTERS = ("names", "events", "releases", "moves", *PRODUCER_COUNTERS)
# This row of `counters` holds a random number that tells this store from others.
IDENTITY = "identity"
counters = table("counters", required("name", IndexedText), required("last"), key=("name",))

names = table(
    "names",
    required("key"),
    # For a long name this holds its start and a hash, and `whole` holds all of it.
    required("name", IndexedText),
    sa.Column("whole", LongText),
    sa.Index("curator_names_name", "name", unique=True),
    key=("key",),
    has_row_id=True,
)

"""The tables as they are today. migrations/ leads to them; docs/architecture.md explains them.

Ids, and other text that repeats, are kept once in `names`; the other tables hold its integer
key, or 0 for none. Times are microseconds since 1970.
"""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

REVISION = "0003"
VERSION_TABLE = "curator_version"

# The most characters that every database can index.
INDEXED_LENGTH = 400
# The most that every database takes as a LIMIT or an OFFSET.
MAX_ROWS = 2**31 - 1

# Some rows of a table, as one sequence of values for each column.
Columns = Sequence[Sequence[Any]]

metadata = sa.MetaData()

# Only INTEGER makes an SQLite primary key the row id.
_Int64 = sa.BigInteger().with_variant(sa.Integer, "sqlite")
# Text compares byte by byte. On MySQL that is an option of the table.
_Exact = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
_Text = _Exact.with_variant(sa.Text(2**29), "mysql")
_Indexed = _Exact.with_variant(sa.String(INDEXED_LENGTH), "mysql")
_Bytes = sa.LargeBinary().with_variant(sa.LargeBinary(2**29), "mysql")


def _required(name: str, type_: Any = _Int64) -> sa.Column[Any]:
    return sa.Column(name, type_, nullable=False, autoincrement=False)


def _table(name: str, *parts: Any, key: tuple[str, ...], has_row_id: bool = False) -> sa.Table:
    return sa.Table(
        f"curator_{name}",
        metadata,
        *parts,
        sa.PrimaryKeyConstraint(*key),
        sqlite_with_rowid=has_row_id,
    )


# `releases` rises when names are deleted, and `moves` when the archive changes. `moves` also
# numbers the segments and blocks.
COUNTERS = ("names", "events", "releases", "moves")
# This row of `counters` holds a random number that tells this store from others.
IDENTITY = "identity"
counters = _table("counters", _required("name", _Indexed), _required("last"), key=("name",))

names = _table(
    "names",
    _required("key"),
    # For a long name this holds its start and a hash, and `whole` holds all of it.
    _required("name", _Indexed),
    sa.Column("whole", _Text),
    sa.Index("curator_names_name", "name", unique=True),
    key=("key",),
    has_row_id=True,
)

vertices = _table(
    "vertices",
    _required("key"),
    _required("kinds", sa.SmallInteger),
    _required("attributes", _Text),
    sa.Column("first_seen", _Int64),
    sa.Column("last_seen", _Int64),
    # JSON for what few vertices have: the latest exit, and declarations in bundles.
    _required("detail", _Text),
    key=("key",),
    has_row_id=True,
)

edges = _table(
    "edges",
    _required("source"),
    _required("relation", sa.SmallInteger),
    _required("target"),
    # This tells apart edges with the same ends. It is 0 for a bare edge, or else the id's start.
    _required("variant"),
    _required("id", _Indexed),
    # JSON: attributes, own id and bundles.
    _required("detail", _Text),
    sa.Index("curator_edges_target", "target", "relation"),
    key=("source", "relation", "target", "variant"),
)

terms = _table(
    "terms",
    _required("attribute"),
    _required("term", _Indexed),
    _required("vertex"),
    key=("attribute", "term", "vertex"),
)

# Each activity under its step and its start, as `run_place` gives them.
runs = _table(
    "runs",
    _required("step"),
    _required("start"),
    _required("vertex"),
    key=("step", "start", "vertex"),
)

namespaces = _table("namespaces", _required("prefix"), _required("iri"), key=("prefix", "iri"))

events = _table(
    "events",
    _required("id"),
    _required("time"),
    _required("received"),
    _required("kind", sa.SmallInteger),
    _required("level", sa.SmallInteger),
    _required("log"),
    _required("service"),
    _required("host"),
    _required("activity"),
    _required("origin"),
    _required("line"),
    _required("src"),
    _required("seq"),
    _required("continues"),
    _required("records"),
    # The bytes that the row adds to its log's size.
    _required("size"),
    # A hash of an ordinary message's template.
    _required("template"),
    _required("rejected", _Text),
    _required("fields", _Text),
    _required("message", _Text),
    # Where there is a codec, `body` holds the message.
    sa.Column("codec", sa.SmallInteger),
    sa.Column("body", _Bytes),
    sa.Index("curator_events_time", "time", "id"),
    # The other dialects also read `sqlite_where`, since naming their own options would import them.
    sa.Index("curator_events_activity", "activity", sqlite_where=sa.text("activity != 0")),
    sa.Index("curator_events_continues", "continues", sqlite_where=sa.text("continues != 0")),
    sa.Index("curator_events_rejected", "time", sqlite_where=sa.text("rejected != ''")),
    key=("id",),
    has_row_id=True,
)

# The rest of a long body.
parts = _table(
    "parts",
    _required("event"),
    _required("number"),
    _required("body", _Bytes),
    key=("event", "number"),
    has_row_id=True,
)

# One row for each partition. `detail` is its `PartitionTally` as JSON.
tallies = _table(
    "tallies",
    _required("log"),
    _required("is_provenance", sa.SmallInteger),
    _required("detail", _Text),
    key=("log", "is_provenance"),
)

# Names that events refer to from a column with no index, and so cannot be shown to be unused.
pins = _table("pins", _required("name"), key=("name",), has_row_id=True)

segments = _table(
    "segments",
    _required("id"),
    _required("folder", _Text),
    _required("name", _Text),
    _required("log"),
    _required("is_provenance", sa.SmallInteger),
    _required("events"),
    _required("size"),
    _required("first_time"),
    _required("last_time"),
    _required("last_id"),
    key=("id",),
    has_row_id=True,
)

blocks = _table(
    "blocks",
    _required("id"),
    _required("segment"),
    _required("start"),
    _required("size"),
    _required("digest", _Indexed),
    _required("first_time"),
    _required("last_time"),
    _required("first_id"),
    _required("last_id"),
    sa.Index("curator_blocks_last_id", "last_id"),
    sa.Index("curator_blocks_segment", "segment"),
    key=("id",),
    has_row_id=True,
)

# How many events a block holds for each combination of these columns.
block_counts = _table(
    "block_counts",
    _required("block"),
    _required("log"),
    _required("service"),
    _required("host"),
    _required("origin"),
    _required("kind", sa.SmallInteger),
    _required("level", sa.SmallInteger),
    _required("is_rejected", sa.SmallInteger),
    _required("has_records", sa.SmallInteger),
    _required("events"),
    key=(
        "block",
        "log",
        "service",
        "host",
        "origin",
        "kind",
        "level",
        "is_rejected",
        "has_records",
    ),
)

# The highest level among an activity's lines in a block.
block_activities = _table(
    "block_activities",
    _required("activity"),
    _required("block"),
    _required("level", sa.SmallInteger),
    sa.Index("curator_block_activities_block", "block"),
    key=("activity", "block"),
)

# What the database keeps of an accepted provenance line once it is archived.
archived_lines = _table(
    "archived_lines",
    _required("id"),
    _required("block"),
    _required("time"),
    _required("src"),
    _required("seq"),
    sa.Index("curator_archived_lines_block", "block"),
    key=("id",),
    has_row_id=True,
)

# Which provenance lines named which ids.
statements = _table("statements", _required("name"), _required("event"), key=("name", "event"))

# The keys by which lines name an activity, and when that activity was first seen.
links = _table(
    "links",
    _required("link_key"),
    _required("activity"),
    _required("time"),
    sa.Index("curator_links_activity", "activity"),
    key=("link_key", "activity"),
)

# The unbroken ranges of `seq` that have arrived from each producer.
sequences = _table(
    "sequences",
    _required("src"),
    _required("first"),
    _required("last"),
    # A range that begins past 1 has a gap before it.
    sa.Index("curator_sequences_first", "first"),
    key=("src", "first"),
)

# `detail` is the `Producer` as JSON.
producers = _table(
    "producers",
    _required("src"),
    _required("lines"),
    _required("detail", _Text),
    key=("src",),
    has_row_id=True,
)

receipts = _table(
    "receipts",
    _required("source", _Indexed),
    _required("serial"),
    _required("data", _Text),
    sa.Column("expires", _Int64),
    sa.Index("curator_receipts_expires", "expires"),
    key=("source", "serial"),
    has_row_id=True,
)

state = _table(
    "state",
    _required("key", _Indexed),
    _required("value", _Text),
    sa.Column("due", _Int64),
    sa.Index("curator_state_due", "due"),
    key=("key",),
    has_row_id=True,
)

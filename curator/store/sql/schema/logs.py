"""The tables of the log, its archive and its bookkeeping."""

import sqlalchemy as sa

from curator.store.sql.schema.base import Bytes, IndexedText, Int64, LongText, required, table

events = table(
    "events",
    required("id"),
    required("time"),
    required("received"),
    required("kind", sa.SmallInteger),
    required("level", sa.SmallInteger),
    required("log"),
    required("service"),
    required("host"),
    required("activity"),
    required("origin"),
    required("line"),
    required("src"),
    required("seq"),
    required("continues"),
    required("records"),
    # The bytes that the row adds to its log's size.
    required("size"),
    # A hash of an ordinary message's template.
    required("template"),
    required("rejected", LongText),
    required("fields", LongText),
    required("message", LongText),
    # Where there is a codec, `body` holds the message.
    sa.Column("codec", sa.SmallInteger),
    sa.Column("body", Bytes),
    sa.Index("curator_events_time", "time", "id"),
    # The other dialects also read `sqlite_where`, since naming their own options would import them.
    sa.Index("curator_events_activity", "activity", sqlite_where=sa.text("activity != 0")),
    sa.Index("curator_events_continues", "continues", sqlite_where=sa.text("continues != 0")),
    sa.Index("curator_events_rejected", "time", sqlite_where=sa.text("rejected != ''")),
    key=("id",),
    has_row_id=True,
)

# The rest of a long body.
parts = table(
    "parts",
    required("event"),
    required("number"),
    required("body", Bytes),
    key=("event", "number"),
    has_row_id=True,
)

# One row for each partition. `detail` is its `PartitionTally` as JSON.
tallies = table(
    "tallies",
    required("log"),
    required("is_provenance", sa.SmallInteger),
    required("detail", LongText),
    key=("log", "is_provenance"),
)

# Names that events refer to from a column with no index, and so cannot be shown to be unused.
pins = table("pins", required("name"), key=("name",), has_row_id=True)

segments = table(
    "segments",
    required("id"),
    required("folder", LongText),
    required("name", LongText),
    required("log"),
    required("is_provenance", sa.SmallInteger),
    required("events"),
    required("size"),
    required("first_time"),
    required("last_time"),
    required("last_id"),
    key=("id",),
    has_row_id=True,
)

blocks = table(
    "blocks",
    required("id"),
    required("segment"),
    required("start"),
    required("size"),
    required("digest", IndexedText),
    required("first_time"),
    required("last_time"),
    required("first_id"),
    required("last_id"),
    sa.Index("curator_blocks_last_id", "last_id"),
    sa.Index("curator_blocks_segment", "segment"),
    key=("id",),
    has_row_id=True,
)

# How many events a block holds for each combination of these columns.
block_counts = table(
    "block_counts",
    required("block"),
    required("log"),
    required("service"),
    required("host"),
    required("origin"),
    required("kind", sa.SmallInteger),
    required("level", sa.SmallInteger),
    required("is_rejected", sa.SmallInteger),
    required("has_records", sa.SmallInteger),
    required("events"),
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
block_activities = table(
    "block_activities",
    required("activity"),
    required("block"),
    required("level", sa.SmallInteger),
    sa.Index("curator_block_activities_block", "block"),
    key=("activity", "block"),
)

# What the database keeps of an accepted provenance line once it is archived.
archived_lines = table(
    "archived_lines",
    required("id"),
    required("block"),
    required("time"),
    required("src"),
    required("seq"),
    sa.Index("curator_archived_lines_block", "block"),
    key=("id",),
    has_row_id=True,
)

# The blocks of the index of text and fields. A pending one has no filter yet, and spans all time.
text_blocks = table(
    "text_blocks",
    required("block"),
    required("is_pending", sa.SmallInteger),
    required("first_time"),
    required("last_time"),
    # Whether the block has provenance that its filter leaves out.
    required("has_provenance", sa.SmallInteger),
    key=("block",),
    has_row_id=True,
)

# The parts of the blocks' filters. The key holds the part's number, and then the block's.
text_filters = table(
    "text_filters", required("key"), required("bits", Bytes), key=("key",), has_row_id=True
)

# Which provenance lines named which ids.
statements = table("statements", required("name"), required("event"), key=("name", "event"))

# The keys by which lines name an activity, and when that activity was first seen.
links = table(
    "links",
    required("link_key"),
    required("activity"),
    required("time"),
    sa.Index("curator_links_activity", "activity"),
    key=("link_key", "activity"),
)

# The unbroken ranges of `seq` that have arrived from each producer.
sequences = table(
    "sequences",
    required("src"),
    required("first"),
    required("last"),
    # A range that begins past 1 has a gap before it.
    sa.Index("curator_sequences_first", "first"),
    key=("src", "first"),
)

# `detail` is the `Producer` as JSON.
producers = table(
    "producers",
    required("src"),
    required("lines"),
    required("detail", LongText),
    # These repeat a part of `detail`, to find producers by. `service` is a hash.
    sa.Column("last_heard", Int64),
    sa.Column("is_closed", sa.SmallInteger),
    sa.Column("service", Int64),
    sa.Index("curator_producers_heard", "last_heard"),
    sa.Index("curator_producers_closed", "is_closed", "last_heard"),
    sa.Index("curator_producers_service", "service", "last_heard"),
    key=("src",),
    has_row_id=True,
)

# The producers that may have given one `seq` to different lines.
repeaters = table("repeaters", required("src"), key=("src",), has_row_id=True)

receipts = table(
    "receipts",
    required("source", IndexedText),
    required("serial"),
    required("data", LongText),
    sa.Column("expires", Int64),
    sa.Index("curator_receipts_expires", "expires"),
    key=("source", "serial"),
    has_row_id=True,
)

state = table(
    "state",
    required("key", IndexedText),
    required("value", LongText),
    sa.Column("due", Int64),
    sa.Index("curator_state_due", "due"),
    key=("key",),
    has_row_id=True,
)

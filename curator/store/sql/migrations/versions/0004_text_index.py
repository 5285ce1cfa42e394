"""Adds the index of text and fields. It lists the stored blocks as pending, and reads no event."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_BLOCK_BITS, _END_OF_TIME = 12, 2**63 - 1
_NEXT_ID = sa.text("SELECT min(id) FROM curator_events WHERE id >= :first")


def upgrade() -> None:
    connection, number = op.get_bind(), sa.BigInteger().with_variant(sa.Integer, "sqlite")
    # MySQL commits each statement, so a run that was killed may have left a part of the tables.
    op.drop_table("curator_text_blocks", if_exists=True)
    op.drop_table("curator_text_filters", if_exists=True)
    blocks = op.create_table(
        "curator_text_blocks",
        sa.Column("block", number, primary_key=True, autoincrement=False),
        sa.Column("is_pending", sa.SmallInteger, nullable=False),
        sa.Column("first_time", number, nullable=False),
        sa.Column("last_time", number, nullable=False),
        sa.Column("has_provenance", sa.SmallInteger, nullable=False),
    )
    op.create_table(
        "curator_text_filters",
        sa.Column("key", number, primary_key=True, autoincrement=False),
        sa.Column(
            "bits", sa.LargeBinary().with_variant(sa.LargeBinary(2**29), "mysql"), nullable=False
        ),
    )
    pending = [-id for id in connection.scalars(sa.text("SELECT id FROM curator_blocks"))]
    last = connection.scalar(sa.text("SELECT c.last FROM curator_counters c WHERE name = 'events'"))
    filling, first = ((last or 0) + 1) >> _BLOCK_BITS, 0
    while (id := connection.scalar(_NEXT_ID, {"first": first})) and id >> _BLOCK_BITS < filling:
        pending.append(id >> _BLOCK_BITS)
        first = (pending[-1] + 1) << _BLOCK_BITS
    unknown = {"first_time": -_END_OF_TIME, "last_time": _END_OF_TIME, "has_provenance": 1}
    if pending:
        connection.execute(
            blocks.insert(), [{"block": block, "is_pending": 1} | unknown for block in pending]
        )

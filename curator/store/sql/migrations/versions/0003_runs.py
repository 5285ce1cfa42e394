"""Adds the table that lists each step's runs, and fills it from the stored activities."""

import sqlalchemy as sa
from alembic import op

from curator.store.packed import KIND_BITS, read_vertices
from curator.store.run_index import run_place

revision = "0003"
down_revision = "0002"

_ACTIVITIES = f"""
    SELECT v.{{key}}, n.name, v.kinds, v.attributes, v.first_seen, v.last_seen, v.detail
    FROM curator_vertices v JOIN curator_names n ON n.{{key}} = v.{{key}}
    WHERE v.{{key}} > :after AND (v.kinds & {KIND_BITS["activity"]}) <> 0
    ORDER BY v.{{key}} LIMIT 5000"""


def upgrade() -> None:
    connection, number = op.get_bind(), sa.BigInteger().with_variant(sa.Integer, "sqlite")
    # MySQL commits each statement, so a run that was killed may have left a part of the table.
    op.drop_table("curator_runs", if_exists=True)
    names = "step", "start", "vertex"
    runs = op.create_table(
        "curator_runs",
        *(sa.Column(name, number, nullable=False, autoincrement=False) for name in names),
        sa.PrimaryKeyConstraint(*names),
        sqlite_with_rowid=False,
    )
    page = sa.text(_ACTIVITIES.format(key=connection.dialect.identifier_preparer.quote("key")))
    after = 0
    while rows := connection.execute(page, {"after": after}).all():
        keys, *columns = zip(*rows, strict=True)
        places = zip(keys, map(run_place, read_vertices(*columns)), strict=True)
        connection.execute(runs.insert(), [at._asdict() | {"vertex": key} for key, at in places])
        after = keys[-1]

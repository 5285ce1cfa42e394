"""Adds the log's totals, which are filled later, and what finds and counts producers."""

import msgspec
import sqlalchemy as sa
from alembic import op

from curator.model.producers import Producer
from curator.store.sql.logs.producers import counts_of, producer_row

revision = "0006"
down_revision = "0005"

_NUMBER = sa.BigInteger().with_variant(sa.Integer, "sqlite")
_COLUMNS = {"last_heard": _NUMBER, "is_closed": sa.SmallInteger(), "service": _NUMBER}
_INDEXES = {
    "heard": ["last_heard"],
    "closed": ["is_closed", "last_heard"],
    "service": ["service", "last_heard"],
}
_REPEATERS = """
    INSERT INTO curator_repeaters SELECT p.src FROM curator_producers p
    WHERE p.{lines} > (
        SELECT sum(s.last - s.first + 1) FROM curator_sequences s WHERE s.src = p.src)"""


def upgrade() -> None:
    # MySQL commits each statement, so a run that was killed may have done some of them.
    for name in ("curator_totals", "curator_repeaters"):
        op.drop_table(name, if_exists=True)
    key = {"view": sa.SmallInteger(), "tier": sa.SmallInteger(), "number": _NUMBER}
    others = dict.fromkeys(("first_time", "last_time", "last_id"), _NUMBER)
    op.create_table(
        "curator_totals",
        *(_required(name, type_) for name, type_ in (key | others).items()),
        sa.Column("entries", sa.LargeBinary().with_variant(sa.LargeBinary(2**29), "mysql")),
        sa.PrimaryKeyConstraint(*key),
    )
    op.create_table("curator_repeaters", _required("src", _NUMBER), sa.PrimaryKeyConstraint("src"))
    connection = op.get_bind()
    op.execute(_REPEATERS.format(lines=connection.dialect.identifier_preparer.quote("lines")))
    present = list(connection.exec_driver_sql("SELECT * FROM curator_producers LIMIT 0").keys())
    for name in (name for name in _COLUMNS if name not in present):
        op.add_column("curator_producers", sa.Column(name, _COLUMNS[name]))
    _fill_producers(connection)
    for name, columns in _INDEXES.items():
        if not sa.inspect(connection).has_index("curator_producers", f"curator_producers_{name}"):
            op.create_index(f"curator_producers_{name}", "curator_producers", columns)


def _required(name: str, type_: sa.types.TypeEngine[int]) -> sa.Column[int]:
    return sa.Column(name, type_, nullable=False, autoincrement=False)


def _fill_producers(connection: sa.Connection) -> None:
    table = sa.table("curator_producers", *map(sa.column, ("src", "detail", *_COLUMNS)))
    page = sa.select(table.c.src, table.c.detail).order_by(table.c.src).limit(5000)
    update = table.update().where(table.c.src == sa.bindparam("producer"))
    after, numbered, still_open = 0, 0, 0
    while rows := connection.execute(page.where(table.c.src > after)).all():
        known = {key: msgspec.json.decode(detail, type=Producer) for key, detail in rows}
        values = [
            {"producer": key, **dict(zip(_COLUMNS, producer_row(key, each)[3:], strict=True))}
            for key, each in known.items()
        ]
        connection.execute(update, values)
        counts = counts_of(known.values())
        after, numbered, still_open = rows[-1].src, numbered + counts[0], still_open + counts[1]
    counters = sa.table("curator_counters", sa.column("name"), sa.column("last"))
    for name, count in {"numbered_producers": numbered, "open_producers": still_open}.items():
        connection.execute(counters.delete().where(counters.c.name == name))
        connection.execute(counters.insert().values(name=name, last=count))

import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import create_engine

from curator import Entity
from curator.store import StoreError, connect
from curator.store.sql import schema
from curator.store.sql.versions import migrate
from tests.support import CURATOR


def sql(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


def test_the_migrations_make_the_same_store_as_a_new_one(db):
    engine = create_engine("sqlite:///migrated.db")
    with engine.begin() as connection:
        migrate(connection)
        options = {"version_table": schema.VERSION_TABLE}
        context = MigrationContext.configure(connection, opts=options)
        assert context.get_current_revision() == schema.REVISION
        assert compare_metadata(context, schema.metadata) == []
    engine.dispose()
    # A column that was added later is laid out differently.
    text = "replace(replace(sql, char(10), ''), char(9), '')"
    definitions = (
        f"SELECT name, {text} FROM sqlite_schema WHERE type != 'view' AND name NOT LIKE '%_version'"
    )
    counters = "SELECT name, last > 0 FROM curator_counters"
    for query in (f"{definitions} ORDER BY 1", counters, "SELECT * FROM curator_version"):
        assert sql("migrated.db", query) == sql("curator.db", query)


def test_a_newer_schema_is_refused(db):
    sql("curator.db", "UPDATE curator_version SET version_num = '0042'")
    with pytest.raises(StoreError, match=r"newer Curator: its schema is 0042.*Upgrade Curator"):
        connect("curator.db")


def test_reading_leaves_another_programs_database_alone():
    sql("shop.db", "CREATE TABLE orders (id)")
    before = Path("shop.db").read_bytes()
    with pytest.raises(StoreError, match="holds no Curator store"):
        connect("shop.db", create=False)
    assert Path("shop.db").read_bytes() == before


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("notes.txt", "file is not a database"),
        (".", "is a folder"),
        ("no/such/x.db", "the folder no/such does not exist"),
        ("oracle://ann:secret@localhost/x", "no oracle store"),
        ("sqlite://x.db", "three slashes"),
    ],
)
def test_a_store_that_cannot_be_opened_says_why(url, message):
    Path("notes.txt").write_text("not a database, and long enough to have a header " * 5)
    with pytest.raises(StoreError, match=message) as raised:
        connect(url)
    assert "secret" not in str(raised.value)


def test_a_path_is_never_read_as_a_url():
    with connect("a?b=c#d%20.db") as db:
        db.graph.add([Entity("e")])
    assert [path.name for path in Path().iterdir()] == ["a?b=c#d%20.db"]


def test_a_store_in_memory():
    with connect(":memory:") as db:
        db.graph.add([Entity("e")])
        assert db.graph.counts()["vertices"] == 1
    assert list(Path().iterdir()) == []


@pytest.mark.slow
def test_processes_that_start_together_make_the_store_once():
    for n in range(3):
        Path(f"{n}.log").write_text(f"line {n}\n")
    runs = [subprocess.Popen([*CURATOR, "ingest", f"{n}.log"]) for n in range(3)]
    assert [run.wait(60) for run in runs] == [0, 0, 0]
    assert sql("curator.db", "SELECT count(*) FROM curator_events") == [(3,)]


def test_no_connection_can_write_during_a_checkpoint(db):
    """That race is SQLite's "WAL-reset" bug."""
    outcomes = []

    def try_to_write(_connection, _cursor, statement, *_):
        if "wal_checkpoint" in statement:
            with closing(sqlite3.connect("curator.db", timeout=0)) as other:
                try:
                    outcomes.append(other.execute("BEGIN IMMEDIATE"))
                except sqlite3.OperationalError as error:
                    outcomes.append(str(error))

    sqlalchemy.event.listen(sqlalchemy.Engine, "before_cursor_execute", try_to_write)
    try:
        for batch in range(150):
            db.graph.add([Entity(f"{batch}-{n}", {"text": f"{n}" * 100}) for n in range(10)])
    finally:
        sqlalchemy.event.remove(sqlalchemy.Engine, "before_cursor_execute", try_to_write)
    assert set(outcomes) == {"database is locked"}

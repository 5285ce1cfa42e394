import asyncio
import sys
from contextlib import suppress
from pathlib import Path

import pytest
import sqlalchemy as sa
from sqlalchemy import orm
from sqlalchemy.ext.asyncio import create_async_engine

from curator.integrations import sql
from tests.integrations.graphs import labels_before, only
from tests.integrations.tables import datasets, engine_on, read, replaced, run, written
from tests.stores import on_servers

everywhere = on_servers("sqlite", "postgresql", "mariadb")


@pytest.fixture
def engine(backend, servers):
    sql.instrument()
    sql.instrument()
    made = engine_on(backend, servers)
    with made.begin() as connection:
        run(connection, *(f"CREATE TABLE {t} (n INT PRIMARY KEY, s VARCHAR(50))" for t in "abc"))
        run(connection, "INSERT INTO a VALUES (1, 'x'), (2, 'y'), (3, 'z')")
    yield made
    made.dispose()


@everywhere
def test_tables_have_openlineage_names_and_one_version_for_each_step(engine, backend, prov, graph):
    with prov.activity("copy"):
        for n in range(3):
            with engine.begin() as connection:
                connection.execute(sa.text("SELECT * FROM a WHERE n > :n"), {"n": n}).all()
                rows = [{"n": 10 * n + k} for k in range(4)]
                connection.execute(sa.text("INSERT INTO b (n) VALUES (:n)"), rows)
        sa.inspect(engine).get_columns("c")
    assert (read(graph, "copy"), written(graph, "copy")) == ({"a": 6}, {"b": 12})
    url = engine.url
    start = {
        "sqlite": f"sqlite://{url.database}/main",
        "postgresql": f"postgres://127.0.0.1:{url.port}/{url.database}.public",
        "mariadb": f"mysql://127.0.0.1:{url.port}/{url.database}",
    }
    assert datasets(graph) == {f"{start[backend]}.{table}" for table in "ab"}
    assert replaced(graph, "copy") == set()


@everywhere
def test_only_what_is_committed_makes_a_version(engine, prov, graph):
    with prov.activity("rolled back"), engine.connect() as connection:
        run(connection, "INSERT INTO b (n) VALUES (1)")
        connection.rollback()
        connection.commit()
    with prov.activity("closed"), engine.connect() as connection:
        run(connection, "INSERT INTO b (n) VALUES (1)")
    with prov.activity("lost"), engine.connect() as connection:
        run(connection, "INSERT INTO b (n) VALUES (1)")
        connection.invalidate()
    with prov.activity("savepoints"), engine.begin() as connection:
        run(connection, "INSERT INTO b (n) VALUES (1)")
        with suppress(sa.exc.IntegrityError), connection.begin_nested():
            with connection.begin_nested():
                run(connection, "INSERT INTO c (n) VALUES (1)", "DELETE FROM b")
            run(connection, "INSERT INTO a (n) VALUES (1)")
        with connection.begin_nested():
            run(connection, "INSERT INTO b (n) VALUES (2), (3)")
    with prov.activity("autocommit"), engine.connect() as connection:
        connection.execution_options(isolation_level="AUTOCOMMIT")
        run(connection, "UPDATE a SET s = 'w'", "BEGIN", "INSERT INTO c (n) VALUES (1)", "ROLLBACK")
    for name in ("rolled back", "closed", "lost"):
        assert written(graph, name) == {}
    assert (written(graph, "savepoints"), replaced(graph, "savepoints")) == ({"b": 3}, set())
    assert written(graph, "autocommit") == {"a": 3}


@everywhere
def test_a_commit_may_follow_the_end_of_the_step(engine, prov, graph):
    with engine.connect() as connection:
        with prov.activity("early"):
            run(connection, "INSERT INTO b (n) VALUES (1)")
            connection.commit()
            run(connection, "INSERT INTO b (n) VALUES (2)", "INSERT INTO c (n) VALUES (2)")
        assert "c" not in written(graph, "early")
        with prov.activity("late"):
            run(connection, "SELECT * FROM c")
        connection.commit()
    assert (written(graph, "early"), written(graph, "late")) == ({"b": 2, "c": 1}, {})
    assert "early" in labels_before(graph, only(graph, "late").id)


@on_servers("sqlite", "postgresql")
def test_a_commit_that_fails_makes_no_version(engine, backend, prov, graph):
    with engine.connect() as connection:
        run(connection, *["PRAGMA foreign_keys = ON"] if backend == "sqlite" else [])
        run(connection, "CREATE TABLE d (n INT REFERENCES a DEFERRABLE INITIALLY DEFERRED)")
        connection.commit()
        with prov.activity("orphan"):
            run(connection, "INSERT INTO d VALUES (99)")
            with pytest.raises(sa.exc.IntegrityError):
                connection.commit()
    assert written(graph, "orphan") == {}


@everywhere
def test_a_commit_after_an_error_is_what_the_database_makes_of_it(engine, prov, graph):
    with prov.activity("careless"), engine.begin() as connection:
        run(connection, "INSERT INTO b (n) VALUES (1)")
        with suppress(sa.exc.IntegrityError):
            run(connection, "INSERT INTO a (n) VALUES (1)")
    with engine.connect() as connection:
        kept = connection.scalar(sa.text("SELECT count(*) FROM b"))
    assert written(graph, "careless") == ({"b": 1} if kept else {})


@everywhere
def test_a_new_table_is_a_version_if_it_outlives_a_rollback(engine, prov, graph):
    with prov.activity("change"), engine.connect() as connection:
        run(connection, "INSERT INTO b (n) VALUES (1)", "CREATE TABLE d (n INT)")
    is_kept = sa.inspect(engine).has_table("d")
    assert written(graph, "change") == ({"b": 1, "d": 0} if is_kept else {})


@everywhere
def test_what_replaces_a_table(engine, backend, prov, graph):
    empty = "DELETE FROM" if backend == "sqlite" else "TRUNCATE"
    with prov.activity("reload"), engine.begin() as connection:
        run(connection, "CREATE TABLE IF NOT EXISTS c (n INT)", "CREATE INDEX i ON c (s)")
        run(connection, "INSERT INTO b (n) VALUES (7)", f"{empty} b")
        run(connection, "INSERT INTO b SELECT * FROM a WHERE n < 3", "SELECT * FROM b")
    with prov.activity("swap"), engine.begin() as connection:
        run(connection, "DROP TABLE c", "ALTER TABLE b RENAME TO c")
    assert (written(graph, "reload"), replaced(graph, "reload")) == ({"b": 2}, {"b"})
    assert set(read(graph, "reload")) == {"a"}
    assert (set(read(graph, "swap")), replaced(graph, "swap")) == ({"b"}, {"c"})


@everywhere
def test_a_temporary_table_carries_lineage_and_is_no_dataset(engine, prov, graph):
    with engine.begin() as connection:
        run(connection, "CREATE TEMPORARY TABLE stage (n INT)")
        with prov.activity("stage"):
            run(connection, "INSERT INTO stage SELECT n FROM a")
        with prov.activity("load"):
            run(connection, "INSERT INTO b (n) SELECT n FROM stage", "DROP TABLE stage")
    assert {id.rpartition(".")[2] for id in datasets(graph)} == {"a", "b"}
    assert any(label.endswith(".a") for label in labels_before(graph, only(graph, "load").id))


@pytest.mark.slow
@everywhere
def test_pandas(engine, prov, graph):
    import pandas as pd

    with prov.activity("frame"):
        frame = pd.read_sql("SELECT * FROM a", engine)
        frame.to_sql("c", engine, if_exists="replace")
        frame.to_sql("b", engine, if_exists="append", index=False, method="multi", chunksize=2)
    with prov.activity("table"):
        pd.read_sql_table("c", engine)
    assert (read(graph, "frame"), written(graph, "frame")) == ({"a": 3}, {"b": 3, "c": 3})
    assert (replaced(graph, "frame"), read(graph, "table")) == ({"c"}, {"c": 3})
    with pytest.raises(pd.errors.DatabaseError), prov.activity("bad"):
        pd.read_sql("SELECT nothing FROM a WHERE s = 'ada@example.org'", engine)
    assert "ada@" not in only(graph, "bad").text("curator:exception_text")


@everywhere
def test_the_orm(engine, prov, graph):
    class Base(orm.DeclarativeBase):
        pass

    class Order(Base):
        __tablename__ = "Order Lines"
        id = orm.mapped_column(sa.Integer, primary_key=True)
        note = orm.mapped_column(sa.String(9))

    Base.metadata.create_all(engine)
    with prov.activity("place"), orm.Session(engine) as session:
        session.add_all(Order(note="n") for _ in range(2500))
        session.commit()
    with prov.activity("list"), orm.Session(engine) as session:
        session.scalars(sa.select(Order).where(Order.id.in_(range(1, 2001))).limit(1500)).all()
    assert list(written(graph, "place").values()) == [2500]
    assert list(read(graph, "list").values()) == [1500]


@everywhere
def test_no_value_is_recorded_even_by_an_error(engine, service):
    for statement in (
        "INSERT INTO b VALUES (70707, 'literal-secret'), (70707, :s)",
        "SELECT 'literal-secret' 'and' nonsense (:s FROM a",
        "SELECT * FROM missing WHERE s IN ('literal-secret', :s)",
    ):
        with pytest.raises(sa.exc.DBAPIError) as raised, service.prov.activity("fail"):  # noqa: PT012, SIM117
            with engine.begin() as connection:
                connection.execute(sa.text("UPDATE a SET s = :s"), {"s": "bound-secret"})
                connection.execute(sa.text(statement), {"s": "bound-secret"})
        assert "bound-secret" in str(raised.value)
    steps = service.graph().find({"curator:status": "failed"})
    texts = " ".join(step.text("curator:exception_text") for step in steps)
    assert (len(steps), "missing" in texts, "70707" in texts) == (3, True, False)
    assert "secret" not in Path(service.path).read_text()


@on_servers("sqlite")
def test_sql_that_cannot_be_parsed_is_marked_and_still_runs(engine, prov, graph):
    with prov.activity("odd"), engine.begin() as connection:
        assert connection.scalar(sa.text("SELECT n FROM a WHERE n = 2" + " OR 0" * 800)) == 2
    assert only(graph, "odd").attributes["sql.unparsed"] == [True]


@on_servers("mariadb")
def test_use_changes_the_database_of_a_name(engine, servers, prov, graph):
    other = sa.make_url(servers["mariadb"].new_url()).database
    with engine.begin() as connection:
        run(connection, f"USE {other}")
        with prov.activity("make"):
            run(connection, "CREATE TABLE t (n INT)", "RENAME TABLE t TO u")
    assert {id.rpartition("/")[2] for id in datasets(graph)} == {f"{other}.t", f"{other}.u"}


@on_servers("postgresql")
def test_an_async_engine(engine, prov, graph):
    async def copy(async_engine, table):
        async with prov.activity(table), async_engine.begin() as connection:
            await connection.execute(sa.text(f"INSERT INTO {table} SELECT * FROM a"))

    async def main():
        async_engine = create_async_engine(engine.url)
        await asyncio.gather(copy(async_engine, "b"), copy(async_engine, "c"))
        await async_engine.dispose()

    asyncio.run(main())
    assert (written(graph, "b"), written(graph, "c")) == ({"b": 3}, {"c": 3})


def test_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "openlineage_sql", None)
    with pytest.raises(ImportError, match="pip install openlineage-sql"):
        sql.instrument()

import asyncio
from contextlib import suppress

import psycopg
import pytest
from psycopg.pq import TransactionStatus
from psycopg.sql import SQL, Identifier

from curator.integrations import sql
from tests.integrations.graphs import only
from tests.integrations.tables import datasets, read, written
from tests.stores import needs_server

pytestmark = needs_server("postgresql")


@pytest.fixture
def url(servers):
    sql.instrument()
    made = servers["postgresql"].new_url()
    with psycopg.connect(made) as connection:
        for table in "abc":
            connection.execute(f"CREATE TABLE {table} (n int PRIMARY KEY)")
        connection.execute("INSERT INTO a VALUES (1), (2), (3)")
    return made


@pytest.fixture
def connection(url):
    with psycopg.connect(url) as made:
        yield made


def test_each_way_to_run_a_statement_is_counted(connection, prov, graph):
    with prov.activity("write"), connection.cursor() as cursor:
        cursor.executemany("INSERT INTO b VALUES (%s)", ((n,) for n in range(5)))
        cursor.executemany("INSERT INTO b VALUES (%s) RETURNING n", [(7,), (8,)], returning=True)
        assert [each.fetchone() for each in cursor.results()] == [(7,), (8,)]
        cursor.execute(SQL("DELETE FROM {} WHERE n = %(n)s").format(Identifier("b")), {"n": 7})
        with cursor.copy("COPY c (n) FROM STDIN") as copy:
            copy.write("1\n2\n3\n4\n")
        connection.commit()
    with prov.activity("read"), connection.cursor() as cursor:
        with cursor.copy(b"COPY (SELECT * FROM a WHERE n > 1) TO STDOUT") as copy:
            list(copy)
        assert len(list(cursor.stream("SELECT * FROM b"))) == 6
        with connection.cursor("named") as named:
            named.execute("SELECT * FROM c, generate_series(1, 2), pg_class")
    assert written(graph, "write") == {"b": 8, "c": 4}
    assert read(graph, "read") == {"a": 2, "b": 6, "c": None}


def test_a_name_means_the_table_that_the_search_path_finds(connection, prov, graph):
    connection.execute('CREATE SCHEMA "Shop"; CREATE TABLE "Shop".b (n int)')
    connection.commit()
    with prov.activity("look"):
        connection.execute('SET LOCAL search_path = "Shop", public')
        connection.execute("SELECT * FROM A, b")
        connection.commit()
        connection.execute("SELECT * FROM b")
    names = {id.partition(f"/{connection.info.dbname}.")[2] for id in datasets(graph)}
    assert names == {"public.a", "Shop.b", "public.b"}


def test_transaction_blocks(connection, prov, graph):
    with prov.activity("blocks"):
        with connection.transaction():
            connection.execute("INSERT INTO b VALUES (1)")
            with connection.transaction():
                connection.execute("INSERT INTO c VALUES (1)")
                raise psycopg.Rollback
            with suppress(psycopg.IntegrityError), connection.transaction():
                connection.execute("INSERT INTO b VALUES (2)")
                connection.execute("INSERT INTO b VALUES (2)")
        with connection.transaction(force_rollback=True):
            connection.execute("INSERT INTO c VALUES (1)")
    assert written(graph, "blocks") == {"b": 1}


def test_scripts_leave_the_connection_as_they_would(connection, prov, graph):
    with prov.activity("script"):
        connection.execute(
            "SET TRANSACTION ISOLATION LEVEL SERIALIZABLE; INSERT INTO c VALUES (1); ROLLBACK;"
            "BEGIN; INSERT INTO b VALUES (1); COMMIT"
        )
    assert connection.info.transaction_status == TransactionStatus.IDLE
    assert written(graph, "script") == {"b": None}


def test_a_closed_connection_commits_nothing(url, prov, graph):
    with prov.activity("closed"):
        connection = psycopg.connect(url)
        connection.execute("INSERT INTO b VALUES (1)")
        connection.close()
        with pytest.raises(psycopg.OperationalError):
            connection.commit()
    assert written(graph, "closed") == {}


@pytest.mark.parametrize("autocommit", [False, True])
def test_pipelines(url, autocommit, prov, graph):
    with prov.activity("piped"), psycopg.connect(url, autocommit=autocommit) as connection:
        with suppress(psycopg.IntegrityError), connection.pipeline():
            connection.execute("INSERT INTO b VALUES (1)")
            connection.commit()
            with connection.pipeline():
                pass
            connection.execute("INSERT INTO c VALUES (1)")
            connection.execute("INSERT INTO a VALUES (1)")
        connection.rollback()
    assert written(graph, "piped") == {"b": None}


def test_async_tasks_that_share_a_connection(url, prov, graph):
    async def fill(connection, table):
        async with prov.activity(table), connection.cursor() as cursor:
            await cursor.executemany(f"INSERT INTO {table} VALUES (%s)", [(1,), (2,)])
            async with cursor.copy(f"COPY {table} FROM STDIN") as copy:
                await copy.write_row([3])
            assert len([row async for row in cursor.stream("SELECT * FROM a")]) == 3

    async def main():
        async with await psycopg.AsyncConnection.connect(url, autocommit=True) as connection:
            await asyncio.gather(fill(connection, "b"), fill(connection, "c"))
            async with prov.activity("undone"), connection.transaction(force_rollback=True):
                await connection.execute("DELETE FROM a")

    asyncio.run(main())
    for table in "bc":
        assert (read(graph, table), written(graph, table)) == ({"a": 3}, {table: 3})
    assert written(graph, "undone") == {}


def test_an_error_keeps_its_names_and_loses_its_values(connection, prov, graph):
    def fail(name, value, wrap=lambda error: error):
        with suppress(psycopg.Error, ValueError), prov.activity(name):
            try:
                with connection.transaction():
                    connection.execute("INSERT INTO a VALUES (%s)", [value])
            except psycopg.Error as error:
                raise wrap(error)  # noqa: B904
        return only(graph, name).text("curator:exception_text")

    assert fail("twice", 2).startswith("UniqueViolation 23505, table a, constraint a_pkey: ")
    assert "ada" not in fail("type", "ada")
    assert "ada" not in fail("quoted", "ada", lambda error: ValueError(f"bad order: {error}"))
    assert fail("own", "ada", lambda _: ValueError("bad order")) == "bad order"

"""A service's tables, joined to each other's and to those of OpenLineage's runs."""

import json
import random
from pathlib import Path

import psycopg
import pytest
import sqlalchemy as sa

from curator.analysis.lineage.walk import ancestors, links_of
from curator.emit.steps import context
from curator.ingest.openlineage.version_joins import join
from curator.integrations import sql
from curator.maintenance.rebuild import replay
from curator.model.times import from_iso, now, to_iso
from curator.store import connect
from curator.store.sql.graph.periods import BLOCK_SIZE
from tests.ingest.openlineage.events import add, event
from tests.ingest.openlineage.test_busy import counting_edges
from tests.integrations.tables import engine_on, run
from tests.stores import needs_server, on_servers
from tests.support import ingest


@pytest.fixture
def engine():
    sql.instrument()
    made = engine_on("sqlite", None)
    with made.begin() as connection:
        run(connection, *(f"CREATE TABLE {table} (n INT)" for table in "ab"))
    yield made
    made.dispose()


def step(service, engine, name, *statements):
    with service.prov.activity(name) as running, engine.begin() as connection:
        run(connection, *statements)
    return running.id


def steps_before(db, id):
    return {step.label for step in ancestors(links_of(db.graph), [id]).steps.values()}


def edges(db):
    return set(db.graph.load().edges)


def ingest_lines(db, lines):
    path = Path(f"{random.random()}.log")
    path.write_text("".join(f"{line}\n" for line in lines))
    ingest(db, path)


@pytest.mark.parametrize("order", [1, -1])
def test_a_read_leads_to_the_committed_writes_since_the_table_was_replaced(
    engine, make_service, db, order
):
    writer, reader = make_service("writer"), make_service("reader")
    step(writer, engine, "old", "INSERT INTO a VALUES (0)")
    with pytest.raises(ZeroDivisionError), writer.prov.activity("reload"):  # noqa: PT012
        with engine.begin() as connection:
            run(connection, "DELETE FROM a")
        _ = 1 / 0
    step(writer, engine, "add", "INSERT INTO a VALUES (1)")
    with reader.prov.activity("request", used="ticket"), engine.connect() as connection:
        with writer.prov.activity("slow", parent=None), engine.begin() as other:
            run(other, "INSERT INTO a VALUES (2)")
            with reader.prov.activity("early", parent=None) as early:
                run(connection, "SELECT * FROM a")
        run(connection, "SELECT * FROM a")
        with reader.prov.activity("render") as render:
            pass
    step(writer, engine, "later", "INSERT INTO a VALUES (3)")
    for service in (writer, reader)[::order]:
        ingest(db, service.path)
    assert steps_before(db, early.id) == {"early", "add", "reload"}
    assert steps_before(db, render.id) == {"render", "request", "slow", "add", "reload"}


def busy_day(service, engine, chance, count):
    """Return the OpenLineage events of a day on which steps overlap and jobs use their tables."""
    table = {"namespace": f"sqlite://{engine.url.database}", "name": "main.a"}
    replacing = table | {"facets": {"lifecycleStateChange": {"lifecycleStateChange": "OVERWRITE"}}}
    statements = [
        "SELECT * FROM a",
        "INSERT INTO a VALUES (1)",
        "INSERT INTO b SELECT 1 FROM a",
    ] * 8
    steps, events = [service.prov.activity("s", parent=None).start() for _ in range(3)], []
    for n in range(count):
        at = chance.randrange(len(steps))
        with engine.begin() as connection:
            inside(steps[at], run)(connection, chance.choice([*statements, "DELETE FROM a"]))
        if chance.random() < 0.6:
            steps[at].end()
            steps[at] = service.prov.activity("s", parent=None).start()
        if chance.random() < 0.08:
            made = event("COMPLETE", 0, f"job{n}", [table], [chance.choice([table, replacing])])
            events.append(made | {"eventTime": to_iso(now())})
    for each in steps:
        each.end()
    return events


def inside(step, function):
    def call(*arguments):
        with context.inside(step):
            function(*arguments)

    return call


@pytest.mark.slow
@pytest.mark.parametrize("disorder", [30, 10_000])
@on_servers("sqlite", "postgresql", "valkey")
def test_any_order_of_arrival_gives_the_graph_that_a_rebuild_does(
    engine, service, servers, backend, disorder
):
    chance = random.Random(disorder)
    events, lines = busy_day(service, engine, chance, 120), service.lines()
    places = {line: at + chance.uniform(0, disorder) for at, line in enumerate(lines)}
    lines.sort(key=places.get)
    urls = ("curator.db", None) if backend == "sqlite" else servers.urls(backend)
    with connect(*urls) as db:
        for start in range(0, len(lines), 9):
            ingest_lines(db, lines[start : start + 9])
            if events and chance.random() < 0.3:
                add(db, events.pop(chance.randrange(len(events)) if disorder else 0))
        for each in events:
            add(db, each)
        arrived = edges(db)
        whole = db.graph.load().vertices
        join(db.graph, set(whole), {id for id in whole if id.endswith(("main.a", "main.b"))})
        assert edges(db) == arrived
        db.graph.clear()
        replay(db, lambda *_: None)
        assert edges(db) == arrived


@pytest.mark.slow
def test_a_batch_does_not_read_the_history_of_a_busy_table(engine, service, db):
    statements, counts = (
        ("SELECT * FROM b", "SELECT 1 FROM a LIMIT 1", "INSERT INTO a VALUES (1)"),
        [],
    )
    for _ in range(2):
        # A search reads whole blocks, so both histories end at about the same place in one.
        for _ in range(BLOCK_SIZE - 1):
            step(service, engine, "order", *statements)
        ingest(db, service.path)
        step(service, engine, "order", *statements)
        with counting_edges(db.graph) as read:
            ingest(db, service.path)
        counts.append(read["edges"])
    assert 0 < counts[1] <= 1.1 * counts[0]


def moved(path, namespace, new_namespace, database, new_database):
    """Return recorded events as if their database were this one, and they had just been sent."""
    text = path.read_text().replace(namespace, new_namespace)
    text = text.replace(f'"{database}.', f'"{new_database}.')
    events = list(map(json.loads, text.splitlines()))
    return events, [from_iso(each["eventTime"]) for each in events]


def shifted(events, by):
    return [each | {"eventTime": to_iso(from_iso(each["eventTime"]) + by)} for each in events]


@needs_server("postgresql")
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("tool", ["airflow", "dbt"])
def test_recorded_runs_join_a_service_in_both_directions(tool, order, corpus, servers, service, db):
    sql.instrument()
    url = sa.make_url(text := servers["postgresql"].new_url())
    namespace, database, schema, source, maker = {
        "airflow": ("postgres://127.0.0.1:40083", "postgres", "public", "revenue", "shop.revenue"),
        "dbt": ("duckdb:///srv/shop/dbtproj/wh.duckdb", "wh", "main", "orders", "revenue"),
    }[tool]
    ours = f"postgres://127.0.0.1:{url.port}"
    events, times = moved(corpus / tool / "events.jsonl", namespace, ours, database, url.database)
    with psycopg.connect(text, autocommit=True, options=f"-c search_path={schema}") as connection:
        connection.execute(f"CREATE SCHEMA IF NOT EXISTS {schema}")
        for table in {source, "revenue"}:
            connection.execute(f"CREATE TABLE {table} (n int)")
        with service.prov.activity("dashboard") as dashboard:
            connection.execute("SELECT * FROM revenue")
        started = dashboard._started
        with service.prov.activity("correct"):
            connection.execute(f"INSERT INTO {source} VALUES (1)")
    # The recorded runs come before the service's steps, and the readers among them again after.
    readers = [e for e in events if any(d["name"].endswith(f".{source}") for d in e["inputs"])]
    last = readers[-1]["run"]["runId"]
    again = [e for e in events if e["run"]["runId"] == last]
    again = [e | {"run": {"runId": "again"}} for e in shifted(again, now() - min(times))]
    events = shifted(events, started - max(times) - 1) + again
    for arrive in (lambda: add(db, *events), lambda: ingest(db, service.path))[::order]:
        arrive()
    assert any(maker in label for label in steps_before(db, dashboard.id))
    assert "correct" in steps_before(db, "again")
    assert "correct" not in steps_before(db, last) | steps_before(db, dashboard.id)


def test_why_compares_the_rows_that_a_step_read(engine, service, db, cli):
    for count in (40, 42, 41, 39, 40, 43, 41, 4):
        with engine.begin() as connection:
            run(connection, "DELETE FROM a", *["INSERT INTO a VALUES (1)"] * count)
        id = step(service, engine, "report", "SELECT * FROM a")
    ingest(db, service.path)
    assert "main.a.rows = 4; it is usually" in cli.json("why", id)["findings"][0]["summary"]


def test_a_later_append_does_not_make_a_read_outdated(engine, service, db, cli):
    step(service, engine, "order", "INSERT INTO a VALUES (1)")
    id = step(service, engine, "list", "SELECT * FROM a")
    step(service, engine, "order", "INSERT INTO a VALUES (1)")
    ingest(db, service.path)
    assert cli.json("why", id)["findings"] == []

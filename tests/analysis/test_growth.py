"""A question reads no more from a large store than from a small one, and its answer is the same."""

import json
import random
import shutil
import sqlite3
import uuid
from collections import Counter
from contextlib import closing
from importlib import import_module
from pathlib import Path

import pytest
from alembic.operations import Operations
from alembic.runtime.migration import MigrationContext
from sqlalchemy import create_engine

from curator import Activity, Entity, Graph, Used, WasGeneratedBy
from curator.analysis.checks.shapes import shapes
from curator.analysis.impact import impact
from curator.analysis.names import (
    FOR_A_CHOICE,
    Asked,
    Choice,
    UnknownName,
    current_version,
    other_versions,
    resolve,
)
from curator.analysis.runs.activities import RunFilter, runs
from curator.analysis.why.answer import why
from curator.model.datasets.records import NAMESPACE
from curator.model.times import SECOND, now, to_iso
from curator.store import connect
from curator.store.graph_store import Batch, Query
from curator.store.sql.graph import periods
from curator.store.sql.graph.store import SqlGraphStore
from curator.store.sql.session import Session

MINUTE = 60 * SECOND
_END = now() - MINUTE
_RULES = """
[[rule]]
name = "polled"
each = { label = "in*" }
reaches = { label = "*/status.json" }
"""


def _poll(ago):
    """One run a minute reads a config and an input, and builds on the file that the last made."""
    time, graph = _END - ago * MINUTE, Graph()
    status = None if ago == 3 else "failed" if ago % 10 == 7 else "ok"
    own = {"prov:label": "poll", "curator:service": "poller", "curator:status": status}
    run = Activity(f"run{ago}", to_iso(time), status and to_iso(time + 1000), own)
    made, rates = Entity.version("/srv/status.json", ago), Entity.version("rates", ago)
    inputs = Entity("config"), Entity(f"in{ago}"), rates
    graph.add([run, made, *inputs, *(Used(run, each) for each in inputs)], time)
    graph.add([WasGeneratedBy(made, run)], time)
    return graph


def _store(path, minutes):
    with connect(path) as database:
        for start in range(minutes, 0, -50):
            polls = map(_poll, range(start - 1, start - 51, -1))
            database.graph.add(Graph(record for graph in polls for record in graph))
    return path


@pytest.fixture(scope="module", autouse=True)
def _small_blocks():
    """Small blocks let a small store have many."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(periods, "BLOCK_BITS", 6)
        patch.setattr(periods, "BLOCK_SIZE", 64)
        yield


@pytest.fixture(scope="module")
def stores(tmp_path_factory, _small_blocks):
    folder = tmp_path_factory.mktemp("growth")
    return [_store(folder / f"{minutes}.db", minutes) for minutes in (500, 1500)]


@pytest.mark.parametrize(
    "question",
    [
        "show status.json",
        "show /srv/status.json --at 100m",
        "why status.json",
        "why /srv/status.json@50",
        "diff status.json",
        "why --since 10m",
        "runs",
        "runs poll",
        "runs oll --partial",
        "runs --since 10m",
        "runs --status unfinished",
        "runs --status failed --limit 5",
        "impact config --since 30m",
        "check --shapes --since 30m",
        "check rules.toml --since 30m",
        "map",
        "history status.json",
        "history config",
    ],
)
def test_a_question_reads_no_more_from_a_store_three_times_as_old(
    cli, stores, monkeypatch, tmp_path, question
):
    (tmp_path / "rules.toml").write_text(_RULES)
    read = Counter()

    def counting(method):
        def count(self, *arguments, **options):
            found = method(self, *arguments, **options)
            read[store] += len(found if method is fetch else found[0])
            return found

        return count

    fetch = Session.fetch
    monkeypatch.setattr(Session, "fetch", counting(fetch))
    monkeypatch.setattr(Session, "fetch_columns", counting(Session.fetch_columns))
    for name in ("load", "pages"):
        monkeypatch.setattr(SqlGraphStore, name, lambda *_: pytest.fail("It read the whole graph."))
    for store in stores:
        cli(*question.split(), "--db", store, status=int("--shapes" in question))
    small, large = map(read.__getitem__, stores)
    assert 0 < large <= 1.4 * small


def test_the_others_of_a_name_are_counted_without_being_read(cli, stores, monkeypatch):
    for name in ("status.json", "/srv/status.json", "srv/status.json"):
        said = cli("show", name, "--db", stores[1]).output
        assert "status.json@0\n" in said
        assert "\n1,499 others have this name" in said
    monkeypatch.setattr("curator.analysis.namesakes._MOST_COUNTED", 1000)
    assert "At least 999 others have" in cli("show", "status.json", "--db", stores[1]).output


def test_recent_questions_give_what_a_scan_gives(stores, monkeypatch):
    since = _END - 45 * MINUTE
    filters = [
        RunFilter(),
        RunFilter(name="poll", service="poller", status="failed"),
        RunFilter(name="OLL", partial=True, status="failed"),
        RunFilter(status="unfinished"),
        RunFilter(since=since - 200 * MINUTE, until=since - 190 * MINUTE),
        RunFilter(after=(since - 200 * MINUTE, "")),
    ]

    def answers(database):
        listed = [[run.id for run in runs(database, where, 30)[0]] for where in filters]
        reached = impact(database, Asked(["config"]), since, since + 9 * MINUTE)
        return listed, reached.outputs, reached.steps

    with connect(stores[0]) as database:
        quick = answers(database)
        assert (list(map(len, quick[0])), quick[2]) == ([30, 30, 30, 1, 11, 30], 10)
        recent = shapes(database, since, None)
        whole = shapes(database, None, None)
        assert whole.items > recent.items > 0
        assert shapes(database, 0, None) == whole
        monkeypatch.setattr(SqlGraphStore, "arriving_between", Query.arriving_between)
        monkeypatch.setattr(SqlGraphStore, "last_active", _every_activity)
        assert answers(database) == quick


def _every_activity(graph, *_):
    yield Batch([v for v in graph.load().vertices.values() if "activity" in v.kinds], None)


@pytest.mark.parametrize("seed", range(3))
def test_a_name_means_the_same_however_its_records_arrive(db, seed):
    """Content comes back, a maker's end comes apart from its output, and some records are late."""
    chance, writes = random.Random(seed), []
    for time in range(MINUTE, 400 * MINUTE, MINUTE):
        content = chance.randrange(1, 20) if chance.random() < 0.02 else time
        made, run = Entity.version("/srv/out.csv", content), f"run{time}"
        stated = to_iso(time) if chance.random() < 0.5 else None
        late = chance.choice([0] * 60 + [chance.randrange(400)]) * MINUTE
        edge = WasGeneratedBy(made, run, time=stated)
        for records in (
            [made, edge],
            [Activity(run, None, to_iso(time + chance.choice([0, late])))],
        ):
            writes.append((time + chance.choice([0, late]) + chance.random(), time, records))
    writes.sort(key=lambda write: write[0])
    for start in range(0, len(writes), 25):
        graph = Graph()
        for _, time, records in writes[start : start + 25]:
            graph.add(records, time)
        db.graph.add(graph)

    def meaning(at, size):
        try:
            choice = Choice.of("", resolve(db.graph, "out.csv", at, size=size))
        except UnknownName as error:
            return str(error)
        return choice.taken, choice.others[: (size or FOR_A_CHOICE) - 1], choice.how_many

    for at in (None, 0, *(chance.randrange(500 * MINUTE) for _ in range(6))):
        whole = meaning(at, None)
        assert meaning(at, FOR_A_CHOICE) == whole
        assert meaning(at, 1)[::2] == whole[::2]


def test_a_late_correction_is_found_among_many_versions(stores, tmp_path):
    with connect(shutil.copy(stores[0], tmp_path)) as database:
        correction = Graph()
        correction.add([Entity.version("rates", "fixed")], _END - 300 * MINUTE + SECOND)
        database.graph.add(correction)

        def outdated(ago):
            answer = why(database, Asked([f"/srv/status.json@{ago}"]))
            return [each.summary for each in answer.findings if each.kind == "outdated"]

        assert outdated(300) == ["used a version of rates that has been replaced since"]
        assert outdated(290) == outdated(400) == []


def test_an_upgrade_fills_the_indexes_as_the_writer_would_have(stores, tmp_path):
    def indexes(connection):
        names = "periods", "unfinished", "graph_sizes"
        return [connection.execute(f"SELECT * FROM curator_{name}").fetchall() for name in names]

    with closing(sqlite3.connect(path := shutil.copy(stores[0], tmp_path))) as connection:
        written = indexes(connection)
    engine = create_engine(f"sqlite:///{path}")
    with engine.begin() as connection, Operations.context(MigrationContext.configure(connection)):
        import_module("curator.store.sql.migrations.versions.0005_periods").upgrade()
    engine.dispose()
    with closing(sqlite3.connect(path)) as connection:
        assert all(written)
        assert indexes(connection) == written


def test_a_table_with_many_versions_has_the_same_others_when_few_are_read(cli, db):
    def event(hour):
        return {
            "eventType": "COMPLETE",
            "eventTime": to_iso(_END - hour * 60 * MINUTE),
            "run": {"runId": str(uuid.UUID(int=hour))},
            "job": {"namespace": "etl", "name": "load"},
            "outputs": [{"namespace": "s3://lake", "name": "sales/orders.csv"}],
            "producer": "https://example.com/loader",
        }

    Path("events.jsonl").write_text("\n".join(json.dumps(event(n)) for n in range(150, 0, -1)))
    cli("import", "events.jsonl")
    for name in ("orders.csv", "s3://lake/sales/orders.csv"):
        few, every = (resolve(db.graph, name, size=size) for size in (1, None))
        assert few.unread.number > 0
        assert few.vertex == every.vertex
        assert len(few.others) + few.unread.number == len(every.others) == 149
    oldest = other_versions(db.graph, every.others[-1], 1)
    assert len(oldest.others) + oldest.unread.number == 149


def test_a_dataset_that_is_seen_late_does_not_hide_its_versions(db):
    graph, name = Graph(), "s3://lake/orders"
    for number in range(200):
        graph.add([Entity.version(name, number)], number * MINUTE)
    graph.add([Entity(f"other{number}") for number in range(64)], 0)
    graph.add([Entity(name, {"prov:label": name, NAMESPACE: "s3://lake"})], 600 * MINUTE)
    # The dataset shares its block with an old version, and with no new one.
    graph.add([Entity.version(name, "first")], 0)
    db.graph.add(graph)
    assert current_version(db.graph, Entity.version(name, 0), None).id == f"{name}@199"

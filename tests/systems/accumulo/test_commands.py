"""The commands give the same answers as on SQLite, and say what is wrong with a set-up."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from curator.model.times import now, to_iso
from curator.store import connect
from curator.store.accumulo.client import EVERYTHING
from tests.databases import free_port
from tests.histories import add_week
from tests.support import derivation, whole
from tests.systems.accumulo.cluster import PASSWORD
from tests.systems.accumulo.tables import administer, client_of

# What to import, what to ingest, and some names to ask about.
REAL_DATA = {
    "dbt": ("dbt/events.jsonl", "dbt/logs/dbt.log", ["stg_orders", "revenue"]),
    "airflow": ("airflow/events.jsonl", "airflow/task-logs", ["revenue", "shop.load"]),
    "cwltool": ("real-prov/cwltool/revsort.json", "real-logs", ["output.txt"]),
}


def graph_in(*urls):
    with connect(*urls, create=False) as db:
        return whole(db.graph.load())


def failure(url, *words, **variables):
    """Runs Curator in a process of its own, where Java's output would show."""
    command = [sys.executable, "-m", "curator", *(words or ["ingest", "-"]), "--graph", url]
    done = subprocess.run(
        command, env=os.environ | variables, input="", capture_output=True, text=True
    )
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1), done.stderr
    assert "s3cret" not in done.stderr
    return done.stderr


@pytest.mark.parametrize("source", REAL_DATA)
def test_real_data_gives_the_same_answers_as_on_sqlite(cli, corpus, url, source):
    events, logs, names = REAL_DATA[source]
    stores = ["--db", "plain.db"], ["--db", "logs.db", "--graph", url]
    started = to_iso(now())

    def answer(*words):
        """The times of the import and of the question differ between the stores."""
        said = cli(*words, "--json").stdout
        return re.sub(r"[\d-]+T[\d:.]+Z", lambda time: min(time[0], started), said)

    for store in stores:
        cli("import", corpus / events, *store)
        cli("ingest", corpus / logs, *store)
    questions = [(ask, name) for ask in ("why", "ancestors", "impact") for name in names]
    for question in (*questions, ("runs",), ("map",)):
        assert answer(*question, *stores[1]) == answer(*question, *stores[0]) != "", question


def test_copy_and_rebuild_work_to_it_and_from_it(cli, url):
    cli("demo", "--no-serve")
    expected, there = graph_in("curator.db"), ["--db", "there.db", "--graph", url]
    cli("copy", "--to", "there.db", "--to-graph", url)
    assert graph_in("there.db", url) == expected
    with connect("there.db", url) as db:
        db.graph.remove_vertices(db.graph.ids_containing("tucson", 9))
    assert graph_in("there.db", url) != expected
    cli("rebuild", *there)
    cli("copy", *there, "--to", "back.db")
    assert graph_in("back.db") == expected


def test_prune_and_forget_leave_no_cell_of_what_they_remove(cli, url):
    stores = [("plain.db", "plain.db"), ("logs.db", url)]
    Path("a.log").write_text("".join(f"{derivation(f'e{n}', 'private')}\n" for n in range(200)))
    for logs, graph in stores:
        with connect(logs, graph) as db:
            add_week(db)
        store = "--db", logs, "--graph", graph
        cli("prune", "--graph-before", "2026-03-05", *store)
        cli("ingest", "a.log", *store)
        cli("forget", "private", "--yes", *store)
    with connect(*stores[0]) as plain, connect(*stores[1]) as db, client_of(url) as client:
        assert db.graph.load() == plain.graph.load()
        assert b"private" not in b"".join(map(b"".join, client.scan([EVERYTHING], [])))
        db.graph.remove_vertices(db.graph.load().vertices)
        assert client.scan([EVERYTHING], []) == []


def test_each_mistake_in_a_set_up_gives_one_line(cluster, url):
    wrong = url.replace("s3cret", "s3cret2")
    assert "the user or the password is wrong" in failure(wrong)
    assert "the user or the password is wrong" in failure(wrong, "stats")
    assert "holds no Curator graph" in failure(url, "stats")
    assert "refused" in failure(url.replace(cluster.address, f"127.0.0.1:{free_port()}"))
    assert "other does not exist" in failure(url.replace("/test?", "/other?"))
    assert "CLASSPATH is not set" in failure(url, CLASSPATH="")
    assert "none.properties (No such file" in failure(f"{url}&properties=none.properties")
    assert "Namespace nowhere" in failure(cluster.url("nowhere.graph"))
    Path("bad.properties").write_text(
        "auth.principal=a\nauth.type=PasswordToken\nauth.token=s3cret"
    )
    from_file = f"accumulo://{cluster.address}/test?properties=bad.properties"
    assert "no valid auth.type and auth.token" in failure(from_file)


def test_a_client_file_can_hold_the_password(cli, cluster):
    Path("client.properties").write_text(f"auth.principal=root\nauth.token={PASSWORD}\n")
    store = "--graph", f"accumulo://{cluster.address}/test?properties=client.properties"
    Path("a.log").write_text(derivation("b", "a") + "\n")
    cli("ingest", "a.log", *store)
    assert len(cli.json("ancestors", "b", *store)["vertices"]) == 2


def test_the_permissions_on_the_page_are_enough(cli, cluster, url):
    def grant(java, classes):
        java.namespaceOperations().create("lineage")
        security = java.securityOperations()
        for user, permission in (("writer", "CREATE_TABLE"), ("reader", "READ")):
            security.createLocalUser(
                user, classes("client.security.tokens.PasswordToken")(PASSWORD)
            )
            allowed = classes("security.NamespacePermission").valueOf(permission)
            security.grantNamespacePermission(user, "lineage", allowed)

    administer(url, grant)
    writer, reader = (cluster.url("lineage.graph", user) for user in ("writer", "reader"))
    Path("a.log").write_text(derivation("b", "a") + "\n")
    cli("ingest", "a.log", "--graph", writer)
    cli("rebuild", "--graph", writer)
    assert len(cli.json("ancestors", "b", "--graph", reader)["vertices"]) == 2
    Path("more.log").write_text(derivation("c", "b") + "\n")
    assert "PERMISSION_DENIED" in failure(reader, "ingest", "more.log")
    assert "PERMISSION_DENIED" in failure(cluster.url("elsewhere", "writer"))

"""Each release's stores open, whole."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from curator.store import LogFilter, connect
from tests.databases import program
from tests.release.stores import BACKENDS, QUESTIONS, mariadb_client
from tests.stores import on_servers, options

RELEASES = sorted(log.parent for log in Path(__file__).parent.glob("*/shop.log"))


def restored(backend, servers):
    logs = f"{backend}/store.sqlite"
    if backend == "sqlite":
        return logs, None
    db, graph = servers.urls(backend, logs)
    if backend == "valkey":
        prefix = graph.rpartition("=")[2].encode()
        for key, value in json.loads(Path("valkey/dump.json").read_text()).items():
            servers[backend].run("RESTORE", prefix + bytes.fromhex(key), 0, bytes.fromhex(value))
        return db, graph
    command = {
        "postgresql": [program("psql"), "--quiet", "--set=ON_ERROR_STOP=1", db],
        "mariadb": mariadb_client("mariadb", servers[backend], db),
    }[backend]
    # MariaDB's dump names the old database in one view.
    dump = re.sub(rb"`store_\w+`\.", b"", Path(backend, "dump.sql").read_bytes())
    subprocess.run(command, input=dump, check=True)
    return db, graph


def cut_to(found, promised):
    """Less the keys that later releases have added."""
    if isinstance(found, dict) and isinstance(promised, dict):
        return {key: cut_to(found[key], promised[key]) for key in promised if key in found}
    if isinstance(found, list) and isinstance(promised, list) and len(found) == len(promised):
        return list(map(cut_to, found, promised))
    return found


def test_there_is_a_release():
    assert RELEASES


@on_servers(*BACKENDS)
@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
def test_a_released_store(release, backend, servers, cli):
    shutil.copytree(release, ".", dirs_exist_ok=True)
    check_whole(backend, restored(backend, servers), cli)


def check_whole(backend, urls, cli):
    """Asks a release's store, in the working folder, what that release was asked."""
    store, promised = options(*urls), json.loads(Path(backend, "answers.json").read_text())
    made_in = Path(promised["events"][0]["origin"]).parent / backend
    cli("archive", f"--moved-from={made_in}/archive", f"--to={backend}/archive", *store)

    def answers():
        return cut_to(
            {name: cli.lines(*words, *store) for name, words in QUESTIONS.items()}, promised
        )

    assert all(promised.values())
    assert answers() == promised
    cli("index", *store)
    with connect(*urls) as database:
        blocks, pending = database.logs.index_progress()
        assert (blocks >= len(database.logs.segments()), pending) == (True, 0)
        old = next(event for event in database.logs.events() if event.segment)
        assert old in database.logs.events(LogFilter(text=old.message.upper()))
    cli("archive", "--check", *store)
    cli("verify", *store)
    assert cli.json("ingest", "shop.log", *store)["events"] == 0
    cli("rebuild", *store)
    assert answers() == promised
    with connect(*urls) as database:
        (unread,) = database.cursor("pager").read().events
    assert unread.message.startswith("render failed")
    Path("new.log").write_text("a new line\n")
    cli("ingest", "new.log", *store)
    (new,) = cli.lines("logs", "--grep=a new line", *store)
    assert new["id"] > max(event["id"] for event in promised["events"])


def test_a_store_of_0_1_0_gives_the_corrected_lineage(cli):
    """It holds two days of a job, and OpenLineage's events of two appends, a test and a report."""
    shutil.copy(RELEASES[0] / "sqlite/lineage.sqlite", "curator.db")

    def steps(name):
        vertices = cli.json("ancestors", name)["vertices"]
        return {vertex["id"] for vertex in vertices if "activity" in vertex["kinds"]}

    assert steps("report-1") == {"clean-1", "render-1"}
    assert steps("pg://db/totals") == {"report"}
    cli("rebuild")
    assert steps("totals") == {"load1", "load2", "report"}
    assert {finding["kind"] for finding in cli.json("why", "totals")["findings"]} == {
        "failed",
        "test",
    }

"""A store from before the index is searched at once, and indexed later."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from curator.store import connect
from tests.support import eventually

RELEASED = Path(__file__).parents[1] / "release/0.1.0/sqlite/lineage.sqlite"


@pytest.fixture(autouse=True)
def _older_store():
    """Make a store of 0.1.0 with lines in three full blocks, far apart, and in the last block."""
    shutil.copy(RELEASED, "curator.db")
    with closing(sqlite3.connect("curator.db")) as old, old:
        old.execute("CREATE TEMP TABLE line AS SELECT * FROM curator_events LIMIT 1")
        for id in (5000, 900_000, 1_000_000):
            old.execute(
                "UPDATE line SET id = ?, kind = 0, records = 0, codec = NULL, message = ?",
                (id, f"parcel p{id}x"),
            )
            old.execute("INSERT INTO curator_events SELECT * FROM line")
        old.execute("UPDATE curator_counters SET last = 1000000 WHERE name = 'events'")


def check_searches(cli):
    assert len(cli.messages("--grep=PARCEL")) == 3
    for word in ("p5000x", "p900000x", "p1000000x"):
        assert cli.messages(f"--grep={word}") == [f"parcel {word}"]


def test_the_command_finishes_what_stats_shows(cli):
    with connect("curator.db") as database:
        blocks, pending = database.logs.index_progress()
    assert blocks == pending >= 3
    assert f"0 of {blocks} blocks done" in cli("stats").stdout
    check_searches(cli)
    assert cli.json("index") == {"indexed": pending, "blocks": 3}
    assert "blocks done" not in cli("stats").stdout
    assert cli("index").stdout == "The index is complete.\n"
    check_searches(cli)


@pytest.mark.parametrize("command", [("ingest", "new.log"), ("prune", "--before=2001-01-01")])
def test_other_commands_index_a_store_that_has_no_server(cli, command):
    Path("new.log").write_text("a new line\n")
    cli(*command)
    assert cli.json("index")["indexed"] == 0


def test_a_server_indexes_in_the_background(cli, serve):
    serve()
    with connect("curator.db") as database:
        eventually(lambda: database.logs.index_progress() == (3, 0))
    check_searches(cli)

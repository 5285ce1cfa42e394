"""`ingest --follow` and `logs --follow`."""

import gzip
import json
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path

import pytest

from curator.ingest.destination import StoreDestination
from curator.ingest.files import tail
from curator.ingest.files.tail import Follower
from curator.store import connect
from tests.support import CURATOR, all_events, derivation, eventually, ingest

HEAD = "2026-03-01 10:00:00,123 INFO shop: "
LOG = Path("logs/app.log")


@pytest.fixture(autouse=True)
def _no_waiting(monkeypatch):
    monkeypatch.setattr(tail, "SETTLE_SECONDS", 0)
    LOG.parent.mkdir()


@pytest.fixture
def warnings():
    return []


@pytest.fixture(params=["logs", str(LOG)])
def follower(request, db, warnings):
    """Of the folder, and of the one file."""
    with Follower(StoreDestination(db), [request.param], warnings.append) as made:
        yield made


def write(*texts, path=LOG, raw=""):
    with path.open("a") as file:
        file.write("".join(f"{HEAD}{text}\n" for text in texts) + raw)


def seen(db, follower):
    for _ in range(3):
        follower.poll()
    return [event.message for event in all_events(db)]


def age(path, seconds):
    os.utime(path, (time.time() - seconds,) * 2)


def test_a_half_written_line_waits_for_its_rest(db, follower, monkeypatch):
    assert seen(db, follower) == []
    write(raw=f"{HEAD}fir")
    assert seen(db, follower) == []
    write(raw=f"st\n  at here\n{HEAD}sec")
    assert seen(db, follower) == ["first\n  at here"]
    age(LOG, 60)
    assert seen(db, follower)[1:] == ["sec"]
    write(raw="ond\n")
    assert seen(db, follower) == ["first\n  at here", "second"]


def test_rename_with_a_writer_that_is_late_to_reopen(db, follower):
    write("one")
    seen(db, follower)
    write("two")
    old = LOG.rename(f"{LOG}.1")
    write("four")
    write("three", path=old)
    assert seen(db, follower) == ["one", "two", "three", "four"]
    Path(f"{old}.gz").write_bytes(gzip.compress(old.read_bytes()))
    old.unlink()
    assert len(seen(db, follower)) == 4


@pytest.mark.parametrize("appends", [True, False])
def test_copytruncate(db, follower, appends):
    with LOG.open("a" if appends else "w", buffering=1) as writer:
        writer.write(f"{HEAD}one\n")
        seen(db, follower)
        writer.write(f"{HEAD}only in the copy\n")
        shutil.copy(LOG, f"{LOG}.1")
        os.truncate(LOG, 0)
        writer.write(f"{HEAD}longer than all before it{'!' * 200}\n")
    assert sorted(text[:6] for text in seen(db, follower)) == ["longer", "one", "only i"]


def test_a_copy_that_is_behind_what_was_read_adds_nothing(db, follower):
    for text in ("one", "two", "three"):
        write(text)
        seen(db, follower)
    copy = LOG.read_bytes()
    write("between the copy and the truncation")
    seen(db, follower)
    Path(f"{LOG}.1").write_bytes(copy)
    os.truncate(LOG, 0)
    assert len(seen(db, follower)) == 4
    assert ingest(db, "logs").events == 0


def test_a_copy_in_the_making_is_left_to_settle(db, follower, monkeypatch):
    monkeypatch.setattr(tail, "SETTLE_SECONDS", 5)
    write("one", "two")
    seen(db, follower)
    write("one", path=(copy := Path(f"{LOG}.1")))
    seen(db, follower)
    write("two", "three", path=copy)
    age(copy, 6)
    assert seen(db, follower) == ["one", "two", "three"]


def test_a_named_files_past_is_read_only_from_where_it_was_left(db):
    write("before Curator", path=Path(f"{LOG}.9"))
    age(f"{LOG}.9", 900)
    write("one")
    with Follower(StoreDestination(db), [str(LOG)], print) as follower:
        assert seen(db, follower) == ["one"]
    for number, text in ((2, "two"), (1, "three")):
        write(text)
        age(LOG.rename(f"{LOG}.{number}"), 100 * number)
    write("four")
    with Follower(StoreDestination(db), [str(LOG)], print) as follower:
        assert seen(db, follower) == ["one", "two", "three", "four"]


def test_receipts_do_not_pile_up_and_files_that_begin_alike_stay_apart(db):
    paths = [LOG, LOG.with_name("other.log")]
    with Follower(StoreDestination(db), ["logs"], print) as follower:
        for path in paths:
            write(path=path, raw="banner\n")
        for number in range(50):
            follower.poll()
            for path in paths:
                write(f"{path.stem} {number}", path=path)
        assert len(set(messages := seen(db, follower))) == 101
    assert len(messages) == 102
    with closing(sqlite3.connect("curator.db")) as store:
        assert store.execute("SELECT count(*) FROM curator_receipts").fetchone()[0] <= 6


def test_two_followers_add_each_line_once(db, follower):
    chance = random.Random(2)
    with Follower(StoreDestination(db), ["logs"], print) as rival:
        for number in range(100):
            write(number)
            chance.choice([follower, rival]).poll()
    assert seen(db, follower) == list(map(str, range(100)))


def test_more_files_than_stay_open_and_some_that_are_no_logs(db, monkeypatch, warnings):
    monkeypatch.setattr(tail, "_MAX_OPEN", 2)
    Path("logs/image.png").write_bytes(bytes(range(8)) * 99)
    Path("logs/torn.gz").write_bytes(gzip.compress(b"line\n")[:10])
    with Follower(StoreDestination(db), ["logs"], warnings.append) as follower:
        for turn in range(2):
            for number in range(5):
                write(f"{turn} {number}", path=Path(f"logs/{number}.log"))
            assert len(seen(db, follower)) == 5 * (turn + 1)
    (warning,) = warnings
    assert "torn.gz: The gzip data is cut short" in warning


def test_a_store_that_fails_is_tried_again(warnings):
    with (
        connect("curator.db", lock_wait=0.01) as db,
        Follower(StoreDestination(db), ["logs"], warnings.append) as follower,
    ):
        write("one")
        with closing(sqlite3.connect("curator.db")) as rival:
            rival.execute("BEGIN IMMEDIATE")
            assert seen(db, follower) == []
        assert seen(db, follower) == ["one"]
    assert len(warnings) == 1


@pytest.mark.slow
def test_the_command_through_rotations_kills_and_restarts(db):
    command, chance = [*CURATOR, "ingest", "--follow", "logs", "--json"], random.Random(3)
    numbers = iter(range(10_000))
    for turn in range(4):
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
            assert b"Following" in run.stderr.readline()
            for step in range(30):
                write(last := next(numbers))
                time.sleep(0.02)
                if chance.random() < 0.1:
                    LOG.rename(f"{LOG}.{turn}{step}")
            if turn < 3:
                run.kill()
                continue
            eventually(lambda last=last: len(all_events(db)) > last)
            run.terminate()
            assert json.loads(run.communicate(timeout=60)[0])["events"] >= 30
            assert run.returncode == 0
    assert sorted(int(event.message) for event in all_events(db)) == list(range(120))


def test_logs_follow_shows_what_commits_and_what_joins_the_lineage(db, cli):
    def made(entity, activity):
        edge = {"prov:entity": entity, "prov:activity": activity}
        return "@prov: " + json.dumps({"wasGeneratedBy": {"_:1": edge}})

    write(made("report", "render"), "old [prov=render]", "early [prov=fetch]")
    ingest(db, LOG)
    command = [*CURATOR, "logs", "report", "--upstream", "--follow", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as run:

        def after(*texts, raw=""):
            write(*texts, raw=raw)
            ingest(db, LOG)
            return json.loads(run.stdout.readline())

        try:
            assert after()["message"] == "old"
            new = after("unrelated", "new [prov=render]")
            assert new["message"] == "new"
            more = after(raw="  at here\n")
            assert (more["message"], more["continues"]) == ("  at here", new["id"])
            assert (
                after(derivation("report", "rates"), made("rates", "fetch"))["message"] == "early"
            )
        finally:
            run.send_signal(signal.SIGINT)
        assert (run.stdout.read(), run.wait(60)) == (b"", 0)
    assert len(cli("logs", "--follow", "--limit", 2).stdout.splitlines()) == 2

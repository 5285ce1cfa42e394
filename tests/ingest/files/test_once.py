"""Nothing is lost and nothing doubled, however often and whenever a file is read."""

import gzip
import itertools
import json
import os
import random
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from curator.ingest import worker
from curator.ingest.destination import StoreDestination
from curator.ingest.files import inputs, reader
from curator.store import StoreError, connect
from curator.store.errors import Deadlock
from tests.ingest.deliveries import deliver
from tests.support import CURATOR, all_events, derivation, events_of, ingest

HEAD = "2026-03-01 10:00:00,123 ERROR shop: "
MIXED = (
    f"{HEAD}café [prov=a]\r\nTraceback (most recent call last):\n  File x\n\nKeyError: 1\n"
    f"{HEAD}{derivation('b', 'a')}\n{HEAD}same\n{HEAD}same\n"
    "2026-03-01T10:00:01Z stdout P WARNING:web:sl\n2026-03-01T10:00:01Z stdout F ow\n"
    '{"level":"info","time":"2026-03-01T10:00:02Z","msg":"last"}\n'
).encode()
IN_SMALL_BATCHES = """
from curator.cli.app import main
from curator.ingest.files import reader
reader.BATCH_LINES = 1600
main()
"""


def contents(db):
    events = [
        (e.line, e.time, e.level, e.service, e.message, e.activity, e.rejected)
        for e in all_events(db)
    ]
    return sorted(events, key=lambda event: event[0]), db.graph.load()


def undisturbed(path):
    with connect(":memory:") as db:
        ingest(db, path)
        return contents(db)


def large_log(steps):
    return "".join(
        f"{HEAD}{derivation(f'e{n + 1}', f'e{n}')}\n{HEAD}same [prov=a{n}]\n  at line {n}\n"
        for n in range(steps)
    )


def test_the_same_file_again_adds_nothing_however_it_was_moved(db):
    log = Path("app.log")
    log.write_bytes(MIXED)
    assert ingest(db, log).events == 6
    assert ingest(db, log, log).events == 0
    with log.open("a") as file:
        file.write(f"{HEAD}same\n")
    log.rename("app.log.1")
    log.write_text(f"{HEAD}new\n")
    assert ingest(db, ".").events == 2
    Path("app.log.2.gz").write_bytes(gzip.compress(Path("app.log.1").read_bytes() + b"more\n"))
    Path("app.log.1").unlink()
    assert ingest(db, ".").events == 0
    assert sorted(event.message for event in all_events(db))[-4:] == [
        "same",
        "same",
        "same\nmore",
        "slow",
    ]


def test_files_that_only_begin_alike_are_different_files(db):
    banner = "banner\n" * 500
    for name in "ab":
        events_of(db, f"{banner}{name}\n", "app.log")
    assert len(all_events(db)) == 1002


def test_equal_files_that_tell_no_time_are_different_files_unless_one_was_moved(db):
    for name in ("a.log", "b.log"):
        events_of(db, "started\n", name)
    Path("a.log").rename("moved.txt")
    ingest(db, ".")
    assert [event.service for event in all_events(db)] == ["a", "b"]


@given(st.lists(st.integers(1, len(MIXED)), max_size=4))
@pytest.mark.slow
def test_a_file_read_as_it_grows_ends_the_same_as_one_read_whole(cuts):
    with connect(":memory:") as db:
        for start, end in pairwise(sorted({0, *cuts, len(MIXED)})):
            with open("app.log", "wb" if start == 0 else "ab") as file:
                file.write(MIXED[start:end])
            ingest(db, "app.log")
            assert ingest(db, "app.log").events == 0
        assert contents(db) == undisturbed("app.log")


def test_a_last_line_keeps_its_id_when_only_its_line_break_follows(db):
    before = events_of(db, "one\ntwo")
    assert events_of(db, "one\ntwo\nthree\n")[:2] == before


@pytest.mark.parametrize("size", [1, 37])
@pytest.mark.parametrize("worthwhile", [1, 99])
@pytest.mark.slow
def test_batch_size_and_the_worker_make_no_difference(db, monkeypatch, size, worthwhile):
    Path("app.log").write_bytes(MIXED)
    expected = undisturbed("app.log")
    monkeypatch.setattr(reader, "BATCH_BYTES", size)
    monkeypatch.setattr(reader, "READ_BYTES", size)
    monkeypatch.setattr(worker.Worker, "is_worth", lambda _, lines: lines >= worthwhile)
    ingest(db, "app.log")
    assert contents(db) == expected


def test_a_failure_between_the_two_stores_costs_nothing(monkeypatch):
    def fail(*_):
        raise StoreError("down")

    Path("app.log").write_bytes(MIXED)
    with connect("logs.db", "graph.db") as db:
        with monkeypatch.context() as patch:
            patch.setattr(db.logs, "transaction", fail)
            with pytest.raises(StoreError):
                ingest(db, "app.log")
        assert ("b" in db.graph.load(), all_events(db)) == (True, [])
        ingest(db, "app.log")
        assert contents(db) == undisturbed("app.log")


def test_a_reader_that_is_overtaken_catches_up(db):
    Path("app.log").write_text(large_log(20))
    overtaking = iter([lambda: ingest(db, "app.log")])

    def on_read(_size):
        next(overtaking, lambda: None)()

    assert ingest(db, "app.log", on_read=on_read).events == 0
    assert contents(db) == undisturbed("app.log")


@pytest.mark.slow
def test_a_gzip_file_that_is_cut_short_keeps_its_good_lines(db):
    packed = gzip.compress(large_log(3000).encode())
    Path("app.log.gz").write_bytes(packed[: len(packed) // 2])
    for _ in range(2):
        report = inputs.ingest(StoreDestination(db), inputs.find_inputs(["app.log.gz"]))
        assert "cut short or damaged" in report.failures[0]
        assert 1000 < len(all_events(db)) < 5000
    Path("app.log.gz").write_bytes(packed)
    ingest(db, "app.log.gz")
    assert contents(db) == undisturbed("app.log.gz")


@pytest.mark.parametrize("graph", [None, "graph.db"])
@pytest.mark.slow
def test_kills_at_random_moments_lose_and_double_nothing(graph):
    Path("app.log").write_text(large_log(12_000))
    command = [
        sys.executable,
        "-c",
        IN_SMALL_BATCHES,
        "ingest",
        "app.log",
        *(["--graph", graph] if graph else []),
    ]
    moments, kills = random.Random(graph), 0
    with connect("curator.db", graph) as db:
        while kills < 5:
            before = db.graph.counts()["edges"]
            with subprocess.Popen(command, stderr=subprocess.PIPE) as run:
                while run.poll() is None and db.graph.counts()["edges"] == before:
                    time.sleep(0.01)
                time.sleep(moments.random() * 0.15)
                run.kill()
                # The worker shares this pipe, so this also shows that it has ended quietly.
                said = run.communicate(timeout=60)[1]
            # A kill may come after the last commit.
            assert not said or said.startswith(b"1 file had been read before")
            if run.returncode == 0:
                break
            kills += 1
        assert kills >= 2
        ingest(db, "app.log")
        assert contents(db) == undisturbed("app.log")


@pytest.mark.slow
def test_a_pipe_is_committed_when_it_pauses_and_equal_text_is_no_duplicate(db):
    with subprocess.Popen(
        [*CURATOR, "ingest", "-", "--json"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as run:
        run.stdin.write(f"{HEAD}failed\n".encode())
        run.stdin.flush()
        while run.poll() is None and not all_events(db):
            time.sleep(0.02)
        output, _ = run.communicate(b"  at here\n", timeout=60)
    assert json.loads(output) == {"events": 1, "records": 0, "rejected": 0}
    packed = gzip.compress(f"{HEAD}failed\n".encode())
    subprocess.run([*CURATOR, "ingest", "-"], input=packed, check=True)
    assert [event.message for event in all_events(db)] == ["failed\n  at here", "failed"]


def test_a_file_given_as_standard_input_is_known_again(db):
    events_of(db, "one\n")
    with open("app.log", "rb") as file:
        subprocess.run([*CURATOR, "ingest", "-"], stdin=file, check=True)
    assert len(all_events(db)) == 1


@pytest.mark.slow
def test_stopping_and_resuming_the_processes_does_not_stall_them(db):
    """A stop signal makes a large write to a pipe return early."""
    Path("app.log").write_text(large_log(30_000))
    unbuffered = os.environ | {"PYTHONUNBUFFERED": "1"}
    with subprocess.Popen([*CURATOR, "ingest", "app.log"], env=unbuffered, process_group=0) as run:
        for _ in range(6000):
            if run.poll() is not None:
                break
            os.killpg(run.pid, signal.SIGSTOP)
            os.killpg(run.pid, signal.SIGCONT)
            time.sleep(0.01)
        run.kill()
    assert (run.returncode, db.logs.summary().events) == (0, 60_000)


@pytest.mark.parametrize("name", ["app.log.1.gz", "app.log-20260301.gz", "app.log.2026-03-01.gz"])
def test_a_compressed_rotation_of_lines_with_no_time_is_not_read_again(db, name):
    Path("app.log").write_text("INFO:app:one\n")
    ingest(db, "app.log")
    Path(name).write_bytes(gzip.compress(b"INFO:app:one\n"))
    Path("app.log").write_text("INFO:app:two\n")
    ingest(db, name, "app.log")
    assert [event.message for event in all_events(db)] == ["one", "two"]


def test_a_commit_that_is_undone_by_a_deadlock_counts_once(db, monkeypatch):
    real, attempts = type(db.logs).transaction_after, itertools.count()

    @contextmanager
    def undone_at_first(*arguments):
        with real(*arguments) as transaction:
            yield transaction
            if next(attempts) % 2 == 0:
                raise Deadlock

    Path("app.log").write_bytes(MIXED)
    monkeypatch.setattr(reader, "BATCH_LINES", 1)
    monkeypatch.setattr(reader, "READ_BYTES", 64)
    with connect("undisturbed.db") as undisturbed:
        counts = ingest(undisturbed, "app.log")
        monkeypatch.setattr(type(db.logs), "transaction_after", undone_at_first)
        assert (ingest(db, "app.log"), contents(db)) == (counts, contents(undisturbed))
    assert ingest(db, "app.log").events == 0
    assert deliver(db, ["one", "two"])[0].counts.events == 2

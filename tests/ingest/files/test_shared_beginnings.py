"""Many files that begin alike, as the logs of a job with a banner do."""

import os
import shutil
from pathlib import Path
from unittest.mock import patch

import pytest

from curator.ingest.destination import StoreDestination
from curator.ingest.files import positions
from curator.ingest.files.inputs import find_inputs
from curator.ingest.files.inputs import ingest as ingest_into
from curator.ingest.files.tail import Follower
from tests.support import all_events, ingest

FILES = 40
TIMED = "2026-03-01 10:00:00 INFO job: run"


def write_logs(text=lambda number: f"job starting\n{TIMED} {'x' * number}\n", folder="logs"):
    Path(folder).mkdir(exist_ok=True)
    for number in range(FILES):
        Path(folder, f"job{number}x.log").write_text(text(number))


def runs_in(db):
    return sum(event.message.startswith("run") for event in all_events(db))


def test_each_receipt_is_read_only_a_few_times(db):
    write_logs()
    receipts, read = db.logs.receipts, []

    def counted(*arguments, **options):
        read.extend(found := receipts(*arguments, **options))
        return found

    for _ in range(2):
        with patch.object(db.logs, "receipts", counted):
            ingest(db, "logs")
        assert runs_in(db) == FILES
        assert FILES <= len(read) < 4 * FILES
        read.clear()


def test_equal_files_are_not_each_compared_with_all_the_others(db):
    write_logs(lambda _: f"{TIMED}\n")
    with patch.object(positions, "is_same_log", wraps=positions.is_same_log) as compared:
        ingest(db, "logs")
        ingest(db, "logs")
    assert runs_in(db) == FILES
    assert compared.call_count < 4 * FILES


@pytest.mark.parametrize("line", [TIMED, "INFO:job:run"])
@pytest.mark.parametrize("are_equal", [True, False])
def test_a_folder_that_moved_to_another_volume_adds_nothing(db, line, are_equal):
    write_logs(lambda number: f"{line} {'' if are_equal else number}\n")
    ingest(db, "logs")
    shutil.copytree("logs", "moved")
    shutil.rmtree("logs")
    assert ingest(db, "moved").events == 0


@pytest.mark.parametrize("has_marks", [True, False])
def test_files_go_on_from_their_receipts(db, has_marks):
    write_logs()
    ingest(db, "logs")
    if not has_marks:
        with db.logs.transaction() as transaction:
            for source in {each[0] for each in db.logs.bookkeeping() if each[0][:5] == "file:"}:
                for receipt in transaction.receipts_after(source, 0):
                    del receipt.data["mark"]
                    transaction.drop_receipt(source, receipt.serial)
                    transaction.keep_receipt(receipt)
    for round in range(2):
        for path in Path("logs").iterdir():
            with path.open("a") as log:
                log.write(f"{TIMED} again{' and again' * 9 * round}\n")
        os.rename("logs/job7x.log" if round else "logs/job3x.log", f"logs/renamed{round}x.log")
        assert ingest(db, "logs").events == FILES
    assert runs_in(db) == 3 * FILES


def test_a_follower_sees_that_a_twin_has_gone_since_it_looked(db):
    write_logs(lambda _: f"{TIMED}\n")
    with Follower(StoreDestination(db), ["logs"], pytest.fail) as follower:
        follower.poll()
        shutil.copy("logs/job3x.log", "logs/moved.log")
        os.unlink("logs/job3x.log")
        follower.poll()
    assert runs_in(db) == FILES


def test_receipts_that_the_store_has_lost_are_forgotten(db):
    write_logs()
    with (destination := StoreDestination(db)), patch.object(StoreDestination, "__exit__") as end:
        end.return_value = None
        ingest_into(destination, find_inputs(["logs"]))
        with db.logs.transaction() as transaction:
            transaction.drop_bookkeeping()
        ingest_into(destination, find_inputs(["logs"]))
    assert runs_in(db) == 2 * FILES

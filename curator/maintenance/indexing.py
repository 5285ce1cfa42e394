"""Indexes the text of the blocks that are pending, such as those of an older store."""

import time
from contextlib import suppress

from curator.maintenance.windows import OnProgress
from curator.store.errors import StoreError
from curator.store.upkeep import IndexProgress, RetentionReader

# How long other work waits for indexing.
BRIEF_SECONDS = 5


def catch_up(
    logs: RetentionReader,
    on_progress: OnProgress = lambda *_: None,
    seconds: float | None = None,
    reads_archive: bool = True,
) -> IndexProgress:
    """Index pending blocks until none is left or the time is up, and return how far it is.

    It needs no lease, since each step is one commit that any process may make.
    """
    started = time.monotonic()
    while (progress := logs.index_progress()).pending:
        on_progress("Indexing", progress.blocks - progress.pending, progress.blocks)
        if seconds is not None and time.monotonic() - started >= seconds:
            break
        step_started = time.monotonic()
        if not logs.index_more(reads_archive):
            return logs.index_progress()
        # Other writers need a turn, and SQLite has no queue.
        time.sleep((time.monotonic() - step_started) / 2)
    return progress


def catch_up_briefly(logs: RetentionReader, on_progress: OnProgress) -> None:
    """Index for a few seconds after another command, since the store may have no server."""
    # The command has done its work, so it neither fails here nor waits for an archive out of reach.
    with suppress(StoreError):
        catch_up(logs, on_progress, BRIEF_SECONDS, reads_archive=False)

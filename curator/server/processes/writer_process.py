"""The process that parses and commits. It is separate so that no query can take its time."""

import gc
import pickle
import sys
import time
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread
from typing import IO

from curator.ingest import child
from curator.ingest.intake import Intake
from curator.ingest.pipeline import Batch, Pipeline
from curator.ingest.sources.deliveries import Delivery
from curator.model.errors import CuratorError
from curator.server import limits
from curator.server.own_log import log_to_stderr
from curator.server.processes.writer_messages import Commit, Health, Setup
from curator.store import Database, connect

_TIDY_SECONDS = 5
_RETRY_SECONDS = 1


class _Loop:
    def __init__(self, requests: IO[bytes], replies: IO[bytes]) -> None:
        self._requests, self._replies = requests, replies
        # None marks the end of the input.
        self._arrived: SimpleQueue[tuple[int, Delivery] | None] = SimpleQueue()
        self._is_ending = False

    def run(self) -> bool:
        """Commit deliveries until the input closes. Return whether all of them were committed."""
        setup: Setup = pickle.loads(child.receive(self._requests))
        try:
            database = connect(setup.db, setup.graph, lock_wait=limits.LOCK_WAIT_SECONDS)
        except CuratorError as error:
            self._send(Health(str(error)))
            return False
        Thread(target=self._receive, daemon=True).start()
        with database:
            return self._commit_all(database, setup)

    def _commit_all(self, database: Database, setup: Setup) -> bool:
        with Pipeline(database, setup.keys, setup.logs, self._committed) as pipeline:
            pipeline.warm_up()
            intake = Intake(pipeline, setup.reading_rules, setup.zone, self._send)
            with suppress(CuratorError):  # The first `tidy` reports the error.
                intake.warn_of(database.warnings())
            self._send(Health(None))
            tidy_at = time.monotonic() + _TIDY_SECONDS
            while intake.is_busy or not self._is_ending:
                self._take_arrived(intake, 0 if intake.is_busy else tidy_at - time.monotonic())
                try:
                    if time.monotonic() >= tidy_at:
                        tidy_at = time.monotonic() + _TIDY_SECONDS
                        intake.tidy()
                        if not intake.is_busy:
                            self._send(Health(None))
                    elif intake.is_busy:
                        intake.work()
                except CuratorError as error:
                    self._send(Health(str(error)))
                    if self._is_ending:
                        return not intake.is_busy
                    time.sleep(_RETRY_SECONDS)
        return True

    def _committed(self, batch: Batch) -> None:
        self._send(Health(None))
        self._send(Commit.of(batch))

    def _take_arrived(self, intake: Intake, wait: float) -> None:
        with suppress(Empty):
            while request := self._arrived.get(timeout=max(wait, 0)):
                intake.add(*request)
                wait = 0
            self._is_ending = True

    def _receive(self) -> None:
        with suppress(EOFError, OSError):
            while True:
                self._arrived.put(pickle.loads(child.receive(self._requests)))
        self._arrived.put(None)

    def _send(self, message: object) -> None:
        # Even if the server was killed, what it had accepted is still worth committing.
        with suppress(OSError):
            child.send(self._replies, pickle.dumps(message))


def _main() -> int:
    log_to_stderr()
    gc.set_threshold(200_000, 20, 100)
    # Switch threads often, so that deliveries arrive while a batch is parsed.
    sys.setswitchinterval(0.001)
    requests, replies = child.become_child()
    is_whole = False
    with suppress(EOFError, OSError), replies:
        is_whole = _Loop(requests, replies).run()
    return 0 if is_whole else 1


if __name__ == "__main__":
    sys.exit(_main())

"""Reads files as they grow, rotate and appear."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from io import BufferedReader
from pathlib import Path

from curator.ingest.destination import Destination
from curator.ingest.files.discovery import FileId, Sighting, file_id, scan
from curator.ingest.files.document_reader import DocumentReader
from curator.ingest.files.exports.reader import ExportReader
from curator.ingest.files.inputs import READ_ERRORS, failure, open_log
from curator.ingest.files.kinds import Reader, open_reader
from curator.ingest.files.paths import is_binary, unrotated
from curator.ingest.files.reader import FileReader, Report
from curator.ingest.pipeline import BATCH_BYTES
from curator.store import StoreError
from curator.store.errors import DuplicateReceipt

POLL_SECONDS = 0.2
# After this long with no write, a half-written line is stored. A file that has gone is closed.
QUIET_SECONDS = 30.0
# A rotated file may be a copy that is still being made.
SETTLE_SECONDS = 1.0
_MAX_SETTLE_SECONDS = 10
_CLOSE_SECONDS = 600
_REPEAT_SECONDS = 600
_MAX_OPEN = 200
# The most that is read from one file before the others get a turn.
_TURN_BYTES = 8 * BATCH_BYTES


@dataclass(slots=True)
class _Open:
    raw: BufferedReader
    reader: FileReader | DocumentReader
    sighting: Sighting
    last_read: float = field(default_factory=time.monotonic)
    has_more: bool = False


def follow_files(
    destination: Destination,
    paths: Sequence[str],
    is_stopping: Callable[[], bool],
    warn: Callable[[str], None],
) -> Report:
    for path in paths:
        if not os.path.exists(path):
            warn(f"{path} does not exist yet. Waiting for it.")
    with Follower(destination, paths, warn) as follower:
        while not is_stopping():
            time.sleep(follower.poll(is_stopping))
    return follower.report


def _seconds_to_settle(reader: Reader) -> float:
    """Return how long a file that is read whole must rest first, since it may be half written."""
    if isinstance(reader, FileReader):
        return QUIET_SECONDS if reader.lacks_first_line else 0
    return SETTLE_SECONDS


class Follower(ExitStack):
    def __init__(
        self, destination: Destination, paths: Sequence[str], warn: Callable[[str], None]
    ) -> None:
        super().__init__()
        self._paths, self._warn = list(map(Path, paths)), warn
        self._receipts = self.enter_context(destination).receipts
        self.callback(self._close_all)
        self.report = Report(destination.counts)
        self._reader = partial(open_reader, destination, self.report)
        self._open: dict[FileId, _Open] = {}
        # The version of each closed file that needs no more reading.
        self._done: dict[FileId, tuple[int, float]] = {}
        self._first_seen: dict[FileId, float] = {}
        # For each named file, the time before which its rotated files are not wanted.
        self._wanted_since = dict.fromkeys(self._paths, time.time() - 1)
        self._names_read: set[Path] = set()
        self._quiet_until: dict[str, float] = {}

    def poll(self, is_stopping: Callable[[], bool] = lambda: False) -> float:
        """Give each file a turn. Return how many seconds to wait before the next poll."""
        started, unreadable = time.monotonic(), list[OSError]()
        found = scan(self._paths, unreadable)
        pause = max(POLL_SECONDS, 4 * (time.monotonic() - started))
        for error in unreadable:
            self._warn_throttled(failure(error.filename, error))
        self._done = {id: self._done[id] for id in self._done.keys() & found.keys()}
        self._first_seen = {id: self._first_seen.get(id, started) for id in found}
        self._receipts.look_again()
        try:
            # Open files go first, so that a renamed log is drained before its successor is begun.
            for id in [*self._open, *(id for id in found if id not in self._open)]:
                if is_stopping():
                    break
                with self._guarding(id, found):
                    if id in self._open or self._begin(id, found[id]):
                        self._continue(id, found.get(id))
        except StoreError as error:
            self._warn_throttled(f"{error} Trying again until it works.")
            self._close_all()
            return 5 * POLL_SECONDS
        while self.report.notes:
            self._warn_throttled(self.report.notes.pop(0))
        self.report.files = len(self._names_read)
        self.report.unchanged_files = 0
        return 0 if any(file.has_more for file in self._open.values()) else pause

    def _begin(self, id: FileId, sighting: Sighting) -> bool:
        """Try to start following a file, and return whether it is now open.

        A file that cannot grow line by line is read whole instead.
        """
        path = sighting.path
        if (
            not sighting.size
            or self._done.get(id) == sighting.version
            or self._must_wait(id, sighting)
        ):
            return False
        if sighting.is_in_folder and is_binary(path):
            self._done[id] = sighting.version
            return False
        with ExitStack() as closing:
            raw = closing.enter_context(open_log(path))
            if file_id(os.fstat(raw.fileno())) != id:  # The file has just been rotated.
                return False
            reader = self._reader(raw, path)
            if self._is_wanted(sighting, reader):
                self._names_read.add(path)
                if not isinstance(reader, ExportReader) and reader.can_be_followed:
                    self._open[id] = _Open(raw, reader, sighting)
                    closing.pop_all()
                    return True
                if self._age(id, sighting) < _seconds_to_settle(reader):
                    return False
                reader.read()
        self._done[id] = sighting.version
        return False

    def _must_wait(self, id: FileId, sighting: Sighting) -> bool:
        """Return whether the file must wait: to settle after rotation, or for its predecessor."""
        name = unrotated(path := str(sighting.path))
        if name != path and self._age(id, sighting) < SETTLE_SECONDS:
            return True
        behind = (file for file in self._open.values() if file.has_more)
        return any(unrotated(str(file.sighting.path)) == name for file in behind) and name == path

    def _age(self, id: FileId, sighting: Sighting) -> float:
        """Return the seconds since the file's last write.

        A file that never rests, or is dated in the future, still ages once it has been watched for
        a while.
        """
        watched = time.monotonic() - self._first_seen[id]
        return max(time.time() - sighting.modified, watched - _MAX_SETTLE_SECONDS)

    def _is_wanted(self, sighting: Sighting, reader: Reader) -> bool:
        """Return whether to read the file.

        Of a named file's old rotations, only one that was begun before is wanted, and all that came
        after it.
        """
        if (log := sighting.rotated_from) is None:
            return True
        if reader.is_known:
            self._wanted_since[log] = min(self._wanted_since[log], sighting.modified)
        return sighting.modified >= self._wanted_since[log]

    def _continue(self, id: FileId, sighting: Sighting | None) -> None:
        """Read what an open file has gained, and close it if it was truncated or has gone quiet."""
        file = self._open[id]
        file.sighting = sighting or file.sighting
        if size := file.reader.catch_up(_TURN_BYTES):
            file.last_read = time.monotonic()
        file.has_more = size >= _TURN_BYTES
        if file.has_more:
            return
        status = os.fstat(file.raw.fileno())
        quiet = max(time.monotonic() - file.last_read, time.time() - status.st_mtime)
        is_over = (
            file.reader.was_truncated
            or quiet >= (_CLOSE_SECONDS if sighting else QUIET_SECONDS)
            or len(self._open) > _MAX_OPEN
        )
        if is_over or quiet >= QUIET_SECONDS:
            file.reader.finish()
        if is_over:
            self._close(id)
            if sighting and not file.reader.was_truncated:
                self._done[id] = sighting.version

    @contextmanager
    def _guarding(self, id: FileId, found: dict[FileId, Sighting]) -> Iterator[None]:
        """Close the file if reading it fails. When it is reopened, it resumes from its receipt."""
        sighting = found.get(id) or self._open[id].sighting
        try:
            yield
        except (DuplicateReceipt, FileNotFoundError):
            self._close(id)
        except READ_ERRORS as error:
            self._warn_throttled(failure(sighting.path, error))
            self._close(id)
            if not isinstance(error, PermissionError):
                self._done[id] = sighting.version

    def _close(self, id: FileId) -> None:
        if file := self._open.pop(id, None):
            file.raw.close()

    def _close_all(self) -> None:
        for id in list(self._open):
            self._close(id)

    def _warn_throttled(self, message: str) -> None:
        if time.monotonic() >= self._quiet_until.get(message, 0):
            self._quiet_until[message] = time.monotonic() + _REPEAT_SECONDS
            self._warn(message)

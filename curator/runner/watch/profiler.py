"""Reads the statistics of data files. A thread reads the slow ones while the command runs."""

import os
import sys
from collections import defaultdict
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from curator.model.file_versions import Stamp
from curator.model.statistics.files import statistics_of
from curator.runner.watch.versions import Version

# If a folder has more files in use than this, they are parts of one dataset, and get no statistics.
_FEW_FILES = 20
_QUICK_BYTES = 256 << 10
# The command waits for each of strace's reports, so the other thread must give way at once.
_SWITCH_SECONDS = 0.00005


class Profiler:
    def __init__(self) -> None:
        self._worker = ThreadPoolExecutor(1, "statistics")
        self._pending: dict[str, Future[None]] = {}
        self._in_folder: dict[str, set[str]] = defaultdict(set)
        sys.setswitchinterval(_SWITCH_SECONDS)

    def describe(self, version: Version, path: str) -> None:
        """Give the version its statistics, from the file that now has its content."""
        if version.state.version is None or version.statistics:
            return
        self._in_folder[os.path.dirname(path)].add(path)
        if self.is_one_of_many(path):
            return
        # The library that reads Parquet is slow to import.
        if version.state.size <= _QUICK_BYTES and not path.endswith(".parquet"):
            version.statistics = statistics_of(path)
            return
        with suppress(OSError):
            stamp = Stamp.of(os.stat(path))
            self._pending[path] = self._worker.submit(_describe, version, path, stamp)

    def forget(self, path: str) -> None:
        self._in_folder[os.path.dirname(path)].discard(path)

    def is_one_of_many(self, path: str) -> bool:
        return len(self._in_folder.get(os.path.dirname(path), ())) > _FEW_FILES

    def wait_for(self, path: str) -> None:
        if pending := self._pending.pop(path, None):
            pending.result()

    def finish(self) -> None:
        self._worker.shutdown()


def _describe(version: Version, path: str, stamp: Stamp) -> None:
    """Keep the statistics only if no later step has touched the file meanwhile."""
    found = statistics_of(path)
    with suppress(OSError):
        if Stamp.of(os.stat(path)) == stamp:
            version.statistics = found

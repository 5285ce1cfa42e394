"""A second process that reads one batch's provenance while this one commits the batch before."""

import gc
import os
import pickle
import signal
import subprocess
import sys
from contextlib import suppress
from typing import Self

from curator.ingest.reading import Reading, read_lines
from curator.model.errors import CuratorError

# Below this many lines, the trip to another process costs more than it saves.
WORTHWHILE_LINES = 500


class Worker:
    """It starts when first needed, and ends when its input closes, so it never outlives a kill."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def send(self, lines: list[tuple[str, int | None]]) -> None:
        """The reading of the lines sent before must have been received."""
        if self._process is None:
            # -P keeps the working folder off the path; this process's path replaces it.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            )
        assert self._process.stdin
        with suppress(BrokenPipeError):  # `receive` reports it
            self._process.stdin.write(pickle.dumps(lines))
            self._process.stdin.flush()

    def receive(self) -> Reading:
        assert self._process
        assert self._process.stdout
        try:
            reading: Reading = pickle.load(self._process.stdout)
        except (EOFError, pickle.UnpicklingError):
            status = self._process.wait()
            raise CuratorError(f"The process that reads provenance ended with {status}.") from None
        return reading

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if process := self._process:
            self._process = None
            with suppress(BrokenPipeError), process:
                process.kill()


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.disable()  # a batch makes many objects, and no cycles
    # Not `sys.stdout`: under PYTHONUNBUFFERED a signal would cut its write short.
    with suppress(EOFError, pickle.UnpicklingError, BrokenPipeError), open(1, "wb") as output:
        while True:
            output.write(pickle.dumps(read_lines(pickle.load(sys.stdin.buffer))))
            output.flush()


if __name__ == "__main__":
    _serve()

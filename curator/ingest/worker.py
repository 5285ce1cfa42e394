"""A second process that reads one batch's provenance while this one commits the batch before."""

import gc
import os
import pickle
import signal
import subprocess
import sys
from contextlib import suppress
from typing import IO, Self

from curator.ingest.reading import Reading, read_lines
from curator.model.errors import CuratorError

# Below this many lines, the trip to another process costs more than it saves.
WORTHWHILE_LINES = 500


class Worker:
    """It starts when first needed, and ends when its input closes, so it never outlives a kill."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._is_busy = False

    def exchange(self, lines: list[tuple[str, int | None]] | None) -> Reading | None:
        """Hand over the next lines, if any, and return the reading of those handed over last."""
        request = pickle.dumps(lines) if lines else None
        try:
            # Unpacked only after the worker has its next lines, so that it does not wait.
            reply = self._receive() if self._is_busy else None
            self._is_busy = request is not None
            if request:
                self._send(request)
        except (BrokenPipeError, EOFError):
            raise CuratorError("The process that reads provenance has died.") from None
        reading: Reading | None = pickle.loads(reply) if reply else None
        return reading

    def _send(self, request: bytes) -> None:
        if self._process is None:
            # -P keeps the working folder off the path; this process's path replaces it.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            )
        assert self._process.stdin
        _write(self._process.stdin, request)

    def _receive(self) -> bytes:
        assert self._process
        assert self._process.stdout
        return _read(self._process.stdout)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if process := self._process:
            self._process = None
            with suppress(BrokenPipeError), process:
                process.kill()


def _write(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(8))
    pipe.write(message)
    pipe.flush()


def _read(pipe: IO[bytes]) -> bytes:
    size = int.from_bytes(pipe.read(8))
    if not size or len(message := pipe.read(size)) < size:
        raise EOFError
    return message


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.disable()  # a batch makes many objects, and no cycles
    # Not `sys.stdout`: under PYTHONUNBUFFERED a signal would cut its write short.
    with suppress(EOFError, BrokenPipeError), open(1, "wb") as output:
        while True:
            _write(output, pickle.dumps(read_lines(pickle.loads(_read(sys.stdin.buffer)))))


if __name__ == "__main__":
    _serve()

"""A second process that reads one batch's provenance while this one commits the batch before."""

import gc
import subprocess
from contextlib import suppress
from typing import IO

from msgspec import msgpack

from curator.ingest import child
from curator.ingest.batch_provenance import Reading, Unread, read_lines
from curator.model.errors import CuratorError
from curator.model.signatures import Keys

# Below this many lines, starting another process, or the trip to it, costs more than it saves.
_LINES_WORTH_A_START = 500
_LINES_WORTH_A_TRIP = 50


class Worker:
    """The second process. It ends when its input closes, so it never outlives a killed parent."""

    def __init__(self, keys: Keys | None) -> None:
        self._keys = keys
        self._process: subprocess.Popen[bytes] | None = None
        self._is_busy = False

    def start(self) -> None:
        """Start the process ahead of need, so that its imports overlap the caller's own work."""
        self._pipes()

    def is_worth(self, lines: int) -> bool:
        """Return whether it pays to hand this many lines to the second process."""
        return lines >= (_LINES_WORTH_A_TRIP if self._process else _LINES_WORTH_A_START)

    def exchange(self, lines: list[Unread] | None) -> Reading | None:
        """Hand over the next lines, if any, and return the reading of those handed over last."""
        if not (lines or self._is_busy):
            return None
        request = msgpack.encode((lines, self._keys)) if lines else None
        requests, replies = self._pipes()
        try:
            # Decode the reply only after the worker has its next lines, so that it does not wait.
            reply = child.receive(replies) if self._is_busy else None
            self._is_busy = request is not None
            if request:
                child.send(requests, request)
        except (BrokenPipeError, EOFError):
            self.close()
            raise CuratorError("The process that reads provenance has died.") from None
        return msgpack.decode(reply, type=Reading) if reply else None

    def _pipes(self) -> tuple[IO[bytes], IO[bytes]]:
        """Return the process's input and output. Start it if it is not running."""
        if not self._process:
            self._process = subprocess.Popen(child.command(__name__), **child.options())
        assert self._process.stdin
        assert self._process.stdout
        return self._process.stdin, self._process.stdout

    def close(self) -> None:
        if process := self._process:
            self._process, self._is_busy = None, False
            with suppress(BrokenPipeError), process:
                process.kill()


def _serve() -> None:
    requests, replies = child.become_child()
    gc.disable()  # A batch makes many objects, and no cycles.
    with suppress(EOFError, BrokenPipeError), requests, replies:
        while True:
            lines, keys = msgpack.decode(child.receive(requests))
            child.send(replies, msgpack.encode(read_lines(lines, keys and Keys(*keys))))


if __name__ == "__main__":
    _serve()

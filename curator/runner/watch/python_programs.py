"""Curator's end of the hook that it puts into each Python program. The hook is in `hook/`."""

import os
import selectors
import socket
import tempfile
from collections.abc import Callable, Mapping, MutableMapping
from contextlib import suppress
from functools import partial

from curator.emit.runtime.process import WATCH_VARIABLE

HOOK_FOLDER = os.path.join(os.path.dirname(os.path.realpath(__file__)), "hook")
_BLOCK_BYTES = 1 << 16
# A socket's whole path must fit in about 100 bytes.
_LONGEST_FOLDER = 75


class HookSocket:
    """Takes one message on each connection. The program waits until it has been answered."""

    def __init__(self, readers: selectors.BaseSelector, answer: Callable[[list[str]], str]) -> None:
        self._readers, self._answer = readers, answer
        # Only this user can enter the folder.
        parent = "/tmp" if len(os.fsencode(tempfile.gettempdir())) > _LONGEST_FOLDER else None
        self._folder = tempfile.TemporaryDirectory(prefix="curator-", dir=parent)
        self._path = os.path.join(self._folder.name, "hook")
        self._listener = socket.socket(socket.AF_UNIX)
        self._connections: set[socket.socket] = set()
        try:
            self._listener.bind(self._path)
            self._listener.listen(socket.SOMAXCONN)
        except OSError:
            self.close()
            raise
        readers.register(self._listener, selectors.EVENT_READ, self._accept)

    def install(self, environment: MutableMapping[str, str]) -> None:
        """Make each Python that starts in this environment load the hook."""
        environment[WATCH_VARIABLE] = self._path
        folders = HOOK_FOLDER, environment.get("PYTHONPATH")
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, folders))

    def close(self) -> None:
        for each in self._listener, *self._connections:
            each.close()
        self._folder.cleanup()

    def _accept(self) -> None:
        with suppress(OSError):
            connection, _ = self._listener.accept()
            self._connections.add(connection)
            receive = partial(self._receive, connection, bytearray())
            self._readers.register(connection, selectors.EVENT_READ, receive)

    def _receive(self, connection: socket.socket, message: bytearray) -> None:
        with suppress(OSError):
            if block := connection.recv(_BLOCK_BYTES):
                message += block
                return
            if message:
                connection.sendall(self._answer(os.fsdecode(bytes(message)).split("\0")).encode())
        self._readers.unregister(connection)
        self._connections.remove(connection)
        connection.close()


def without_hook(environment: Mapping[str, str]) -> dict[str, str]:
    """Return the environment as it would be without Curator."""
    found = dict(environment)
    folders = [
        each for each in found.pop("PYTHONPATH", "").split(os.pathsep) if each != HOOK_FOLDER
    ]
    return found | {"PYTHONPATH": os.pathsep.join(folders)} if any(folders) else found


def is_watched_already() -> bool:
    """Return whether this process runs inside a `curator run` that is watching."""
    return os.path.exists(os.environ.get(WATCH_VARIABLE, ""))

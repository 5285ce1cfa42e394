"""Runs inside a watched Python program, and talks to `curator run` through a socket.

Curator need not be installed there, and the Python may be as old as 3.8. Only built-in modules are
imported: any other would take the place of a module of that name beside the user's script.
"""

from __future__ import annotations

import _socket
import atexit
import os
import sys

from . import log_links

_TIMEOUT_SECONDS = 60
_BLOCK_BYTES = 256
_DATABASE = os.O_RDWR | os.O_CREAT


class Link:
    """This program's step, and the way to tell Curator of it."""

    def __init__(self, path: str) -> None:
        self._path: str | None = path
        self.step = os.environ.get("CURATOR_PARENT", "").partition(" ")[0]
        # The inode of the pipe that Curator reads as the command's stderr.
        self.stderr = 0

    def send(self, verb: str, *fields: str) -> str:
        """Return Curator's answer. After a failure, do nothing from then on."""
        if not self._path:
            return ""
        try:
            text = "\0".join(each.replace("\0", "") for each in (verb, self.step, *fields))
            connection = _socket.socket(_socket.AF_UNIX)
            try:
                connection.settimeout(_TIMEOUT_SECONDS)
                connection.connect(self._path)
                message = text.encode("utf-8", "surrogateescape")
                connection.sendall(message, getattr(_socket, "MSG_NOSIGNAL", 0))
                connection.shutdown(_socket.SHUT_WR)
                return connection.recv(_BLOCK_BYTES).decode()
            finally:
                connection.close()
        except UnicodeError:
            return ""
        except OSError:
            self._path = None
            return ""


def start() -> None:
    link = Link(os.environ["CURATOR_WATCH"])
    arguments = getattr(sys, "orig_argv", None) or [sys.executable, *sys.argv]
    variables = [f"{name}={value}" for name, value in os.environ.items()]
    about = sys.version.partition(" ")[0], os.getcwd(), sys.executable, str(len(arguments))
    step, stderr, wanted = link.send(
        "start", str(os.getpid()), *about, *arguments, *variables
    ).split()
    if step != link.step:
        # The activities that the program logs itself then nest in its step.
        os.environ["CURATOR_PARENT"] = step
    link.step, link.stderr = step, int(stderr)
    if wanted != "nothing":
        log_links.install(link)
    if wanted == "files":
        _report_files(link)


def _report_files(link: Link) -> None:
    """Report opens, renames and the exit, since no strace does."""
    pid, status, leave = os.getpid(), [0], sys.exit

    def audit(event: str, arguments: tuple[object, ...]) -> None:
        try:
            if event == "open" and not isinstance(arguments[0], int):
                link.send("open", _absolute(arguments[0]), str(arguments[2]))
            elif event == "sqlite3.connect" and arguments[0] not in (":memory:", ""):
                link.send("open", _absolute(arguments[0]), str(_DATABASE))
            elif event == "os.rename":
                link.send("rename", *map(_absolute, arguments[:2]))
        except (OSError, TypeError, ValueError):
            pass

    def exit(code: str | int | None = None) -> None:
        status[0] = code if isinstance(code, int) else int(code is not None)
        leave(code)

    def report_exit() -> None:
        if os.getpid() == pid:
            link.send("exit", str(pid), str(1 if hasattr(sys, "last_value") else status[0]))

    sys.addaudithook(audit)
    sys.exit = exit  # type: ignore[assignment]
    atexit.register(report_exit)


def _absolute(path: object) -> str:
    return os.path.abspath(os.fsdecode(path))  # type: ignore[arg-type]

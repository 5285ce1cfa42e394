"""Runs a command under strace, and reads what strace reports while the command waits.

A file must be hashed before the next step can overwrite it. strace reports a call before it lets
the call run, and its pipe here holds only one report. Each report is looked at while it is still
in the pipe, so no later call can begin until that report has been dealt with.
"""

import ctypes
import fcntl
import os
import re
import shutil
import stat
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

_OPENS = "?open,?creat,openat,?openat2"
_MOVES = "?rename,?renameat,renameat2,?link,linkat,ftruncate"
# These are traced only so that they wait for the report before them. Until that has been dealt
# with, its file must stay as it is, and its thread must stay in /proc.
_BARRIERS = "?unlink,unlinkat,truncate,chdir,fchdir,exit,exit_group"
_OPTIONS = (
    # The command stays Curator's own child, and strace is out of reach of its signals.
    "-DDD",
    # If strace ended before the command's last process, that process could open no more files.
    "-I4",
    *("-f", "--seccomp-bpf", "-q", "-y", "-xx"),
    *("-e", f"trace={_OPENS},{_MOVES},{_BARRIERS},execve,execveat"),
    *("-e", "raw=execve,execveat"),
    *("-e", "signal=!SIGCHLD,SIGURG,SIGPROF,SIGWINCH"),
)
# strace and the command begin with the same stderr, so this gives the command its own.
_LAUNCHER = """
import _signal as signal, errno, os, sys
os.dup2(int(sys.argv[1]), 2)
os.close(int(sys.argv[1]))
for number in signal.SIGPIPE, signal.SIGXFSZ:
    signal.signal(number, signal.SIG_DFL)
# Python may have added a locale to `os.environ`.
with open("/proc/self/environ", "rb") as file:
    given = dict(each.partition(b"=")[::2] for each in file.read().split(b"\\0") if each)
try:
    os.execvpe(sys.argv[2], sys.argv[2:], given)
except OSError as error:
    if error.errno == errno.ENOEXEC:
        os.execve("/bin/sh", ["sh", *sys.argv[2:]], given)
    print(f"curator: cannot run {sys.argv[2]}: {error.strerror}", file=sys.stderr)
    sys.exit(126)
"""
_PAGE = os.sysconf("SC_PAGE_SIZE")
_PROBE_SECONDS = 10
_asks_for_privileges = re.compile(
    rb"^[^#\n]*?(?<![\w.-])(?:sudo|doas|pkexec) ", re.MULTILINE
).search
_SCRIPT_BYTES = 1 << 20


def obstacle(command: Sequence[str], scripts: Sequence[str]) -> str | None:
    """Return why the command cannot be traced, or None if it can."""
    if sys.platform != "linux":
        return "strace needs Linux"
    if not shutil.which("strace"):
        return "strace is not installed"
    if os.geteuid() and _needs_privileges(command, scripts):
        return "the command gains privileges, which it could not do under strace"
    probe = ["strace", *_OPTIONS, "/bin/sh", "-c", ""]
    try:
        tried = subprocess.run(
            probe, stdin=subprocess.DEVNULL, capture_output=True, timeout=_PROBE_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"strace cannot run ({error})"
    said = tried.stderr.decode(errors="replace")
    if complaint := re.search(r"^\S*strace: (.*)", said, re.MULTILINE):
        return f"strace cannot trace here ({complaint[1]})"
    return None if "+++ exited with 0" in said else "strace cannot trace here"


def is_launcher(arguments: Sequence[str]) -> bool:
    """Return whether this is the program that Curator runs before the command."""
    return _LAUNCHER in arguments


def gains_privileges(program: str) -> bool:
    """Return whether the program is set-user-ID or set-group-ID, which tracing turns off."""
    with suppress(OSError):
        return bool(os.geteuid() and os.stat(program).st_mode & (stat.S_ISUID | stat.S_ISGID))
    return False


def _needs_privileges(command: Sequence[str], scripts: Sequence[str]) -> bool:
    texts = [os.fsencode(" ".join(command))]
    for script in filter(os.path.isfile, scripts):
        with suppress(OSError), Path(script).open("rb") as file:
            texts.append(file.read(_SCRIPT_BYTES))
    program = shutil.which(command[0]) or ""
    return gains_privileges(program) or any(map(_asks_for_privileges, texts))


class TracePipe:
    """The pipe that strace writes to."""

    def __init__(self) -> None:
        # Each write is a packet of its own, and a pipe of one page holds one packet.
        self.reader, self.writer = os.pipe2(os.O_DIRECT | os.O_CLOEXEC)
        fcntl.fcntl(self.writer, fcntl.F_SETPIPE_SZ, _PAGE)
        self._copy, self._copier = os.pipe()
        self._tee = ctypes.CDLL(None).tee
        self._tee.argtypes = ctypes.c_int, ctypes.c_int, ctypes.c_size_t, ctypes.c_uint
        self._tee.restype = ctypes.c_ssize_t

    def traced(self, command: Sequence[str], stderr: int) -> list[str]:
        """Return the arguments that trace the command. Run them with `writer` as their stderr."""
        os.set_inheritable(stderr, True)
        launcher = sys.executable, "-I", "-S", "-c", _LAUNCHER, str(stderr)
        return ["strace", *_OPTIONS, *launcher, *command]

    @contextmanager
    def next_report(self) -> Iterator[bytes]:
        """Give what strace wrote next, and hold back all later calls until the block ends."""
        size = self._tee(self.reader, self._copier, _PAGE, os.SPLICE_F_NONBLOCK)
        if size <= 0:
            yield b""
            return
        try:
            yield os.read(self._copy, size)
        finally:
            os.read(self.reader, size)

    def close(self) -> None:
        """Stop reading. strace goes on for as long as a process that the command left behind."""
        for descriptor in self.reader, self.writer, self._copy, self._copier:
            os.close(descriptor)

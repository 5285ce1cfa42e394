"""A helper process, which takes messages on its standard input and ends when that closes."""

import os
import signal
import sys
from typing import IO

HEADER_BYTES = 8
PIPE_BYTES = 1 << 20


def command(module: str) -> list[str]:
    # -P keeps the working folder off the path; this process's path replaces it.
    return [sys.executable, "-P", "-m", module]


def environment() -> dict[str, str]:
    return os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}


def become_child() -> tuple[IO[bytes], IO[bytes]]:
    """Leave signals to the parent, which may have work to finish. Returns input and output."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    # Not `sys.stdout`: under PYTHONUNBUFFERED a signal would cut its write short.
    return open(0, "rb"), open(1, "wb")


def header(message: bytes) -> bytes:
    return len(message).to_bytes(HEADER_BYTES)


def send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(header(message))
    pipe.write(message)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes:
    size = int.from_bytes(pipe.read(HEADER_BYTES))
    if not size or len(message := pipe.read(size)) < size:
        raise EOFError
    return message

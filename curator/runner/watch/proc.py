"""What Linux's /proc says of a process."""

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from glob import glob
from pathlib import Path
from typing import NamedTuple

_family = re.compile(rb"^Tgid:\s*(\d+).*?^PPid:\s*(\d+)", re.MULTILINE | re.DOTALL).search
_flags = re.compile(rb"flags:\s*([0-7]+)").search


class Launch(NamedTuple):
    """How a program was started."""

    arguments: list[str]
    environment: Mapping[str, str]
    folder: str
    executable: str


class Stream(NamedTuple):
    # The real path, or a name such as `pipe:[7]`.
    path: str
    flags: int


def launch_of(pid: int) -> Launch:
    arguments = os.fsdecode(_read(pid, "cmdline")).split("\0")[:-1]
    folder, executable = (os.readlink(f"/proc/{pid}/{name}") for name in ("cwd", "exe"))
    return Launch(
        arguments or [executable], parsed_environment(_read(pid, "environ")), folder, executable
    )


@lru_cache(maxsize=64)
def parsed_environment(data: bytes) -> Mapping[str, str]:
    """Return the variables. Most of a command's programs have the same, and share one copy."""
    pairs = (each.partition("=") for each in os.fsdecode(data).split("\0") if each)
    return {name: value for name, _, value in pairs}


def own_environment() -> dict[str, str]:
    """Return the environment without the locale that Python sets where there is none."""
    found = dict(os.environ)
    with suppress(OSError):
        given = parsed_environment(_read(os.getpid(), "environ"))
        found.pop("LC_CTYPE", None)
        found |= {name: given[name] for name in given.keys() & {"LC_CTYPE"}}
    return found


def process_and_parent(thread: int) -> tuple[int, int]:
    if not (found := _family(_read(thread, "status"))):
        raise ProcessLookupError(thread)
    return int(found[1]), int(found[2])


def standard_streams(pid: int) -> dict[int, Stream]:
    """Return those of stdin, stdout and stderr that are open, by descriptor."""
    found = {}
    for descriptor in range(3):
        with suppress(OSError):
            if flags := _flags(_read(pid, f"fdinfo/{descriptor}")):
                path = os.readlink(f"/proc/{pid}/fd/{descriptor}")
                found[descriptor] = Stream(path, int(flags[1], 8))
    return found


def open_files(threads: Iterable[int]) -> set[str]:
    """Return the paths that any of these threads has open."""
    found = set()
    for descriptor in (each for thread in threads for each in glob(f"/proc/{thread}/fd/*")):
        with suppress(OSError):
            found.add(os.readlink(descriptor))
    return found


def _read(pid: int, name: str) -> bytes:
    return Path(f"/proc/{pid}/{name}").read_bytes()

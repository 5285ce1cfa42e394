"""Finds the git repository that a source file is in, and asks git for its commit."""

import os
import re
import subprocess
from functools import cache
from typing import NamedTuple

_TIMEOUT_SECONDS = 2
# Without the first two, git could take a lock that the user needs, or start a file monitor.
_STATUS = (
    *("git", "--no-optional-locks", "-c", "core.fsmonitor=false", "status", "--porcelain=v2"),
    *("--branch", "--no-ahead-behind", "--untracked-files=no"),
)


class Checkout(NamedTuple):
    commit: str
    # Whether any tracked file differs from the commit.
    is_dirty: bool


@cache
def repository_of(folder: str) -> str | None:
    if os.path.exists(os.path.join(folder, ".git")):
        return folder
    parent = os.path.dirname(folder)
    return repository_of(parent) if parent != folder else None


@cache
def checkout_of(repository: str) -> Checkout | None:
    """Return what is checked out, or None if git is missing, is slow or does not know."""
    # In a git hook, these variables would point git at another repository.
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith("GIT_CONFIG")
    }
    try:
        status = subprocess.run(
            _STATUS,
            cwd=repository,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_TIMEOUT_SECONDS,
            check=True,
        ).stdout
    except (OSError, subprocess.SubprocessError):
        return None
    found = re.search(rb"^# branch\.oid ([0-9a-f]+)$", status, re.MULTILINE)
    is_dirty = any(not line.startswith(b"#") for line in status.splitlines())
    return Checkout(found[1].decode(), is_dirty) if found else None

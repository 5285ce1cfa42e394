"""The version of a file that a program was seen to open, at a cost that is bounded."""

import hashlib
import os
import stat
from collections.abc import Mapping
from typing import NamedTuple

from curator.emit.runtime.environment import keyed_digest
from curator.model.file_roles import may_be_secret
from curator.model.file_versions import content_of
from curator.model.prov.vertices import Entity
from curator.model.prov.vocabulary import LABEL, SIZE, VERSION

# The program waits while a file is hashed, so a larger one is known by when it was modified.
_MOST_HASHED_BYTES = 1 << 30
# A secret is small. A large file with such a name is a table about secrets.
_MOST_SECRET_BYTES = 64 << 10
_WRITE_AHEAD_LOGS = ("-wal", ".wal")


class State(NamedTuple):
    """A file's version and size, which change whenever its content does."""

    # It is None for a file that has not been hashed yet.
    version: str | None
    size: int


def size_of(path: str) -> int | None:
    """Return the size of a regular file, or None if there is no such file."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_size if stat.S_ISREG(status.st_mode) else None


def state_of(path: str) -> State | None:
    """Return a regular file's state now, or None if it cannot be read."""
    if (size := size_of(path)) is None:
        return None
    # A database that has not been closed has its last changes in a file beside it.
    logs = [log for suffix in _WRITE_AHEAD_LOGS if size_of(log := path + suffix)]
    try:
        if size > _MOST_HASHED_BYTES:
            stamps = (f"{each.st_mtime_ns}-{each.st_size}" for each in map(os.stat, [path, *logs]))
            return State(f"modified:{'+'.join(stamps)}", size)
        digest, size = content_of(path)
        for log in logs:
            digest = hashlib.sha256((digest + content_of(log).digest).encode()).hexdigest()
    except (OSError, ValueError):
        return None
    return State(f"sha256:{digest}", size)


def entity_of(path: str, state: State, statistics: Mapping[str, object]) -> Entity:
    if may_be_secret(path) and state.size <= _MOST_SECRET_BYTES:
        # Anyone could try passwords against a plain hash.
        return Entity.version(path, f"hmac:{keyed_digest(state.version or '')}")
    attributes = {LABEL: path, VERSION: state.version, SIZE: state.size, **statistics}
    return Entity(f"{path}@{state.version}", attributes)

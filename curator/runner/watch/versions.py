"""One version of a data file, as a watched program found it or left it."""

import hashlib
import os
import stat
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from curator.emit.runtime.environment import keyed_digest
from curator.model.file_roles import may_be_secret
from curator.model.file_versions import content_of
from curator.model.prov import vocabulary as term
from curator.model.prov.vertices import Entity
from curator.model.times import now

if TYPE_CHECKING:
    from curator.runner.watch.programs import Program

# The command waits while a file is hashed, so a larger one is known by when it was modified.
MOST_HASHED_BYTES = 1 << 30
# A secret is small. A large file with such a name is a table about secrets.
_MOST_SECRET_BYTES = 64 << 10
_WRITE_AHEAD_LOGS = ("-wal", ".wal")


class State(NamedTuple):
    """What tells one content of a file from another."""

    # It is None for a file that has grown and has not been hashed yet.
    version: str | None
    size: int


@dataclass(eq=False)
class Version:
    path: str
    state: State
    # It is None for content that was there before the command, or came from outside it.
    maker: "Program | None" = None
    made: int = field(default_factory=now)
    statistics: dict[str, object] = field(default_factory=dict)
    is_log: bool = False
    is_read: bool = False

    def entity(self, has_statistics: bool) -> Entity:
        version, size = self.state
        if may_be_secret(self.path) and size <= _MOST_SECRET_BYTES:
            # Anyone could try passwords against a plain hash.
            return Entity.version(self.path, f"hmac:{keyed_digest(version or '')}")
        attributes = {term.LABEL: self.path, term.VERSION: version, term.SIZE: size}
        statistics = self.statistics if has_statistics else {}
        return Entity(f"{self.path}@{version}", attributes | statistics)


def size_of(path: str) -> int | None:
    """Return the size of a regular file, or None if there is no such file."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_size if stat.S_ISREG(status.st_mode) else None


def state_of(path: str) -> State | None:
    """Return the file's state now, or None if it cannot be read."""
    try:
        if (status := os.stat(path)).st_size > MOST_HASHED_BYTES:
            return State(f"modified:{status.st_mtime_ns}-{status.st_size}", status.st_size)
        digest, size = content_of(path)
        # A database that was not closed has its last changes in a file beside it.
        for log in (path + suffix for suffix in _WRITE_AHEAD_LOGS):
            if size_of(log):
                digest = hashlib.sha256((digest + content_of(log).digest).encode()).hexdigest()
    except (OSError, ValueError):
        return None
    return State(f"sha256:{digest}", size)

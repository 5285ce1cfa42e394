"""The entity for a file as it is now, at a cost that is bounded."""

import hashlib
import os
import stat
from functools import lru_cache

from curator.emit.runtime.environment import keyed_digest
from curator.model.file_roles import may_be_secret
from curator.model.file_versions import content_of
from curator.model.prov.vertices import Entity
from curator.model.prov.vocabulary import LABEL, SIZE, VERSION
from curator.model.statistics.files import statistics_of

# A larger file is not hashed. Its version is its size and the time of its last change, as it
# is under `curator run`.
_MOST_HASHED_BYTES = 1 << 30
_MOST_SECRET_BYTES = 64 << 10
_MOST_DATABASES = 64
_PIECE = 1 << 20

# A descriptor for each SQLite file, by its device and inode. Closing any descriptor of a file drops
# all the process's POSIX locks on it, which could corrupt a database that is in use.
_databases: dict[tuple[int, int], int] = {}


def status_of(path: str) -> os.stat_result | None:
    """Return the status of a regular file, or None if there is no such file."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status if stat.S_ISREG(status.st_mode) else None


def version_of(path: str, is_database: bool = False) -> Entity | None:
    """Return the entity for a file's content, or None if it is not a file that can be read."""
    if not (status := status_of(path)):
        return None
    size, statistics = status.st_size, {}
    try:
        if is_database or (status.st_dev, status.st_ino) in _databases:
            version = _database_version(path, status)
        elif size > _MOST_HASHED_BYTES:
            version = _stamped(status)
            statistics = _statistics(path, version)
        else:
            digest, size = content_of(path)
            version = f"sha256:{digest}"
            if may_be_secret(path) and size <= _MOST_SECRET_BYTES:
                # Anyone could try passwords against a plain hash.
                return Entity.version(path, f"hmac:{keyed_digest(version)}")
            statistics = _statistics(path, version)
    except (OSError, ValueError):
        return None
    return Entity(f"{path}@{version}", {LABEL: path, VERSION: version, SIZE: size} | statistics)


@lru_cache(maxsize=256)
def _statistics(path: str, _version: str) -> dict[str, object]:
    return statistics_of(path)


def _stamped(*statuses: os.stat_result | None) -> str:
    known = filter(None, statuses)
    return "modified:" + "+".join(f"{each.st_mtime_ns}-{each.st_size}" for each in known)


def _database_version(path: str, status: os.stat_result) -> str:
    """Return a hash of a SQLite file, and of the commits that its write-ahead log still holds."""
    log = status_of(log_path := f"{path}-wal")
    log = log if log and log.st_size else None
    size = status.st_size + (log.st_size if log else 0)
    descriptor = None if size > _MOST_HASHED_BYTES else _descriptor(path, status)
    if descriptor is None:
        return _stamped(status, log)
    digest = hashlib.sha256()
    for start in range(0, status.st_size, _PIECE):
        digest.update(os.pread(descriptor, _PIECE, start))
    if log:
        digest = hashlib.sha256((digest.hexdigest() + content_of(log_path).digest).encode())
    return f"sha256:{digest.hexdigest()}"


def _descriptor(path: str, status: os.stat_result) -> int | None:
    """Return the descriptor that is kept for a database, unless too many are."""
    key = status.st_dev, status.st_ino
    if key not in _databases:
        for other, kept in list(_databases.items()):
            if not os.fstat(kept).st_nlink and _databases.pop(other, None) is not None:
                os.close(kept)
        if len(_databases) >= _MOST_DATABASES or not hasattr(os, "pread"):
            return None
        _databases.setdefault(key, os.open(path, os.O_RDONLY))
    return _databases[key]

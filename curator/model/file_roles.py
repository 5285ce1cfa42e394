"""Tells by its path whether a file that a program opened is something other than its data."""

import os
import re

_SYSTEM_FOLDERS = re.compile(
    r"/(?:proc|sys|boot|snap|nix|gnu|run(?!/media/)|dev(?!/shm/)|System|Library|opt/homebrew"
    r"|(?:private/)?var/(?:cache|run|lock|db|lib/(?:dpkg|apt|rpm|sss|locales))"
    r"|(?:usr/(?:local/)?)?(?:s?bin|lib(?:32|64|exec)?|share|include|ssl|Cellar|go)|usr/etc)/"
).match
# Most of /etc belongs to the system. An application's own settings there have such a suffix.
_is_own_setting = re.compile(
    r"/etc/(?!java|python|ssl/|pki/|fonts/).*\.(?:ya?ml|toml|json|ini|env|csv)$"
).match
_is_scratch = re.compile(
    r"/(?:__pycache__|\.git|\.hg|\.svn|\.cache|\.[\w-]+[_-]cache|hsperfdata_[^/]*"
    r"|node-compile-cache|\.ipynb_checkpoints)/"
    r"|(?:\.(?:lock|lck|pid|sock|swp|pyc|wal|crc)|-(?:journal|wal|shm))$"
    r"|^/dev/shm/[^./]*$|/go/pkg/mod/"
    r"|/(?:partial_parse\.msgpack|lock|LOCK|\.coverage|\.DS_Store|sem\.[^/]*|\.nfs[0-9a-f]+|\.~lock\.[^/]*)$"
).search
_is_log = re.compile(
    r"\.(?:log|err)(?:[.-][\d._-]+|\.txt|\.jsonl?)?$|^nohup\.out$"
    r"|(?:^|[^a-z])(?:logs?|logfile|syslog|stderr|stdout)(?:[._-][\d._-]+)?(?:\.txt|\.out)?$"
).search
_is_table = re.compile(r"\.(?:[ct]sv|parquet|gz|json|db|sqlite3?|duckdb)$").search
_is_secret = re.compile(
    r"(?:^|[^a-z])(?:secrets?|passwords?|passwd|credentials?|token|api_?key)(?:[^a-z]|$)"
    r"|(?:^|\.)(?:env|envrc|netrc|pgpass)(?:\.|$)|\.(?:pem|key|p12|pfx|jks)$"
).search


def is_system(path: str) -> bool:
    """Return whether the file is the operating system's, or a tool's own in the home folder."""
    if path.startswith("/etc/"):
        return not _is_own_setting(path)
    return bool(_SYSTEM_FOLDERS(path)) or path.startswith(os.path.expanduser("~/."))


def is_scratch(path: str) -> bool:
    """Return whether the file is a cache, a lock or a database's journal."""
    return bool(_is_scratch(path))


def is_log(path: str) -> bool:
    """Return whether the file's name, or its folder's, is that of a log."""
    folder, name = os.path.split(path.lower())
    is_in_logs = os.path.basename(folder) in ("log", "logs") and not _is_table(name)
    return is_in_logs or bool(_is_log(name))


def may_be_secret(path: str) -> bool:
    """Return whether the file's name suggests a secret, which a plain hash could give away."""
    return bool(_is_secret(os.path.basename(path).lower()))

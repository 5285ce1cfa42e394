"""The secret key without which a digest says nothing about the value that it stands for."""

import os
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from curator.emit.faults import warn

KEY_VARIABLE = "CURATOR_ENVIRONMENT_KEY"
# A shorter key could be guessed from the digest of a known value.
_SHORTEST = 16


def digest_key() -> bytes:
    """Return the key that the environment gives, or else the user's, or else this process's."""
    given = os.environ.get(KEY_VARIABLE), os.environ.get(f"{KEY_VARIABLE}_FILE")
    return _find_key(*given, os.environ.get("XDG_STATE_HOME", ""))


@cache
def _find_key(text: str | None, file: str | None, state_home: str) -> bytes:
    return _given_key(text, file) or _stored_key(state_home) or _new_key()


def _given_key(text: str | None, file: str | None) -> bytes | None:
    if text is None and file is None:
        return None
    try:
        key = (Path(file).read_bytes() if file and not text else os.fsencode(text or "")).strip()
    except OSError as error:
        warn(f"{KEY_VARIABLE}_FILE is ignored, as its file cannot be read: {error.strerror}")
        return None
    if len(key) < _SHORTEST:
        warn(f"{KEY_VARIABLE} is ignored. Give it a secret of {_SHORTEST} characters or more")
        return None
    return key


def _stored_key(state_home: str) -> bytes | None:
    """Return the key in the user's state folder, making it first if need be."""
    try:
        # The XDG specification says to ignore a relative path.
        state = Path(state_home) if os.path.isabs(state_home) else Path.home() / ".local/state"
        path = state / "curator" / "environment-key"
        if not path.exists():
            _create(path)
        key = path.read_bytes().strip()
    except (OSError, RuntimeError):  # RuntimeError means that the user has no home
        return None
    return key if len(key) >= _SHORTEST else None


def _create(path: Path) -> None:
    """Link a finished file into place, so that of two processes both read the first one's key."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # Only its owner can read a temporary file.
    with tempfile.NamedTemporaryFile(dir=path.parent, buffering=0) as draft:
        draft.write(_new_key())
        os.fsync(draft.fileno())
        with suppress(FileExistsError):
            os.link(draft.name, path)


def _new_key() -> bytes:
    return os.urandom(32).hex().encode()

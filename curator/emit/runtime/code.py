"""Reads a source file for its digest, and for the words that may name a variable."""

import hashlib
import os
import re
import zipfile
from contextlib import suppress
from typing import BinaryIO, NamedTuple

from curator.emit.runtime.environment import keyed_digest
from curator.model.file_roles import may_be_secret

_DIGEST_LENGTH = 10
# Words are taken from this many bytes at most. The digest covers the whole file.
_MOST_BYTES = 2 << 20

_find_words = re.compile(rb"[A-Za-z_]\w+").findall


class SourceFile(NamedTuple):
    path: str
    digest: str
    words: frozenset[str]


def read_source(path: str | os.PathLike[str]) -> SourceFile:
    """Read a script, a module, a class file or a jar as it is now. This raises OSError."""
    path = source_path(os.path.abspath(path))
    # Opening a named pipe would block.
    if os.path.exists(path) and not os.path.isfile(path):
        raise OSError(f"{path} is not a regular file")
    with open(path, "rb") as file:
        if path.endswith((".jar", ".war", ".pyz")):
            # A damaged archive raises many kinds of error, and is then read as plain bytes.
            with suppress(Exception):
                return _read_archive(path, file)
            file.seek(0)
        start = file.read(_MOST_BYTES)
        digest = hashlib.file_digest(file, lambda: hashlib.sha256(start))
    # Anyone could try passwords against a plain hash of a file such as `secrets.sh`.
    shown = keyed_digest(digest.digest()) if may_be_secret(path) else digest.hexdigest()
    return SourceFile(path, shown[:_DIGEST_LENGTH], words_in(start))


def source_path(path: str) -> str:
    """Return the module that a file in `__pycache__` was compiled from. Keep any other path."""
    folder, name = os.path.split(path)
    if os.path.basename(folder) != "__pycache__":
        return path
    return os.path.join(os.path.dirname(folder), f"{name.partition('.')[0]}.py")


def words_in(content: bytes) -> frozenset[str]:
    return frozenset(word.decode() for word in set(_find_words(content)))


def _read_archive(path: str, file: BinaryIO) -> SourceFile:
    """Digest the members' checksums, since each build gives the same members new times."""
    digest, parts, room = hashlib.sha256(), [], _MOST_BYTES
    with zipfile.ZipFile(file) as archive:
        for member in sorted(archive.infolist(), key=lambda each: each.filename):
            digest.update(f"{member.filename}\0{member.CRC}\n".encode())
            if room > 0:
                with archive.open(member) as opened:
                    parts.append(opened.read(room))
                room -= len(parts[-1])
    return SourceFile(path, digest.hexdigest()[:_DIGEST_LENGTH], words_in(b"\n".join(parts)))

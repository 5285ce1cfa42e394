"""Which files a path stands for, and how they are opened."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from curator.ingest.files.decoding import COMPRESSED_ENDING, decoded, without_compressed_ending
from curator.ingest.files.exports.journal import is_journal
from curator.model.errors import BadInput
from curator.model.text.jsontext import storable_text

STDIN = "-"
_PACKED = (".7z", ".lz4", ".tar", ".tbz2", ".tgz", ".txz", ".tzst", ".zip")
_DATABASE_FILES = (".db", ".db-wal", ".db-shm", ".sqlite", "-wal", "-shm", "-journal")

_date_in_name = re.compile(r"(?<=[^/])[._-]20\d\d(?:-?\d\d){2}(?:[._-]\d+)*(?=\.[a-z]+$)")
_rotation_suffix = re.compile(rf"(?:{COMPRESSED_ENDING}|[.-]\d(?:[._-]?\d)*+)++$")


def files_in(folder: Path, failures: list[OSError]) -> Iterator[Path]:
    """Yield every regular file below the folder, except hidden ones."""
    for parent, folders, names in os.walk(folder, onerror=failures.append):
        folders[:] = [name for name in folders if not name.startswith(".")]
        paths = (Path(parent, name) for name in names if not name.startswith("."))
        yield from filter(Path.is_file, paths)


def is_pipe(given: str) -> bool:
    return given == STDIN or Path(given).is_fifo() or Path(given).is_char_device()


def age_order(path: Path) -> tuple[float, Path]:
    """Return a sort key that puts the oldest first, so a rotated file precedes its successor."""
    try:
        return path.stat().st_mtime, path
    except OSError:  # The error is reported when the file is opened.
        return 0, path


def shown_path(path: Path) -> str:
    return storable_text(os.path.abspath(path))


def unrotated(path: str) -> str:
    """Return the path without the marks of rotation.

    `app.log.2.gz`, `app.log-20260301` and `app-2026-03-01.log` all give `app.log`.
    """
    return _date_in_name.sub("", _rotation_suffix.sub("", path))


def is_rotation_of(path: str | None, log: str | None) -> bool:
    if not (path and log) or path == log:
        return False
    has_suffix = path.startswith(log) and _rotation_suffix.match(path, len(log))
    return bool(has_suffix) or unrotated(path) == log


def refuse_packed(path: Path) -> None:
    """Raise BadInput if the file is named as an archive, or as compressed in an unknown way."""
    if _is_packed(path):
        raise BadInput(
            "Curator unpacks only .gz, .bz2, .xz and .zst files that are not archives. "
            "Unpack it, or pipe it to `curator ingest -`"
        )


def _is_packed(path: Path) -> bool:
    return without_compressed_ending(path.name.lower()).endswith(_PACKED)


def is_binary(path: Path) -> bool:
    """Return whether a file is plainly not a log, such as a database, an image or an archive."""
    if _is_packed(path) or path.name.lower().endswith(_DATABASE_FILES):
        return True
    with path.open("rb") as raw:
        start = decoded(raw).read1(4096).lstrip(b"\0")
    if is_journal(start):  # Its binary fields have their sizes as bytes.
        return False
    controls = len(start) - len(start.translate(None, bytes(range(8))))
    return start.startswith((b"%PDF-", b"SQLite format 3\0")) or controls > 8 + len(start) // 100

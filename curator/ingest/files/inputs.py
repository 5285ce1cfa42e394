"""Ingests log files, folders and standard input."""

import os
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from io import BufferedReader
from pathlib import Path

from curator.ingest.destination import Destination
from curator.ingest.files.kinds import open_reader
from curator.ingest.files.paths import STDIN, age_order, files_in, is_binary, refuse_packed
from curator.ingest.files.reader import Report
from curator.model.errors import BadInput
from curator.store.errors import DuplicateReceipt

READ_ERRORS = (OSError, BadInput)


@dataclass
class Inputs:
    """The files that some paths stand for."""

    files: list[Path] = field(default_factory=list)
    has_stdin: bool = False
    not_logs: list[Path] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    def size(self) -> int | None:
        """Return the files' total size on disk in bytes, or None if it cannot be known."""
        if self.has_stdin or not all(map(Path.is_file, self.files)):
            return None
        return sum(path.stat().st_size for path in self.files)


def find_inputs(paths: Iterable[str]) -> Inputs:
    inputs = Inputs()
    unreadable: list[OSError] = []
    for given in paths:
        path = Path(given)
        if given == STDIN:
            inputs.has_stdin = True
        elif path.is_dir():
            for file in files_in(path, unreadable):
                try:
                    (inputs.not_logs if is_binary(file) else inputs.files).append(file)
                except READ_ERRORS as error:
                    inputs.failures.append(failure(file, error))
        elif path.exists():
            inputs.files.append(path)
        else:
            inputs.failures.append(f"{given}: No such file or folder.")
    inputs.failures += [failure(error.filename, error) for error in unreadable]
    inputs.files.sort(key=age_order)
    return inputs


def ingest(
    destination: Destination, inputs: Inputs, on_read: Callable[[int], None] = lambda _bytes: None
) -> Report:
    """Read every input, and close the destination. A file that fails does not stop the others."""
    with destination:
        report = Report(destination.counts, failures=list(inputs.failures))
        for path in [*inputs.files, *([None] if inputs.has_stdin else [])]:
            try:
                with open_log(path) as raw:
                    while True:
                        # If another run gets ahead in the same file, this one catches up.
                        with suppress(DuplicateReceipt):
                            open_reader(destination, report, raw, path).read(on_read)
                            break
                        raw.seek(0)
            except READ_ERRORS as error:
                report.failures.append(failure(path or "standard input", error))
    return report


def failure(path: object, error: Exception) -> str:
    """Return the message that tells the user why a file could not be read."""
    return f"{path}: {getattr(error, 'strerror', None) or error}."


def open_log(path: Path | None) -> BufferedReader:
    if path is None:
        return os.fdopen(sys.stdin.fileno(), "rb", closefd=False)
    refuse_packed(path)
    return path.open("rb")

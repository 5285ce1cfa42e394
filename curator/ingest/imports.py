"""Imports the documents that some paths stand for."""

import os
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from curator.formats.documents import ENDINGS, MissingExtra
from curator.ingest.destination import Destination
from curator.ingest.files.decoding import decoded, without_compressed_ending
from curator.ingest.files.inputs import READ_ERRORS, failure
from curator.ingest.files.paths import STDIN, files_in, shown_path
from curator.ingest.pipeline import Counts


@dataclass
class ImportReport:
    counts: Counts = field(default_factory=Counts)
    files: int = 0
    notes: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)


def import_documents(destination: Destination, paths: Iterable[str]) -> ImportReport:
    """Import each document, and close the destination. A document that fails stores nothing."""
    report = ImportReport(destination.counts)
    unreadable: list[OSError] = []
    with destination:
        for given in paths:
            for path in _documents(given, report, unreadable):
                try:
                    _import(destination, path, report)
                except MissingExtra as error:
                    report.failures.append(f"{path}: {error}.")
                except READ_ERRORS as error:
                    report.failures.append(failure(path or "standard input", error))
    report.failures += [failure(error.filename, error) for error in unreadable]
    return report


def _documents(given: str, report: ImportReport, failures: list[OSError]) -> Sequence[Path | None]:
    """Return the documents that a path stands for. None is standard input."""
    if given == STDIN:
        return [None]
    if not os.path.isdir(given):
        return [Path(given)]
    files = sorted(files_in(Path(given), failures))
    found = [file for file in files if _is_named_as_document(file)]
    if others := len(files) - len(found):
        note = f"Passed over {others} files that are no documents by their names."
        report.notes.append(f"{given}: {note}")
    return found


def _is_named_as_document(file: Path) -> bool:
    return without_compressed_ending(file.name.lower()).endswith(ENDINGS)


def _import(destination: Destination, path: Path | None, report: ImportReport) -> None:
    name, before = path or "standard input", destination.counts.events
    with open(path or sys.stdin.fileno(), "rb", closefd=bool(path)) as raw:
        notes = destination.import_file(decoded(raw), shown_path(path) if path else "stdin")
    if destination.counts.events == before and not notes:
        notes = ["Imported before, so nothing was added."]
    report.files += 1
    report.notes += [f"{name}: {note}" for note in notes]

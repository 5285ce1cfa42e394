"""Imports PROV documents. Each is kept as an event, so the log stays the source of the graph."""

import hashlib
import os
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from curator.formats.prov_json import read_prov_json
from curator.ingest.files import READ_ERRORS, failure
from curator.ingest.paths import STDIN, decompressed, files_in, shown_path
from curator.ingest.pipeline import Batch, Counts, Pipeline
from curator.ingest.reading import read_statements
from curator.model.errors import BadInput
from curator.model.event import Event, EventKind
from curator.model.limits import MAX_DOCUMENT_BYTES
from curator.model.line import Line
from curator.model.times import now
from curator.store import Database
from curator.store.errors import DuplicateReceipt
from curator.store.log_store import Receipt


@dataclass
class ImportReport:
    counts: Counts = field(default_factory=Counts)
    notes: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)


def import_documents(database: Database, paths: Iterable[str]) -> ImportReport:
    """A document that cannot be read stores nothing, and does not stop the others."""
    pipeline = Pipeline(database)
    report = ImportReport(pipeline.counts)
    unreadable: list[OSError] = []
    for given in paths:
        found: list[Path | None] = [None if given == STDIN else Path(given)]
        if given != STDIN and os.path.isdir(given):
            files = sorted(files_in(Path(given), unreadable))
            found = [file for file in files if file.name.lower().endswith((".json", ".json.gz"))]
            if others := len(files) - len(found):
                report.notes.append(f"{given}: Passed over {others} files that are not .json.")
        for path in found:
            try:
                _import(pipeline, path, report)
            except READ_ERRORS as error:
                report.failures.append(failure(path or "standard input", error))
    report.failures += [failure(error.filename, error) for error in unreadable]
    return report


def _import(pipeline: Pipeline, path: Path | None, report: ImportReport) -> None:
    name, data = path or "standard input", _read(path)
    receipt = Receipt(f"document:{hashlib.sha256(data).hexdigest()}", 1)
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise BadInput(f"line {line} is not UTF-8. Save the file as UTF-8") from None
    if pipeline.database.logs.receipts(receipt.source):
        report.notes.append(f"{name}: Imported before, so nothing was added.")
        return
    document = read_prov_json(text)
    origin = shown_path(path) if path else "stdin"
    event = Event(text, now(), kind=EventKind.DOCUMENT, origin=origin, line=1)
    reading = read_statements([(Line(None, None, document), event.time)])
    try:
        pipeline.submit(
            Batch([event], lambda commit: commit.keep_receipt(receipt), reading=reading)
        )
        pipeline.flush()
    except DuplicateReceipt:  # another run has just imported it
        return
    if document.unknown_sections:
        sections = ", ".join(sorted(set(document.unknown_sections)))
        report.notes.append(
            f"{name}: These sections are not PROV, and are not in the graph: {sections}."
        )


def _read(path: Path | None) -> bytes:
    too_large = BadInput(f"larger than the limit of {MAX_DOCUMENT_BYTES >> 30} GiB")
    with open(path or sys.stdin.fileno(), "rb", closefd=bool(path)) as raw:
        if os.fstat(raw.fileno()).st_size > MAX_DOCUMENT_BYTES:
            raise too_large
        data = decompressed(raw).read(MAX_DOCUMENT_BYTES + 1)
    if len(data) > MAX_DOCUMENT_BYTES:
        raise too_large
    return data

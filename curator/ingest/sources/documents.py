"""Imports documents. Each is kept as an event, so the log stays the source of the graph."""

import hashlib
import os
from contextlib import suppress
from dataclasses import dataclass
from io import BufferedIOBase, BytesIO, UnsupportedOperation

from curator.formats import documents
from curator.formats.documents import FORMAT_FIELD, OPENLINEAGE, MissingExtra
from curator.formats.logs.reading_rules import ReadingRules
from curator.formats.openlineage.events import kept_events
from curator.formats.otlp.file_start import is_otlp
from curator.ingest.batch_provenance import Reading, read_statements
from curator.ingest.pipeline import BATCH_BYTES, Batch, BatchSource, Pipeline
from curator.ingest.sources.file_uploads import decoded_upload
from curator.ingest.sources.otlp_files import import_otlp
from curator.ingest.sources.upload_messages import DocumentUpload, UploadReply
from curator.model.errors import BadInput
from curator.model.event import Event, EventKind
from curator.model.limits import MAX_DOCUMENT_BYTES
from curator.model.line import Line
from curator.model.times import now
from curator.store.errors import DuplicateReceipt
from curator.store.log_store import LogTransaction, Receipt

# This is enough to tell OTLP from the other formats.
_START_BYTES = 256


@dataclass
class _Receipts(BatchSource):
    receipts: list[Receipt]

    def seal(self, batch: Batch, transaction: LogTransaction) -> None:
        for receipt in self.receipts:
            transaction.keep_receipt(receipt)


def commit(pipeline: Pipeline, data: bytes, _rules: ReadingRules) -> UploadReply:
    """Import what `curator import` has sent to a server."""
    upload = decoded_upload(pipeline, data, DocumentUpload)
    if pipeline.keys and pipeline.keys.is_required:
        raise BadInput("the server requires signatures, and a document cannot have one")
    file = BytesIO(upload.data)
    try:
        return UploadReply(notes=import_file(pipeline, file, upload.origin, upload.first_line))
    except MissingExtra as error:
        raise BadInput(f"on the server: {error}") from None


def import_file(
    pipeline: Pipeline, file: BufferedIOBase, origin: str, first_line: int = 1
) -> list[str]:
    """Import a document, or a file of events or requests. Return notes for the user."""
    if pipeline.keys and pipeline.keys.is_required:
        raise BadInput(
            "signatures are required, and a document cannot have one. Use `curator import`"
        )
    if not is_otlp(start := file.read(_START_BYTES)):
        return _import_text(pipeline, _read_all(start, file), origin, first_line)
    if metrics := import_otlp(pipeline, start, file, origin):
        return [f"Passed over {metrics:,} requests of metrics, which Curator does not keep."]
    return []


def _import_text(pipeline: Pipeline, data: bytearray, origin: str, first_line: int) -> list[str]:
    """Import a document or a file of OpenLineage events. Return notes for the user."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + first_line
        raise BadInput(f"line {line} is not UTF-8. Save the file as UTF-8") from None
    # A duplicate receipt means that another run has just imported it.
    with suppress(DuplicateReceipt):
        if (format := documents.format_of(text)) == OPENLINEAGE:
            _import_events(pipeline, list(kept_events(text)), origin, first_line)
        else:
            fields = {FORMAT_FIELD: format}
            event = Event(
                text, now(), fields=fields, kind=EventKind.DOCUMENT, origin=origin, line=1
            )
            return _import_document(pipeline, event, format)
    return []


def _import_document(pipeline: Pipeline, event: Event, format: str) -> list[str]:
    """Import a document, unless it was imported before. Return notes for the user."""
    if pipeline.database.logs.receipts(_receipt_of(event)):
        return []
    document = documents.read(event.message, format)
    _commit(pipeline, [event], read_statements([(Line(None, None, document), event.time)]))
    sections = ", ".join(sorted(set(document.unknown_sections)))
    unknown = f"These sections are not PROV, and are not in the graph: {sections}."
    return document.notes + ([unknown] if sections else [])


def _import_events(pipeline: Pipeline, events: list[Event], origin: str, first_line: int) -> None:
    """Import OpenLineage events. Each has a receipt, so a file that has grown adds only the new."""
    batch, size = list[Event](), 0
    for receipt, event in {_receipt_of(event): event for event in events}.items():
        if not pipeline.database.logs.receipts(receipt):
            event.origin, size = origin, size + len(event.message)
            event.line = (event.line or 1) + first_line - 1
            batch.append(event)
        if size >= BATCH_BYTES:
            _commit(pipeline, batch)
            batch, size = [], 0
    if batch:
        _commit(pipeline, batch)


def _commit(pipeline: Pipeline, events: list[Event], reading: Reading | None = None) -> None:
    # The receipts are made first, because redaction may change the events' text.
    receipts = _Receipts([Receipt(_receipt_of(event), 1) for event in events])
    pipeline.submit(Batch(events, receipts, reading))
    pipeline.flush()


def _receipt_of(event: Event) -> str:
    return f"document:{hashlib.sha256(event.message.encode()).hexdigest()}"


def _read_all(start: bytes, file: BufferedIOBase) -> bytearray:
    too_large = BadInput(f"larger than the limit of {MAX_DOCUMENT_BYTES >> 30} GiB")
    # An upload is in memory, and has no descriptor.
    with suppress(UnsupportedOperation):
        if os.fstat(file.fileno()).st_size > MAX_DOCUMENT_BYTES:
            raise too_large
    # One read of the limit would reserve that much memory.
    data = bytearray(start)
    while block := file.read(BATCH_BYTES):
        data += block
        if len(data) > MAX_DOCUMENT_BYTES:
            raise too_large
    return data

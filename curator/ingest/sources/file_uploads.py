"""Log files that `curator ingest` sends to a server, a part at a time.

The sender reads the bytes and finds where to resume, as it does for a local store. The server
parses, checks signatures and redacts. It keeps nothing between parts but the file's receipt.
"""

import re
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

import msgspec

from curator.formats.logs.reading_rules import ReadingRules
from curator.formats.typed_times import read_zone
from curator.ingest.files.known_receipts import KnownPositions, known_positions
from curator.ingest.files.parser import FileParser
from curator.ingest.named_logs import NamedLogs, redactor_of
from curator.ingest.pipeline import Pipeline
from curator.ingest.sources.upload_messages import (
    DocumentUpload,
    FileUpload,
    PositionsQuery,
    UploadReply,
)
from curator.model.errors import BadInput
from curator.store import LogStore
from curator.store.errors import DuplicateReceipt

Upload = TypeVar("Upload", FileUpload, DocumentUpload)
# A sender may name a file's receipts, and no others.
_is_files_source = re.compile(r"(?:file|pipe):[0-9a-f]{,32}").fullmatch


class StoredPositions:
    """Tells senders how far their files have been read."""

    def __init__(self, logs: LogStore, named_logs: NamedLogs) -> None:
        self._logs, self._redactor = logs, redactor_of(named_logs)

    def known(self, query: PositionsQuery) -> KnownPositions:
        _check_sources(*query.after)
        return known_positions(self._logs, self._redactor, query.after, query.path)


def commit(pipeline: Pipeline, data: bytes, rules: ReadingRules) -> UploadReply:
    """Parse and commit one part of a file that `curator ingest` has sent to a server."""
    upload = decoded_upload(pipeline, data, FileUpload)
    start = upload.start
    _check_sources(start.source or "", *(start.receipt or ())[:1])
    own = upload.rules.checked()
    with suppress(DuplicateReceipt):
        parser = FileParser(pipeline, start, own.before(rules), read_zone(upload.zone))
        parser.write(upload.part)
        time_caveats = parser.flush()
        start.may_be_edited = parser.may_be_edited
        if last := parser.chain.last_receipt:
            start = replace(start, last_serial=last.serial, receipt=last[:2], goes_on=True)
        return UploadReply(start=start, is_timed=parser.is_timed, time_caveats=time_caveats)
    return UploadReply()


def decoded_upload(pipeline: Pipeline, data: bytes, kind: type[Upload]) -> Upload:
    try:
        upload: Upload = msgspec.msgpack.decode(data, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise BadInput(f"The upload cannot be read: {error}") from None
    if upload.redacts and not pipeline.redactor:
        raise BadInput("curator.toml here has `redact`, and the server's has none. Add it there")
    return upload


def _check_sources(*sources: str) -> None:
    if not all(map(_is_files_source, sources)):
        raise BadInput("The upload names a receipt that is not a file's")

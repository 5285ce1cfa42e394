"""Sends log files and documents to a server, which parses and commits them."""

import gzip
import secrets
import socket
import time
from collections.abc import Iterator
from dataclasses import replace
from io import BufferedIOBase
from itertools import chain, islice

import msgspec

from curator.formats.logs.parser import LineParser
from curator.formats.logs.reading_rules import ReadingRules
from curator.formats.logs.times.time_caveats import TimeCaveats
from curator.formats.logs.times.timestamps import TimeReader
from curator.ingest.destination import Destination
from curator.ingest.files.known_receipts import KnownPositions
from curator.ingest.files.parts import FilePart, FileSink, Start
from curator.ingest.ids.suggestions import LINES_OF_A_FILE, IdSurvey
from curator.ingest.pipeline import Counts
from curator.ingest.sources.upload_messages import (
    POSITIONS_ROUTE,
    UPLOAD_ROUTE,
    DocumentUpload,
    FileUpload,
    PositionsQuery,
    UploadReply,
)
from curator.model.errors import BadInput, CuratorError, Unavailable
from curator.model.limits import MAX_REQUEST_BYTES
from curator.server_connection import Busy, ServerConnection
from curator.store.errors import DuplicateReceipt, StoreError
from curator.tokens import WRITE_TOKEN

_TRIES_WHILE_BUSY, _BUSY_SECONDS = 5, 1
# This leaves room in a request for the rest of the message.
_WHOLE_BYTES = MAX_REQUEST_BYTES - (1 << 20)
_PIECE_BYTES = 4 << 20


class ServerDestination(Destination):
    def __init__(
        self, url: str, token: str | None, rules: ReadingRules, zone: str, redacts: bool
    ) -> None:
        self._server = ServerConnection(url, WRITE_TOKEN, token)
        self.rules, self._zone, self._redacts = rules, zone, redacts
        self.counts, self.survey = Counts(), IdSurvey(rules.links)

    def known_positions(self, after: dict[str, int], path: str | None) -> KnownPositions:
        body = self._post(POSITIONS_ROUTE, msgspec.json.encode(PositionsQuery(after, path)), {})
        return msgspec.json.decode(body, type=KnownPositions)

    def open_file(self, start: Start) -> FileSink:
        # The server needs a receipt to go from one part to the next, even for a pipe.
        source = start.source or f"pipe:{secrets.token_hex(16)}"
        return _RemoteFile(self, replace(start, source=source, machine=socket.gethostname()))

    def import_file(self, file: BufferedIOBase, origin: str, first_line: int = 1) -> list[str]:
        notes = []
        for data in _pieces_of(file):
            upload = DocumentUpload(origin, data, self._redacts, first_line)
            notes += self._upload("document", upload).notes
            first_line += data.count(b"\n")
        return notes

    def send_part(self, start: Start, part: FilePart) -> UploadReply:
        # The server's parsed lines do not come back, so a file's first few are parsed here too.
        if not start.goes_on:
            parser = LineParser(self.rules, TimeReader(None))
            lines = islice(chain(*part.blocks), LINES_OF_A_FILE)
            self.survey.add([replace(parser.parse(t).event, origin=start.path) for t in lines])
        upload = FileUpload(start, part, self.rules, self._zone, self._redacts)
        return self._upload("file", upload)

    def __exit__(self, *_: object) -> None:
        self._server.close()

    def _upload(self, source: str, upload: FileUpload | DocumentUpload) -> UploadReply:
        body = gzip.compress(msgspec.msgpack.encode(upload), 1)
        headers = {"Content-Type": "application/msgpack", "Content-Encoding": "gzip"}
        reply = msgspec.json.decode(
            self._post(f"{UPLOAD_ROUTE}/{source}", body, headers), type=UploadReply
        )
        self.counts += reply.counts
        if reply.failure:
            raise BadInput(reply.failure)
        return reply

    def _post(self, route: str, body: bytes, headers: dict[str, str]) -> bytes:
        """Post, and retry while the server is busy. The receipts make retrying safe."""
        try:
            for _ in range(_TRIES_WHILE_BUSY - 1):
                try:
                    return self._server.post(route, body, headers)
                except Busy:
                    time.sleep(_BUSY_SECONDS)
            return self._server.post(route, body, headers)
        except Unavailable as error:
            # A follower waits out a StoreError, and should do so for a server too.
            raise StoreError(str(error)) from None


class _RemoteFile:
    def __init__(self, destination: ServerDestination, start: Start) -> None:
        self._destination, self._start = destination, start
        self._time_caveats, self.is_timed = TimeCaveats(), False

    def write(self, part: FilePart) -> None:
        reply = self._destination.send_part(self._start, part)
        if reply.start is None and self._start.is_pipe:
            raise CuratorError("The server failed in the middle of a pipe, which cannot be reread.")
        if reply.start is None:
            raise DuplicateReceipt("Another reader has committed these lines.")
        self._start, self.is_timed = reply.start, reply.is_timed
        self._time_caveats += reply.time_caveats

    def flush(self) -> TimeCaveats:
        caveats, self._time_caveats = self._time_caveats, TimeCaveats()
        return caveats


def _pieces_of(file: BufferedIOBase) -> Iterator[bytes]:
    """Yield a document whole, or a file that has one JSON value on each line in several pieces."""
    first = file.readline(_WHOLE_BYTES)
    is_by_line = first.lstrip(b"\xef\xbb\xbf").startswith(b"{") and first.rstrip().endswith(b"}")
    data = first + file.read(_PIECE_BYTES if is_by_line else _WHOLE_BYTES)
    while True:
        data += file.readline(_WHOLE_BYTES)
        if len(data) > _WHOLE_BYTES:
            raise BadInput(
                f"larger than the {_WHOLE_BYTES >> 20} MiB that a server takes at once. "
                "Import it where the store is"
            )
        yield data
        if not (data := file.read(_PIECE_BYTES)).strip():
            return

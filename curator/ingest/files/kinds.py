"""Tells from the start of a file whether it holds lines, an export or documents."""

import re
from codecs import BOM_UTF8
from contextlib import suppress
from functools import partial
from io import BufferedReader, BytesIO
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

from curator.formats.otlp.file_start import is_otlp
from curator.ingest.assembly.lines import LineSplitter
from curator.ingest.destination import Destination
from curator.ingest.files.content import HEAD_BYTES, Content
from curator.ingest.files.decoding import READ_BYTES
from curator.ingest.files.document_reader import DocumentReader
from curator.ingest.files.exports.journal import is_journal, read_journal
from curator.ingest.files.exports.json_records import (
    is_reply,
    opens_reply,
    read_json_records,
    records_in,
)
from curator.ingest.files.exports.json_window import BrokenJson, CutJson, JsonWindow
from curator.ingest.files.exports.reader import ExportReader
from curator.ingest.files.exports.records import Record, RecordReader, is_message_key, is_time_key
from curator.ingest.files.exports.tables import find_header, read_table
from curator.ingest.files.paths import unrotated
from curator.ingest.files.reader import FileReader, Report
from curator.model.errors import BadInput

Reader = FileReader | ExportReader | DocumentReader

# This many records are enough to judge a file by.
_SAMPLE = 200
# logcli, gcloud, journalctl and Splunk can write JSON lines newest first. A logger never does.
_KEYS_OF_QUERY_TOOLS = ({"line", "timestamp"}, {"insertId"}, {"__CURSOR"}, {"preview", "result"})

_starts_json = re.compile(rb"(?:\xef\xbb\xbf)?\s*+(?:\{|\[\s*+(?:[{\]]|\[\s*+\{|\Z))").match
_may_begin_json_line = re.compile(rb'[\s{}\]",]|\[\s*+(?:\{|$)|$').match
# PROV-JSON begins with its prefixes or a kind of record, and PROV-JSONLD with its context or graph.
_starts_prov = re.compile(
    rb'\{\s*+"(?:@context|@graph|prefix|bundle|entity|activity|agent|used|hadMember'
    rb'|actedOnBehalfOf|was[A-Z]\w++|\w+Of)"\s*+:'
).match
_is_utf16_without_mark = re.compile(rb"\0?(?:[^\0]\0){8}").match


def open_reader(
    destination: Destination, report: Report, raw: BufferedReader, path: Path | None
) -> Reader:
    content = Content(raw, path)
    head = content.take_head()
    if _is_utf16_without_mark(head):
        raise BadInput("It looks like UTF-16 with no byte-order mark. Save it as UTF-8")
    records: RecordReader | None = None
    start = _JsonStart(head) if _starts_json(head) else None
    if start and start.is_document and start.holds_no_log_lines():
        return DocumentReader(destination, report, content, start.is_by_line)
    if start:
        records = read_json_records if not start.is_document and start.is_export() else None
    elif is_journal(head):
        records = read_journal
    elif header := find_header(head, _is_named(content, ".csv", ".tsv")):
        records = partial(read_table, header)
        if not (header.is_of_a_log or destination.rules.json_keys):
            note = "Its header lacks a time or a message. Name those columns in [[json_keys]]"
            report.notes.append(f"{content.name}: {note}, and read it into a new store.")
    if note := _caveat(content, head, start, bool(records)):
        report.notes.append(f"{content.name}: {note}.")
    if records:
        return ExportReader(destination, report, content, records)
    return FileReader(destination, report, content, LineSplitter(head))


def _caveat(content: Content, head: bytes, start: "_JsonStart | None", is_export: bool) -> str:
    """Return why a file that seems meant as an export or as documents is not read as such."""
    if start and start.is_document:
        advice = "`curator import` reads the former"
        return f"It mixes OpenLineage or OTLP with other lines, so all were read as text. {advice}"
    if start and is_otlp(head[head.find(b"{") :]):
        return "OTLP requests in an array were read as log lines. Put each on a line of its own"
    if start and start.is_prov_document():
        return "It looks like a PROV document, but was read as a log. Use `curator import`"
    if start or is_export or not head:
        return ""
    if _is_named(content, ".csv", ".tsv"):
        return "It has no header, so its rows were read as text"
    if is_journal(head[:READ_BYTES].replace(b"\r", b"\n")):
        return "A journal export must end its lines with line feeds, so it was read as text"
    if _is_named(content, ".json", ".jsonl", ".ndjson") and _starts_json(
        rest := head.partition(b"\n")[2]
    ):
        later = _JsonStart(rest)
        if later.is_document or later.is_export():
            return "Its first line is not JSON, so all was read as text. Remove that line"
    return ""


def _is_named(content: Content, *endings: str) -> bool:
    return unrotated(content.name.lower()).endswith(endings)


class _JsonStart:
    """The head of a file that begins like an array of records, or like an object."""

    def __init__(self, head: bytes) -> None:
        self._is_whole_file = len(head) < HEAD_BYTES
        self._head = head.removeprefix(BOM_UTF8).strip()
        self._lines = self._head.splitlines()
        self._is_array = self._head.startswith(b"[")
        self._first = _first_object(self._head)
        self.is_document = bool(is_otlp(head)) or _is_openlineage(self._first)
        # Whether each line holds one object, as far as the first line shows.
        first_line = self._lines[0].rstrip()
        is_only_line = len(self._lines) == 1 and first_line != b"{"
        self.is_by_line = not self._is_array and (first_line.endswith(b"}") or is_only_line)

    def holds_no_log_lines(self) -> bool:
        """Return whether only documents follow. A program may print them among its lines."""
        return all(
            _may_begin_json_line(line)
            and not (line.startswith(b"{") and any(map(is_message_key, _first_object(line))))
            for line in self._lines[1:_SAMPLE]
        )

    def is_prov_document(self) -> bool:
        # A shipper's record may begin with `agent` too.
        has_log_keys = any(is_message_key(key) or is_time_key(key) for key in self._first)
        return bool(_starts_prov(self._head)) and not has_log_keys

    def is_export(self) -> bool:
        is_a_reply = is_reply(self._first) if self._first else opens_reply(self._text_start())
        if self.is_by_line and not is_a_reply:
            is_of_a_tool = any(keys <= self._first.keys() for keys in _KEYS_OF_QUERY_TOOLS)
            return is_of_a_tool and _is_newest_first(self._sample()[0])
        sample, problem, line = self._sample()
        is_container = self._is_array or is_a_reply
        if isinstance(problem, CutJson):
            # One large object is a document of some other kind, whose lines all fit in events.
            is_small_object = self._is_whole_file and self._lines[0].rstrip() == b"{"
            return is_container or bool(sample) or is_small_object
        if problem:
            # This is a damaged export, or else a log whose first line happens to begin like one.
            is_in_first_line = line == 1 and len(self._lines) > 1
            return any(record.time for record in sample) and not is_in_first_line
        return True

    def _text_start(self) -> str:
        return self._head[:READ_BYTES].decode(errors="replace")

    def _sample(self) -> tuple[list[Record], BrokenJson | None, int]:
        """Return the first records, with what stopped the reading and on which line."""
        window, sample = _window(self._head), list[Record]()
        try:
            sample.extend(islice(records_in(window), _SAMPLE))
        except BrokenJson as error:
            return sample, error, window.line
        return sample, None, window.line


def _first_object(data: bytes) -> dict[str, Any]:
    """Return the first object, in an array or not. It is empty if the data lacks some of it."""
    with suppress(BrokenJson):
        if (found := _window(data[data.find(b"{") :]).look()) and isinstance(found[0], dict):
            return found[0]
    return {}


def _is_openlineage(event: dict[str, Any]) -> bool:
    # CloudTrail's records have an `eventTime` too.
    subject = event.get("job") or event.get("dataset")
    return "eventTime" in event and isinstance(subject, dict) and "namespace" in subject


def _is_newest_first(records: list[Record]) -> bool:
    steps = list(pairwise(record.time for record in records if record.time))
    back = sum(after < before for before, after in steps)
    return back > sum(after > before for before, after in steps)


def _window(data: bytes) -> JsonWindow:
    return JsonWindow(BufferedReader(BytesIO(data)))

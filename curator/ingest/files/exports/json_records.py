"""Finds the records in JSON: in an array, in a row of objects, or in the reply of a log service."""

import json
import re
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from io import BufferedReader
from typing import Any

from curator.ingest.files.exports.json_window import BrokenJson, CutJson, JsonWindow
from curator.ingest.files.exports.records import (
    TEXT_PIECE,
    Record,
    is_message_key,
    is_time_key,
    leftovers,
    time_of,
)

# The keys under which replies hold their records: CloudWatch's events, those of its subscriptions,
# the results of Logs Insights, the entries of Google Cloud Logging, and Elasticsearch's hits.
_LISTS = frozenset({"events", "logEvents", "results", "entries", "hits"})
# These keys of a reply tell about the query. Any other key is kept, as a record of its own.
_ABOUT_THE_QUERY = frozenset(
    {"nextToken", "NextToken", "nextForwardToken", "nextBackwardToken", "searchedLogStreams"}
    | {"queryLanguage", "statistics", "status", "encryptionKey", "ResponseMetadata"}
    | {"nextPageToken", "resultType", "encodingFlags", "stats", "warnings"}
    | {"took", "timed_out", "_shards", "_scroll_id", "pit_id", "total", "max_score"}
)
# Loki returns at most 5,000 entries unless it is told otherwise.
_MAX_UNLABELLED = 100_000
_NANOSECONDS = 10**9
_REPLY_START = 1024

_first_key = re.compile(r'\{\s*+"(\w++)"').match
_opens_list = re.compile(rf'"(?:result|{"|".join(_LISTS)})"\s*+:\s*+\[').search


def read_json_records(file: BufferedReader, note: Callable[[str], None]) -> Iterator[Record]:
    """Yield each record. If the JSON breaks off, yield the rest of the file as text."""
    window = JsonWindow(file)
    try:
        yield from records_in(window)
    except BrokenJson as error:
        note(f"At line {window.line}, {error}. The rest was kept as text")
        line, start = window.line, ""
        if isinstance(error, CutJson):
            while len(start) < TEXT_PIECE and (text := window.read_line(TEXT_PIECE)):
                start += text
        if start:
            # This is spelled as the whole record will be, which replaces it if the file goes on.
            text, is_whole = _one_line(start.rstrip()), len(start) >= TEXT_PIECE
            yield Record(line, text, text, is_whole=is_whole, is_leftover=True)
        yield from leftovers(window.line, window.read_line)


def records_in(window: JsonWindow) -> Iterator[Record]:
    """Yield the records of each value in the file. Raise BrokenJson at anything else."""
    while character := window.next_character():
        if character == "[":
            yield from _list(window)
        elif character == ",":
            # Records that were copied out of an array still have their commas.
            window.skip(character)
        elif character != "{":
            raise BrokenJson("text follows the JSON")
        elif found := _lone_record(window):
            yield _record(window.line, *found)
            window.skip(found[1])
        else:
            yield from _reply(window)


def is_reply(value: dict[str, Any]) -> bool:
    """Return whether an object is a list of records, with facts about the query that found them."""
    keys = value.keys() - _ABOUT_THE_QUERY
    if keys == {"data"}:
        return isinstance(value["data"], dict) and value["data"].get("resultType") == "streams"
    for key in keys & _LISTS:
        match value[key]:
            case {"hits": [] | [{"_source": _}, *_]} if key == "hits":
                return not any(is_time_key(other) or is_message_key(other) for other in keys)
            case [] if len(keys) == 1:
                return True
            case [[cell, *_], *_] if _is_insights_cell(cell):
                return True
            case [dict(first), *_] if any(map(is_time_key, first)):
                # A logger's own record may have such a list among its fields.
                return not any(is_time_key(other) or is_message_key(other) for other in keys)
    return False


def opens_reply(text: str) -> bool:
    """Return whether an object that is too long or too broken to read begins like a reply."""
    first_key = _first_key(text)
    is_known = first_key is not None and first_key[1] in {"data", *_LISTS, *_ABOUT_THE_QUERY}
    return is_known and bool(_opens_list(text, 0, _REPLY_START))


def _lone_record(window: JsonWindow) -> tuple[Any, str] | None:
    """Return the next object and its text, unless it is to be read piece by piece as a reply."""
    try:
        found = window.look()
    except BrokenJson:
        if opens_reply(window.upcoming(_REPLY_START)):
            return None
        raise
    return None if found is None or is_reply(found[0]) else found


def _reply(window: JsonWindow) -> Iterator[Record]:
    for key in window.members():
        character = window.next_character()
        if key in _LISTS and character == "[":
            yield from _list(window)
        elif key in ("data", "hits") and character == "{":
            yield from _reply(window)
        elif key == "result" and character == "[":
            for _ in window.items():
                yield from _loki_stream(window)
        elif key in _ABOUT_THE_QUERY:
            window.take()
        else:
            yield _made(window.line, {key: window.take()[0]})


def _list(window: JsonWindow) -> Iterator[Record]:
    for _ in window.items():
        yield _record(window.line, *window.take())


def _record(line: int, value: Any, text: str) -> Record:
    if isinstance(value, dict):
        # The record keeps its own spelling, since the parser distrusts needless escapes.
        return Record(line, text := _one_line(text), text, time_of(value))
    if isinstance(value, list) and value and all(map(_is_insights_cell, value)):
        return _made(line, {cell["field"]: cell.get("value") for cell in value})
    return _made(line, {"message": value if isinstance(value, str) else _one_line(text)})


def _is_insights_cell(cell: Any) -> bool:
    has_only_those = isinstance(cell, dict) and cell.keys() <= {"field", "value"}
    return has_only_those and isinstance(cell.get("field"), str)


def _loki_stream(window: JsonWindow) -> Iterator[Record]:
    labels, waiting = None, list[tuple[int, Any, str]]()
    try:
        for key in window.members():
            if key == "values":
                for _ in window.items():
                    waiting.append((window.line, *window.take()))
                    if labels is not None or len(waiting) > _MAX_UNLABELLED:
                        yield from (_loki_entry(labels, *entry) for entry in waiting)
                        waiting = []
            elif key == "stream":
                labels = window.take()[0]
            else:
                yield _made(window.line, {key: window.take()[0]})
    except BrokenJson:
        yield from (_loki_entry(labels, *entry) for entry in waiting)
        raise
    yield from (_loki_entry(labels, *entry) for entry in waiting)


def _loki_entry(labels: Any, line: int, entry: Any, text: str) -> Record:
    """Return an entry as `logcli query --output=jsonl` writes it."""
    match entry:
        case [str(digits), str(message), *more] if digits.isdecimal() and len(digits) < 20:
            labels = dict(labels) if isinstance(labels, dict) else {}
            # If it is asked to, Loki gives the labels that are not the stream's in groups.
            for groups in more:
                for name, group in groups.items() if isinstance(groups, dict) else ():
                    labels |= group if isinstance(group, dict) else {name: group}
            seconds, fraction = divmod(int(digits), _NANOSECONDS)
            time = f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H:%M:%S}.{fraction:09}Z"
            text = json.dumps({"labels": labels, "line": message, "timestamp": time})
            return Record(line, text, text, int(digits), is_interleaved=True)
    return _record(line, entry, text)


def _made(line: int, fields: dict[str, Any]) -> Record:
    text = json.dumps(fields)
    return Record(line, text, text, time_of(fields))


def _one_line(text: str) -> str:
    return " ".join(filter(None, map(str.strip, text.replace("\r", "\n").split("\n"))))

"""One record of an export, as the reader of each container yields it."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC
from functools import lru_cache
from io import BufferedReader
from typing import Any

from curator.formats.logs.parser import LineParser
from curator.formats.logs.reading_rules import NO_RULES
from curator.formats.logs.times.timestamps import TimeReader
from curator.model.limits import MAX_EVENT_BYTES
from curator.model.times import from_iso

# Text that is no record is cut into pieces of this many characters, each of which fits an event.
TEXT_PIECE = MAX_EVENT_BYTES // 8
_SOME_TIME = "2026-01-01T00:00:00Z"


@dataclass(slots=True)
class Record:
    # The number of the file's line on which the record begins.
    line: int
    # What receipts hash. If the record is half written, the whole record will begin with this.
    source: str
    # The record as a line of JSON, which the parser reads as it reads a JSON logger's lines.
    text: str
    # In nanoseconds. It serves only to put the records in order.
    time: int | None = None
    # Whether the file shows that the record has ended.
    is_whole: bool = True
    # Whether this is text from after the point at which the container broke off.
    is_leftover: bool = False
    # Whether the container lists its records stream by stream, so only their times give the order.
    is_interleaved: bool = False

    @classmethod
    def of(cls, line: int, source: str, fields: dict[str, Any], is_whole: bool = True) -> "Record":
        text = json.dumps(fields, ensure_ascii=False)
        return cls(line, source, text, time_of(fields), is_whole)


# This takes a container's bytes, and a function to tell of what is wrong with them.
RecordReader = Callable[[BufferedReader, Callable[[str], None]], Iterator[Record]]

# The order of the records is in the receipts, so it must not depend on anyone's settings.
_parser = LineParser(NO_RULES, TimeReader(UTC))


def time_of(fields: dict[str, Any]) -> int | None:
    """Return a record's time in nanoseconds. This uses up the fields."""
    time = _parser.parse_record(fields).event.time
    if time is None:
        # The key may be one that only the user's settings name.
        time = next(filter(None, map(from_iso, fields.values())), None)
    return time and time * 1000


@lru_cache
def is_message_key(key: str) -> bool:
    return _parser.parse_record({key: "text"}).event.message == "text"


@lru_cache
def is_time_key(key: str) -> bool:
    return _parser.parse_record({key: _SOME_TIME}).event.time is not None


def names_a_log(keys: list[str]) -> bool:
    """Return whether a record with these keys would have a time and a message."""
    event = _parser.parse_record(dict.fromkeys(keys, _SOME_TIME)).event
    return event.time is not None and event.message == _SOME_TIME


@lru_cache
def message_key(keys: tuple[str, ...]) -> str | None:
    """Return which of these keys would hold a record's message."""
    # Each value is a time of its own, so that it suits a key for the time as well.
    values = {key: f"2026-01-01T00:00:00.{number:06}Z" for number, key in enumerate(keys)}
    message = _parser.parse_record(dict(values)).event.message
    return next((key for key, value in values.items() if value == message), None)


def leftovers(line: int, read_line: Callable[[int], str]) -> Iterator[Record]:
    """Yield the rest of a file as lines of text, so that none of it is lost."""
    while piece := read_line(TEXT_PIECE):
        text, has_ended = piece.rstrip("\r\n"), piece.endswith("\n")
        is_whole = has_ended or len(piece) == TEXT_PIECE
        yield Record(line, text, text, is_whole=is_whole, is_leftover=True)
        line += has_ended

"""Records with named fields: JSON loggers, logfmt, and the wrappers of shippers and runtimes."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

import msgspec

from curator.formats.logs import dbt
from curator.formats.logs.levels import level_of_number, level_of_python_number, level_of_word
from curator.formats.logs.parsed import Form, Parsed
from curator.formats.logs.service_keys import names_service
from curator.formats.logs.timestamps import TimeReader, has_zone
from curator.formats.logs.tracebacks import TRACEBACK_KEYS, traceback_text
from curator.model.event import Event
from curator.model.fields import as_text
from curator.model.line import LINK_FIELD
from curator.model.text.jsontext import AS_DICTS, InvalidJson, read_json
from curator.model.text.marker_escapes import defused

T = TypeVar("T")

MESSAGE_KEYS = ("message", "msg", "log", "event", "body", "MESSAGE", "@message", "short_message")
LEVEL_KEYS = (
    *("levelname", "level", "severity", "severity_text", "log.level"),
    *("lvl", "level_name", "@level", "PRIORITY"),
)
TIME_KEYS = (
    *("time", "timestamp", "@timestamp", "ts", "asctime", "date"),
    *("created", "timeMillis", "__REALTIME_TIMESTAMP"),
)
SERVICE_KEYS = (
    *("service", "service.name", "container_name", "kubernetes.container_name"),
    *("CONTAINER_NAME", "SYSLOG_IDENTIFIER", "_SYSTEMD_UNIT", "ident", "app"),
    *("logger", "logger_name", "loggerName", "log.logger", "sys_name", "name"),
)
HOST_KEYS = ("host", "hostname", "host.name", "kubernetes.host", "_HOSTNAME", "sys_host")
_DOCKER_KEYS = frozenset({"log", "stream", "time"})
_PARTS = (MESSAGE_KEYS, TIME_KEYS, LEVEL_KEYS, ("levelno",), SERVICE_KEYS, HOST_KEYS, (LINK_FIELD,))
_PIECE_KEYS = frozenset({"logtag", "_p", "partial_last"})
_STREAMS = ("stdout", "stderr")
# The size of a piece in bytes. Docker replaces a character that it splits, which adds a few.
_DOCKER_PIECE = range(16_384, 16_400)

# No encoder escapes these characters, so text that does may be hiding a marker or a link.
_has_needless_escape = re.compile(
    r"(?<!\\)\\u00(?:20|3a|40|5[bf]|6[1-9a-f]|7[0-9a])", re.IGNORECASE
).search
# A byte that was not UTF-8 has become \xNN, which JSON does not allow as it is.
_stray_byte = re.compile(r"(\\\\)|\\(?=x[89a-f][0-9a-f])")


def _json_type(levels: int) -> Any:
    """Return the type of any JSON value that is nested at most `levels` deep."""
    if not levels:
        return str | int | float | bool | None
    inner = _json_type(levels - 1)
    return _json_type(0) | list[inner] | dict[str, inner]  # type: ignore[valid-type]


_shallow_json = msgspec.json.Decoder(_json_type(5)).decode


def read_json_record(text: str) -> Any:
    """Parse text that holds exactly one JSON value."""
    # Nearly every record is strict JSON of a few levels, which msgspec reads five times as fast.
    try:
        return _shallow_json(text)
    except ValueError:
        pass
    if "\\x" in text:
        text = _stray_byte.sub(r"\\\\", text)
    value, end = read_json(text, 0, AS_DICTS)
    if text[end:].strip():
        raise InvalidJson(f"not valid JSON at column {end + 1}: More text follows the value")
    return value


def read_record(record: dict[str, Any], whole_text: str | None, times: TimeReader) -> Parsed:
    """Convert a record to a parsed line. The record is modified, and becomes the event's fields.

    If it has no message field, its whole text is the message.
    """
    # This is how a shipper wraps a line that it has not parsed.
    if len(record) == 1 and type(line := record.get("message")) is str and line:
        return Parsed(Event(line), Form.ENVELOPE)
    if len(record) == 2 and "text" in record:
        record = _from_loguru(record)
    if "info" in record and (flat := dbt.flattened(record)):
        parsed = read_record(flat, whole_text, times)
        parsed.tool = dbt.DBT
        return parsed
    shape = _shape(tuple(record))
    written = next((record[key] for key in shape.candidates[1] if key in record), None)
    parsed = _read_record(record, shape, whole_text, times)
    parsed.lacks_zone = isinstance(written, str) and not has_zone(written)
    parsed.names_service = shape.names_service
    if whole_text and "\\u00" in whole_text and _has_needless_escape(whole_text):
        parsed.event.message, parsed.event.activity = defused(parsed.event.message), None
    return parsed


def _read_record(
    record: dict[str, Any], shape: "_Shape", whole_text: str | None, times: TimeReader
) -> Parsed:
    messages, instants, levels, numbers, services, hosts, links = shape.candidates
    message = _take(record, messages, _message)
    event = Event((whole_text or as_text(record)) if message is None else message, fields=record)
    if record:
        event.time = _take(record, instants, times.read)
        event.level = _take(record, levels, _level) or _take(
            record, numbers, level_of_python_number
        )
        event.service = _take(record, services, _name)
        event.host = _take(record, hosts, _name)
        event.activity = _take(record, links, _id)
        if shape.traceback_keys and (trace := _take(record, shape.traceback_keys, traceback_text)):
            event.message += f"\n{trace}"
        if "event" in record:  # Drop Logstash's copy of the line.
            _take(record, ("event.original",), lambda text: text == message or None)
    is_logger = (shape.has_level or event.level is not None) and not shape.is_journal
    if message is None and not is_logger and event.time is None:
        # This is data rather than a log record, so it may be a line of another event's message.
        return Parsed(event, Form.BARE, is_structured=True)
    if message is None or is_logger or (not message and whole_text and not _stream_of(record)):
        return Parsed(event, Form.SINGLE, is_structured=True)
    if not (record or event.host or event.service):
        return Parsed(event, Form.ENVELOPE)
    senders = (event.host, event.service, record.get("container_id"), _stream_of(record))
    stream = " ".join([sender for sender in senders if isinstance(sender, str)])
    piece_id = _name(record.get("partial_id")) if shape.marks_pieces else None
    is_partial = _is_partial(record, message, shape)
    return Parsed(event, Form.ENVELOPE, stream, is_partial, shape.is_docker, piece_id=piece_id)


def _from_loguru(whole: dict[str, Any]) -> dict[str, Any]:
    """Flatten a record from loguru's `serialize=True`, whose stack trace is only in its text."""
    match whole:
        case {
            "text": str(text),
            "record": {
                "message": str(message),
                "level": {"name": level},
                "time": {"timestamp": time},
                "extra": dict(extra),
            } as record,
        }:
            if record.get("exception"):
                message += "\n" + text.partition(message)[2].partition("\n")[2].rstrip()
            place = {"function": record.get("function"), "source_line": record.get("line")}
            header = {
                "message": message,
                "level": level,
                "time": time,
                "logger": record.get("name"),
            }
            return place | extra | header
    return whole


class _Shape(NamedTuple):
    """What a record's keys imply. It is cached, since one source repeats the same keys."""

    # For each of `_PARTS`, the keys that the record may have.
    candidates: tuple[tuple[str, ...], ...]
    has_level: bool
    is_docker: bool
    # journald gives every line a priority, whatever the line says.
    is_journal: bool
    marks_pieces: bool
    traceback_keys: tuple[str, ...]
    names_service: bool


@lru_cache(maxsize=32)
def _shape(ordered: tuple[str, ...]) -> _Shape:
    keys = set(ordered)
    return _Shape(
        tuple(tuple(k for k in part if keys & {k, k.partition(".")[0]}) for part in _PARTS),
        not keys.isdisjoint(LEVEL_KEYS),
        keys - {"attrs"} == _DOCKER_KEYS,
        "MESSAGE" in keys,
        not keys.isdisjoint(_PIECE_KEYS),
        tuple(key for key in TRACEBACK_KEYS if key in keys),
        names_service(keys),
    )


def _stream_of(record: dict[str, Any]) -> Any:
    # Docker's fluentd driver calls it the source.
    return record.get("stream") or (record.get("source") in _STREAMS and record["source"])


def _is_partial(record: dict[str, Any], message: str, shape: _Shape) -> bool:
    """Return whether more of this line follows, and remove the fields that mark its pieces."""
    if shape.marks_pieces:
        for key in ("partial_message", "partial_id", "partial_ordinal"):
            record.pop(key, None)
        marks = record.pop("logtag", None), record.pop("_p", None)
        return record.pop("partial_last", None) == "false" or "P" in marks
    # A shipper that parses Docker's file changes the keys, so only the size shows a split line.
    return not message.endswith("\n") and (
        shape.is_docker or ("stream" in record and len(message.encode()) in _DOCKER_PIECE)
    )


def _take(
    record: dict[str, Any], keys: tuple[str, ...], read: Callable[[Any], T | None]
) -> T | None:
    """Remove and return the first of these fields that can be read. `a.b` may be nested."""
    for key in keys:
        if key in record:
            if (value := read(record[key])) is not None:
                del record[key]
                return value
        elif "." in key:
            outer, _, inner = key.partition(".")
            nested = record.get(outer)
            if isinstance(nested, dict) and (value := _take(nested, (inner,), read)) is not None:
                if not nested:
                    del record[outer]
                return value
    return None


def _message(value: Any) -> str | None:
    return value if isinstance(value, str) else None


def _name(value: Any) -> str | None:
    # Docker puts a slash before a container's name.
    return (
        (value.removeprefix("/") or None) if isinstance(value, str) and len(value) < 256 else None
    )


def _id(value: Any) -> str | None:
    return (str(value) or None) if type(value) in (str, int) else None


def _level(value: Any) -> str | None:
    if isinstance(value, str):
        if not (value.isascii() and value.isdigit() and len(value) < 3):
            return level_of_word(value[:20])
        value = int(value)
    return level_of_number(value) if type(value) is int else None

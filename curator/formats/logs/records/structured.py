"""Records with named fields: JSON loggers, logfmt, and the wrappers of shippers and exports."""

import re
from collections.abc import Sequence
from typing import Any

import msgspec

from curator.formats.logs import dbt
from curator.formats.logs.colours import decoloured_message
from curator.formats.logs.levels import level_of_python_number
from curator.formats.logs.parsed import Form, Parsed
from curator.formats.logs.records.java_loggers import escape_ordinary, is_ordinary_java_record
from curator.formats.logs.records.json_formats import usual_keys
from curator.formats.logs.records.json_keys import JsonKeys
from curator.formats.logs.records.message_templates import rendered
from curator.formats.logs.records.record_shapes import Shape, shape_of
from curator.formats.logs.records.record_values import (
    contexts_in,
    id_of,
    journal_text,
    name_of,
    take,
    take_time,
    text_of,
    value_at,
)
from curator.formats.logs.records.tracebacks import stack_text, traceback_text
from curator.formats.logs.times.timestamps import TimeReader
from curator.model.event import Event
from curator.model.fields import as_text
from curator.model.line import LINK_FIELD, MARKER
from curator.model.text.jsontext import AS_DICTS, InvalidJson, read_json
from curator.model.text.marker_escapes import defused

MESSAGE_KEYS = usual_keys().keys_of("message")
_STREAMS = ("stdout", "stderr")
# The size of a piece in bytes. Docker replaces a character that it splits, which adds a few.
_DOCKER_PIECE = range(16_384, 16_400)

# No encoder escapes these characters, so text that does may be hiding a marker or a link.
_has_needless_escape = re.compile(
    r"(?<!\\)\\u00(?:20|3a|4[0-9a-f]|5[0-9abf]|6[1-9a-f]|7[0-9a])", re.IGNORECASE
).search
# A byte that was not UTF-8 has become \xNN, which JSON does not allow as it is.
_stray_byte = re.compile(r"(\\\\)|\\(?=x[89a-f][0-9a-f])")
_first_clock = re.compile(r"\d\d:\d\d:\d\d(?:[.,]\d++)?+( ?(?:Z|UTC|GMT|[+-]\d\d))?").search
_HEADER_LENGTH = 200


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


def read_record(
    record: dict[str, Any],
    whole_text: str | None,
    times: TimeReader,
    own: Sequence[JsonKeys] = (),
) -> Parsed:
    """Convert a record to a parsed line. The record is modified, and becomes the event's fields.

    If it has no message field, its whole text is the message. `own` has the user's keys.
    """
    # This is how a shipper wraps a line that it has not parsed.
    if len(record) == 1 and type(line := record.get("message")) is str and line:
        parsed = Parsed(Event(line), Form.ENVELOPE)
    else:
        if len(record) == 2 and "text" in record:
            record = _from_loguru(record)
        flat = dbt.flattened(record) if "info" in record else None
        parsed = _read_record(flat or record, whole_text, times, own)
        if flat:
            parsed.tool = dbt.DBT
    event = parsed.event
    if "\x1b" in event.message:
        event.message = decoloured_message(event.message)
    if whole_text and "\\u00" in whole_text and _has_needless_escape(whole_text):
        event.message, event.activity = defused(event.message), None
    return parsed


def _read_record(
    record: dict[str, Any],
    whole_text: str | None,
    times: TimeReader,
    own: Sequence[JsonKeys],
    had_level: bool = False,
) -> Parsed:
    """Read a record. `had_level` says that the entry around it has taken over its level."""
    shape = shape_of(record, own)
    format = shape.format
    if format.record and (inner := _take_inner_record(record, shape)):
        return _read_nested(inner, _with_parts("", record, shape, times), times, own)
    if "MESSAGE" in record and (spelt := journal_text(record["MESSAGE"])):
        record["MESSAGE"] = spelt
    message = take(record, shape.message, text_of)
    if message is None and shape.template:
        message, had_level = _take_rendered(record, shape), True
    text = (whole_text or as_text(record)) if message is None else message
    may_be_forged = "prov" in text and is_ordinary_java_record(record)
    parsed = _with_parts(text, record, shape, times)
    event = parsed.event
    if may_be_forged:
        escape_ordinary(event)
    # Nothing may follow a provenance line's document.
    if shape.exception and MARKER not in event.message:
        _add_exception(event, shape)
    if "event" in record:  # Drop Logstash's copy of the line.
        take(record, ("event.original",), lambda copy: copy == message or None)
    is_logger = (had_level or shape.has_level or event.level is not None) and not format.wraps
    if message is None and not is_logger and event.time is None:
        # This is data rather than a log record, so it may be a line of another event's message.
        parsed.form = Form.BARE
    elif message is None or is_logger or may_be_forged:
        return parsed
    elif message or not whole_text or format.stream or _stream_of(record):
        # The line is blank only if it comes from a stream of lines.
        _make_envelope(parsed, message, shape)
    return parsed


def _with_parts(message: str, record: dict[str, Any], shape: Shape, times: TimeReader) -> Parsed:
    """Return an event with this message, and move its other parts out of the record."""
    event = Event(message, fields=record)
    parsed = Parsed(event, Form.SINGLE, is_structured=True)
    if shape.time:
        event.time, parsed.lacks_zone = take_time(record, shape, times)
    if shape.level:
        event.level = take(record, shape.level, shape.read_level, shape.kept)
    else:
        event.level = shape.format.default_level
    if shape.python_level and event.level is None:
        event.level = take(record, shape.python_level, level_of_python_number)
    if shape.service:
        event.service = take(record, shape.service, name_of, shape.kept)
        parsed.names_service = event.service is not None
    if shape.logger and event.service is None:
        # In pino and bunyan, which also log the `pid`, `name` is the application's.
        parsed.names_service = shape.logger == ("name",) and "pid" in record
        event.service = take(record, shape.logger, name_of, shape.kept)
    if shape.host:
        event.host = take(record, shape.host, name_of, shape.kept)
    if shape.activity:
        event.activity = take(record, shape.activity, id_of)
    if shape.context and not event.activity:
        event.activity = _link_in_context(record, shape)
    if shape.trace_id:
        _copy_span_ids(record, shape)
    return parsed


def _take_rendered(record: dict[str, Any], shape: Shape) -> str | None:
    """Return the message of a template. If that changes the text, the template stays a field."""
    format, key = shape.format, shape.template[0]
    if not isinstance(template := record.get(key), str):
        return None
    properties: object = None
    if format.properties is not None:
        properties = record.get(format.properties, {}) if format.properties else record
    message = rendered(template, properties, record.get(format.arguments or ""))
    if message == template:
        del record[key]
    return message


def _link_in_context(record: dict[str, Any], shape: Shape) -> str | None:
    for context in contexts_in(record, shape.context):
        if LINK_FIELD in context:
            return id_of(context[LINK_FIELD])
    return None


def _copy_span_ids(record: dict[str, Any], shape: Shape) -> None:
    """Copy the ids under the user's keys to the usual keys, where `span_named_by` finds them."""
    for usual, keys in (("trace_id", shape.trace_id), ("span_id", shape.span_id)):
        if id := take(record, keys, id_of, kept=keys):
            record.setdefault(usual, id)


def _add_exception(event: Event, shape: Shape) -> None:
    """Add the first exception to the message. The field stays unless its text says all of it."""
    for key in shape.exception:
        if not (value := value_at(event.fields, key)):
            continue
        if isinstance(value, str):
            # A key such as `stack` has other meanings, but those take one line.
            is_stack = "\n" in value.strip() or key in shape.sure_exceptions
            text = value.strip("\r\n") if is_stack and value.strip() not in event.message else None
        else:
            text = traceback_text(value) if isinstance(value, list) else None
        if text:
            take(event.fields, (key,), bool)
        if text := text or stack_text(value):
            event.message += defused(f"\n{text.rstrip()}")
            return


def _make_envelope(parsed: Parsed, line: str, shape: Shape) -> None:
    """Mark a record as the wrapper of a line, or of a piece of one."""
    event, record = parsed.event, parsed.event.fields
    parsed.form, parsed.is_structured = Form.ENVELOPE, False
    if record or event.host or event.service:
        senders = [event.host, event.service, record.get("container_id"), _stream_of(record)]
        if shape.stream:
            senders += [name_of(value_at(record, key)) for key in shape.stream]
        parsed.stream = " ".join([sender for sender in senders if isinstance(sender, str)])
        parsed.piece_id = name_of(record.get("partial_id")) if shape.marks_pieces else None
        parsed.is_partial = _is_partial(record, line, shape)
        parsed.has_exact_time = shape.is_docker
    if shape.format.stream and event.time is not None and not parsed.lacks_zone:
        # An export may have read the line late, so its time wins only over one with no zone.
        clock = _first_clock(line, 0, _HEADER_LENGTH)
        parsed.has_exact_time = bool(clock and not clock[1])


def _take_inner_record(record: dict[str, Any], shape: Shape) -> dict[str, Any] | None:
    """Remove and return the record inside an export's entry. A CSV row has it as `key.field`."""
    for key in shape.format.keys_of("record"):
        if isinstance(inner := record.get(key), dict) and inner:
            del record[key]
            return inner
        columns = [name for name in record if name.startswith(f"{key}.")]
        cells = {name.removeprefix(f"{key}."): record.pop(name) for name in columns}
        if filled := {name: cell for name, cell in cells.items() if cell != ""}:
            return filled
    return None


def _read_nested(
    inner: dict[str, Any], entry: Parsed, times: TimeReader, own: Sequence[JsonKeys]
) -> Parsed:
    """Read the record inside an export's entry, and add what the entry says of it."""
    # Google Cloud moves a logger's `severity` to the entry. A shipper's record never had one.
    had_level = entry.event.level is not None and inner.keys().isdisjoint(("log", "stream"))
    parsed = _read_record(inner, None, times, own, had_level)
    if parsed.form is Form.BARE and entry.event.time is not None:
        parsed.form = Form.SINGLE
    fields = entry.event.fields
    for name in fields.keys() & parsed.event.fields.keys():
        fields[f"export.{name}"] = fields.pop(name)
    entry.has_exact_time = parsed.lacks_zone and entry.event.time is not None
    return parsed.inside(entry)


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


def _stream_of(record: dict[str, Any]) -> Any:
    # Docker's fluentd driver calls it the source.
    return record.get("stream") or (record.get("source") in _STREAMS and record["source"])


def _is_partial(record: dict[str, Any], message: str, shape: Shape) -> bool:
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

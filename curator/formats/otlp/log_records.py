"""Converts OTLP log records and span events to log lines."""

from collections.abc import Iterator
from typing import Any

from curator.formats.logs.levels import level_of_word
from curator.formats.logs.parsed import Form, Parsed
from curator.formats.logs.records.java_loggers import escape_ordinary
from curator.formats.otlp.requests import OtlpItem, attributes_of, hex_id, time_of, value_of
from curator.formats.otlp.spans import has_failed
from curator.model.event import LEVELS, Event
from curator.model.fields import as_text
from curator.model.line import LINK_FIELD, is_provenance_logger, split_link
from curator.model.span_ids import span_activity
from curator.model.text.marker_escapes import defused

# OTLP has this many severity numbers for each level.
_NUMBERS_PER_LEVEL = 4


def parsed_record(item: OtlpItem) -> Parsed:
    """Convert a log record. One with no severity is an envelope, whose body is parsed later."""
    record, body = item.message, value_of(item.message.body)
    fields = item.sender.attributes | attributes_of(record.attributes)
    fields |= {"logger": item.scope} if item.scope else {}
    fields |= {"event.name": record.event_name} if record.event_name else {}
    stated = time_of(record.time_unix_nano)
    event = _event(item, record.event_name if body is None else as_text(body), fields)
    event.time, event.level = stated or time_of(record.observed_time_unix_nano), _level(record)
    # The scope is the logger's name. A record with none comes from a reader of log files.
    if item.sender.language == "java" and item.scope and not is_provenance_logger(item.scope):
        escape_ordinary(event)
    # A step of Curator's logger runs inside the span, so a link to the step is more precise.
    own = fields.pop(LINK_FIELD, None)
    if event.level:
        event.message, linked = split_link(event.message)
        own = own or linked
    event.activity = as_text(own) if own else _span_of(record)
    if not event.level and event.message.strip():
        return Parsed(event, Form.ENVELOPE, _stream_of(fields), has_exact_time=stated is not None)
    # OpenTelemetry's Python handler bypasses the logger's guard against forged provenance lines.
    if item.sender.language == "python" and not is_provenance_logger(item.scope):
        event.message = defused(event.message)
    return Parsed(event, Form.SINGLE, is_structured=True)


def parsed_events(item: OtlpItem) -> Iterator[Parsed]:
    """Yield a log line for each event of a span."""
    span = item.message
    for each in span.events:
        fields = attributes_of(each.attributes)
        is_exception = each.name == "exception"
        event = _event(item, "" if is_exception else each.name, fields)
        event.message = defused(event.message or each.name)
        event.time = time_of(each.time_unix_nano) or time_of(span.end_time_unix_nano)
        event.level = ("ERROR" if has_failed(span) else "WARNING") if is_exception else "INFO"
        event.activity = _span_of(span)
        yield Parsed(event, Form.SINGLE, is_structured=True)


def _event(item: OtlpItem, message: str, fields: dict[str, Any]) -> Event:
    """Build an event, with any exception attributes in its message as a logger would print them."""
    if not message:
        parts = (fields.pop(f"exception.{part}", None) for part in ("type", "message"))
        message = ": ".join(as_text(part) for part in parts if part)
    if trace := fields.pop("exception.stacktrace", None):
        message += f"\n{as_text(trace).rstrip()}"
    return Event(message, service=item.sender.service, host=item.sender.host, fields=fields)


def _span_of(message: Any) -> str | None:
    return span_activity(hex_id(message.trace_id), hex_id(message.span_id))


def _level(record: Any) -> str | None:
    number = record.severity_number
    if isinstance(number, int) and 1 <= number <= _NUMBERS_PER_LEVEL * len(LEVELS):
        return LEVELS[(number - 1) // _NUMBERS_PER_LEVEL]
    named = str(number).removeprefix("SEVERITY_NUMBER_")
    return level_of_word(named[:20]) or level_of_word(record.severity_text[:20])


def _stream_of(fields: dict[str, Any]) -> str:
    """Return `stdout` or `stderr` if the record names one, since a container interleaves them."""
    return stream if (stream := fields.get("log.iostream")) in ("stdout", "stderr") else ""

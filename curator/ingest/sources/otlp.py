"""Reads a delivery of OTLP, a batch at a time."""

from functools import partial
from itertools import islice

from curator.formats.logs.times.timestamps import TimeReader
from curator.formats.otlp.log_records import parsed_events, parsed_record
from curator.formats.otlp.requests import Encoding, decode_request, items_of
from curator.formats.otlp.spans import kept_span
from curator.ingest.pipeline import BATCH_BYTES, BATCH_LINES
from curator.ingest.sources.deliveries import Block, Delivery, Entry
from curator.model.errors import BadInput
from curator.model.event import Event
from curator.model.limits import MAX_EVENT_BYTES


def _read(encoding: Encoding, delivery: Delivery, start: int, _times: TimeReader) -> Block:
    """Read the next block. `start` counts spans and log records, which are fewer than the bytes."""
    origin, end = f"otlp@{delivery.peer}", len(delivery.data)
    try:
        request = decode_request(delivery.data, encoding)
    except BadInput as error:
        text = delivery.data[: MAX_EVENT_BYTES // 4].decode(errors="backslashreplace").strip()
        refused = Event(text, rejected=str(error), reject_reason=error.reason, origin=origin)
        return Block([refused], [], end, len(text))
    spans, lines, size = list[Event](), list[Entry](), 0
    for number, item in enumerate(islice(items_of(request), start, None), start):
        if size >= BATCH_BYTES or len(spans) + len(lines) >= BATCH_LINES:
            end = number
            break
        if item.is_span:
            spans.append(span := kept_span(item))
            span.origin, size = origin, size + len(span.message)
        for parsed in parsed_events(item) if item.is_span else [parsed_record(item)]:
            event = parsed.event
            length = len(event.message) + (len(repr(event.fields)) if event.fields else 0)
            lines.append(Entry(None, None, parsed, length))
            size += length
    return Block(spans, lines, end, size)


read_json = partial(_read, "otlp-json")
read_traces = partial(_read, "otlp-traces")
read_logs = partial(_read, "otlp-logs")

"""Finds the span that an ordinary line names, in its fields or its text."""

import re
from functools import lru_cache
from typing import Any

from curator.formats.logs.records.json_formats import usual_keys
from curator.formats.logs.records.record_values import contexts_in
from curator.model.event import Event
from curator.model.fields import field_value
from curator.model.span_ids import span_activity

# The pairs of fields that may hold a trace id and a span id.
TRACE_FIELDS = (
    *(("trace_id", "span_id"), ("traceId", "spanId"), ("traceID", "spanID")),
    *(("TraceId", "SpanId"), ("traceid", "spanid"), ("otelTraceID", "otelSpanID")),
    ("logging.googleapis.com/trace", "logging.googleapis.com/spanId"),
    *(("trace.id", "span.id"), ("trace", "spanId"), ("@tr", "@sp"), ("TRACE_ID", "SPAN_ID")),
    *(("mdc.trace_id", "mdc.span_id"), ("mdc.traceId", "mdc.spanId")),
    ("contextMap.trace_id", "contextMap.span_id"),
)
_CONTEXTS = usual_keys().keys_of("context")
_FIRST_KEYS = frozenset(key for name, _ in TRACE_FIELDS for key in (name, name.partition(".")[0]))
_TOP_KEYS = _FIRST_KEYS.union(_CONTEXTS)
_ID = r"""[_.-]?id["']?[=:] ?["']?([0-9a-f]{%s})\b"""
_trace_id = re.compile("trace" + _ID % "16,32", re.IGNORECASE).search
_span_id = re.compile("span" + _ID % "16", re.IGNORECASE).search
_LONGEST = 2000


def span_named_by(event: Event) -> str | None:
    if (fields := event.fields) and not _TOP_KEYS.isdisjoint(fields):
        if not _FIRST_KEYS.isdisjoint(fields) and (ids := _ids_in(fields)):
            return span_activity(*ids)
        for context in contexts_in(fields, _context_keys(tuple(fields))):
            if not _FIRST_KEYS.isdisjoint(context) and (ids := _ids_in(context)):
                return span_activity(*ids)
    # Every line passes here, and a substring of "trace" is found much faster than a pattern.
    if "race" not in event.message:
        return None
    line = event.message[:_LONGEST].partition("\n")[0]
    in_text, of_span = _trace_id(line), _span_id(line)
    return span_activity(in_text[1], of_span[1]) if in_text and of_span else None


@lru_cache(maxsize=32)
def _context_keys(keys: tuple[str, ...]) -> list[str]:
    return [key for key in _CONTEXTS if key in keys]


def _ids_in(fields: dict[str, Any]) -> tuple[str, str] | None:
    for trace_name, span_name in TRACE_FIELDS:
        trace = field_value(fields, trace_name)
        if isinstance(trace, str) and isinstance(span := field_value(fields, span_name), str):
            # Google Cloud writes `projects/P/traces/ID`.
            return trace.rpartition("/")[2], span
    return None

"""The spans and log records in one OTLP request, whether it is protobuf or JSON."""

import base64
import math
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, Literal, NamedTuple

from curator.formats.otlp import json_messages
from curator.model.errors import BadInput
from curator.model.fields import as_text
from curator.model.times import END_OF_TIME

Encoding = Literal["otlp-json", "otlp-traces", "otlp-logs"]

# The lengths of a trace id and of a span id in base64.
_BASE64_LENGTHS = (24, 12)
_DEEPEST = 32
# Resource attributes are copied to every item. These ones are long, and never explain a fault.
_is_left_out = re.compile(
    r"(?!.*version$)(?:telemetry|process|os|host)\.|.*(?:\.uid|\.start_time|container\.id)$"
).match


class OtlpSender(NamedTuple):
    """The process that sent some items, as its OTLP resource describes it."""

    service: str | None
    host: str | None
    attributes: dict[str, Any]
    language: object


class OtlpItem(NamedTuple):
    """One span or log record, with its sender."""

    sender: OtlpSender
    # The library or the logger that made the item.
    scope: str
    # A span or a log record.
    message: Any
    is_span: bool


def decode_request(data: bytes, encoding: Encoding) -> Any:
    return _from_json(data) if encoding == "otlp-json" else _from_protobuf(data, encoding)


def items_of(request: Any) -> Iterator[OtlpItem]:
    for resource in getattr(request, "resource_spans", ()):
        sender = _sender(resource.resource)
        for group in resource.scope_spans:
            yield from (OtlpItem(sender, "", span, True) for span in group.spans)
    for resource in getattr(request, "resource_logs", ()):
        sender = _sender(resource.resource)
        for group in resource.scope_logs:
            scope = group.scope.name if group.scope else ""
            yield from (OtlpItem(sender, scope, record, False) for record in group.log_records)


def attributes_of(pairs: Iterable[Any], depth: int = 0) -> dict[str, Any]:
    return {pair.key: value_of(pair.value, depth) for pair in pairs}


def value_of(value: Any, depth: int = 0) -> Any:
    """Convert an `AnyValue` to a plain value that JSON can hold."""
    kind = value and value.WhichOneof("value")
    if not kind:
        return None
    plain = getattr(value, kind)
    if kind == "string_value":
        return plain
    if kind in ("array_value", "kvlist_value") and depth >= _DEEPEST:
        return str(plain)
    if kind == "array_value":
        return [value_of(each, depth + 1) for each in plain.values]
    if kind == "kvlist_value":
        return attributes_of(plain.values, depth + 1)
    if kind == "bytes_value":
        return plain.decode(errors="backslashreplace")
    return as_text(plain) if kind == "double_value" and not math.isfinite(plain) else plain


def hex_id(id: bytes | str | None) -> str:
    """Return an id in hex. OTLP/JSON uses hex, but protobuf's own JSON printer writes base64."""
    if isinstance(id, str) and len(id) in _BASE64_LENGTHS:
        with suppress(ValueError):
            return base64.b64decode(id).hex()
    return id.hex() if isinstance(id, bytes) else (id or "").lower()


def time_of(nanoseconds: int) -> int | None:
    """Convert a time to microseconds, or return None if it is unset or out of range."""
    return nanoseconds // 1000 if 1000 <= nanoseconds < min(2**64, END_OF_TIME * 1000) else None


def _sender(resource: Any) -> OtlpSender:
    given = attributes_of(resource.attributes) if resource else {}
    service, pod = given.pop("service.name", None), given.pop("k8s.pod.name", None)
    names = (service, pod or given.get("host.name"))
    service, host = (name[:255] if isinstance(name, str) and name else None for name in names)
    kept = {name: value for name, value in given.items() if not _is_left_out(name)}
    return OtlpSender(service, host, kept, given.get("telemetry.sdk.language"))


def _from_json(data: bytes) -> json_messages.ExportRequest:
    try:
        request = json_messages.decode(data.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError) as error:
        raise BadInput(f"not an OTLP/JSON request: {str(error)[:200]}") from None
    if request.misspelt_spans or request.misspelt_logs:
        raise BadInput("not an OTLP/JSON request: its keys must be written as in `resourceSpans`")
    return request


def _from_protobuf(data: bytes, encoding: Encoding) -> Any:
    # Protobuf is slow to import.
    from google.protobuf.message import DecodeError
    from opentelemetry.proto.logs.v1.logs_pb2 import LogsData
    from opentelemetry.proto.trace.v1.trace_pb2 import TracesData

    try:
        return (TracesData if encoding == "otlp-traces" else LogsData).FromString(data)
    except DecodeError:
        raise BadInput(f"not an OTLP request of {encoding[5:]} in protobuf") from None

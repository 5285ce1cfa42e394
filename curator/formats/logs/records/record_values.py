"""Finds a record's values, and reads those that are names and times."""

import re
from collections.abc import Callable, Container, Iterable, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from curator.formats.logs.records.record_shapes import Shape
from curator.formats.logs.times.timestamps import TimeReader, has_zone
from curator.formats.typed_times import read_zone
from curator.model.errors import BadInput

T = TypeVar("T")

_is_date = re.compile(r"\d{4}-\d\d-\d\d").fullmatch


def take(
    record: dict[str, Any],
    keys: Sequence[str],
    read: Callable[[Any], T | None],
    kept: Container[str] = (),
) -> T | None:
    """Return the first of these fields that can be read, and remove it unless it is `kept`."""
    for key in keys:
        if key in record:
            if (value := read(record[key])) is not None:
                if key not in kept:
                    del record[key]
                return value
        elif "." in key:
            outer, _, inner = key.partition(".")
            if (
                isinstance(nested := record.get(outer), dict)
                and (value := take(nested, (inner,), read, (inner,) if key in kept else ()))
                is not None
            ):
                if not nested:
                    del record[outer]
                return value
    return None


def value_at(record: dict[str, Any], key: str) -> Any:
    """Return the value that `take` would read. Unlike `field_value`, it scans no other keys."""
    if key in record:
        return record[key]
    outer, _, inner = key.partition(".")
    return value_at(nested, inner) if isinstance(nested := record.get(outer), dict) else None


def contexts_in(record: dict[str, Any], keys: Iterable[str]) -> list[dict[str, Any]]:
    """Return the objects in which a logger has nested its context, the innermost scope first."""
    contexts = []
    for key in keys:
        if type(value := record.get(key)) is dict:
            contexts.append(value)
        elif type(value) is list:
            for scope in reversed(value):
                match scope:
                    case {"key": str(name), "value": held}:
                        contexts.append({name: held})
                    case dict():
                        contexts.append(scope)
    return contexts


def text_of(value: Any) -> str | None:
    return value if isinstance(value, str) else None


def journal_text(value: Any) -> str | None:
    """Return a message of journald, which lists the bytes of one that is not printable."""
    if isinstance(value, list) and value:
        with suppress(TypeError, ValueError):
            return bytes(value).decode(errors="backslashreplace")
    return text_of(value)


def name_of(value: Any) -> str | None:
    if not isinstance(value, str) or len(value) > 255:
        return None
    # Docker puts a slash before a container's name, and Datadog's CSV has quotes around a name.
    return value.removeprefix("/").strip('"') or None


def id_of(value: Any) -> str | None:
    return (str(value) or None) if type(value) in (str, int) else None


def take_time(record: dict[str, Any], shape: Shape, times: TimeReader) -> tuple[int | None, bool]:
    """Return the record's time, and whether it lacks a zone. What cannot be read stays a field."""
    clock = None
    for key in shape.time:
        value = value_at(record, key)
        if not isinstance(value, str):
            time, lacks_zone = _time(value, times), False
        else:
            if clock and _is_date(value):
                value = f"{value} {clock}"  # The date alone would give midnight.
            if shape.format.is_utc and not has_zone(value):
                value = f"{value}Z"
            time, lacks_zone = times.read_with_zone(value, shape.time_formats.get(key))
            if not time and key in shape.time_formats:
                time = times.read(value)
        if time is not None:
            if record.pop(key, None) is None:
                take(record, (key,), bool)
            return time, lacks_zone
        clock = clock or text_of(value)
    return None, False


def _time(value: Any, times: TimeReader) -> int | None:
    """Read a time, which some loggers write as an object."""
    if not isinstance(value, dict):
        return times.read(value)
    match value:
        case {"epochSecond": int(whole), "nanoOfSecond": int(nanos)} | {
            "seconds": int(whole),
            "nanos": int(nanos),
        }:
            return times.read(whole * 10**9 + nanos)
        case {"$date": written} | {"$numberLong": written}:
            return _time(written, times)
        case {"date": str(local), "timezone": str(zone)}:  # This is PHP's DateTime.
            with suppress(BadInput):
                return TimeReader(read_zone(zone)).read(local)
    return None

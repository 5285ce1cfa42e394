"""Finds a record's values, and reads those that are names, levels and times."""

import re
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from curator.formats.logs.colours import without_colours
from curator.formats.logs.levels import level_of_number, level_of_word
from curator.formats.logs.record_shapes import Shape
from curator.formats.logs.timestamps import TimeReader, has_zone
from curator.formats.typed_times import read_zone
from curator.model.errors import BadInput
from curator.model.fields import field_value

T = TypeVar("T")

_LONGEST_LEVEL = 40
_is_date = re.compile(r"\d{4}-\d\d-\d\d").fullmatch
# Go's slog writes a level between two named ones as `ERROR+2`.
_level_offset = re.compile(r"[+-]\d++$")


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


def contexts_in(record: dict[str, Any], keys: Iterable[str]) -> Iterator[dict[str, Any]]:
    """Yield the objects in which a logger has nested its context, the innermost scope first."""
    for key in keys:
        if isinstance(value := record.get(key), dict):
            yield value
        elif isinstance(value, list):
            for scope in reversed(value):
                match scope:
                    case {"key": str(name), "value": held}:
                        yield {name: held}
                    case dict():
                        yield scope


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


def take_level(record: dict[str, Any], shape: Shape) -> str | None:
    def read(value: Any) -> str | None:
        if type(value) is int:
            return shape.levels.get(str(value)) or level_of_number(value)
        if not isinstance(value, str):
            return None
        word = value[:_LONGEST_LEVEL]
        return shape.levels.get(word.lower()) or level_of_word(word) or _unusual_level(word)

    return take(record, shape.level, read, shape.kept)


def _unusual_level(word: str) -> str | None:
    if word.isascii() and word.isdigit():
        return level_of_number(int(word))
    return level_of_word(_level_offset.sub("", without_colours(word)))


def take_time(record: dict[str, Any], shape: Shape, times: TimeReader) -> tuple[int | None, bool]:
    """Return the record's time, and whether it lacks a zone. What cannot be read stays a field."""
    for key in shape.time:
        value = record[key] if key in record else field_value(record, key)
        if not isinstance(value, str):
            time, lacks_zone = _time(value, times), False
        else:
            if key != "time" and _is_date(value) and isinstance(clock := record.get("time"), str):
                value = f"{value} {clock}"  # The date alone would give midnight.
            if (lacks_zone := not has_zone(value)) and shape.format.is_utc:
                value, lacks_zone = f"{value}Z", False
            time = times.read(value, shape.time_formats.get(key))
            if time is None and key in shape.time_formats:
                time = times.read(value)
        if time is not None:
            if record.pop(key, None) is None:
                take(record, (key,), bool)
            return time, lacks_zone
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

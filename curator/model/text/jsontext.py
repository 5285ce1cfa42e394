"""Reads untrusted JSON within the nesting limit, and without losing anything."""

import json
import re
from typing import Any

from curator.model.errors import BadInput, RejectReason
from curator.model.limits import MAX_JSON_DEPTH

# NaN and Infinity are not JSON, but Python's loggers write them.
AS_DICTS = json.JSONDecoder(strict=False, parse_constant=str)
# An object becomes a tuple of pairs, so a key that is stated twice keeps both values.
AS_PAIRS = json.JSONDecoder(strict=False, object_pairs_hook=tuple)

_has_surrogate_escape = re.compile(r"\\u[dD][89a-fA-F]").search


class InvalidJson(BadInput):
    reason = RejectReason.INVALID_JSON


class TooDeep(BadInput):
    reason = RejectReason.TOO_DEEP

    def __init__(self) -> None:
        super().__init__(f"JSON is nested deeper than {MAX_JSON_DEPTH} levels")


def read_json(text: str, start: int, decoder: json.JSONDecoder) -> tuple[Any, int]:
    """Return the value that begins at `start`, and the index at which it ends."""
    try:
        value, end = decoder.raw_decode(text, start)
    except RecursionError:
        raise TooDeep from None
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, " if "\n" in text else ""
        problem = error.msg.removesuffix(" at").removesuffix(" starting")
        raise InvalidJson(f"not valid JSON at {place}column {error.colno}: {problem}") from None
    except ValueError:
        raise InvalidJson("a JSON number has too many digits") from None
    # Looking for a character is many times faster than counting it.
    lists = text.count("[", start, end) if "[" in text else 0
    if text.count("{", start, end) + lists > MAX_JSON_DEPTH:
        _check_depth(value)
    if text.find("\\", start, end) >= 0 and _has_surrogate_escape(text, start, end):
        value = _storable(value)
    return value, end


def to_plain(value: Any) -> Any:
    """Turn what `AS_PAIRS` read into dicts and lists."""
    if isinstance(value, tuple):
        return {key: to_plain(item) for key, item in value}
    return [to_plain(item) for item in value] if isinstance(value, list) else value


def storable_text(text: str) -> str:
    """Replace each lone surrogate, which UTF-8 cannot encode, with its backslash escape."""
    return text.encode(errors="backslashreplace").decode()


def _check_depth(value: Any) -> None:
    level = [value]
    for _ in range(MAX_JSON_DEPTH):
        level = [
            item
            for parent in level
            for item in _items(parent)
            if isinstance(item, dict | list | tuple)
        ]
        if not level:
            return
    raise TooDeep


def _items(value: Any) -> Any:
    if isinstance(value, tuple):
        return (item for _, item in value)
    return value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()


def _storable(value: Any) -> Any:
    if isinstance(value, dict):
        return {storable_text(key): _storable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(map(_storable, value))
    return storable_text(value) if isinstance(value, str) else value

"""The fields of a structured log record, where `a.b` is one key or a path of two."""

import json
from collections.abc import Iterator, Mapping
from typing import Any


def field_value(fields: Mapping[str, Any], name: str) -> Any:
    """Return the value of a field, following a dotted name into nested objects."""
    if name in fields:
        return fields[name]
    for key, inner in fields.items():
        is_inside = isinstance(inner, dict) and name.startswith(f"{key}.")
        if is_inside and (value := field_value(inner, name[len(key) + 1 :])) is not None:
            return value
    return None


def field_text(fields: Mapping[str, Any], name: str) -> str | None:
    value = field_value(fields, name)
    return None if value is None else as_text(value)


def flat_fields(fields: Mapping[str, Any], start: str = "") -> Iterator[tuple[str, Any]]:
    """Yield each value that is not an object, with its dotted name."""
    for name, value in fields.items():
        if isinstance(value, dict):
            yield from flat_fields(value, f"{start}{name}.")
        else:
            yield start + name, value


def field_texts(value: Any) -> Iterator[str]:
    """Yield every value nested in `value` as text, skipping nulls."""
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from field_texts(item)
    elif value is not None:
        yield as_text(value)


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

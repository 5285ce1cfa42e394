"""Keeps credentials out of the logger's records, and their values within a line's limits."""

import json

from curator.model.line import escaped_size
from curator.model.prov.edges import Record
from curator.model.prov.text_replacement import Rewriter
from curator.model.text.credentials import is_secret_name, masked, masked_value, without_queries

# These two are bytes on the line. A step's exit then fits in one line, which no syslog or pipe will
# cut.
_MAX_EXCEPTION_BYTES = 2400
_MAX_NOTE_BYTES = 600
# Escapes can make a character 14 bytes, and the value must still fit in an event.
_MAX_VALUE_LENGTH = 60_000


def without_credentials(record: Record) -> Record:
    return _CREDENTIALS.record(record)


def with_short_values(record: Record) -> Record:
    return _SHORT_VALUES.record(record)


def safe_exception_text(text: str, size: int = _MAX_EXCEPTION_BYTES) -> str:
    return _fitted(masked(without_queries(_shortened(text, _MAX_VALUE_LENGTH))), size)


def fits_in_a_line(text: str) -> bool:
    return escaped_size(json.dumps(text)) <= _MAX_EXCEPTION_BYTES


def safe_note(text: str) -> str:
    return _fitted(masked(_shortened(text, _MAX_VALUE_LENGTH)), _MAX_NOTE_BYTES)


def _fitted(text: str, size: int) -> str:
    """Shorten the text until it takes at most `size` bytes on the line, escapes included."""
    length = size
    while escaped_size(json.dumps(short := _shortened(text, length))) > size:
        length = length * 4 // 5
    return short


def _shortened(text: str, length: int) -> str:
    """Cut out the middle of a long text, since the end of an exception often has the cause."""
    if len(text) <= length:
        return text
    head, tail = text[: length * 3 // 4], text[-(length // 4) :]
    # Drop the tail's first word, which may be the rest of a secret whose name was cut out.
    return f"{head} [...] {tail.partition(' ')[2]}"


def _masked_attribute(text: str, name: str) -> str:
    is_folder = name.lower() == "pwd" and text.startswith("/")
    return masked_value(name, text) if is_secret_name(name) and not is_folder else masked(text)


_CREDENTIALS = Rewriter(masked, masked, _masked_attribute)
_SHORT_VALUES = Rewriter(str, str, lambda text, _: _shortened(text, _MAX_VALUE_LENGTH))

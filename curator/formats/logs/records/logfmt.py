"""logfmt: a line of `key=value` pairs."""

import re
from collections.abc import Sequence

from curator.formats.logs.records.json_formats import usual_keys
from curator.formats.logs.records.json_keys import JsonKeys
from curator.formats.logs.records.record_shapes import shape_of
from curator.model.errors import BadInput
from curator.model.text.jsontext import AS_DICTS, read_json

_KEY = r"[\w.@/-]++"
_VALUE = r'"(?:[^"\\]|\\.)*+"|[^\s"]*+'
_is_pairs = re.compile(rf"{_KEY}=(?:{_VALUE})(?: ++{_KEY}(?:=(?:{_VALUE}))?)*+ *+").fullmatch
_pairs = re.compile(rf"({_KEY})(=)?+({_VALUE})").findall
_SURE_PARTS = ("level", "message")
_SURE_KEYS = frozenset(key for part in _SURE_PARTS for key in usual_keys().keys_of(part))


def read_logfmt(text: str, own: Sequence[JsonKeys] = ()) -> dict[str, str] | None:
    """Return a line's pairs, or None unless it is all pairs and has a level or a message."""
    if not _is_pairs(text):
        return None
    pairs = _pairs(text)
    record = {
        key: _unquoted(value) if '"' in value else value for key, equals, value in pairs if equals
    }
    if len(record) < len(pairs):
        # With bare words or a repeated key, the whole line becomes the message, so nothing is lost.
        while messages := _message_keys(record, own):
            record = {key: value for key, value in record.items() if key not in messages}
    if not _SURE_KEYS.isdisjoint(record):
        return record
    named = (key for table in own for part in _SURE_PARTS for key in table.keys_of(part))
    return record if any(key in record for key in named) else None


def _message_keys(record: dict[str, str], own: Sequence[JsonKeys]) -> set[str]:
    shape = shape_of(record, own)
    return record.keys() & {*shape.message, *shape.template}


def _unquoted(value: str) -> str:
    if "\\" not in value:
        return value[1:-1]
    try:
        return str(read_json(value, 0, AS_DICTS)[0])
    except BadInput:  # It has an escape that JSON lacks, as in a Windows path.
        return value[1:-1].replace('\\"', '"')

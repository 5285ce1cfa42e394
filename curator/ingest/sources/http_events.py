"""Records posted to /api/v1/events, as NDJSON or a JSON array."""

from typing import Any

from curator.formats.logs.records.structured import MESSAGE_KEYS, read_json_record
from curator.formats.logs.times.timestamps import TimeReader
from curator.ingest.sources.deliveries import (
    BLOCK_BYTES,
    MAX_TAG_LENGTH,
    Block,
    Delivery,
    Entry,
    entry_of,
    read_entries,
)
from curator.ingest.sources.json_items import read_items
from curator.model.errors import BadInput
from curator.model.fields import as_text

UNREAD_TIME_FIELD = "curator:time"
_WRAPPER_KEYS = frozenset({"tag", "time", "record"})


def read(delivery: Delivery, start: int, times: TimeReader) -> Block:
    def read_some(offset: int) -> tuple[list[Entry], int]:
        items, end = read_items(delivery.data, offset, BLOCK_BYTES)
        return [_json_entry(item, delivery.tag, times) for item in items], end

    return read_entries(delivery.data, start, read_some)


def _json_entry(text: str, tag: str | None, times: TimeReader) -> Entry:
    try:
        item = read_json_record(text)
    except BadInput as error:
        return Entry(tag, None, {"message": text}, len(text), error.with_traceback(None))
    if type(item) is not dict or "record" not in item or not _is_wrapper(item):
        return entry_of(tag, None, item, len(text))
    if own_tag := item.pop("tag", None):
        tag = as_text(own_tag)[:MAX_TAG_LENGTH]
    time = times.read(written := item.pop("time", None))
    if written and time is None:
        item[UNREAD_TIME_FIELD] = written
    entry = entry_of(tag, time, item.pop("record"), len(text))
    if item and isinstance(entry.record, dict):
        entry.record = item | entry.record
    return entry


def _is_wrapper(item: dict[str, Any]) -> bool:
    """Return whether the item wraps a record. A logger's own may have a field `record` too."""
    keys = item.keys()
    return keys <= _WRAPPER_KEYS or ("tag" in keys and keys.isdisjoint(MESSAGE_KEYS))

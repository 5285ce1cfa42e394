"""The entries of a Forward message, each a MessagePack `[time, record]`."""

import io
import math
import struct
from collections.abc import Iterator
from typing import Any

import msgpack

from curator.formats.logs.times.timestamps import TimeReader
from curator.ingest.sources.deliveries import (
    BLOCK_BYTES,
    Block,
    Delivery,
    Entry,
    NotARecord,
    entry_of,
    read_entries,
)
from curator.model.fields import as_text
from curator.model.limits import MAX_EVENT_BYTES, MAX_JSON_DEPTH, MAX_REQUEST_BYTES
from curator.model.text.jsontext import TooDeep
from curator.model.times import SECOND, to_iso

# Fluent Bit puts entries with the times -1 and -2 around a group of OpenTelemetry records.
_GROUP_MARKS = {0xFFFFFFFF * SECOND, 0xFFFFFFFE * SECOND}
# A byte of MessagePack can decode to 64, so a larger entry is kept as text.
MAX_ENTRY_BYTES = 2 * MAX_EVENT_BYTES
_PLAIN_TYPES = frozenset({str, int, bool, type(None)})


def read(delivery: Delivery, start: int, times: TimeReader) -> Block:
    def read_some(offset: int) -> tuple[list[Entry], int]:
        found = list(_packed_entries(delivery.data, offset))
        entries = (_packed_entry(packed, delivery.tag, times) for packed, _ in found)
        return [entry for entry in entries if entry.time not in _GROUP_MARKS], found[-1][1]

    return read_entries(delivery.data, start, read_some)


def _packed_entries(data: bytes, start: int) -> Iterator[tuple[bytes, int]]:
    """Yield each entry's bytes, and the offset at which it ends."""
    file = io.BytesIO(data)
    file.seek(offset := start)
    unpacker = msgpack.Unpacker(file, read_size=BLOCK_BYTES, max_buffer_size=2 * MAX_REQUEST_BYTES)
    while offset < min(start + BLOCK_BYTES, len(data)):
        try:
            unpacker.skip()
        except (ValueError, msgpack.UnpackException):
            # The next entry's start cannot be found, so all that is left is kept.
            end = min(offset + MAX_EVENT_BYTES // 4, len(data))
            yield data[offset:end], end
            return
        end = start + unpacker.tell()
        yield data[offset : min(end, offset + MAX_ENTRY_BYTES)], end
        offset = end


class _EventTime(int):
    """Fluentd's seconds and nanoseconds, as microseconds."""


def _extension(code: int, data: bytes) -> _EventTime | bytes:
    if code != 0 or len(data) != 8:
        return data
    seconds, nanoseconds = struct.unpack(">II", data)
    return _EventTime(seconds * SECOND + nanoseconds // 1000)


def _packed_entry(packed: bytes, tag: str | None, times: TimeReader) -> Entry:
    try:
        entry = msgpack.unpackb(
            packed,
            unicode_errors="backslashreplace",
            strict_map_key=False,
            ext_hook=_extension,
            timestamp=1,
        )
        time, record = entry if type(entry) is list else []
        if type(time) is list:  # Fluent Bit sends [time, metadata].
            time, *_ = time
        time = int(time) or None if type(time) is _EventTime else times.read(time)
        return entry_of(tag, time, _plain(record, MAX_JSON_DEPTH), len(packed))
    except (TypeError, ValueError) as error:
        problem = (
            TooDeep() if isinstance(error, TooDeep) else NotARecord("not a valid Forward entry")
        )
        text = packed.decode(errors="backslashreplace")
        return Entry(tag, None, {"message": text}, len(text), problem)


def _plain(value: Any, levels: int) -> Any:
    """Return the value as JSON could hold it. Shippers send text as `str` or `bin`, in any mix."""
    if type(value) is bytes:
        return value.decode(errors="backslashreplace")
    if type(value) is _EventTime:
        return to_iso(value)
    if type(value) is float:
        return value if math.isfinite(value) else as_text(value)
    if type(value) in _PLAIN_TYPES:
        return value
    if not levels:
        raise TooDeep
    if type(value) is list:
        return [_plain(item, levels - 1) for item in value]
    return {
        key if type(key) is str else as_text(_plain(key, 0)): (
            item if type(item) is str else _plain(item, levels - 1)
        )
        for key, item in value.items()
    }

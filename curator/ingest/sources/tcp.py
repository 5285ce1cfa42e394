"""Lines and syslog messages from a TCP connection."""

from collections.abc import Iterable

from curator.formats.logs.times.timestamps import TimeReader
from curator.ingest.pipeline import BATCH_BYTES, BATCH_LINES
from curator.ingest.sources.deliveries import Block, Delivery, Entry

_SIZE_BYTES = 4


def joined(lines: Iterable[bytes]) -> bytes:
    """Return the lines as one delivery. Each follows its size, since it may hold a newline."""
    return b"".join([len(line).to_bytes(_SIZE_BYTES) + line for line in lines])


def read(delivery: Delivery, start: int, _times: TimeReader) -> Block:
    data, end, entries = delivery.data, start, list[Entry]()
    while end < min(len(data), start + BATCH_BYTES) and len(entries) < BATCH_LINES:
        size = int.from_bytes(data[end : (end := end + _SIZE_BYTES)])
        text = data[end : (end := end + size)].decode(errors="backslashreplace")
        entries.append(Entry(None, None, {"message": text}, size))
    return Block([], entries, end, end - start)

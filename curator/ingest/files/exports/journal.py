"""Reads journald's export format, as `journalctl -o export` writes it."""

import re
from collections.abc import Callable, Iterator
from io import BufferedReader
from typing import Any

from curator.ingest.assembly.lines import MAX_LINE_BYTES
from curator.ingest.files.exports.records import Record, leftovers

_SIZE_BYTES = 8

is_journal = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*+(?:__CURSOR=s=|__REALTIME_TIMESTAMP=\d)[\w=;]*+[ \t\r]*+\n"
).match
_field_name = re.compile(rb"(?:\xef\xbb\xbf)?([A-Z_][A-Z\d_]{,63})(?:(=)|\r?\n|$)").match


def read_journal(file: BufferedReader, note: Callable[[str], None]) -> Iterator[Record]:
    """Yield each entry with the keys and values that `journalctl -o json` gives it."""
    entry, size, first, line = list[tuple[str, str]](), 0, 1, 1
    while data := file.readline(MAX_LINE_BYTES):
        if data.isspace():
            if entry:
                yield _record(first, entry)
            entry, size, line, first = [], 0, line + 1, line + 1
            continue
        if not (name := _field_name(data)) or size > MAX_LINE_BYTES:
            note(f"line {line} is not a field of a journal entry. The rest was kept as text")
            break
        if name[2]:
            # The format writes a carriage return only in a binary field, so an editor added this.
            value = data[name.end() :].rstrip(b"\r\n" if name[1] == b"MESSAGE" else None)
            while not data.endswith(b"\n") and (data := file.readline(MAX_LINE_BYTES)):
                pass
        else:
            value = _binary_value(file)
            line += value.count(b"\n") + 1
        entry.append((name[1].decode(), _text(value)))
        size, line = size + len(name[1]) + len(value), line + 1
    if entry:
        yield _record(first, entry, is_whole=bool(data))
    if data:
        yield Record(line, text := _text(data).rstrip("\r\n"), text, is_leftover=True)
        yield from leftovers(line + 1, lambda size: _text(file.readline(size)))


def _binary_value(file: BufferedReader) -> bytes:
    """Read a size, a value of that size and a line feed. Return as much as an event can hold."""
    size = int.from_bytes(file.read(_SIZE_BYTES), "little")
    value = file.read(min(size, MAX_LINE_BYTES))
    left = size - len(value) + 1
    while left and (skipped := file.read(min(left, MAX_LINE_BYTES))):
        left -= len(skipped)
    return value


def _record(line: int, entry: list[tuple[str, str]], is_whole: bool = True) -> Record:
    values: dict[str, list[str]] = {}
    for name, value in entry:
        values.setdefault(name, []).append(value)
    fields: dict[str, Any] = {
        name: each if len(each) > 1 else each[0] for name, each in values.items()
    }
    source = "\0".join(f"{name}={value}" if value else name for name, value in entry)
    return Record.of(line, source, fields, is_whole)


def _text(data: bytes) -> str:
    return data.decode(errors="surrogateescape")

"""Puts an export's records oldest first, in a temporary file, so that memory stays bounded.

Stack traces and split lines are joined in that order. And a later export of the same log then
begins with the earlier one, so receipts know it as a file that has grown.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from curator.ingest.files.exports.records import Record
from curator.model.errors import BadInput

_LATEST = 2**63 - 1


class Spooled(NamedTuple):
    line: int
    # The bytes that receipts hash. They end in a line feed, unless the record may yet go on.
    source: bytes
    text: bytes


class Spool:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        connection.execute("CREATE TABLE records (is_leftover, time, line, source, text, is_whole)")
        self._time: int | None = None
        self.count = self._line = self._steps_back = self._steps_on = 0
        self._is_interleaved = False

    @property
    def is_in_order(self) -> bool:
        return self._steps_back <= self._steps_on and not self._is_interleaved

    def add(self, record: Record) -> None:
        if record.time is not None:
            if self._time is not None:
                self._steps_back += record.time < self._time
                self._steps_on += record.time > self._time
            self._time = record.time
        self._is_interleaved |= record.is_interleaved
        # Records that share a line are numbered on from it, so that each can be found.
        self._line = max(record.line, self._line + (not record.is_leftover))
        text = None if record.text is record.source else _encoded(record.text)
        time = max(-_LATEST, min(self._time or 0, _LATEST))
        row = record.is_leftover, time, self._line, _encoded(record.source), text, record.is_whole
        self._connection.execute("INSERT INTO records VALUES (?, ?, ?, ?, ?, ?)", row)
        self.count += 1

    def records(self) -> Iterator[Spooled]:
        """Yield the records oldest first, and then any text that was left over."""
        order = "rowid"
        if not self.is_in_order:
            # Records with one time, such as the lines of a stack trace, run the way the rest do.
            direction = "DESC" if self._steps_back > self._steps_on else "ASC"
            order = f"time, rowid {direction}"
            self._connection.execute("CREATE INDEX IF NOT EXISTS by_time ON records (time)")
        select = "SELECT line, source, text, is_whole FROM records WHERE"
        held = None
        for query in (f"NOT is_leftover ORDER BY {order}", "is_leftover ORDER BY rowid"):
            for line, source, text, is_whole in self._connection.execute(f"{select} {query}"):
                if held:
                    yield held._replace(source=held.source + b"\n")
                held = Spooled(line, source, text or source)
                if is_whole:
                    yield Spooled(line, source + b"\n", held.text)
                    held = None
        if held:
            yield held

    def clear(self) -> None:
        self._connection.execute("DELETE FROM records")
        self.count = 0


@contextmanager
def open_spool() -> Iterator[Spool]:
    # With no name, SQLite makes a private file that is gone when the process ends.
    connection = sqlite3.connect("")
    try:
        yield Spool(connection)
    except sqlite3.OperationalError as error:
        raise BadInput(f"Its records cannot be sorted in the temporary folder: {error}") from None
    finally:
        connection.close()


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")

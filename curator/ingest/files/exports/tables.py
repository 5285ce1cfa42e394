"""Reads CSV that has a header. Each row is a record, whose keys are the names of the columns."""

import csv
import re
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from io import BufferedReader, TextIOWrapper

from curator.ingest.assembly.lines import MAX_LINE_BYTES
from curator.ingest.files.exports.records import (
    TEXT_PIECE,
    Record,
    is_time_key,
    message_key,
    names_a_log,
)

_DELIMITERS = ",;\t|"
# A spreadsheet may have a title above its header.
_MAX_TITLE_LINES = 10
_MAX_HEADER_BYTES = 64 << 10

_is_name = re.compile(r"(?:[^\W\d]|[@#$])[^=:]{,200}").fullmatch
# Excel takes this first line to name the delimiter.
_is_excel_hint = re.compile(r'"?sep=."?').fullmatch


@dataclass(frozen=True)
class Header:
    # The number of the header's line.
    line: int
    delimiter: str
    names: list[str]
    # Whether a space follows each delimiter, as in a table that was typed.
    is_spaced: bool

    @property
    def is_of_a_log(self) -> bool:
        return names_a_log(self.keys)

    @property
    def keys(self) -> list[str]:
        """Return the columns' keys. They keep their capitals, unless those hide a log's keys."""
        lowered = [name.lower() for name in self.names]
        is_hidden = names_a_log(lowered) and not names_a_log(self.names)
        return _distinct(lowered if is_hidden else self.names)


def find_header(head: bytes, is_named_csv: bool) -> Header | None:
    """Return the header, if the file begins with one that names a log's time and message.

    If the file is named as CSV, any row of names will do.
    """
    first_lines = head[:_MAX_HEADER_BYTES].splitlines()[: _MAX_TITLE_LINES + 1]
    lines = [line.decode("utf-8-sig", "surrogateescape") for line in first_lines]
    if not is_named_csv:
        lines = lines[: 2 if lines and _is_excel_hint(lines[0]) else 1]
    headers = [
        Header(number, delimiter, names, f"{delimiter} " in line)
        for number, line in enumerate(lines, 1)
        for delimiter in _DELIMITERS
        if (names := _names(line, delimiter))
    ]
    for header in headers:
        if header.is_of_a_log:
            return header
    first = 2 if lines and _is_excel_hint(lines[0]) else 1
    on_top = [header for header in headers if header.line == first and is_named_csv]
    return max(on_top, key=lambda header: len(header.names), default=None)


def read_table(
    header: Header, file: BufferedReader, note: Callable[[str], None]
) -> Iterator[Record]:
    """Yield each row. A line that is no row of this table is yielded as text."""
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_LINE_BYTES))
    with TextIOWrapper(file, "utf-8-sig", "surrogateescape") as text:
        for number in range(1, header.line + 1):
            line = text.readline(_MAX_HEADER_BYTES)
            title = line.strip(f"{header.delimiter} \n")
            if number < header.line and title and not _is_excel_hint(line.strip()):
                yield Record(number, title, title)
        keys, has_noted = header.keys, False
        message = message_key(tuple(keys))
        for number, source, cells in _Rows(text, header):
            row, is_whole = source.removesuffix("\n"), source.endswith("\n")
            if cells is not None and (not "".join(cells).strip() or cells == header.names):
                continue
            if cells is None or not _fits(cells, keys, row):
                if not has_noted:
                    note(f"line {number} is not a row of its table. Such lines were kept as text")
                has_noted = True
                yield Record(number, row, row, is_whole=is_whole)
            else:
                fields = {key: cell for key, cell in zip(keys, cells, strict=False) if cell}
                if message and message not in fields and not message_key(tuple(fields)):
                    # With no key, the row would be read as data. If it has nothing but a time, it
                    # is a blank line, as in a crash.
                    fields[message] = "\n" if all(map(is_time_key, fields)) else ""
                yield Record.of(number, row, fields, is_whole)


class _Rows:
    """Yields each row's line number, text and cells. A row that is not valid CSV has no cells."""

    def __init__(self, text: TextIOWrapper, header: Header) -> None:
        self._text, self._header = text, header
        self._row: list[str] = []
        self._size, self._is_at_end = 0, False
        # The lines that a stray quote had swallowed.
        self._again: deque[str] = deque()

    def __iter__(self) -> Iterator[tuple[int, str, list[str] | None]]:
        number, rows = self._header.line + 1, self._reader()
        while True:
            self._row, self._size, self._is_at_end = [], 0, False
            try:
                cells = next(rows, None)
                if cells is None:
                    return
                source = "".join(self._row)
            except csv.Error:
                rows = self._reader()
                if self._is_at_end and self._size < TEXT_PIECE:
                    # The last row is half written.
                    cells, source = None, "".join(self._row).removesuffix("\n")
                else:
                    cells, source = None, self._row[0]
                    self._again.extendleft(reversed(self._row[1:]))
            yield number, source, cells
            number += source.count("\n")

    def _reader(self) -> Iterator[list[str]]:
        lines, header = iter(self._next_line, ""), self._header
        return csv.reader(
            lines, delimiter=header.delimiter, skipinitialspace=header.is_spaced, strict=True
        )

    def _next_line(self) -> str:
        if self._size > MAX_LINE_BYTES:
            raise csv.Error("the row is too long")
        line = self._again.popleft() if self._again else self._text.readline(MAX_LINE_BYTES)
        self._row.append(line)
        self._size, self._is_at_end = self._size + len(line), not line
        return line


def _names(line: str, delimiter: str) -> list[str] | None:
    """Return the names of the columns, if the line could be a header with this delimiter."""
    if delimiter not in line:
        return None
    names = [
        name.strip()
        for name in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    ]
    named = list(filter(None, names))
    return names if len(named) > 1 and all(map(_is_name, named)) else None


def _distinct(names: list[str]) -> list[str]:
    """Return the names, with its number for each column that has no name of its own."""
    keys: dict[str, None] = {}
    for number, name in enumerate(names, 1):
        keys[f"{name or 'column'} {number}" if not name or name in keys else name] = None
    return list(keys)


def _fits(cells: list[str], keys: list[str], row: str) -> bool:
    """Return whether these are a row's cells. Some programs leave out empty cells at the end."""
    if len(cells) >= len(keys):
        return not any(cells[len(keys) :])
    return len(cells) > 1 and not row[0].isspace()

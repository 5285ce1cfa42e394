"""The statistics of a CSV or TSV file."""

import csv
import io
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest
from typing import TypeAlias

from curator.model.statistics.csv_fields import column_of, could_be_names, is_header
from curator.model.statistics.tables import MAX_COLUMNS, NO_LINE_BREAK, TRUNCATED, Table, scaled
from curator.model.statistics.text_files import TextFile

Record: TypeAlias = list[str]

_DELIMITERS = "\t;|,"
# The delimiter and the header are judged by so many records.
_RECORDS_FOR_DELIMITER, _RECORDS_FOR_HEADER = 50, 200
_MOST_TITLE_LINES = 10


def csv_table(text: TextFile) -> Table:
    delimiter = max(_DELIMITERS, key=lambda each: _fit(text.head, each))
    head = list(_records(text.head, delimiter))
    if not head:
        return Table(0, ending=TRUNCATED if text.is_broken_off else "")
    width = _usual_width(head)[0]
    start, header = _header(head, width)
    # A lone record gives no evidence, so its fields are not recorded even if they are names.
    if text.is_small and len(head) == 1 and could_be_names(head[0]):
        return Table(0, ending=TRUNCATED if text.is_broken_off else "")
    width, records = len(header) or width, head[start:]
    ending = _ending(text, head, delimiter, width)
    if text.is_small:
        whole = records[:-1] if ending == TRUNCATED and text.unended_line() else records
        return _table(whole, header, width, delimiter)._replace(ending=ending)
    # The head is longer than a window, and must not count for more than one.
    sample = records[: len(records) // 4 + 1]
    for window in text.windows():
        # A window may begin inside a quoted field, whose lines are no records.
        sample += (r for r in _records(window, delimiter) if len(r) == width or '"' not in window)
    lines, is_estimated = text.count(has_quotes=True)
    # The count is too high if records have blank lines between them, and too low with stray quotes.
    if abs((counted := text.lines_in_head(has_quotes=True)) - len(head)) > _MOST_TITLE_LINES:
        lines, is_estimated = round(lines * len(head) / counted), True
    rows = lines - start - (1 if ending == TRUNCATED and text.unended_line() else 0)
    table = scaled(_table(sample, header, width, delimiter), max(rows, len(sample)), is_estimated)
    return table._replace(ending=ending)


def _records(text: str, delimiter: str) -> Iterator[Record]:
    """Yield the records that are not blank."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
    while True:
        try:
            yield from (record for record in reader if len(record) > 1 or "".join(record).strip())
            return
        except csv.Error:
            # A field is over the module's limit, which is the application's to set.
            yield [""]


def _fit(head: str, delimiter: str) -> tuple[bool, float, bool]:
    """Return how well the delimiter splits the first records into equally many fields."""
    if delimiter not in head:
        return False, 0, delimiter == ","
    width, share = _usual_width(list(islice(_records(head, delimiter), _RECORDS_FOR_DELIMITER)))
    # Where both fit, the commas are likelier to be inside the fields, as in `1,5;2,5`.
    return width > 1, share, delimiter != ","


def _usual_width(records: Sequence[Record]) -> tuple[int, float]:
    """Return the commonest number of fields, and the share of the records that have it."""
    [(width, count)] = Counter(map(len, records)).most_common(1) or [(0, 0)]
    return width, count / max(len(records), 1)


def _header(records: list[Record], width: int) -> tuple[int, Record]:
    """Return how many records come before the data, and the header if there is one."""
    for at, record in enumerate(records[: min(_MOST_TITLE_LINES, len(records) - 1)]):
        filled = sum(bool(field.strip()) for field in record)
        # A title or a comment may stand above the header.
        if len(record) < width or 2 * filled < width or (filled == 1 < width and record[0]):
            continue
        below = [each for each in records[at + 1 : at + _RECORDS_FOR_HEADER] if each != record]
        columns = _columns([each for each in below if len(each) >= width], len(record))
        return (at + 1, record) if is_header(record, columns) else (0, [])
    return 0, []


def _ending(text: TextFile, head: list[Record], delimiter: str, width: int) -> str:
    if text.is_broken_off:
        return TRUNCATED
    if not (line := text.unended_line()):
        return ""
    try:
        lines = io.StringIO(text.head if text.is_small else line, newline="")
        *_, last = csv.reader(lines, delimiter=delimiter, strict=True)
    except csv.Error as error:
        if "unexpected end of data" in str(error):
            return TRUNCATED
        return NO_LINE_BREAK
    # A line that closes a quote is only the end of its record.
    is_short = len(last) < width and (text.is_small or line.count('"') % 2 == 0)
    # Some writers leave out the empty fields at the end of any record.
    is_ragged = any(len(record) < width for record in head[_MOST_TITLE_LINES:-1])
    return TRUNCATED if is_short and not is_ragged else NO_LINE_BREAK


def _table(records: list[Record], header: Record, width: int, delimiter: str) -> Table:
    names = [name.strip() for name in header] or [""] * width
    columns = [
        column_of(name, fields, has_decimal_commas=delimiter == ";")
        for name, fields in zip(names, _columns(records, width), strict=False)
    ]
    return Table(len(records), columns, omitted=width - len(columns))


def _columns(records: list[Record], width: int) -> list[Sequence[str]]:
    """Return the fields by column. A field that a short record lacks is empty."""
    width = min(width, MAX_COLUMNS)
    columns: list[Sequence[str]] = list(islice(zip_longest(*records, fillvalue=""), width))
    return columns + [[""] * len(records)] * (width - len(columns))

"""The statistics of a file that has one JSON value on each line. Its columns are the keys."""

import json
import re
from collections import Counter
from itertools import chain
from typing import Any

from curator.model.statistics.tables import (
    BOOLEAN,
    MAX_COLUMNS,
    NESTED,
    NO_LINE_BREAK,
    NUMBER,
    TEXT,
    TRUNCATED,
    Column,
    Table,
    common_type,
    looks_like_a_value,
    scaled,
)
from curator.model.statistics.text_files import TextFile

_TYPES = {int: NUMBER, float: NUMBER, str: TEXT, bool: BOOLEAN, list: NESTED, dict: NESTED}
# A key is a column if this share of the records have it, and optional below the second share.
_COLUMN_SHARE, _REQUIRED_SHARE = 0.5, 0.9
_FEWEST_RECORDS, _FEWEST_IDS = 3, 3
_has_digit = re.compile(r"\d").search
# Python writes NaN for a missing number.
_decode = json.JSONDecoder(parse_constant=lambda name: None if name == "NaN" else 0.0).decode


def json_lines_table(text: TextFile) -> Table:
    last = text.unended_line()
    is_cut = bool(last) and not _values([last])
    ending = TRUNCATED if is_cut or text.is_broken_off else NO_LINE_BREAK if last else ""
    head = _lines(text.head)
    if text.is_small:
        whole = head[:-1] if is_cut else head
        return scaled(_table(_values(whole)), len(whole))._replace(ending=ending)
    # The head is longer than a window, and must not count for more than one.
    sample = [*head[: len(head) // 4 + 1], *chain.from_iterable(map(_lines, text.windows()))]
    lines, is_estimated = text.count(has_quotes=False)
    if (counted := text.lines_in_head(has_quotes=False)) > len(head) + 1:
        lines, is_estimated = round(lines * len(head) / counted), True
    rows = lines - 1 if is_cut else lines
    return scaled(_table(_values(sample)), rows, is_estimated)._replace(ending=ending)


def _lines(text: str) -> list[str]:
    return [line for line in text.replace("\r", "\n").split("\n") if line.strip()]


def _values(lines: list[str]) -> list[Any]:
    """Return the values of the lines that are valid JSON."""
    values = []
    for line in lines:
        try:
            values.append(_decode(line))
        except (ValueError, RecursionError):
            continue
    return values


def _table(values: list[Any]) -> Table:
    records = [value for value in values if isinstance(value, dict)]
    counts = Counter(chain.from_iterable(records))
    keys = _column_keys(counts, len(values))
    columns = []
    for key in keys[:MAX_COLUMNS]:
        types = Counter[str]()
        for kind, count in Counter(type(record.get(key)) for record in records).items():
            if kind in _TYPES:
                types[_TYPES[kind]] += count
        is_optional = counts[key] < _REQUIRED_SHARE * len(values)
        columns.append(Column(key, common_type(types), len(values) - types.total(), is_optional))
    # Few records cannot show that a key recurs, and values of one type suggest a map by name.
    if len(values) < _FEWEST_RECORDS and len({each.type for each in columns} - {None}) < 2:
        return Table(len(values))
    return Table(len(values), columns, omitted=len(keys) - len(columns))


def _column_keys(counts: Counter[str], records: int) -> list[str]:
    """Return the keys that name fields. An object may also be keyed by data, such as user ids."""
    numbered = {key for key in counts if _has_digit(key)}
    are_ids = len(numbered) >= _FEWEST_IDS and 2 * len(numbered) > len(counts)
    return [
        key
        for key, count in counts.items()
        if count > _COLUMN_SHARE * records
        and not (key.isdigit() or looks_like_a_value(key) or (are_ids and key in numbered))
    ]

"""The types of the fields of a CSV file, and whether its first record names the columns."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from curator.model.statistics.tables import (
    BOOLEAN,
    MAX_NAME_LENGTH,
    NUMBER,
    TEXT,
    TIME,
    Column,
    common_type,
    looks_like_a_value,
)

NULLS = frozenset(
    {"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", r"\N", "NaN", "nan", "None", "NaT"}
)
# A type is judged by so many of a column's values.
_TYPED_VALUES = 200
# With fewer values than this, a first one may differ from all the others by chance.
_ENOUGH_VALUES = 20

_CLOCK = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m)?(?: ?(?:z|utc|[+-]\d\d(?::?\d\d)?))?"
_type_of = re.compile(
    rf"(?P<{NUMBER}>[+-]?(?:(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|inf(?:inity)?))"
    rf"|(?P<{BOOLEAN}>true|false)"
    rf"|(?P<{TIME}>(?:\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(?:\d\d)?)"
    rf"(?:[t ]{_CLOCK})?|{_CLOCK})",
    re.IGNORECASE,
).fullmatch
_has_digit = re.compile(r"\d").search
_has_letter = re.compile(r"[^\W\d_]").search
_words = re.compile(r"[A-Z]?[a-z]+|[A-Z]+").findall
_COLUMN_WORDS = frozenset(
    {"id", "key", "name", "code", "type", "date", "time", "timestamp", "status", "value", "email"}
    | {"description", "category", "title", "label", "text", "url", "address", "city", "country"}
    | {"region", "amount", "count", "total", "price", "currency"}
)
# What all the values of a column of text may have in common, and its name lack.
_TRAITS: list[Callable[[str], object]] = [_has_digit, looks_like_a_value, str.isupper, str.istitle]


def column_of(name: str, fields: Sequence[str], has_decimal_commas: bool) -> Column:
    values = [value for value in map(str.strip, fields) if value not in NULLS]
    some = values[:: len(values) // _TYPED_VALUES + 1]
    if has_decimal_commas:
        some = [value.replace(",", ".") for value in some]
    return Column(name, common_type(Counter(map(type_of, some))), len(fields) - len(values))


def type_of(value: str) -> str:
    found = _type_of(value)
    return (found and found.lastgroup) or TEXT


def could_be_names(record: Sequence[str]) -> bool:
    """Return whether nothing in the record is plainly a value. A few names may be empty."""
    names = [name for name in map(str.strip, record) if name]
    return 2 * len(set(names)) >= max(len(record), 1) and all(map(_could_be_name, names))


def is_header(record: Sequence[str], columns: Sequence[Sequence[str]]) -> bool:
    """Return whether the columns below a record show that it holds their names.

    A value that is taken for a name would be recorded, so without evidence the answer is no.
    """
    if not could_be_names(record):
        return False
    names = [name.strip() for name in record]
    votes = [_vote(name, fields) for name, fields in zip(names, columns, strict=False)]
    # pandas gives its index, the first column, no name.
    votes = votes if names[0] else votes[1:]
    if any(vote < 0 for vote in votes):
        return False
    known = sum(not _COLUMN_WORDS.isdisjoint(map(str.lower, _words(name)[-1:])) for name in names)
    return any(votes) or (2 * known > len(names) and not any(" " in name for name in names))


def _could_be_name(name: str) -> bool:
    is_word = bool(_has_letter(name)) or name in ("#", "%")
    is_plain = len(name) <= MAX_NAME_LENGTH and not looks_like_a_value(name)
    return is_word and is_plain and type_of(name) == TEXT


def _vote(name: str, fields: Sequence[str]) -> int:
    """Return 1 if `name` is unlike the fields below it, -1 if it is one of them, and else 0."""
    counts = Counter(map(str.strip, fields))
    values = [value for value in counts if value not in NULLS]
    is_typed = bool(values) and all(type_of(v.replace(",", ".")) != TEXT for v in values)
    if name in NULLS:
        return -1 if is_typed else 0
    if name in counts:
        return -1
    if is_typed:
        return 1
    if len(fields) < _ENOUGH_VALUES:
        return 0
    # This also holds for a column that is all null.
    is_categorical = all(counts[value] > 2 for value in values)
    is_unlike = sum(map(counts.__getitem__, values)) >= _ENOUGH_VALUES and any(
        not trait(name) and all(map(trait, values)) for trait in _TRAITS
    )
    return int(is_categorical or is_unlike)

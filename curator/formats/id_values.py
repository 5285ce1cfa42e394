"""Reads ids from the value of a field, leaving out placeholders."""

import re
from collections.abc import Mapping
from typing import Any

_LONGEST_ID = 200
# A pattern such as `\S+` also takes the quotes, brackets and punctuation around an id.
_AROUND = " \t\"'`()[]{}<>,;:."
_is_plain = re.compile(rf"[^\W_](?:[\w.-]{{0,{_LONGEST_ID - 2}}}[^\W_])?").fullmatch
# Go prints a list as `[a b]`, and most other languages with commas.
_list_items = re.compile(r"[^\s,]+").findall
# A logger writes these where it has no id: zeros, a word, or a variable that it did not expand.
_is_placeholder = re.compile(
    r"[\W0_]*|-1|null|nil|none|undefined|unknown|unset|missing|empty|n/?a|nan|true|false"
    r"|no[ _-]?(?:request[ _-]?)?id|no value|object object|(?:%|\$\{).*",
    re.IGNORECASE,
).fullmatch
# Redaction and `forget` leave these, which would make one id of many.
_MASKS = ("[redacted]", "[forgotten]")


def ids_in_field(fields: Mapping[str, Any], name: str) -> list[str]:
    """Return the distinct ids in a field. `a.b` may be nested, also in each item of a list."""
    if name in fields:
        return ids_in_value(fields[name])
    if "." not in name:
        return []
    found = []
    for key, inner in fields.items():
        if isinstance(inner, dict | list) and name.startswith(f"{key}."):
            for item in inner if isinstance(inner, list) else [inner]:
                if isinstance(item, dict):
                    found += ids_in_field(item, name[len(key) + 1 :])
    return list(dict.fromkeys(found))


def ids_in_value(value: object) -> list[str]:
    """Return the distinct ids in a text, a whole number, or a list of those."""
    if type(value) is str:
        if _is_plain(value):
            return [] if _is_placeholder(value) else [value]
        return _ids_in_text(value)
    if isinstance(value, list):
        return list(dict.fromkeys(id for item in value for id in ids_in_value(item)))
    # A larger float has lost digits, and so may stand for several ids.
    if type(value) is float and value.is_integer() and abs(value) < 2**53:
        value = int(value)
    return ids_in_value(str(value)) if type(value) is int else []


def _ids_in_text(text: str) -> list[str]:
    if any(mask in text for mask in _MASKS) or _is_placeholder(text.strip(_AROUND)):
        return []
    items = _list_items(text) if "," in text or text.startswith("[") else [text]
    ids = (item.strip(_AROUND) for item in items)
    return list(dict.fromkeys(i for i in ids if len(i) <= _LONGEST_ID and not _is_placeholder(i)))
